"""The `perch` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, scene_setting, setting
from ..settings import clip_setting

TOOL, PERCH = "perch", "_perch"


class Settings(JobSettings):
    action: str = clip_setting("sits")
    perch: str = setting(
        "",
        "text",
        "What it sits on: a mesh, a curve, or an empty that stands for a ball; if empty, only poses are baked",
        picks="object",
    )
    radius: float = number(
        0.0,
        0,
        1e6,
        "Take the perch for a ball of this radius; 0 takes its own shape, or for an empty a third of a leg",
        "length",
        by_hand=0.05,
        title="Ball Radius",
    )
    limit: float = number(
        28.0,
        8,
        50,
        "How far the perch may turn under a foot before that steps back to the top",
        "degrees",
        title="Step Back At",
    )
    frames: tuple[float, ...] = setting(
        (),
        "numbers",
        "The first and last frame to bake, such as 1, 48; if empty, those of the perch's animation",
        title="Frame Range",
    )
    stabilise: bool = setting(True, "bool", "Hold the head still in the world", title="Steady Head")
    poses: bool = setting(
        True, "bool", "Also bake 27 poses on the perch and the step back, for an engine", title="Poses for Engines"
    )
    scene: str = scene_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Sit a bird on a branch, a ledge or a fist that moves and turns",
    Settings,
    work_of(__name__),
    place=(Group.BIRDS, 0),
    sidebar=Sidebar(main=("perch", "limit"), clip=ImpliedClip.NONE),
)
run = JOB.run
