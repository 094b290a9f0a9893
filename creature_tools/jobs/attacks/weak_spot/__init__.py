"""The `weak-spot` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting

TOOL, CALM, SECTION = "weak-spot", "_calm", "weak_spot"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip in which the weak spot should be easier to hit", picks="clip")
    bone: str = setting("", "text", "The weak spot's bone; if empty, the one last used, or the head", picks="bone")
    object: str = setting(
        "",
        "text",
        "An object on a bone that marks the weak spot, in place of naming the bone",
        picks="object",
        title="Marker Object",
    )
    radius: float = number(
        0.0, 0, 1e6, "The weak spot's radius, within which a shot hits; 0 is a tenth of a leg", "length", by_hand=0.1
    )
    calm: float = number(
        80.0, 0, 100, "How much of its bob and sway to take out. With none, they are only measured", "percent"
    )
    plot: str = setting(
        "",
        "file_out",
        "An .svg file in which to draw its path, as a player sees it",
        choices=(".svg",),
        title="Path Picture",
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Measure how hard a weak spot is to hit, and calm it",
    Settings,
    work_of(__name__),
    place=(Group.ATTACKS, 3),
    sidebar=Sidebar(button="Calm", label="Calm Weak Spot", main=("action", "bone", "calm")),
)
run = JOB.run
