"""The `follow-through` tool: its settings and its job."""

from ...job import Group, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting

TOOL, LOOSE = "follow-through", "_loose"


class Settings(JobSettings):
    action: str = setting("", "text", "The clip to loosen", picks="clip")
    bones: tuple[str, ...] = setting(
        (),
        "texts",
        "The first bone of each chain; if empty, the tail, ears and the like",
        picks="bone",
        title="Chain Start",
    )
    amount: float = number(100.0, 1, 300, "How far the chains lag", "percent")
    swing: float = number(
        0.7, 0.1, 5, "The seconds in which a chain as long as a leg swings to and fro", title="Swing Time (seconds)"
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Let tails, ears and other loose chains of any clip lag and settle",
    Settings,
    work_of(__name__),
    place=(Group.LOCOMOTION, 4),
    sidebar=Sidebar(
        title="Follow-Through", button="Loosen", label="Bake Follow-Through", main=("action", "amount", "swing")
    ),
)
run = JOB.run
