"""The `make` tool: from any file to a game's files, by whichever of the other tools it takes."""

from __future__ import annotations

from ...motion.analysis.shape.terms import AUTO, FACINGS, LEGS_OF_KIND, MOST_LEGS
from ..job import FileJob, Group, work_of
from ..settings import JobSettings, anatomy_setting, number, replace_setting, setting


class Settings(JobSettings):
    out: str = setting("", "folder_out", "The folder for the files")
    engine: str = setting("godot", "choice", "The engine to make it for", choices=("godot", "unity", "unreal", "any"))
    name: str = setting("", "text", "What the files are called; if empty, they are named after the creature's file")
    action: tuple[str, ...] = setting((), "texts", "The walk, and after it any faster gaits; if none, it picks them")
    idle: str = setting("", "text", "The clip to stand in; if empty, it picks or makes one")
    armature: str = setting("", "text", "Which one, if the file has several")
    anatomy: str = anatomy_setting()
    legs: float = number(-1, -1, MOST_LEGS, "How many legs a bare mesh stands on; -1 counts them", whole=True)
    facing: str = setting(AUTO, "choice", "The way that a bare mesh faces, in the world", choices=(AUTO, *FACINGS))
    kind: str = setting(AUTO, "choice", "What a bare mesh is", choices=(AUTO, *LEGS_OF_KIND))
    mesh: tuple[str, ...] = setting((), "texts", "An object of a bare creature, if the file holds other things too")
    replace: bool = replace_setting()


JOB = FileJob(
    "make",
    "Do all that is missing between a mesh or a rig and a creature in a game",
    Settings,
    work_of(__name__),
    takes=("FILE", "A bare mesh, or a rig with or without clips. It is never changed"),
    place=(Group.START, 0),
    needs_blender=True,
    required=("out",),
)
run = JOB.run
