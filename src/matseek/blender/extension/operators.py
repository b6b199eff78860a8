"""What the buttons do. None of them waits for matseek."""

# ruff: noqa: RUF012
# mypy: disable-error-code="valid-type"

import json
from typing import Any

import bpy
from bpy.props import FloatVectorProperty, StringProperty

from . import session
from .mapping import lay_out
from .nodes import material_for


def _can_wear(each: Any) -> bool:
    return each.type == "MESH" and each.is_editable and each.data.is_editable


class Search(bpy.types.Operator):
    """Search for the whole photo"""

    bl_idname, bl_label = "matseek.search", "Whole Photo"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.matseek_photo)

    def execute(self, context: Any) -> set[str]:
        session.search(context.scene, None)
        return {"FINISHED"}


class Pick(bpy.types.Operator):
    """Show the photo here, and search for the surface that you click"""

    bl_idname, bl_label = "matseek.pick", "Pick a Spot"

    spot: FloatVectorProperty(size=2, min=0, max=1, description="Rightward and downward, from 0 to 1")

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Choose a photo, or press Whole Photo to load it")
        return bool(session.state.found) and session.state.photo == context.scene.matseek_photo

    def execute(self, context: Any) -> set[str]:
        session.search(context.scene, (self.spot[0], self.spot[1]))
        return {"FINISHED"}

    def invoke(self, context: Any, event: Any) -> set[str]:
        self._area, self._editor, self._fitted = context.area, context.area.ui_type, False
        self._image = bpy.data.images.load(session.state.found["photo"])
        self._area.ui_type = "IMAGE_EDITOR"
        self._area.spaces.active.image = self._image
        self._area.header_text_set("Click a surface. Esc cancels.")
        context.window.cursor_modal_set("EYEDROPPER")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        region = next(region for region in self._area.regions if region.type == "WINDOW")
        if not self._fitted:  # not possible until the editor has been drawn once
            self._fitted = True
            with context.temp_override(area=self._area, region=region):
                bpy.ops.image.view_all(fit_view=True)
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            right, up = region.view2d.region_to_view(event.mouse_x - region.x, event.mouse_y - region.y)
            if 0 <= right <= 1 and 0 <= up <= 1:
                self.spot = right, 1 - up
                self.cancel(context)
                return self.execute(context)
        navigating = event.type.startswith(("WHEEL", "TRACKPAD", "MIDDLEMOUSE", "MOUSEMOVE"))
        return {"PASS_THROUGH"} if navigating else {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        self._area.header_text_set(None)
        self._area.ui_type = self._editor
        bpy.data.images.remove(self._image)


class Use(bpy.types.Operator):
    bl_idname, bl_label = "matseek.use", "Use Material"

    name: StringProperty()

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return f"Put {properties.name} on the selected meshes, downloading it if need be"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select a mesh first")
        return any(map(_can_wear, context.selected_objects))

    def execute(self, context: Any) -> set[str]:
        session.use(self.name, [each for each in context.selected_objects if _can_wear(each)])
        return {"FINISHED"}


class Assign(bpy.types.Operator):
    """Make the change that `Use` asked for, as one step of the undo history"""

    bl_idname, bl_label = "matseek.assign", "Use matseek Material"
    bl_options = {"UNDO", "INTERNAL"}

    order: StringProperty()

    def execute(self, context: Any) -> set[str]:
        export, targets = json.loads(self.order)
        objects = [each for each in bpy.data.objects if each.session_uid in targets and _can_wear(each)]
        if not objects:
            self.report({"ERROR"}, "The objects that were selected are gone.")
            return {"CANCELLED"}
        if context.mode == "EDIT_MESH":  # where a mesh's UVs are out of reach
            bpy.ops.object.mode_set(mode="OBJECT")
        metres = context.scene.unit_settings.scale_length
        for each in objects:
            if layout := lay_out(each, metres):
                each.active_material = material_for(export, *layout, metres)
            else:
                session.state.error = f"{each.name} has no usable UV map, and no room for another."
        return {"FINISHED"}


class Cancel(bpy.types.Operator):
    """Stop. A download carries on from here the next time"""

    bl_idname, bl_label = "matseek.cancel", "Cancel"

    def execute(self, context: Any) -> set[str]:
        session.cancel()
        return {"FINISHED"}
