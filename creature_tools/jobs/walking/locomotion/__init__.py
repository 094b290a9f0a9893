"""The `locomotion` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import number, setting
from ..settings import FromCycles, follow_through_setting

TOOL = "locomotion"


class Settings(FromCycles):
    start_stop: bool = setting(
        True, "bool", "Bake a start, a stop, and a stop on each side's foot", title="Starts and Stops"
    )
    spot: bool = setting(True, "bool", "Bake turns on the spot", title="Turns on the Spot")
    speeds: bool = setting(True, "bool", "Bake a slower and a faster cycle", title="Slow and Fast")
    directions: bool = setting(True, "bool", "Bake cycles that go back, left, right and diagonally", title="Sidesteps")
    slopes: bool = setting(True, "bool", "Bake an uphill and a downhill cycle")
    variations: bool = setting(
        True, "bool", "Bake two cycles that tilt a little to each side, to blend in against repetition"
    )
    slow: float = number(
        60.0, 20, 99, "The speed of the slow cycle, as a share of the source's", "percent", title="Slow Speed"
    )
    fast: float = number(
        140.0, 101, 200, "The speed of the fast cycle, as a share of the source's", "percent", title="Fast Speed"
    )
    slope: float = number(30.0, 1, 60, "The steepness of the uphill and downhill cycles, as rise over run", "percent")
    turning_starts: bool = setting(True, "bool", "Bake starts that turn by 90° and 180°")
    transitions: bool = setting(True, "bool", "Bake the changes to each faster gait and back")
    jumps: bool = setting(True, "bool", "Bake a jump from a stand and a leap from the gait, in three clips each")
    turn_sets: bool = setting(
        True, "bool", "Bake the turns of up to 90° at each speed and slope too", title="Turns at Each Speed"
    )
    start_length: float = number(
        0.0,
        0,
        4,
        "The cycles in which a start gets up to speed; 0 goes by the gait",
        title="Start Length (cycles)",
        by_hand=1,
    )
    stop_length: float = number(
        0.0,
        0,
        4,
        "The cycles in which a stop loses its speed; 0 goes by the gait",
        title="Stop Length (cycles)",
        by_hand=1,
    )
    jump_height: float = number(55.0, 10, 300, "How high a jump goes, as a share of the hips' height", "percent")
    follow_through: float = follow_through_setting()


JOB = Job(
    TOOL,
    "Bake starts, stops, spot turns, speeds, directions, slopes and jumps from one cycle",
    Settings,
    work_of(__name__),
    place=(Group.LOCOMOTION, 1),
    wants_gait=True,
    sidebar=Sidebar(
        title="Whole Set",
        button="Bake the Set",
        label="Bake Locomotion",
        main=("idle",),
        not_stored=("turns_preset",),
        clip=ImpliedClip.PICKED,
        clip_label="Faster Gait",
    ),
)
run = JOB.run
