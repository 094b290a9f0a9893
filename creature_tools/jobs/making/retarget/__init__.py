"""The `retarget` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, anatomy_setting, replace_setting, setting

_FILES = ".blend", ".glb", ".gltf", ".fbx", ".bvh"


class Settings(JobSettings):
    from_: str = setting("", "file_in", "The file that has the clips to borrow", choices=_FILES, title="Donor File")
    action: tuple[str, ...] = setting(
        (), "texts", "The donor's clips to borrow, by name; if empty, all", picks="foreign"
    )
    from_armature: str = setting(
        "",
        "text",
        "The donor's armature, if its file has several. With no file, one in this file",
        picks="object",
        title="Donor Armature",
    )
    keep_timing: bool = setting(
        False, "bool", "Keep the cadence of gaits. Otherwise a larger creature steps more slowly"
    )
    match: str = setting(
        "",
        "file_in",
        "A file that says which bone follows which: a saved match, with your corrections",
        choices=(".json",),
        title="Match File",
    )
    save_match: str = setting(
        "",
        "file_out",
        "A .json file in which to write which bone follows which, for you to correct",
        choices=(".json",),
    )
    replace: bool = replace_setting()
    anatomy: str = anatomy_setting()
    from_anatomy: str = setting(
        "",
        "file_in",
        "A saved anatomy of the donor, if its body is found wrongly",
        choices=(".json",),
        title="Donor Anatomy",
    )


JOB = Job(
    "retarget",
    "Carry clips over from any rig of a like build, with no bone map",
    Settings,
    work_of(__name__),
    place=(Group.MOTION, 2),
    sidebar=Sidebar(main=("from_", "action"), clip=ImpliedClip.NONE),
)
run = JOB.run
