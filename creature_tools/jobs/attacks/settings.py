"""What can be asked of the tools for attacks."""

from __future__ import annotations

from ..settings import Checked, anatomy_setting, number, replace_setting, setting

KEEP = -1.0


def _striker() -> str:
    return setting("", "text", "The striking part; if empty, the fastest that gets far ahead", picks="bone")


def _part(name: str) -> float:
    return number(KEEP, KEEP, 10_000, f"The new length of the {name}; -1 keeps it", "frames", whole=True)


class ChopSettings(Checked):
    action: str = setting("", "text", "The long clip", picks="clip")
    loop: bool = setting(False, "bool", "Keep only the best loop of each piece, and close it")
    frames: tuple[float, ...] = setting((), "numbers", "Cut this one range, in place of the markers': START END")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class RetimeSettings(Checked):
    action: str = setting("", "text", "The attack", picks="clip")
    anticipation: float = _part("anticipation")
    strike: float = _part("strike")
    settle: float = _part("settle")
    lunge: float = number(KEEP, KEEP, 1e6, "How far the hips get from where they start; -1 keeps it", "length")
    bone: str = _striker()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class ReadabilitySettings(Checked):
    action: str = setting("", "text", "The attack", picks="clip")
    out: str = setting("", "file_out", "The picture of silhouettes and charts", choices=(".png",))
    columns: float = number(9, 3, 24, "Silhouettes in the strip", whole=True)
    bone: str = _striker()
    anatomy: str = anatomy_setting()


class WeakSpotSettings(Checked):
    action: str = setting("", "text", "The clip", picks="clip")
    bone: str = setting("", "text", "The weak spot's bone; if empty, the one last used, or the head", picks="bone")
    object: str = setting("", "text", "An object on a bone that marks the weak spot, in place of that", picks="object")
    radius: float = number(0.0, 0, 1e6, "Of the weak spot; 0 is a tenth of a leg", "length")
    calm: float = number(80.0, 0, 100, "How much of its bob to take out; 0 only measures", "percent")
    plot: str = setting("", "file_out", "Draw its path as a player sees it in this file", choices=(".svg",))
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
