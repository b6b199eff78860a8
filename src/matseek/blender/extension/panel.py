"""The sidebar tab and the preferences."""

# mypy: disable-error-code="valid-type"

import textwrap
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from .session import state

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


class Panel(bpy.types.Panel):
    bl_idname, bl_label, bl_category = "MATSEEK_PT_search", "Material from Photo", "matseek"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.prop(context.scene, "matseek_photo")
        buttons = layout.row(align=True)
        buttons.operator("matseek.pick", icon="EYEDROPPER")
        buttons.operator("matseek.search", icon="IMAGE_DATA")
        if state.job:
            busy = layout.row()
            busy.label(text=state.activity, icon="TIME", translate=False)
            busy.operator("matseek.cancel", text="", icon="X")
        letters = max(
            20, int(context.region.width / (context.preferences.system.ui_scale or 1) / _PIXELS_A_LETTER) - 6
        )
        for message in filter(None, (state.error, *state.notes)):
            lines = layout.box().column(align=True)
            lines.alert = message == state.error
            for line in textwrap.wrap(message, letters):
                lines.label(text=line, translate=False)
        if not state.found:
            return
        layout.template_icon(state.previews[state.found["region"]].icon_id, scale=6)
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True)
        for match in state.found["matches"]:
            cell = grid.box().column(align=True)
            cell.template_icon(state.previews[match["thumbnail"]].icon_id, scale=5)
            cell.operator("matseek.use", text=match["name"], translate=False).name = match["name"]
            cell.label(text=match["caption"], translate=False)
