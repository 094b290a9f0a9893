"""The `stabilise` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting
from ..settings import chain_setting

TOOL, STEADY = "stabilise", "_steady"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip in which to hold the head")
    box: float = number(
        0.0,
        0,
        1e6,
        "How far the head may stay behind the body, each way; 0 is 30% of the neck's length",
        "length",
        title="Slack",
        by_hand=0.1,
    )
    speed: float = number(
        0.0,
        0,
        1e6,
        "The most that the head moves in a second as it catches up; 0 suits the clip",
        "length",
        title="Catch-Up (m/s)",
        by_hand=1,
    )
    poses: bool = setting(
        True,
        "bool",
        "Also bake 27 additive poses of the head held off centre, for an engine to blend",
        title="Poses for Engines",
    )
    bones: tuple[str, ...] = chain_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Hold the head still in the world while the body moves",
    Settings,
    work_of(__name__),
    place=(Group.LAYERS, 2),
    sidebar=Sidebar(button="Stabilise Head", not_stored=("action",), clip=ImpliedClip.UNDER_LAYERS, has_own_panel=True),
)
run = JOB.run
