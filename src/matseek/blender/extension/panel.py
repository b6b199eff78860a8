"""The sidebar tab and the preferences."""

# mypy: disable-error-code="valid-type"

import textwrap
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from .session import search_again_soon, state

_PIXELS_A_LETTER = 7


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    python: StringProperty(
        name="Python",
        description="The Python that has matseek. Leave empty for the one that built this extension",
        subtype="FILE_PATH",
    )
    library: StringProperty(
        name="Library",
        description="Search only this library. Leave empty for your default one and the catalogue",
        subtype="DIR_PATH",
    )
    resolution: EnumProperty(
        name="Resolution",
        description="What is downloaded, and the most that textures have",
        items=[(size, size.upper(), "") for size in ("1k", "2k", "4k", "8k")],
        default="2k",
    )

    def draw(self, context: Any) -> None:
        for name in ("python", "library", "resolution"):
            self.layout.prop(self, name)


class Options(bpy.types.PropertyGroup):
    color: FloatProperty(
        name="Colour",
        description="How much colour counts in a search. At 0, only the pattern does",
        subtype="FACTOR",
        min=0,
        max=1,
        default=1,
        update=lambda options, context: search_again_soon(),
    )
    use_tint: BoolProperty(name="Tint", description="Give the material this colour, and keep its pattern")
    tint: FloatVectorProperty(
        name="Tint",
        description="After each search, the colour of what was selected in the photo",
        subtype="COLOR_GAMMA",
        min=0,
        max=1,
    )


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "MATSEEK_PT_search", "Material from Photo", "matseek"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout, options = self.layout, context.window_manager.matseek
        layout.prop(context.scene, "matseek_photo")
        buttons = layout.column(align=True)
        buttons.operator("matseek.pick", icon="EYEDROPPER")
        buttons.operator("matseek.search", icon="IMAGE_DATA")
        layout.prop(options, "color")
        busy = layout.row()  # always there, so that the thumbnails stay under the pointer
        busy.label(text=state.activity, translate=False)
        if state.job:
            busy.operator("matseek.cancel", text="", icon="X")
        if state.error:
            _paragraph(layout, context, state.error, alert=True)
        if state.found:
            layout.template_icon(state.previews[state.found["region"]].icon_id, scale=5)
            tint = layout.row()
            tint.prop(options, "use_tint")
            tint.prop(options, "tint", text="")
            if not state.found["good_match"]:
                _paragraph(layout, context, "No good match. These are the nearest.", alert=True)
            grid = layout.grid_flow(row_major=True, columns=2, even_columns=True)
            for match in state.found["matches"]:
                cell = grid.box().column(align=True)
                cell.template_icon(state.previews[match["thumbnail"]].icon_id, scale=4)
                cell.operator("matseek.use", text=match["name"], translate=False).name = match["name"]
                cell.label(text=match["caption"], translate=False)
        for note in state.notes:
            _paragraph(layout, context, note)


def _paragraph(layout: Any, context: Any, text: str, *, alert: bool = False) -> None:
    """Blender's labels do not wrap."""
    lines = layout.box().column(align=True)
    lines.alert = alert
    width = context.region.width / (context.preferences.system.ui_scale or 1)
    for line in textwrap.wrap(text, max(20, int(width / _PIXELS_A_LETTER) - 6)):
        lines.label(text=line, translate=False)
