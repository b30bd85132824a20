"""Prints the processor time of a frame of a shot: in the player alone, and in Blender with its evaluation.

    blender -b --factory-startup -P addon_frame.py -- ZIP SHOT
"""

import importlib
import statistics
import sys
import time
from pathlib import Path

import bpy

archive, shot = sys.argv[-2:]
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
addon = importlib.import_module("bl_ext.user_default.tousle")
player = addon.player.Player(addon.preferences.player(), Path(shot))
bpy.ops.tousle.import_file(filepath=shot)


def timed(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


# The first frames find their memory.
times = [(timed(player.at, frame / 24), timed(bpy.context.scene.frame_set, frame)) for frame in range(2, 18)][4:]
print("timed", bpy.app.version_string.split()[0], *map(statistics.median, zip(*times)))
