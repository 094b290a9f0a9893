"""A job as the interface knows it: its operator's properties, and the panel's settings on each armature."""

from __future__ import annotations

from typing import Any

import bpy

from ...creature_tools.jobs import registry
from ...creature_tools.jobs.job import ImpliedClip, Job, Sidebar
from ...creature_tools.jobs.selection import implied_clips
from ...creature_tools.jobs.settings import Setting, settings_of
from .properties import automatic_switch, from_property, property_for, to_property

_MAIN_SETTINGS = 3  # above the button: as many as are taken in at a glance


class Tool:
    """A job with its sidebar's defaults filled in, and the group of properties that stores its settings."""

    def __init__(self, job: Job) -> None:
        self.job, self.name, self.operator = job, job.name, f"creature.{job.identifier}"
        self.settings = {each.name: each for each in settings_of(job.settings)}
        self.sidebar = sidebar = job.sidebar or Sidebar()
        self.stored_settings = {each.name: _as_in_panel(each, sidebar) for each in job.stored_settings()}
        self.title = sidebar.title or job.name.replace("-", " ").title()
        self.button = sidebar.button or self.title
        self.main = tuple(self.stored_settings)[:_MAIN_SETTINGS] if sidebar.main is None else sidebar.main
        self.more = tuple(name for name in self.stored_settings if name not in self.main)
        # The default preset's values, which a setting shows until the artist changes it.
        self.preferred: dict[str, Any] = {}
        members = {"__annotations__": self._stored_properties()}
        self.group = type(f"CREATURE_PG_{job.identifier}", (bpy.types.PropertyGroup,), members)

    def operator_properties(self) -> dict[str, Any]:
        made = {name: property_for(each) for name, each in self.settings.items()}
        if any(each.in_presets for each in self.settings.values()):
            about = "A preset's name or file, for the settings that are not given; if empty, the preferences' default"
            made["preset"] = bpy.props.StringProperty(name="Preset", description=about, options={"SKIP_SAVE"})
        return made

    def property_of(self, name: str) -> Any:
        """One setting, for another operator than the job's own."""
        return property_for(self.settings[name])

    def stored(self, rig: bpy.types.Object) -> Any:
        """The armature's property group, which `layout.prop` takes."""
        return getattr(rig, self.job.stored_as)

    def shown(self, rig: bpy.types.Object, name: str) -> Any:
        """The panel's value of one setting, in the job's units."""
        return from_property(self.stored_settings[name], getattr(self.stored(rig), name), in_panel=True)

    def all_shown(self, rig: bpy.types.Object) -> dict[str, Any]:
        return {name: self.shown(rig, name) for name in self.stored_settings}

    def chosen(self, rig: bpy.types.Object) -> dict[str, Any]:
        """The panel's values, less those that still follow the default preset."""
        stored = self.stored(rig)
        names = (
            name
            for name, each in self.stored_settings.items()
            if not each.in_presets or stored.is_property_set(_own(each))
        )
        return {name: self.shown(rig, name) for name in names}

    def implied(self, rig: bpy.types.Object) -> dict[str, Any]:
        """The `action` that the job's `ImpliedClip` stands for now, if it has such a setting."""
        if not (action := self.settings.get("action")):
            return {}
        shown = self.shown(rig, "action") if "action" in self.stored_settings else ""
        clips = implied_clips(self.sidebar.clip, rig, shown if shown and action.is_list else (shown,) * bool(shown))
        return {"action": clips if action.is_list else clips[0]} if clips else {}

    def store(self, rig: bpy.types.Object, values: dict[str, Any]) -> None:
        for name, value in values.items():
            setattr(self.stored(rig), name, to_property(self.stored_settings[name], value, in_panel=True))

    def _stored_properties(self) -> dict[str, Any]:
        made = {}
        for name, each in self.stored_settings.items():
            made[_own(each) if each.in_presets else name] = property_for(each, in_panel=True)
            if each.in_presets:
                made[name] = self._following_the_preset(each)
            if each.by_hand is not None:
                made[f"auto_{name}"] = automatic_switch(each)
        return made

    def _following_the_preset(self, setting: Setting) -> Any:
        def as_held(value: Any) -> Any:
            return setting.choices.index(value) if setting.kind == "choice" else value

        def get(group: Any) -> Any:
            if group.is_property_set(_own(setting)):
                return as_held(getattr(group, _own(setting)))
            return as_held(to_property(setting, self.preferred.get(setting.name, setting.default), in_panel=True))

        def put(group: Any, value: Any) -> None:
            setattr(group, _own(setting), setting.choices[value] if setting.kind == "choice" else value)

        return property_for(setting, in_panel=True, get=get, set=put)


def _as_in_panel(setting: Setting, sidebar: Sidebar) -> Setting:
    """A panel's field for the clip only adds to, or stands in for, the one that its button implies."""
    if setting.name != "action":
        return setting
    about = {
        ImpliedClip.ON_SHOW: f"{setting.help}; if empty, the one that plays",
        ImpliedClip.PICKED: "A faster gait to go with the Cycle, such as a run",
    }
    return setting._replace(title=sidebar.clip_label, help=about.get(sidebar.clip, setting.help))


def _own(setting: Setting) -> str:
    return f"own_{setting.name}"


TOOLS = {job.name: Tool(job) for job in registry.sidebar_jobs()}


def register() -> None:
    for tool in TOOLS.values():
        bpy.utils.register_class(tool.group)
        setattr(bpy.types.Object, tool.job.stored_as, bpy.props.PointerProperty(type=tool.group))


def unregister() -> None:
    for tool in TOOLS.values():
        delattr(bpy.types.Object, tool.job.stored_as)
        bpy.utils.unregister_class(tool.group)
