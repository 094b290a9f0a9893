"""Buttons for a wardrobe as a whole: choosing and starting one, its rules, generating and lint."""

from pathlib import Path
from typing import Any

import bpy

from ...creature_tools.errors import CreatureError
from ...creature_tools.jobs import preferences
from ...creature_tools.jobs.job import Steps, finish, share
from ...creature_tools.jobs.wardrobe.selection import choose_wardrobe, current_wardrobe, known_wardrobes
from ..buttons import AskingButton, Button, DialogButton, LongButton, LongDialogButton
from . import state

_PRESETS = [(each, each.title(), "") for each in ("humanoid", "quadruped", "prop")]
_EFFECTS = [
    ("reject", "Reject", "Strike out variants with the tag"),
    ("require", "Require", "Strike out variants without the tag"),
    ("bonus", "Prefer", "Add to the score of variants with the tag"),
    (
        "require_enum",
        "Match",
        "In every slot, strike out variants tagged for another value of a choice, such as gender",
    ),
    ("avoid", "Avoid", "Generate nobody with a variant that has the tag"),
]


def _choose(context: Any, path: Any) -> str:
    from ...creature_tools.jobs.wardrobe import workbench

    wardrobe, adopted = workbench.open_folder(context, bpy.path.abspath(str(path)))
    if wardrobe.path not in known_wardrobes():
        _folders(context).add().path = str(wardrobe.folder)
        context.preferences.is_dirty = True
    return f"Found the files of {', '.join(adopted[:3])}" if adopted else ""


def _folders(context: Any) -> Any:
    return context.preferences.addons[preferences.EXTENSION].preferences.wardrobe_folders


class _FolderButton(Button):
    topic = state.TOPIC

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if self.properties.is_property_set("directory"):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class CREATURE_OT_wardrobe_open(_FolderButton):
    """Work with the wardrobe in this folder"""

    bl_idname, bl_label = "creature.wardrobe_open", "Open Wardrobe"
    directory: bpy.props.StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE"})

    def act(self, context: Any) -> str:
        return _choose(context, self.directory)


class CREATURE_OT_wardrobe_new(AskingButton):
    """Start a wardrobe in a folder. If a kit lies there, its files decide the slots, items and rules"""

    bl_idname, bl_label, topic = "creature.wardrobe_new", "Start Wardrobe", state.TOPIC
    directory: bpy.props.StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE"})
    preset: bpy.props.EnumProperty(
        name="Start With",
        description="The slots to start with, for an empty folder or parts with no skeleton",
        items=_PRESETS,
    )

    def known_path(self, context: Any) -> str:
        return self.directory

    def steps(self, context: Any) -> Steps[str]:
        from ...creature_tools.jobs.wardrobe import items, wardrobe

        folder = bpy.path.abspath(self.directory)
        meshes = folder if items.meshes_in(Path(folder)) else ""
        report = yield from wardrobe.steps(folder, wardrobe.Settings(self.preset, meshes))
        _choose(context, report.folder)
        return report.summary() if report.made else "Started. Select meshes, and make an item of them"


class CREATURE_OT_items(Button):
    """Make items of the files in the wardrobe's folder of meshes that no item has yet"""

    bl_idname, bl_label, topic = "creature.items", "Items from New Files", state.TOPIC

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import items

        wardrobe = current_wardrobe(context)
        if not items.meshes_in(wardrobe.meshes):
            raise CreatureError(f"There are no mesh files in '{wardrobe.meshes}'. Put some there.")
        return finish(items.steps([str(wardrobe.meshes)], items.Settings(wardrobe=str(wardrobe.path)))).summary()


class CREATURE_OT_wardrobe_sample(LongButton):
    """Unpack a sample wardrobe into the extension's user folder, and add one of its characters"""

    bl_idname, bl_label, topic = "creature.wardrobe_sample", "Sample Wardrobe", state.TOPIC
    preset: bpy.props.EnumProperty(items=[("sample", "People", ""), ("sample-armour", "Armour", "")])

    def steps(self, context: Any) -> Steps[str]:
        from ...creature_tools.jobs.wardrobe import live, wardrobe, workbench

        folder = (preferences.user_folder("wardrobes") or Path(bpy.app.tempdir)) / self.preset
        if not (folder / "wardrobe.json").exists():
            yield from share(wardrobe.steps(str(folder), wardrobe.Settings(self.preset)), 0, 0.5)
        opened = live.open_wardrobe(folder / "wardrobe.json")
        text = yield from workbench.show_characters(
            context, opened, [each.path for each in opened.items_on(opened.name)[:1]]
        )
        choose_wardrobe(context.scene, opened)
        return text


class CREATURE_OT_wardrobe_folder(Button):
    """Take this folder off the list. No file is touched"""

    bl_idname, bl_label, topic, bl_options = "creature.wardrobe_folder", "Wardrobe Folder", state.TOPIC, {"INTERNAL"}
    tooltips = {("remove", -1): "Add a folder in which to look for wardrobes"}
    remove: bpy.props.IntProperty(default=-1, options={"SKIP_SAVE"})

    def act(self, context: Any) -> None:
        _folders(context).add() if self.remove < 0 else _folders(context).remove(self.remove)
        context.preferences.is_dirty = True


