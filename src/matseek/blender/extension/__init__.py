"""matseek in Blender. This runs in Blender's Python, with the standard library alone."""

import bpy

from . import operators, panel, session

_CLASSES = (
    panel.Preferences,
    panel.Options,
    panel.Panel,
    operators.Search,
    operators.Pick,
    operators.Use,
    operators.Assign,
    operators.Cancel,
)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.WindowManager.matseek = bpy.props.PointerProperty(type=panel.Options)
    bpy.types.Scene.matseek_photo = bpy.props.StringProperty(
        name="Photo",
        description="The reference photo",
        subtype="FILE_PATH",
        # Blender 4.5 warns of a relative path unless it is declared, and older ones lack the word for it.
        options={"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set(),
        update=lambda scene, context: session.search(scene, None),
    )


def unregister() -> None:
    session.close()
    del bpy.types.Scene.matseek_photo
    del bpy.types.WindowManager.matseek
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
