"""The `feathers` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, number, scene_setting, seed_setting, setting
from ..settings import material_setting, objects_setting


class Settings(JobSettings):
    amount: float = number(
        6.0, 0, 50, "How far the longest feather's tip flutters, as a share of its length", "percent"
    )
    frequency: float = number(3.0, 0, 60, "How often a feather flutters in a second", title="Flutter Rate (per second)")
    hand: tuple[str, ...] = objects_setting(
        "What stills the feathers that it touches: a hand's armature, or any object as a ball", title="Stroking Hand"
    )
    material: str = material_setting()
    seed: float = seed_setting()
    scene: str = scene_setting()
    replace: bool = setting(False, "bool", "Replace the flutter even if it was edited")


JOB = Job(
    "feathers",
    "Find a bird's feather cards, and flutter them",
    Settings,
    work_of(__name__),
    place=(Group.BIRDS, 2),
    sidebar=Sidebar(button="Flutter", label="Flutter Feathers", main=("amount", "hand")),
)
run = JOB.run
