"""The one validator of stored JSON: a value that knows its file and key, so that every fault names both."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from . import storage
from .errors import CreatureError
from .storage import folded, listed, suggestion

_LARGEST = 1e15  # whole numbers up to here are exact as floats
_MOST_QUOTED, _MOST_OFFERED = 60, 30  # characters of a wrong value, and names, that keep a message readable
ESCAPED = re.compile(r"[\b\f\n\r\t]")  # what JSON and TOML make of the backslash in "baked\turns.blend"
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
            given = json.dumps(self.value, ensure_ascii=False, default=str)[:_MOST_QUOTED]
            is_escaped = isinstance(self.value, str) and ESCAPED.search(self.value)
            advice = " Write a path with /, or double each backslash." if is_escaped else ""
            self.refuse(f"must be {wanted}, not {given}.{advice}")
        return self.value

    def versioned(self, newest: int) -> Field:
        """Refuses an object with no version, or with one after `newest`."""
        if "version" not in self.table():
            raise CreatureError(
                f'{self.where} has no version. Check that it is the right file, and add "version": {newest}.'
            )
        version = self.value["version"]
        self["version"].expect(
            _is_number(version) and version >= 1 and not version % 1, f"a whole number such as {newest}"
        )
        if version > newest:
            raise CreatureError(
                f"{self.where} has version {version}, and only up to {newest} is known. Update Creature Tools."
            )
        return self

    def only(self, *known: str) -> Field:
        """Refuses an object with any other key."""
        for key in self.table():
            if key not in known:
                raise CreatureError(
                    f"{self.where} has an unknown key '{key}'.{suggestion(key, known)} Keys: {listed(known)}."
                )
        return self

    def table(self, known: Collection[str] = ()) -> dict[str, Any]:
        """The object. Unknown keys are allowed, but not one of `known` in another case, which would be ignored."""
        table = self.expect(isinstance(self.value, dict), "an object, in { }")
        for key in table if known else ():
            if key not in known and folded(key) in known:
                self.refuse(f"write the key '{key}' as '{folded(key)}'.")
        return table

    def __contains__(self, key: str) -> bool:
        return self.table().get(key) is not None

    def __getitem__(self, key: str) -> Field:
        if key not in self.table():
            near = suggestion(key, self.value).replace("Did you mean", "Is it misspelt as")
            self.refuse(f"the key '{key}' is missing. Add it.{near}")
        return self.get(key, None)

    def get(self, key: str, default: Any) -> Field:
        """A key that is null counts as missing."""
        value = self.table().get(key)
        return Field(default if value is None else value, self.source, f"{self.key}.{key}" if self.key else key)

    def entries(self) -> Iterator[tuple[str, Field]]:
        return ((key, self[key]) for key in self.table())

    def each(self) -> list[Field]:
        values = self.expect(isinstance(self.value, list | tuple), "a list, in [ ]")
        return [Field(value, self.source, f"{self.key}[{index}]") for index, value in enumerate(values)]

    def string(self) -> str:
        """Any text, exactly as it is: Blender's names may be blank or end in a space."""
        return self.expect(isinstance(self.value, str), "text, in quotes")

    def strings(self) -> tuple[str, ...]:
        return tuple(each.string() for each in self.each())

    def text(self) -> str:
        """A name that a person typed, less the spaces around it."""
        fits = isinstance(self.value, str) and self.value.strip() != "" and not _CONTROL.search(self.value.strip())
        return self.expect(fits, "a name, in quotes").strip()

    def texts(self) -> tuple[str, ...]:
        return tuple(each.text() for each in self.each())

    def flag(self) -> bool:
        return self.expect(isinstance(self.value, bool), "true or false")

    def number(self, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        self.expect(_is_number(self.value), "a number")
        return self.expect(least <= self.value <= most, f"from {least:g} to {most:g}")

    def vector(self, count: int = 3, largest: float = _LARGEST) -> Any:
        """A tuple of `count` floats."""
        fits = isinstance(self.value, list | tuple) and len(self.value) == count and all(map(_is_number, self.value))
        self.expect(fits, f"a list of {count} numbers")
        return tuple(float(each.number(-largest, largest)) for each in self.each())

    def choice(self, choices: Collection[str]) -> str:
        """One of `choices`, which are in lower case, however it was typed."""
        self.expect((word := folded(self.string())) in choices, f"one of {', '.join(choices)}")
        return word

    def one_of(self, names: Iterable[str], what: str) -> str:
        """One of `names` in any letter case, returned as `names` spell it."""
        text, names = self.text(), list(names)
        if text in names:
            return text
        if name := next((each for each in names if folded(each) == folded(text)), None):
            return name
        hint = suggestion(text, names)
        raise CreatureError(f"{self.where}: there is no {what} '{text}'.{hint} Use {listed(names[:_MOST_OFFERED])}.")

    def named(self, key: str) -> Field:
        """One of this object's keys as a value, to check it."""
        return Field(key, self.source, self[key].key)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def read_versioned(path: storage.PathLike, newest: int) -> Field:
    return Field(storage.read_json(path), f"'{path}'").versioned(newest)


def parse_versioned(text: str, where: str, newest: int) -> Field:
    return Field(storage.parse_json(text, where), where).versioned(newest)
