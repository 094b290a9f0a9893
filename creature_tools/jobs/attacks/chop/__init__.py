"""The `chop` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, replace_setting, setting

TOOL = "chop"


class Settings(JobSettings):
    action: str = setting("", "text", "The long clip to cut", picks="clip")
    loop: bool = setting(False, "bool", "Keep only the best loop of each piece, and close it", title="Best Loop Only")
    frames: tuple[float, ...] = setting(
        (),
        "numbers",
        "The first and last frame of one piece, such as 10, 30; if empty, it cuts at the markers",
        title="Frame Range",
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
    ranges: bool = setting(
        False,
        "bool",
        "Find the clips on this timeline and copy each as it is, without moving it to the origin",
        title="Copy Unchanged",
    )


JOB = Job(
    TOOL,
    "Cut a long clip at its markers, and close loops",
    Settings,
    work_of(__name__),
    place=(Group.ATTACKS, 0),
    sidebar=Sidebar(button="Chop at Markers", label="Chop", main=("action", "loop")),
)
run = JOB.run
