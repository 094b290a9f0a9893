"""The `mirror` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, replace_setting, setting

MIRRORED = "_mirrored"


class Settings(JobSettings):
    action: tuple[str, ...] = setting((), "texts", "The clips to mirror", picks="clip")
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    "mirror",
    "Make the mirror image of any clip, whatever the bones are called",
    Settings,
    work_of(__name__),
    place=(Group.MOTION, 4),
    sidebar=Sidebar(button="Mirror Clip"),
)
run = JOB.run
