"""The `export` tool: its settings and its job."""

from ..job import Group, ImpliedClip, Job, Sidebar, work_of
from ..settings import JobSettings, anatomy_setting, number, setting

SOCKET = "creature_socket"  # a true custom property on a pose bone


class Settings(JobSettings):
    out: str = setting("", "folder_out", "The folder for the files", title="Folder")
    engine: str = setting(
        "any",
        "choice",
        "The engine whose format, axes and units the files get",
        choices=("any", "godot", "unity", "unreal"),
    )
    format: str = setting(
        "auto", "choice", "The kind of file; auto is the engine's own", choices=("auto", "glb", "fbx")
    )
    scale: float = number(1.0, 1e-4, 1e4, "Multiplies the size of skeleton, meshes, root motion and all measures")
    split: bool = setting(False, "bool", "Write each clip to a file of its own", title="A File for Each Clip")
    weights: str = setting(
        "4", "choice", "The most bones that move one vertex", choices=("4", "8"), title="Vertex Weights"
    )
    place: str = setting(
        "auto",
        "choice",
        "Stand it at the origin facing front, or keep its place in the scene; auto is the origin for an engine",
        choices=("auto", "origin", "keep"),
    )
    action: tuple[str, ...] = setting((), "texts", "A clip to export; if none, all", picks="clip")
    socket: tuple[str, ...] = setting((), "texts", "A bone to keep, besides those that are marked", picks="bone")
    name: str = setting(
        "", "text", "What the files are called; if empty, they are named after the creature's file", title="File Name"
    )
    lods: bool = setting(True, "bool", "Give an assembled character its levels of detail", title="Levels of Detail")
    merge: bool = setting(
        False, "bool", "Join an assembled character's parts into one mesh, with one texture atlas", title="Merge Parts"
    )
    every_armature: bool = setting(False, "bool", "Export all the scene's armatures, each under its own name")
    anatomy: str = anatomy_setting()
    playground: bool = setting(
        False,
        "bool",
        "For Godot, add a scene with hills in which to steer it by keyboard, and a project if there is none",
        title="Godot Playground",
    )


JOB = Job(
    "export",
    "Write a creature and its clips for a game engine",
    Settings,
    work_of(__name__),
    place=(Group.ENGINE, 0),
    changes_scene=False,
    required=("out",),
    sidebar=Sidebar(
        main=("out", "engine", "scale"),
        not_stored=("action", "socket", "every_armature"),
        clip=ImpliedClip.NONE,
        has_own_panel=True,
    ),
)
run = JOB.run
