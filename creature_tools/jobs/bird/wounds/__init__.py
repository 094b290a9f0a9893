"""The `wounds` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, number, seed_setting, setting
from ..settings import material_setting


class Settings(JobSettings):
    health: float = number(-1.0, -1, 1, "The armature's health, from 1 for whole to 0; -1 keeps it")
    ragged: str = setting(
        "",
        "file_in",
        "An image that masks the ragged feathers; if empty, one is made",
        choices=(".png",),
        title="Ragged Mask",
    )
    material: str = material_setting()
    seed: float = seed_setting()
    replace: bool = setting(False, "bool", "Replace the wounded materials even if they were edited")


JOB = Job(
    "wounds",
    "Let a health value make any creature bloody, and its feathers ragged",
    Settings,
    work_of(__name__),
    place=(Group.BIRDS, 3),
    sidebar=Sidebar(button="Add Wounds", main=(), not_stored=("health",)),
)
run = JOB.run
