"""Buttons that change what a generator offers."""

from typing import Any

import bpy

from ..buttons import Button, DialogButton
from . import state

_MOST_ROWS = 12  # of choices: more scroll


class CREATURE_PG_choice(bpy.types.PropertyGroup):
    weight: bpy.props.FloatProperty(
        name="Chance",
        description="How often it is drawn, against the others. At 0 it never is",
        min=0,
        soft_max=10,
        step=50,
    )


class CREATURE_PG_range(bpy.types.PropertyGroup):
    use: bpy.props.BoolProperty(name="Vary", description="Each character draws its own, between these two")
    is_colour: bpy.props.BoolProperty()
    numbers: bpy.props.FloatVectorProperty(name="Range", description="The lowest and the highest value", size=2, step=1)
    first: bpy.props.FloatVectorProperty(
        name="From",
        description="One end of the range of colours",
        subtype="COLOR_GAMMA",
        default=(1, 1, 1),
        min=0,
        max=1,
    )
    last: bpy.props.FloatVectorProperty(
        name="To",
        description="The other end of the range of colours",
        subtype="COLOR_GAMMA",
        default=(1, 1, 1),
        min=0,
        max=1,
    )


class CREATURE_OT_generator_slot(DialogButton):
    """Choose what the generator draws for this slot, and how often"""

    bl_idname, bl_label, topic = "creature.generator_slot", "Choices", state.TOPIC
    generator: bpy.props.StringProperty(options={"HIDDEN"})
    slot: bpy.props.StringProperty(options={"HIDDEN"})
    choices: bpy.props.CollectionProperty(type=CREATURE_PG_choice, options={"SKIP_SAVE"})
    ranges: bpy.props.CollectionProperty(type=CREATURE_PG_range, options={"SKIP_SAVE"})
    index: bpy.props.IntProperty(default=-1, options={"HIDDEN", "SKIP_SAVE"})

    def title(self) -> str:
        return f"{self.generator}: {self.slot}"

    def fill(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import format_edits

        weights, ranges = format_edits.offer_of(context, self.generator, self.slot)
        for name, weight in weights.items():
            row = self.choices.add()
            row.name, row.weight = name, weight
        for name, (use, first, last) in ranges.items():
            row = self.ranges.add()
            row.name, row.use, row.is_colour = name, use, len(first) > 1
            if row.is_colour:
                row.first, row.last = first, last
            else:
                row.numbers = *first, *last

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if count := len(self.choices):
            layout.template_list("CREATURE_UL_choices", "", self, "choices", self, "index", rows=min(count, _MOST_ROWS))
        for each in self.ranges:
            row = layout.row(align=True)
            row.prop(each, "use", text=f"Vary {each.name.rpartition('.')[2]}", translate=False)
            ends = row.row(align=True)
            ends.active = each.use
            for name in ("first", "last") if each.is_colour else ("numbers",):
                ends.prop(each, name, text="")

    def act(self, context: Any) -> str:
        from ...creature_tools.jobs.wardrobe import format_edits

        ranges = {
            it.name: (it.use, *((it.first[:], it.last[:]) if it.is_colour else ((each,) for each in it.numbers)))
            for it in self.ranges
        }
        weights = {each.name: each.weight for each in self.choices}
        return format_edits.set_offer(context, self.generator, self.slot, weights, ranges)


class CREATURE_OT_generator_open(Button):
    """Show this generator. One that does not exist is made, and offers every item"""

    bl_idname, bl_label, topic = "creature.generator_open", "Generator", state.TOPIC
    name: bpy.props.StringProperty(name="Name", description="The new generator's name", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return self.execute(context) if self.name else context.window_manager.invoke_props_dialog(self)

    def act(self, context: Any) -> None:
        from ...creature_tools.jobs.wardrobe import format_edits

        getattr(context.window_manager, state.PICKER).generator = format_edits.generator(context, self.name).stem
