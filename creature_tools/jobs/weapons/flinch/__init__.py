"""The `flinch` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, seed_setting, setting

TOOL = "flinch"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip on whose first pose the flinches are made", picks="clip")
    count: float = number(4, 1, 32, "How many different flinches to bake", whole=True)
    angle: float = number(12.0, 0.1, 60, "The most that the torso flicks", "degrees")
    length: float = number(10, 3, 200, "How long each flinch lasts", "frames", whole=True)
    seed: float = seed_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Bake seeded hit reactions, as additive layers",
    Settings,
    work_of(__name__),
    place=(Group.WEAPONS, 2),
    sidebar=Sidebar(button="Bake Flinches"),
)
run = JOB.run
