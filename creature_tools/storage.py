"""Plain files: written whole or not at all, and read as UTF-8."""

from __future__ import annotations

import contextlib
import difflib
import itertools
import json
import math
import os
import re
import stat
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from .errors import CreatureError
from .renaming import Rename, rename_all, temporary_name

PathLike = str | os.PathLike[str]

MOST_BYTES = 32 * 2**20
MOST_DEPTH = 64
_STRAIGHT_QUOTES = 'use straight double quotes (")'

_PACKAGE = Path(__file__).resolve().parent
# Inside the package when pip installed it, and beside it in the extension.
SHIPPED = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"

_waiting: list[list[Rename]] = []  # what each open `together` will rename


def reason(error: Exception) -> str:
    """The system's own words for a failure, to follow a colon."""
    words = getattr(error, "strerror", None) or str(error)
    return words[:1].lower() + words[1:]


def same_file(first: PathLike, second: PathLike) -> bool:
    """Whether two paths lead to one file, through links too. Neither needs to exist."""
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.normcase(os.path.realpath(first)) == os.path.normcase(os.path.realpath(second))


def relative(path: PathLike, folder: PathLike) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return Path(path).as_posix()


def check_readable(path: PathLike) -> None:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            what = "a folder" if os.path.isdir(path) else "not an ordinary file"
            raise CreatureError(f"'{path}' is {what}. Name a file.")
        with open(path, "rb") as file:
            empty = not file.read(1)
    except FileNotFoundError:
        raise CreatureError(f"'{path}' does not exist. Check the path.") from None
    except (OSError, ValueError) as error:
        raise CreatureError(f"Cannot read '{path}': {reason(error)}.") from error
    if empty:
        raise CreatureError(f"'{path}' is empty. Save or copy it again.")


def check_writable(path: PathLike) -> None:
    """Refuses a path that `replacing` could not write. Leaves nothing behind."""
    try:
        target = Path(os.path.realpath(path))
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise _cannot_write(path, "it is a folder")
        if target.exists() and not target.is_file():
            raise _cannot_write(path, "it is not an ordinary file")
        # A rename would go through, but whoever made it read-only (often version control) meant it.
        if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise _cannot_write(path, "it is read-only")
        folder = next((parent for parent in target.parents if parent.exists()), target.parent)
        if not folder.is_dir():
            raise _cannot_write(path, f"'{folder}' is not a folder")
        # Only trying tells: permission bits know nothing of read-only disks and network shares.
        probe = temporary_name(folder)
        probe.touch(exist_ok=False)
        probe.unlink()
    except (OSError, ValueError) as error:
        raise _cannot_write(path, reason(error)) from error


def _cannot_write(path: PathLike, why: str) -> CreatureError:
    return CreatureError(f"Cannot write '{path}': {why}. Choose another path.")


@contextlib.contextmanager
def together() -> Iterator[None]:
    """What is written or removed inside takes effect at its end: all of it, or after a failure none."""
    _waiting.append(renames := [])
    try:
        yield
        if len(_waiting) > 1:
            _waiting[-2] += renames
        else:
            rename_all(renames)
    except BaseException:
        for finished, _, new_folders in reversed(renames):
            with contextlib.suppress(OSError):
                if finished:
                    finished.unlink(missing_ok=True)
                for folder in new_folders:
                    folder.rmdir()
        raise
    finally:
        _waiting.pop()


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a free path beside `path`, with the same ending, and renames it to `path` on success."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    temporary = temporary_name(target.parent, Path(path).suffix.lower())
    with together():
        _waiting[-1].append(Rename(temporary, target, [each for each in target.parents if not each.exists()]))
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield temporary
        except OSError as error:
            raise _cannot_write(path, reason(error)) from error
        with contextlib.suppress(OSError):  # it may be new, and some disks have no permissions
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))


def remove(path: Path) -> None:
    with together():
        _waiting[-1].append(Rename(None, path))


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def holds(path: PathLike, content: bytes) -> bool:
    """Whether writing `content` would change nothing."""
    try:
        return os.path.getsize(path) == len(content) and Path(path).read_bytes() == content
    except OSError:
        return False


