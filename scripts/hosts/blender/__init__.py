"""Tousle for Blender: grooms and simulates with the `tousle` command, and plays .tousle files as Curves."""

import bpy

from . import live, operators, panels, playback, preferences, settings, storage

CLASSES = [preferences.Preferences, settings.Settings, *operators.CLASSES, *panels.CLASSES]
HANDLERS = [*playback.HANDLERS, *storage.HANDLERS, *live.HANDLERS]


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.tousle = bpy.props.PointerProperty(type=settings.Settings)
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
    for menu, draw in panels.MENU_ITEMS:
        getattr(bpy.types, menu).append(draw)
    bpy.app.timers.register(live.tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(live.tick):
        bpy.app.timers.unregister(live.tick)
    live.forget()
    playback.forget()
    storage.forget()
    for menu, draw in panels.MENU_ITEMS:
        getattr(bpy.types, menu).remove(draw)
    for event, handler in HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    del bpy.types.Object.tousle
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
