"""The `aim` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import anatomy_setting, number, replace_setting, setting
from ..settings import Armed

TOOL, AIM = "aim", "_aim"


class Settings(Armed):
    target: str = setting("", "text", "The object to aim at; if empty, an empty that is made for it", picks="object")
    at: tuple[float, ...] = setting((), "numbers", "A place in the world to aim at, in place of a target: X Y Z")
    torso: float = number(
        70.0, 0, 100, "The torso's part in the turn; the arms do the rest", "percent", title="Torso Share"
    )
    lag: float = number(3.0, 0, 30, "How much later than the body the weapon turns", "frames", title="Weapon Lag")
    blend: float = number(
        8.0, 0, 1000, "The frames in which it takes aim, and lets go. With none, it aims throughout", "frames"
    )
    left_grip: tuple[float, ...] = setting((), "numbers", "Store the left hand's place in the weapon's space: X Y Z")
    right_grip: tuple[float, ...] = setting((), "numbers", "Store the right hand's place in the weapon's space: X Y Z")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
    barrel: tuple[float, ...] = setting((), "numbers", "Store the way that it points, in the weapon's space: X Y Z")
    poses: bool = setting(
        True, "bool", "Also bake poses over yaw and pitch, for a game to aim with", title="Poses for Engines"
    )


JOB = Job(
    TOOL,
    "Point a weapon or a turret at a target, as an additive layer",
    Settings,
    work_of(__name__),
    place=(Group.WEAPONS, 0),
    sidebar=Sidebar(not_stored=("at", "left_grip", "right_grip", "barrel")),
)
run = JOB.run
