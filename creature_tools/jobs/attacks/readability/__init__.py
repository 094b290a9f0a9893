"""The `readability` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, setting
from ..settings import striker_setting


class Settings(JobSettings):
    action: str = setting("", "text", "The attack to draw", picks="clip")
    out: str = setting(
        "", "file_out", "The file for the picture of silhouettes and charts", choices=(".png",), title="Picture"
    )
    columns: float = number(9, 3, 24, "How many silhouettes to draw side by side", whole=True, title="Silhouettes")
    bone: str = striker_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    "readability",
    "Draw an attack's silhouettes, and chart their change",
    Settings,
    work_of(__name__),
    place=(Group.ATTACKS, 2),
    changes_scene=False,
    required=("out",),
    sidebar=Sidebar(button="Draw Silhouettes", main=("action",)),
)
run = JOB.run