def _tags(_owner: Any, _context: Any, _typed: str) -> list[str]:
    status = state.last_status()
    items = status.wardrobe.items.values() if status and status.wardrobe else ()
    return sorted({tag for item in items for variant in item.variants for tag in variant.tags})


class CREATURE_OT_rule_add(DialogButton):
    """Add a rule that chooses among an item's variants, by picking from lists"""

    bl_idname, bl_label, topic = "creature.rule_add", "Add Rule", state.TOPIC
    effect: bpy.props.EnumProperty(name="Effect", description="What the rule does", items=_EFFECTS)
    tag: bpy.props.StringProperty(name="Tag", description="The tag that the rule looks for", search=_tags)
    enum: bpy.props.StringProperty(
        name="Choice",
        description="The slot whose value the tags must match, such as gender",
        search=state.slot_names("enum"),
    )
    slot: bpy.props.StringProperty(
        name="In Slot", description="The slot whose variants the rule chooses among", search=state.slot_names("mesh")
    )
    score: bpy.props.FloatProperty(
        name="Score", description="Of an item's variants, the one with the highest score is worn", default=1
    )
    if_slot: bpy.props.StringProperty(
        name="Only If",
        description="The slot that the rule depends on; if empty, it always holds",
        search=state.slot_names(),
    )
    test: bpy.props.EnumProperty(
        name="Test",
        description="What must be true of that slot",
        items=[("has", "Has the Tag", "What is worn there has the tag"), ("is", "Is", "The slot has this value")],
    )
    value: bpy.props.StringProperty(name="Value", description="A tag, or a value of that slot", search=_tags)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        names = ["enum"] if self.effect == "require_enum" else ["tag", "slot", *(["score"] * (self.effect == "bonus"))]
        for name in ["effect", *names, "if_slot", *(["test", "value"] if self.if_slot else [])]:
            layout.prop(self, name)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        rule: dict[str, Any] = (
            {self.effect: self.enum} if self.effect == "require_enum" else {self.effect: self.tag, "in": self.slot}
        )
        rule |= {"score": round(self.score, 4)} if self.effect == "bonus" else {}
        if self.if_slot:
            rule["if"] = {"slot": self.if_slot, self.test: self.value}
        return workbench.add_rule(context, rule)


class CREATURE_OT_rule_write(DialogButton):
    """Write a rule as a sentence"""

    bl_idname, bl_label, topic = "creature.rule_write", "Write Rule", state.TOPIC
    sentence: bpy.props.StringProperty(name="Rule", description="A sentence like those below", options={"SKIP_SAVE"})
    index: bpy.props.IntProperty(description="The rule to replace", default=-1, options={"HIDDEN", "SKIP_SAVE"})
    width = 480

    def fill(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import format_edits

        self.sentence = self.sentence or format_edits.rule_text(context, self.index)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(self, "sentence", text="")
        column = layout.column(align=True)
        column.active = False
        for each in getattr(state.last_status(), "examples", ()):
            column.label(text=each, translate=False)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        return format_edits.write_rule(context, self.sentence, self.index)


class CREATURE_OT_rule_remove(Button):
    """Remove this rule from the wardrobe"""

    bl_idname, bl_label, topic = "creature.rule_remove", "Remove Rule", state.TOPIC
    index: bpy.props.IntProperty()

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import workbench

        return workbench.remove_rule(context, self.index)


def _generators(_owner: Any, _context: Any, _typed: str) -> list[str]:
    status = state.last_status()
    return [each.stem for each in status.generators] if status else []


class CREATURE_OT_generate(LongDialogButton):
    """Write different characters into the wardrobe. Those that exist are kept"""

    bl_idname, bl_label, topic = "creature.generate", "Generate Characters", state.TOPIC
    generator: bpy.props.StringProperty(
        name="Generator", description="A new name makes a generator that offers every item", search=_generators
    )
    count: bpy.props.IntProperty(
        name="Count",
        description="How many characters this generator is to have in all, with those that it made before",
        default=10,
        min=0,
        max=1000,
    )
    seed: bpy.props.IntProperty(name="Seed", description="Another number gives other characters", min=0)
    line_up: bpy.props.BoolProperty(
        name="Add Them to the Scene", description="Assemble them side by side in this scene", default=True
    )

    def fill(self, context: Any) -> None:
        shown = getattr(context.window_manager, state.PICKER).generator
        self.generator = shown if shown in _generators(self, context, "") else self.generator
        self.generator = self.generator or next(iter(_generators(self, context, "")), "crowd")

    def steps(self, context: Any) -> Steps[str]:
        from ...creature_tools.jobs.wardrobe import workbench

        report = yield from workbench.generate_crowd(context, self.generator, self.count, self.seed, self.line_up)
        return " ".join([f"{report.crowd.possible:,} possible. Wrote {len(report.crowd.new):,}.", *report.notes()])


class CREATURE_OT_lint(LongButton):
    """Look for missing files, unknown names, rules that do nothing and items that can never be worn"""

    bl_idname, bl_label, topic = "creature.lint", "Check Wardrobe", state.TOPIC

    def steps(self, context: Any) -> Steps[str]:
        from ...creature_tools.jobs.wardrobe import lint

        path = current_wardrobe(context).path
        report = yield from lint.steps(str(path), lint.Settings())
        state.findings[path] = report.findings
        return report.summary()
