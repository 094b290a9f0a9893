"""The `step` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, scene_setting, seed_setting, setting
from ..settings import ground_setting

TOOL, STEP = "step", "_step"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip that moves the body; if empty, the armature's own", picks="clip")
    ground: str = ground_setting()
    scene: str = scene_setting()
    threshold: float = number(
        18.0,
        2,
        60,
        "How far a foot gets from its rest place under the body before it steps, as a share of leg length",
        "percent",
        title="Step After",
    )
    overshoot: float = number(
        80.0,
        0,
        95,
        "How far past its rest place a foot lands, as a share of the distance that sets off a step",
        "percent",
    )
    speed: float = number(
        0.0,
        0,
        100,
        "How fast a foot steps, in leg lengths a second; 0 suits the body's speed",
        title="Foot Speed (legs/s)",
        by_hand=2,
    )
    height: float = number(
        12.0, 1, 60, "How high a foot is lifted, as a share of leg length", "percent", title="Step Height"
    )
    inaccuracy: float = number(
        10.0,
        0,
        50,
        "How far a foot may miss its place at random, as a share of the distance that sets off a step",
        "percent",
    )
    seed: float = seed_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Step the legs under a body that is animated, with no cycle",
    Settings,
    work_of(__name__),
    place=(Group.LOCOMOTION, 3),
    sidebar=Sidebar(
        title="Step without a Cycle", button="Step", main=("ground", "threshold", "height"), clip=ImpliedClip.NONE
    ),
)
run = JOB.run
