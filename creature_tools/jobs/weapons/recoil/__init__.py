"""The `recoil` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import anatomy_setting, number, replace_setting, setting
from ..settings import Armed

TOOL = "recoil"


class Settings(Armed):
    fire: str = setting("single", "choice", "One shot, a burst, or a loop", choices=("single", "burst", "loop"))
    shots: float = number(3, 1, 200, "How many shots a burst has", whole=True, title="Burst Shots")
    kick: tuple[float, ...] = setting(
        (-6.0, 0.0, 0.0),
        "numbers",
        "How far the weapon is thrown, as three numbers: ahead, left and up, in % of arm length",
        least=-50,
        most=50,
        in_presets=True,
        title="Kick (% of arm)",
    )
    weapon_rotation: float = number(
        3.0, -60, 60, "How far the muzzle climbs", "degrees", in_presets=True, title="Muzzle Climb"
    )
    body_rotation: float = number(
        3.0, -45, 45, "How far arms, torso and head rock back in all", "degrees", in_presets=True, title="Body Rock"
    )
    rate: float = number(8.0, 0.05, 100, "Shots in a second", in_presets=True, title="Fire Rate (per second)")
    recovery: float = number(
        0.25, 0.02, 10, "Seconds in which a shot dies away", in_presets=True, title="Recovery (seconds)"
    )
    fov_kick: float = number(
        1.5,
        0.5,
        4,
        "How far a game's camera should widen its view at each shot",
        "degrees",
        in_presets=True,
        title="View Kick",
    )
    over_aim: bool = setting(
        True, "bool", "Make the recoil to play over the clip's aim layer, if there is one", title="On Top of Aim"
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Bake a weapon's kick, as an additive layer",
    Settings,
    work_of(__name__),
    place=(Group.WEAPONS, 1),
    sidebar=Sidebar(button="Bake Recoil"),
)
run = JOB.run
