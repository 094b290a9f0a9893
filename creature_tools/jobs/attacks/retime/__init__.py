"""The `retime` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting
from ..settings import striker_setting

TOOL, RETIMED = "retime", "_retimed"


KEEP = -1.0


def _part(name: str) -> float:
    return number(
        KEEP, KEEP, 10_000, f"The new length of the {name}; -1 keeps the clip's own", "frames", whole=True, by_hand=10
    )


class Settings(JobSettings):
    action: str = setting("", "text", "The attack to retime", picks="clip")
    anticipation: float = _part("anticipation")
    strike: float = _part("strike")
    settle: float = _part("settle")
    lunge: float = number(
        KEEP, KEEP, 1e6, "How far the hips get from where they start; -1 keeps the clip's own", "length", by_hand=0.3
    )
    bone: str = striker_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Give an attack's anticipation, strike and settle new lengths",
    Settings,
    work_of(__name__),
    place=(Group.ATTACKS, 1),
    sidebar=Sidebar(
        tooltip="Give an attack's parts new lengths. With all on Auto, only set the markers between them",
        main=("action", "anticipation", "strike", "settle"),
    ),
)
run = JOB.run
