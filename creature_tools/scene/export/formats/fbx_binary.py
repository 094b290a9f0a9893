"""Reads and writes the tree of nodes in a binary .fbx file. Values stay packed, so meshes pass through unread."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

_HEADER_SIZE = 27  # bytes: the signature, then the version
_WIDE_VERSION = 7500  # from here on, a node's offsets have 64 bits
_FOOTER_ID_SIZE, _FOOTER_END_SIZE = 20, 140  # bytes before and after the footer's padding
_LARGEST_PLAIN_ARRAY = 128  # bytes: compressing less gains nothing
_ALWAYS_CLOSED = (b"AnimationStack", b"AnimationLayer")  # Autodesk's reader wants their end mark with no children too

_NUMBERS = {letter: struct.Struct(f"<{code}") for letter, code in zip("BCZYILFD", "?cbhiqfd")}
_ARRAYS = {"i": "<i4", "l": "<i8", "f": "<f4"}


class Node(NamedTuple):
    name: bytes
    values: list[bytes]  # each as `packed` gives it
    children: Sequence[Node]

    def value(self, index: int) -> Any:
        """The value at `index`, which is a number or a string."""
        value = self.values[index]
        number = _NUMBERS.get(chr(value[0]))
        return number.unpack_from(value, 1)[0] if number else value[5:]


def node(name: bytes, types: str = "", *values: Any, children: Sequence[Node] = ()) -> Node:
    """`types` has FBX's letter for each of `values`."""
    return Node(name, list(map(packed, types, values)), children)


def packed(letter: str, value: Any) -> bytes:
    if letter == "S":
        return struct.pack("<cI", b"S", len(value)) + value
    if letter in _NUMBERS:
        return letter.encode() + _NUMBERS[letter].pack(value)
    data = np.asarray(value, _ARRAYS[letter]).tobytes()
    is_compressed = len(data) > _LARGEST_PLAIN_ARRAY
    data = zlib.compress(data, 1) if is_compressed else data
    return struct.pack("<c3I", letter.encode(), len(value), is_compressed, len(data)) + data


class FbxFile:
    def __init__(self, raw: bytes) -> None:
        self._raw, self._at = raw, _HEADER_SIZE
        is_wide = struct.unpack_from("<I", raw, _HEADER_SIZE - 4)[0] >= _WIDE_VERSION
        self._head = struct.Struct("<3QB" if is_wide else "<3IB")  # a node's end, count and size of values, name's size
        self.top = Node(b"", [], self._read_nodes(len(raw)))

    def _read_nodes(self, end: int) -> list[Node]:
        nodes = []
        while self._at < end:
            own_end, count, _, name_size = self._head.unpack(self._take(self._head.size))
            if not own_end:
                break
            name, values = self._take(name_size), [self._read_value() for _ in range(count)]
            nodes.append(Node(name, values, self._read_nodes(own_end)))
        return nodes

    def _read_value(self) -> bytes:
        if (letter := chr(self._raw[self._at])) in _NUMBERS:
            return self._take(1 + _NUMBERS[letter].size)
        head = 5 if letter in "SR" else 13  # a string's or an array's, which ends with the size of what follows
        return self._take(head + struct.unpack_from("<I", self._raw, self._at + head - 4)[0])

    def _take(self, size: int) -> bytes:
        self._at += size
        return self._raw[self._at - size : self._at]

    def written_with(self, sections: Sequence[Node]) -> bytes:
        """The file with `sections` in place of its own."""
        out, head = bytearray(self._raw[:_HEADER_SIZE]), self._head
        blank, size, pack = bytes(head.size), head.size, head.pack

        def write(nodes: Sequence[Node]) -> None:
            for each in nodes:
                start, (name, values, children) = len(out), each
                data = b"".join(values)
                if children or name in _ALWAYS_CLOSED or not (values or each is nodes[-1]):
                    out.extend(blank + name + data)
                    write(children)
                    head.pack_into(out, start, len(out), len(values), len(data), len(name))
                else:
                    end = start + size + len(name) + len(data)
                    out.extend(pack(end, len(values), len(data), len(name)) + name + data)
            out.extend(blank)

        write(sections)
        out += self._raw[self._at : self._at + _FOOTER_ID_SIZE]
        return b"".join([out, bytes(16 - len(out) % 16), self._raw[-_FOOTER_END_SIZE:]])
