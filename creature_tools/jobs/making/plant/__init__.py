"""The `plant` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, replace_setting, setting

PLANTED = "_planted"


class Settings(JobSettings):
    action: tuple[str, ...] = setting((), "texts", "The clips whose feet to plant", picks="clip")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    "plant",
    "Take the slide out of the feet of any clip",
    Settings,
    work_of(__name__),
    place=(Group.MOTION, 3),
    sidebar=Sidebar(button="Plant Feet"),
)
run = JOB.run
