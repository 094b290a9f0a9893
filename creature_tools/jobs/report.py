"""What a tool tells of its work, as JSON, as text for a terminal and as one line for the status bar."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self, cast

from .tables import table

Kind = Literal["clip", "base", "layer", "pose", "source"]
Figures = Mapping[str, float | str | list[Any] | dict[str, str] | None]  # by their public keys
MOST_SLIDE = 2.0  # % of leg length: a planted foot that slides more can be seen to, and gets a warning


def slide_warning(clip: str, slide: float) -> str:
    return f"A foot slides by {slide:.1f}% in '{clip}': its leg cannot reach. Ask for less, or lower the body."


@dataclass
class Report:
    """A tool's report adds its fields, which are its public JSON keys, and gives `lines`, `headline` or both."""

    input_notes = cast("tuple[str, ...]", ())  # what was made of the input first; no field of the dataclass

    def noting(self, notes: Sequence[str]) -> Self:
        self.input_notes = (*notes, *self.input_notes)
        return self

    def with_notes(self) -> dict[str, Any]:
        """`as_json`, as a command prints it."""
        return self.as_json() | ({"input_notes": list(self.input_notes)} if self.input_notes else {})

    def lines(self) -> list[str]:
        return [self.headline()]

    def headline(self) -> str:
        return self.lines()[-1]

    @property
    def failed(self) -> bool:
        """If so, the command prints the report and exits with 1."""
        return False

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    def as_text(self) -> str:
        return "\n".join(
            [*self.input_notes, *self.lines(), *(f"Warning: {each}" for each in getattr(self, "warnings", ()))]
        )

    def summary(self) -> str:
        return " ".join([*self.input_notes, self.headline(), *getattr(self, "warnings", ())[:1]])


@dataclass(frozen=True)
class Made:
    action: str
    kind: Kind
    source: str
    about: str
    figures: Figures


@dataclass
class Clips(Report):
    """The report of every tool that makes clips, unless it has more to tell."""

    armature: str
    clips: list[Made] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why nothing was made of a clip
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [*table([(each.action, each.kind, each.about) for each in self.clips]), *self.skipped]

    def headline(self) -> str:
        main = [each for each in self.clips if each.kind in ("layer", "clip")]
        poses = sum(each.kind == "pose" for each in self.clips)
        slides = [slide for each in main if isinstance(slide := each.figures.get("slide"), float)]
        if len(main) > 1 and not any(each.kind == "base" for each in self.clips):
            words = [f"Baked {len(main)} clips."]
            words += [f"Feet slide {max(slides):.1f}% at most."] if slides else []
        elif len({each.source for each in main}) > 1 or len(self.skipped) > 1:
            words = [f"Stripped {len(main)} clips, and left {len(self.skipped)} as they were."]
        else:
            words = [f"{each.action}: {each.about}." for each in main[-1:]] or self.skipped
        return " ".join([*words, *[f"Baked {poses} poses."] * bool(poses)])


@dataclass
class Outcome(Report):
    """The report of a tool that changes the scene and makes no clip."""

    armature: str
    about: str
    figures: Figures
    warnings: list[str] = field(default_factory=list)

    def headline(self) -> str:
        return self.about
