"""The `additive` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, number, replace_setting, setting

TOOL, ADDITIVE = "additive", "_additive"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip to make additive")
    base: str = setting(
        "", "text", "The clip to subtract; if empty, a pose of the same clip", picks="clip", title="Base Clip"
    )
    reference: str = setting(
        "auto",
        "choice",
        "Subtract the whole base clip, its pose on one frame, or the rest pose; auto is the base if given, else a pose",
        choices=("auto", "clip", "frame", "rest"),
        title="Subtract",
    )
    frame: float = number(
        0.0, 0, 1e6, "The frame of the pose to subtract, counted from the clip's start", "frames", title="Pose After"
    )
    bones: tuple[str, ...] = setting((), "texts", "The bones that the layer moves; if none, all")
    children: bool = setting(
        False, "bool", "The layer also moves all that hangs from the chosen bones", title="With Child Bones"
    )
    replace: bool = replace_setting()


JOB = Job(
    TOOL,
    "Make a clip additive, against a base clip or a pose",
    Settings,
    work_of(__name__),
    place=(Group.LAYERS, 3),
    sidebar=Sidebar(
        button="Make Additive",
        tooltip="Make this clip additive. In Pose Mode the layer moves the selected bones alone",
        not_stored=("action", "bones"),
        clip=ImpliedClip.UNDER_LAYERS,
        has_own_panel=True,
    ),
)
run = JOB.run
