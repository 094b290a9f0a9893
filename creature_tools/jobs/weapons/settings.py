"""What can be asked of the layers for weapons."""

from __future__ import annotations

from ..settings import Checked, anatomy_setting, number, replace_setting, seed_setting, setting


class _Armed(Checked):
    action: str = setting("", "text", "The clip under the layer", picks="clip")
    weapon: str = setting(
        "", "text", "An object in a hand, or a turret's bone; if empty, the one there is, or the head", picks="object"
    )


class AimSettings(_Armed):
    target: str = setting("", "text", "The object to aim at; if empty, an empty that is made for it", picks="object")
    at: tuple[float, ...] = setting((), "numbers", "A place in the world to aim at, in place of a target: X Y Z")
    torso: float = number(70.0, 0, 100, "The torso's part in the turn; the arms do the rest", "percent")
    lag: float = number(3.0, 0, 30, "How much later than the body the weapon turns", "frames")
    blend: float = number(8.0, 0, 1000, "Frames in which it takes aim, and lets go; 0 holds it throughout", "frames")
    left_grip: tuple[float, ...] = setting((), "numbers", "Store the left hand's place in the weapon's space: X Y Z")
    right_grip: tuple[float, ...] = setting((), "numbers", "Store the right hand's place in the weapon's space: X Y Z")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class RecoilSettings(_Armed):
    fire: str = setting("single", "choice", "One shot, a burst, or a loop", choices=("single", "burst", "loop"))
    shots: float = number(3, 1, 200, "In a burst", whole=True)
    kick: tuple[float, ...] = setting(
        (-6.0, 0.0, 0.0), "numbers", "Ahead, left and up, in % of arm length", least=-50, most=50, in_presets=True
    )
    weapon_rotation: float = number(3.0, -60, 60, "How far the muzzle climbs", "degrees", in_presets=True)
    body_rotation: float = number(
        3.0, -45, 45, "How far arms, torso and head rock back in all", "degrees", in_presets=True
    )
    rate: float = number(8.0, 0.05, 100, "Shots in a second", in_presets=True)
    recovery: float = number(0.25, 0.02, 10, "Seconds in which a shot dies away", in_presets=True)
    fov_kick: float = number(1.5, 0.5, 4, "How far the camera's view widens", "degrees", in_presets=True)
    over_aim: bool = setting(True, "bool", "Make it to lie over the clip's aim layer, if there is one")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


class FlinchSettings(Checked):
    action: str = setting("", "text", "The clip whose first pose they are made on", picks="clip")
    count: float = number(4, 1, 32, "How many", whole=True)
    angle: float = number(12.0, 0.1, 60, "The most that the torso flicks", "degrees")
    length: float = number(10, 3, 200, "Of each", "frames", whole=True)
    seed: float = seed_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
