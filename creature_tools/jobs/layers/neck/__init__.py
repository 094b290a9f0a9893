"""The `neck` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting
from ..settings import chain_setting

TOOL, BASE, YAW = "neck", "_base", "_neck_yaw"


class Settings(JobSettings):
    action: tuple[str, ...] = setting((), "texts", "The clip to strip")
    all: bool = setting(False, "bool", "Strip every clip, turn sets included")
    amount: float = number(
        100.0,
        1,
        100,
        "How much of the head's turn to the side moves from the clip to the layer",
        "percent",
        title="Yaw Taken",
    )
    bones: tuple[str, ...] = chain_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Take the yaw out of the neck, into an additive layer",
    Settings,
    work_of(__name__),
    place=(Group.LAYERS, 0),
    sidebar=Sidebar(
        button="Strip Yaw",
        main=("amount",),
        not_stored=("action", "all"),
        clip=ImpliedClip.UNDER_LAYERS,
        has_own_panel=True,
    ),
)
run = JOB.run
