"""The clip browser's state, and its buttons."""

from __future__ import annotations

from typing import Any

import bpy

from ..creature_tools.jobs.job import Steps
from ..creature_tools.jobs.now_playing import playback_of
from ..creature_tools.jobs.selection import active_rig, current_clip, current_rig, enter_pose_mode
from .buttons import Button, DialogButton, LongButton
from .clips import action_property
from .turns import TURNS
from .ui_state import watching
from .ui_state.watching import Watched

_MOST_MARKED = 40  # of the rows that were last drawn, since marking a clip reads all its keys

unfolded: set[str] = set()
_drawn: dict[str, None] = {}


def _rows(rig: bpy.types.Object) -> dict[str, Any]:
    from ..creature_tools.jobs.clips.listing import rows_of

    return {row.action: row for row in rows_of(rig)}


def _marks(rig: bpy.types.Object) -> dict[str, Any]:
    from ..creature_tools.jobs.clips.marks import Marker

    marker, names = Marker(rig), list(_drawn)[-_MOST_MARKED:]
    _drawn.clear()
    return {name: marker.marks(bpy.data.actions[name]) for name in names if name in bpy.data.actions}


ROWS, _MARKS = Watched(_rows), Watched(_marks)


def marks_of(rig: bpy.types.Object, action: str) -> Any:
    """None until they have been found. Only clips that are in view are looked at."""
    _drawn[action] = _drawn.pop(action, None)
    found = _MARKS.get(rig) or {}
    if action not in found and not _MARKS.error(rig):
        _MARKS.ask_again(rig)
    return found.get(action)


def _playing(_: Any) -> int:
    clip = playback_of(active_rig(bpy.context), bpy.context.scene).clip
    return bpy.data.actions.find(clip) if clip else -1


def _play(_: Any, number: int) -> None:
    bpy.ops.creature.play("INVOKE_DEFAULT", True, action=bpy.data.actions[number].name)  # type: ignore[attr-defined]


class Browser(bpy.types.PropertyGroup):
    search: bpy.props.StringProperty(
        name="Search", description="Show only the clips whose names have these words", options={"TEXTEDIT_UPDATE"}
    )
    playing: bpy.props.IntProperty(name="Clip", description="Click a clip to play it", get=_playing, set=_play)
    shows_all_tools: bpy.props.BoolProperty(
        name="Show All Tools", description="Show the tools for attacks, weapons and birds, whatever the creature is"
    )


def browser(context: Any) -> Any:
    return context.window_manager.creature_browser


class CREATURE_OT_unfold_clip(bpy.types.Operator):
    """Show or hide the clips that were made from this one"""

    bl_idname, bl_label, bl_options = "creature.unfold_clip", "Made from This", {"INTERNAL"}
    action: action_property()

    def execute(self, context: Any) -> set[Any]:
        unfolded.symmetric_difference_update([self.action])
        watching.redraw("UI")
        return {"FINISHED"}


class CREATURE_OT_play(Button):
    """Loop this clip with its layers. A turn goes round its circle"""

    bl_idname, bl_label = "creature.play", "Play Clip"
    topic = "playback"
    action: action_property()

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.clips import showing

        rig = current_rig(context)
        showing.play(rig, current_clip(rig, self.action))
        showing.run_timeline(context, True)


class CREATURE_OT_polish(Button):
    """Key your own changes on a layer over this clip. The layer survives the next bake"""

    bl_idname, bl_label = "creature.polish", "Polish"
    topic = "playback"
    action: action_property()

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.clips import showing

        rig = current_rig(context)
        showing.polish(rig, current_clip(rig, self.action))
        showing.run_timeline(context, False)
        if rig.visible_get():
            enter_pose_mode(context, rig)


class CREATURE_OT_stop(Button):
    """Stop playing, and put back the action, the tracks, the pose and the timeline that were there before"""

    bl_idname, bl_label = "creature.stop", "Stop"
    topic = "playback"

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.clips import showing

        showing.stop(context)


def _family_property(about: str) -> Any:
    return bpy.props.BoolProperty(name="With All Made from It", description=about, options={"SKIP_SAVE"})


def _clips_meant(button: Any, rig: bpy.types.Object) -> list[bpy.types.Action]:
    from ..creature_tools.jobs.clips.managing import family_of

    clip = current_clip(rig, button.action)
    return family_of(rig, clip) if button.family else [clip]


class CREATURE_OT_tick_clip(Button):
    """Include this clip in exports. On a folded row, that goes for all that was made from it too"""

    bl_idname, bl_label = "creature.tick_clip", "Export Clip"
    topic = "playback"
    action: action_property()
    export: bpy.props.BoolProperty(name="Export", default=True, options={"SKIP_SAVE"})
    family: _family_property("Tick the clips that were made from it alike")

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.clips.managing import set_exported

        rig = current_rig(context)
        set_exported(rig, _clips_meant(self, rig), self.export)


class CREATURE_OT_rename_clip(DialogButton):
    """Give this clip another name. A baked clip then is your own, and no bake replaces it"""

    bl_idname, bl_label, bl_property = "creature.rename_clip", "Rename Clip", "name"
    topic = "playback"
    action: action_property()
    name: bpy.props.StringProperty(name="Name", description="The clip's new name", options={"SKIP_SAVE"})

    def fill(self, context: Any) -> None:
        rig = current_rig(context)
        self.name = _rows(rig)[current_clip(rig, self.action).name].name

    def act(self, context: Any) -> None:
        from ..creature_tools.jobs.clips.managing import rename

        rename(current_clip(current_rig(context), self.action), self.name)


class CREATURE_OT_delete_clip(DialogButton):
    """Delete this clip and its polish"""

    bl_idname, bl_label = "creature.delete_clip", "Delete Clip"
    topic = "playback"
    action: action_property()
    family: _family_property("Delete the clips that were made from it too")

    def title(self) -> str:
        return f"Delete {self.action}"

    def act(self, context: Any) -> str:
        from ..creature_tools.jobs.clips import managing, showing

        rig = current_rig(context)
        clips = _clips_meant(self, rig)
        showing.run_timeline(context, False)
        managing.delete(rig, clips)
        return f"Deleted {len(clips)} clips." if len(clips) > 1 else "Deleted the clip."


class CREATURE_OT_bake_again(LongButton):
    """Bake this clip and the rest of its set again, with the settings that they were baked with"""

    bl_idname, bl_label = "creature.bake_again", "Bake Again"
    topic = "playback"
    action: action_property("A baked clip")
    replace: TURNS.property_of("replace")

    def steps(self, context: Any) -> Steps[str]:
        from ..creature_tools.jobs.clips import managing, showing

        rig = current_rig(context)
        job, settings = managing.bake_again(current_clip(rig, self.action), self.replace)
        with showing.set_aside(rig):
            return (yield from job.steps(rig, settings)).summary()


def register() -> None:
    bpy.utils.register_class(Browser)
    bpy.types.WindowManager.creature_browser = bpy.props.PointerProperty(type=Browser)  # type: ignore[attr-defined]


def unregister() -> None:
    del bpy.types.WindowManager.creature_browser  # type: ignore[attr-defined]
    bpy.utils.unregister_class(Browser)
