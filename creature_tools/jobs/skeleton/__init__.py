"""The `skeleton` tool: its settings and its job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...errors import CreatureError
from ...motion.analysis.shape.terms import AUTO, FACINGS, LEGS_OF_KIND, MOST_LEGS
from ..job import FileJob, Group, finish, work_of
from ..settings import JobSettings, number, setting


class Settings(JobSettings):
    legs: float = number(-1, -1, MOST_LEGS, "How many legs it stands on; -1 counts them", whole=True, by_hand=4)
    facing: str = setting(AUTO, "choice", "The way that it faces, in the world", choices=(AUTO, *FACINGS))
    kind: str = setting(
        AUTO,
        "choice",
        "The kind of body: a humanoid stands upright, and a biped has a level back",
        choices=(AUTO, *LEGS_OF_KIND),
        title="Body Type",
    )
    mesh: tuple[str, ...] = setting((), "texts", "An object of the creature, if the file holds other things too")
    replace: bool = setting(False, "bool", "Go on where the meshes have weights or a skeleton already")
    out: str = setting("", "file_out", "Where to save the result", choices=(".blend",), metavar="OUT.blend")

    def check_together(self) -> None:
        usual = LEGS_OF_KIND.get(self.kind)
        if self.legs >= 0 and usual not in (None, self.legs):
            raise CreatureError(
                f"The kind '{self.kind}' has {usual} legs, and not {self.legs:g}. Give only one of the two."
            )


JOB = FileJob(
    "skeleton",
    "Find a skeleton for a bare mesh, and bind the mesh to it",
    Settings,
    work_of(__name__),
    takes=("FILE", "A .blend, .glb, .gltf or .fbx file. It is never changed"),
    place=(Group.CREATURE, 0),
    needs_blender=True,
    required=("out",),
)


def run(meshes: Sequence[Any] = (), settings: Settings | None = None) -> Any:
    """Works on the open file. With no `meshes`, on those that the command would take."""
    from .work import creature_meshes, rig_meshes

    settings = settings or Settings()
    return finish(rig_meshes(meshes or creature_meshes(settings.mesh), settings))
