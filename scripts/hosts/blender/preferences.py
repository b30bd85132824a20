"""Where Tousle's programs are: in the add-on's own folder, unless the preferences name others."""
# mypy: allow-subclassing-any

import os
import stat
import sys
from pathlib import Path
from typing import Any

import bpy

from .problems import Problem

RUNTIME = Path(__file__).parent / "runtime"
COMMAND, PLAYER = {
    "win32": ("bin/tousle.exe", "bin/tousle_player.dll"),
}.get(sys.platform, ("bin/tousle", "lib/libtousle_player.so"))


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "command": bpy.props.StringProperty(
            name="Command", subtype="FILE_PATH", description="A tousle command to use in place of the add-on's own"
        ),
        "player": bpy.props.StringProperty(
            name="Player", subtype="FILE_PATH", description="A player library to use in place of the add-on's own"
        ),
    }

    def draw(self, context: Any) -> None:
        self.layout.label(text="Leave these empty to use the Tousle that came with the add-on.")
        self.layout.prop(self, "command")
        self.layout.prop(self, "player")


def find(name: str, own: str) -> Path:
    entry = bpy.context.preferences.addons.get(__package__)  # There is none under `blender --addons`.
    chosen = getattr(entry.preferences, name) if entry else ""
    if chosen and not Path(chosen).is_absolute() or chosen.startswith("//"):
        raise Problem(f"Tousle's {name} must have an absolute path; correct it in the add-on's preferences")
    path = Path(chosen) if chosen else RUNTIME / own
    if not path.is_file():
        raise Problem(f"Tousle's {name} is not at {path}; say where it is in the add-on's preferences")
    return path


def command() -> Path:
    path = find("command", COMMAND)
    if RUNTIME in path.parents and not os.access(path, os.X_OK):  # Blender unpacks a zip without its modes
        path.chmod(path.stat().st_mode | stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH)
    return path


def player() -> Path:
    return find("player", PLAYER)
