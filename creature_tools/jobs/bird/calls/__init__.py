"""The `calls` tool: its settings and its job."""

from ...job import Group, ImpliedClip, Job, Sidebar, work_of
from ...settings import JobSettings, setting


def _sound(when: str) -> str:
    return setting("", "file_in", f"The sound for when it {when}", choices=(".wav", ".ogg", ".flac", ".mp3"))


class Settings(JobSettings):
    calm: str = _sound("is calm")
    heard_you: str = _sound("has heard you")
    attacking: str = _sound("attacks")
    hurt: str = _sound("is hurt, but flies")
    in_pain: str = _sound("is in pain")
    action: str = setting("", "text", "A clip whose call markers are to play on the timeline", picks="clip")


JOB = Job(
    "calls",
    "Give a creature the sounds of its five calls",
    Settings,
    work_of(__name__),
    place=(Group.BIRDS, 4),
    sidebar=Sidebar(
        button="Set Calls",
        tooltip="Store these sounds, and play the calls of the clip that plays",
        main=("calm", "heard_you", "attacking", "hurt", "in_pain"),
        not_stored=("action",),
        clip=ImpliedClip.ACTIVE,
    ),
)
run = JOB.run
