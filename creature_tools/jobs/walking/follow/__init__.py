"""The `follow` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import number, scene_setting, seed_setting, setting
from ..settings import FromCycles, follow_through_setting, ground_setting

TOOL, FOLLOW = "follow", "_follow"


class Settings(FromCycles):
    path: tuple[str, ...] = setting(
        (), "texts", "The way to walk: a curve, an empty whose children are waypoints, or each waypoint", picks="object"
    )
    ground: str = ground_setting()
    obstacle: tuple[str, ...] = setting(
        (), "texts", "A mesh to check the path against: it says where the body would hit that", picks="object"
    )
    target: str = setting("", "text", "An object to look at on the way, as a layer", picks="object", title="Look At")
    scene: str = scene_setting()
    variation: float = number(
        100.0, 0, 200, "How much the body tilts from side to side at random, so that no two cycles are alike", "percent"
    )
    seed: float = seed_setting()
    slope_limit: float = number(
        40.0, 1, 1000, "Ground that is steeper than this, as rise over run, is marked in red", "percent"
    )
    follow_through: float = follow_through_setting()


JOB = Job(
    TOOL,
    "Bake a walk along a path, over the ground",
    Settings,
    work_of(__name__),
    place=(Group.LOCOMOTION, 2),
    required=("path",),
    wants_gait=True,
    sidebar=Sidebar(
        title="Follow a Path",
        button="Walk It",
        label="Follow Path",
        main=("path", "ground"),
        not_stored=("turns_preset",),
        clip=ImpliedClip.PICKED,
        clip_label="Faster Gait",
    ),
)
run = JOB.run
