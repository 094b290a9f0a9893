"""A value in a JSON file that knows where it stands, so that every fault names its file and key."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from ... import storage
from ...errors import CreatureError
from .paths import folded

VERSION = 1
_LARGEST = 1e15
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Field:
    value: Any
    source: str  # opens each message
    key: str = ""

    @property
    def where(self) -> str:
        return f"{self.source}, key '{self.key}'" if self.key else self.source

    def refuse(self, words: str) -> NoReturn:
        raise CreatureError(f"{self.where}: {words}")

    def expect(self, fits: bool, wanted: str) -> Any:
        if not fits:
            self.refuse(f"must be {wanted}, not {json.dumps(self.value, ensure_ascii=False)[:60]}.")
        return self.value

    def table(self, known: Iterable[str] = ()) -> dict[str, Any]:
        """Unknown keys may be someone else's, but one that is ours in another case would be misread."""
        table = self.expect(isinstance(self.value, dict), "an object, in { }")
        for key in table if known else ():
            if key not in known and folded(key) in known:
                self.refuse(f"write the key '{key}' as '{folded(key)}'.")
        return table

    def __contains__(self, key: str) -> bool:
        return self.table().get(key) is not None

    def __getitem__(self, key: str) -> Field:
        if key not in self.table():
            near = storage.suggestion(key, self.value).replace("Did you mean", "Is it misspelt as")
            self.refuse(f"the key '{key}' is missing. Add it.{near}")
        return self.get(key, None)

    def get(self, key: str, default: Any) -> Field:
        value = self.table().get(key)
        return Field(default if value is None else value, self.source, f"{self.key}.{key}" if self.key else key)

    def entries(self) -> Iterator[tuple[str, Field]]:
        return ((key, self[key]) for key in self.table())

    def each(self) -> list[Field]:
        values = self.expect(isinstance(self.value, list), "a list, in [ ]")
        return [Field(value, self.source, f"{self.key}[{index}]") for index, value in enumerate(values)]

    def text(self) -> str:
        fits = isinstance(self.value, str) and self.value.strip() != "" and not _CONTROL.search(self.value.strip())
        return self.expect(fits, "a name, in quotes").strip()

    def texts(self) -> tuple[str, ...]:
        return tuple(each.text() for each in self.each())

    def flag(self) -> bool:
        return self.expect(isinstance(self.value, bool), "true or false")

    def number(self, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        self.expect(isinstance(self.value, int | float) and not isinstance(self.value, bool), "a number")
        return self.expect(least <= self.value <= most, f"from {least:g} to {most:g}")

    def vector(self) -> tuple[float, ...]:
        self.expect(len(self.each()) == 3, "three numbers")
        return tuple(float(each.number()) for each in self.each())

    def one_of(self, names: Iterable[str], what: str) -> str:
        """The name as `names` spell it."""
        text, names = self.text(), list(names)
        if text in names:
            return text
        if name := next((each for each in names if folded(each) == folded(text)), None):
            return name
        hint = storage.suggestion(text, names)
        raise CreatureError(f"{self.where}: there is no {what} '{text}'.{hint} Use {storage.listed(names[:30])}.")

    def named(self, key: str) -> Field:
        """One of this object's keys as a value, to check it."""
        return Field(key, self.source, self[key].key)


def read_document(path: Path) -> Field:
    return document(storage.read_json(path), path)


def document(data: dict[str, Any], path: Path) -> Field:
    storage.check_version(data, f"'{path}'", VERSION)
    return Field(data, f"'{path}'")


def write_document(path: Path, data: dict[str, Any]) -> None:
    text = _laid_out(data, "", 0) + "\n"
    storage.write_text(path, text.encode("utf-8", "backslashreplace").decode())


def _laid_out(value: Any, indent: str, taken: int) -> str:
    """What fits stays on one line, as people write these files."""
    line = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict | list) or not value or (indent and taken + len(line) < 110):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        rows, brackets = [inner + _laid_out(each, inner, len(inner)) for each in value], "[]"
    else:
        heads = [f"{inner}{json.dumps(key, ensure_ascii=False)}: " for key in value]
        rows, brackets = [head + _laid_out(each, inner, len(head)) for head, each in zip(heads, value.values())], "{}"
    return brackets[0] + "\n" + ",\n".join(rows) + "\n" + indent + brackets[1]
