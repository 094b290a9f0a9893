"""The `fly` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, number, replace_setting, scene_setting, seed_setting, setting
from ..settings import clip_setting, objects_setting

TOOL, FLIGHT = "fly", "_flight"


class Settings(JobSettings):
    action: str = clip_setting("flaps")
    target: tuple[str, ...] = objects_setting(
        "The objects to land on, in order; with none and no prey, it circles and lands where it likes", title="Land On"
    )
    prey: str = setting("", "text", "An object to dive at, after the landings", picks="object", title="Dive At")
    from_sun: bool = setting(False, "bool", "Dive from the side of the scene's sun lamp", title="Dive out of the Sun")
    link: tuple[str, ...] = objects_setting(
        "A curve through a narrow opening, such as a window, along which it closes its wings", title="Fly Through"
    )
    interest: tuple[str, ...] = objects_setting(
        "An object to land on when it has nowhere to go; if none, any level spot", title="Idle Perch"
    )
    visits: float = number(3, 1, 100, "How often it lands when it has nowhere to go", whole=True, title="Idle Landings")
    seed: float = seed_setting()
    speed: float = number(
        0.0,
        0,
        1e6,
        "The fastest that it flies; 0 is seven wingspans a second",
        "length",
        title="Top Speed (m/s)",
        by_hand=5,
    )
    acceleration: float = number(
        0.0,
        0,
        1e6,
        "The most speed that it gains in a second; 0 is 1.5 times the top speed",
        "length",
        title="Acceleration (m/s²)",
        by_hand=7,
    )
    climb: float = number(
        0.0,
        0,
        1e6,
        "The most height that it gains in a second; 0 is 40% of the top speed",
        "length",
        title="Climb Rate (m/s)",
        by_hand=2,
    )
    turn: float = number(
        200.0, 10, 1000, "The most that it turns in a second", "degrees", title="Turn Rate (per second)"
    )
    rest: float = number(24, 0, 10_000, "How long it sits on each perch", "frames", whole=True, title="Rest")
    glide: str = clip_setting("glides", "Glide Clip")
    dive: str = clip_setting("dives, with its wings closed", "Dive Clip")
    perched: str = clip_setting("sits", "Perched Clip")
    graph: str = setting(
        "",
        "file_out",
        "Write the free space that it found to this file, as a graph for a game to find routes in",
        choices=(".json",),
        title="Airspace File",
    )
    show_graph: bool = setting(
        True, "bool", "Draw the free space around the route in the viewport", title="Show Airspace"
    )
    scene: str = scene_setting()
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()


JOB = Job(
    TOOL,
    "Bake a bird's flight through the scene",
    Settings,
    work_of(__name__),
    place=(Group.BIRDS, 1),
    sidebar=Sidebar(
        tooltip="Bake a flight round all obstacles to its landing place. With none, it circles and lands at will",
        main=("target", "link", "seed"),
        clip=ImpliedClip.NONE,
        clip_label="Flap Clip",
    ),
)
run = JOB.run
