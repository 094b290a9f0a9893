"""The `gait` tool: its settings and its job."""

from ....errors import CreatureError
from ....storage import listed, suggestion
from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, setting

KINDS = "walk", "trot", "run", "gallop", "idle"


class Settings(JobSettings):
    kind: tuple[str, ...] = setting(
        ("walk",), "texts", "The clips to make", choices=KINDS, metavar="KIND", title="Gaits"
    )
    pace: float = number(
        100.0, 30, 200, "The speed, as a share of what is natural for these legs", "percent", in_presets=True
    )
    speed: float = number(
        0.0,
        0,
        100_000,
        "The exact speed, in the scene's units a second; 0 goes by the pace",
        title="Exact Speed (m/s)",
        by_hand=1,
    )
    heaviness: float = number(
        0.0, 0, 100, "A heavier body steps more slowly, stays lower and sways more", "percent", in_presets=True
    )
    bounce: float = number(100.0, 0, 300, "How far the body bobs", "percent", in_presets=True)
    crouch: float = number(0.0, 0, 40, "How much lower the hips are carried", "percent", in_presets=True)
    step_height: float = number(100.0, 30, 300, "How high the feet are lifted", "percent", in_presets=True)
    swagger: float = number(100.0, 0, 250, "How far hips, shoulders and arms swing", "percent", in_presets=True)
    limp: float = number(0.0, 0, 100, "How badly one leg limps", "percent", in_presets=True)
    limp_leg: str = setting(
        "",
        "text",
        "The leg that limps, by its name or a bone's; if empty, the first",
        picks="bone",
        title="Limping Leg",
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()

    def kinds(self) -> list[str]:
        """Each once, however they were typed."""
        return list(dict.fromkeys(" ".join(self.kind).replace(",", " ").casefold().split()))

    def check_together(self) -> None:
        for kind in self.kinds() or [""]:
            if kind not in KINDS:
                raise CreatureError(f"There is no gait '{kind}'.{suggestion(kind, KINDS)} Kinds: {listed(KINDS)}.")
        if self.speed and len(set(self.kinds()) - {"idle"}) > 1:
            raise CreatureError("One 'speed' cannot suit several gaits. Make them one by one, or give a 'pace'.")


JOB = Job(
    "gait",
    "Make a walk, a run or an idle from the rest pose alone",
    Settings,
    work_of(__name__),
    place=(Group.MOTION, 1),
    sidebar=Sidebar(button="Make Gait", main=("kind", "pace", "heaviness"), clip=ImpliedClip.NONE),
)
run = JOB.run