def plain(data: Any) -> Any:
    """Lists for arrays, and None for NaN, which JSON lacks."""
    return json.loads(json.dumps(data, default=lambda array: array.tolist()), parse_constant=lambda _: None)


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def file_name(text: str) -> str:
    """`text` as the name of one file on any system."""
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f]|^[. ]|[. ]$', "_", text.encode()[:100].decode(errors="ignore")) or "_"
    return f"_{name}" if re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name, re.IGNORECASE) else name


def apart(names: Iterable[str]) -> list[str]:
    """Each name that an earlier one has, in any letter case, gets a number."""
    taken: dict[str, str] = {}
    for name in names:
        choices = (name if count == 1 else f"{name}_{count}" for count in itertools.count(1))
        free = next(each for each in choices if each.casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())


def read_text(path: PathLike, most_bytes: float = MOST_BYTES) -> str:
    check_readable(path)
    try:
        if os.path.getsize(path) > most_bytes:
            raise CreatureError(f"'{path}' is too big: over {most_bytes // 2**20} MB. Check that it is the right file.")
        if "\0" not in (text := Path(path).read_text(encoding="utf-8-sig")):
            return text
    except OSError as error:
        raise CreatureError(f"Cannot read '{path}': {reason(error)}.") from error
    except UnicodeDecodeError:
        pass
    raise CreatureError(f"'{path}' is not UTF-8 text. In your editor, use Save As and choose the encoding UTF-8.")


def read_json(path: PathLike) -> dict[str, Any]:
    return parse_json(read_text(path), f"'{path}'")


def parse_json(text: str, where: str) -> dict[str, Any]:
    """The JSON object in `text`. `where` opens each message as it is, so quote a file's name in it."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise CreatureError(f"{where} has the key '{key}' twice. Keep one.")
            found[key] = value
        return found

    try:
        data = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise CreatureError(f"{where} is not valid JSON at {place}: {_syntax_fault(error)}.") from None
    except RecursionError:
        raise _too_deep(where) from None
    except ValueError:
        raise CreatureError(f"{where} has a number with too many digits. Shorten it.") from None
    if not isinstance(data, dict):
        raise CreatureError(f"{where} must hold one JSON object, in {{ }}. Check that it is the right file.")
    _check_values(data, where, key="", depth=0)
    return data


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not after:
        return "it ends too early, as if cut off"
    if error.msg.startswith("Invalid \\"):
        return "write a path with /, or double each backslash"
    if pasted := pasting_fault(error.doc[error.pos]):
        return pasted
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove this one"
    # Python points at the bracket, and from 3.13 on at the comma before it.
    if (before[-1:] + after if after[0] in "}]" else after[0] + after[1:].lstrip()).startswith((",}", ",]")):
        return "remove the comma after the last entry"
    if after[0] == "'":
        return _STRAIGHT_QUOTES
    return f"{reason(Exception(error.msg)).removesuffix(' at')}, at {after.splitlines()[0][:20]!r}"


def pasting_fault(character: str) -> str:
    """What to do about a character from a web page or a word processor, where a parser stopped. Else empty."""
    if character in ("\u00a0", "\u202f"):
        return "type a plain space in place of the no-break space"
    return _STRAIGHT_QUOTES if character in ("\u2018", "\u201c", "\u201d", "\u201e") else ""


def _too_deep(where: str) -> CreatureError:
    return CreatureError(f"{where} is nested too deeply: over {MOST_DEPTH} levels. Check that it is the right file.")


def _check_values(value: Any, where: str, key: str, depth: int) -> None:
    if depth > MOST_DEPTH:
        raise _too_deep(where)
    if isinstance(value, float) and not math.isfinite(value):
        raise CreatureError(f"{where} has {json.dumps(value)} for '{key}'. Give a finite number.")
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            _check_values(inner, where, inner_key, depth + 1)
    elif isinstance(value, list):
        for inner in value:
            _check_values(inner, where, key, depth + 1)


def folded(name: str) -> str:
    """The form of a name that is the same however its case and accents are typed."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence, with a space before it, that offers the nearest of `known`. Empty if none is near."""
    by_folded = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name.casefold().strip(), by_folded, n=1)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in names) or "none"
