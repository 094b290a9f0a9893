"""One definition of a setting, from which flags, operator properties and presets are all made."""

from __future__ import annotations

import dataclasses
import functools
import math
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, dataclass_transform

from ..errors import CreatureError

Kind = Literal["bool", "number", "numbers", "text", "texts", "choice", "file_in", "file_out", "folder_out"]
Unit = Literal["", "degrees", "percent", "length", "frames", "count"]  # a count is rounded, where `whole` refuses


LARGEST = 1e30  # of any number: well within the single precision of Blender's properties


class Setting(NamedTuple):
    """One field of a job's Settings, with all that a flag, a property and the reference need."""

    name: str
    default: Any
    kind: Kind  # "numbers" and "texts" are tuples; a file is a str, empty for none
    help: str
    unit: Unit = ""
    least: float = -math.inf
    most: float = math.inf
    choices: tuple[str, ...] = ()  # of a choice, or the endings that a file may have
    bare: float | None = None  # the value of a number's flag when it is given alone
    in_presets: bool = False
    whole: bool = False  # of a number
    metavar: str = ""  # what usage calls its value
    picks: Literal["", "clip", "bone", "object", "foreign"] = ""  # what a panel offers; "foreign" is another rig's clip
    title: str = ""  # its label, where its name is not an animator's word
    by_hand: float | None = None  # if given, the default means "automatic", and a panel turns that off to this value

    @property
    def is_path(self) -> bool:
        return self.kind in ("file_in", "file_out", "folder_out")

    @property
    def is_list(self) -> bool:
        return self.kind in ("numbers", "texts")

    @property
    def label(self) -> str:
        name = self.title or ("Clip" if self.name == "action" else self.name.rstrip("_").replace("_", " ").title())
        return name + " (frames)" * (self.unit == "frames" and self.kind == "number")

    def is_automatic(self, value: float) -> bool:
        return self.by_hand is not None and (value == self.default or value < 0)

    @property
    def flag(self) -> str:
        return "--" + self.name.rstrip("_").replace("_", "-")  # `from_` ends so because Python has the word

    def spelt(self, value: Any) -> Any:
        """A choice as it is listed, whatever its letter case."""
        choices = self.choices if self.kind == "choice" and isinstance(value, str) else ()
        return next((each for each in choices if each.casefold() == value.casefold()), value)

    def check(self, value: Any) -> None:
        if fault := self.fault_of(value):
            raise CreatureError(f"'{self.name}' {fault}")

    def fault_of(self, value: Any) -> str:
        """What is wrong with `value`, as the rest of a sentence about the setting. Empty if it is valid."""
        if self.is_list and not isinstance(value, tuple | list):
            return f"must be a list, not {value!r}."
        for item in value if self.is_list else [value]:
            if wanted := self._wanted_instead_of(item):
                return f"must be {wanted}, not {item!r}."
        return ""

    def _wanted_instead_of(self, item: Any) -> str:
        if self.kind == "bool":
            return "" if isinstance(item, bool) else "true or false"
        if self.kind in ("number", "numbers"):
            is_number = isinstance(item, int | float) and not isinstance(item, bool)
            if is_number and abs(item) < LARGEST and self.least <= item <= self.most and not (self.whole and item % 1):
                return ""
            if self.whole:
                return f"a whole number from {self.least:.0f} to {self.most:.0f}"
            bounded = math.isfinite(self.least) and math.isfinite(self.most)
            return f"a number from {self.least:g} to {self.most:g}" if bounded else "a number"
        if not isinstance(item, str):
            return "text"
        if self.kind == "choice" and item not in self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind == "file_out" and item and not item.lower().endswith(self.choices):
            return "a file that ends in " + " or ".join(self.choices)
        return ""


def setting(default: Any, kind: Kind, help: str, **details: Any) -> Any:
    """A field of a job's Settings. `details` are further fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"kind": kind, "help": help, **details})


@functools.cache
def settings_of(cls: type) -> tuple[Setting, ...]:
    return tuple(Setting(field.name, field.default, **field.metadata) for field in dataclasses.fields(cls))


@dataclass_transform(frozen_default=True)
class JobSettings:
    """Base of every Settings, which it makes a frozen dataclass. A wrong value is refused, wherever it came from."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init_subclass__(cls) -> None:
        # Blender's start waits for each method and docstring that `dataclass` compiles, so all tools share those below.
        cls.__doc__ = cls.__doc__ or "A tool's settings."
        dataclass(init=False, eq=False, repr=False)(cls)

    def __init__(self, *ordered: Any, **named: Any) -> None:
        settings = settings_of(type(self))
        given = dict(zip((each.name for each in settings), ordered))
        unknown = named.keys() - {each.name for each in settings[len(ordered) :]}
        if unknown or len(given) < len(ordered):
            raise TypeError(f"{type(self).__module__}.Settings takes no {sorted(unknown) or ordered[len(given) :]}")
        given |= named
        for each in settings:
            value = each.spelt(given.get(each.name, each.default))
            if each.kind == "texts" and isinstance(value, str):
                value = (value,)
            each.check(value)
            vars(self)[each.name] = tuple(value) if each.is_list else value
        self.check_together()

    def check_together(self) -> None:
        """Raises a CreatureError if values that are each valid exclude one another."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise dataclasses.FrozenInstanceError(f"Settings cannot change. Use dataclasses.replace for '{name}'.")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(dataclasses.astuple(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


def anatomy_setting() -> str:
    about = "A file that describes the creature, in place of what is stored or found"
    return setting("", "file_in", about, choices=(".json",))


def scene_setting() -> str:
    return setting("", "file_in", "Bring in the objects of this file", choices=(".blend", ".glb", ".fbx", ".bvh"))


def replace_setting() -> bool:
    return setting(False, "bool", "Replace clips of the same names even if they were edited")


def seed_setting() -> float:
    return setting(
        0,
        "number",
        "Another number gives another random result, and the same number the same",
        least=0,
        most=1_000_000,
        whole=True,
    )


def number(default: float, least: float, most: float, help: str, unit: Unit = "", **details: Any) -> float:
    """A field for a number from `least` to `most`."""
    return setting(default, "number", help, least=least, most=most, unit=unit, **details)
