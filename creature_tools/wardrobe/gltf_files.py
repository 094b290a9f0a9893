"""The parts of a .gltf or .glb file: its document, its buffers, and the files that it names."""

from __future__ import annotations

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..errors import CreatureError
from ..storage import check_readable
from .format.paths import located

GLTF_FLOAT = 5126
_MAGIC = b"glTF"
_TEXT_START = 20  # of a .glb file: after its own header and that of its first chunk


def is_gltf(path: Path) -> bool:
    return path.suffix.lower() in (".glb", ".gltf")


def gltf_document(path: Path) -> dict[str, Any]:
    """Reads no more of a .glb file than that."""
    check_readable(path)
    try:
        with open(path, "rb") as file:
            head = file.read(_TEXT_START)
            text = file.read(_text_end(head) - _TEXT_START) if head.startswith(_MAGIC) else head + file.read()
        return dict(json.loads(text))
    except (OSError, ValueError, TypeError, RecursionError, struct.error):
        raise damaged(path) from None


def split_gltf(raw: bytes) -> tuple[dict[str, Any], memoryview]:
    return json.loads(raw[_TEXT_START : _text_end(raw)] if raw.startswith(_MAGIC) else raw), binary_of(raw)


def binary_of(raw: bytes) -> memoryview:
    """The buffer inside a .glb file."""
    return memoryview(raw)[_text_end(raw) + 8 :] if raw.startswith(_MAGIC) else memoryview(b"")


def _text_end(raw: bytes) -> int:
    return _TEXT_START + struct.unpack_from("<I", raw, 12)[0]


def gltf_with(raw: bytes, document: dict[str, Any]) -> bytes:
    """The bytes of a .gltf or .glb file, with this document in place of its own."""
    return _glb(document, raw[_text_end(raw) :]) if raw.startswith(_MAGIC) else json.dumps(document).encode()


def glb_of(document: dict[str, Any], binary: bytes) -> bytes:
    return _glb(document, struct.pack("<I4s", len(binary), b"BIN\0") + binary if binary else b"")


def _glb(document: dict[str, Any], chunks: bytes) -> bytes:
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4sIII4s", _MAGIC, 2, _TEXT_START + len(text) + len(chunks), len(text), b"JSON") + text + chunks


def buffers_of(document: dict[str, Any], embedded: memoryview, folder: Path) -> list[bytes | memoryview]:
    return [_buffer(each.get("uri"), embedded, folder) for each in document.get("buffers", [])]


def _buffer(uri: str | None, embedded: memoryview, folder: Path) -> bytes | memoryview:
    if uri is None:
        return embedded
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    file = _file(folder, uri)
    return file.read_bytes() if file.is_file() else b""


def gltf_files(path: Path, document: dict[str, Any], kind: str) -> list[Path]:
    """The "buffers" or "images" that lie in files of their own."""
    try:
        uris = [each["uri"] for each in document.get(kind, []) if "uri" in each]
        return [_file(path.parent, uri) for uri in uris if not uri.startswith("data:")]
    except (TypeError, AttributeError):
        raise damaged(path) from None


def _file(folder: Path, uri: str) -> Path:
    """Files from Windows have backslashes, and names in another letter case than on disk."""
    return located(folder, unquote(uri))


def damaged(path: Path) -> CreatureError:
    return CreatureError(f"Cannot read '{path}': it is cut off or damaged. Copy or export it again.")
