"""The `look-at` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting
from ..settings import chain_setting, share_setting

TOOL, LOOK = "look-at", "_look"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip to look from, or its base")
    target: str = setting("", "text", "The object to look at; if empty, an empty that is made for it")
    at: tuple[float, ...] = setting((), "numbers", "Where in the world to put that empty: X Y Z")
    head: float = share_setting(35.0, "The head's share of the turn toward the target")
    neck: float = share_setting(45.0, "The neck's share of the turn, spread over its bones")
    chest: float = share_setting(12.0, "The chest's share of the turn")
    spine: float = share_setting(8.0, "The spine's share of the turn, spread over its bones")
    joint: tuple[str, ...] = setting((), "texts", "One bone's own part, as BONE=PERCENT")
    yaw_limit: float = number(100.0, 1, 150, "The furthest that it looks to each side", "degrees")
    pitch_limit: float = number(55.0, 1, 80, "The furthest that it looks up and down", "degrees")
    speed: float = number(
        360.0, 1, 3600, "The most that the gaze turns in a second", "degrees", title="Turn Rate (per second)"
    )
    smoothing: float = number(
        0.15, 0, 2, "The seconds before and after a jolt over which it is spread", title="Smoothing (seconds)"
    )
    nods: str = setting(
        "auto",
        "choice",
        "Keep the head's nods whole, or steady them to stay within 2° of the target; auto steadies only baked turns",
        choices=("auto", "keep", "steady"),
    )
    off: tuple[float, ...] = setting((), "numbers", "Mark ranges in which the look gives way to the clip: START END")
    blend: float = number(
        6.0, 0, 100, "The frames in which the look fades out before a marked range, and in after it", "frames"
    )
    strip: bool = setting(
        True, "bool", "Strip the clip's own yaw first, so that the two do not add up", title="Strip Own Yaw"
    )
    poses: bool = setting(False, "bool", "Also bake a grid of additive look poses, for an engine to blend")
    yaw_poses: float = number(2.0, 1, 6, "How many look poses to each side of the middle", "count")
    pitch_poses: float = number(1.0, 0, 4, "How many look poses above the middle, and as many below", "count")
    bones: tuple[str, ...] = chain_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Turn the head toward a target, as an additive layer",
    Settings,
    work_of(__name__),
    place=(Group.LAYERS, 1),
    sidebar=Sidebar(
        button="Bake Look",
        main=("yaw_limit", "pitch_limit"),
        not_stored=("action", "at", "off", "poses"),
        clip=ImpliedClip.UNDER_LAYERS,
        has_own_panel=True,
    ),
)
run = JOB.run
