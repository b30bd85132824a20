"""Prints the median processor time of a frame from the player, and then through the USD plug-in.

Usage: usd_frame.py BUILD SHOT
"""

import ctypes
import os
import statistics
import sys
import time

BUILD, SHOT = sys.argv[1:3]
os.environ.update(PXR_PLUGINPATH_NAME=os.path.abspath(BUILD + "/usd"), PXR_WORK_THREAD_LIMIT="1")

from pxr import Usd, UsdGeom  # noqa: E402

stage = Usd.Stage.Open(SHOT)
curves = UsdGeom.BasisCurves.Get(stage, "/Groom/hair")

library = ctypes.CDLL(BUILD + "/usd/libtousle_player.so.1")
library.tsl_player_open.restype = library.tsl_player_at.restype = ctypes.c_void_p
player = ctypes.c_void_p(library.tsl_player_open(os.fsencode(SHOT), ctypes.c_double(1), None))


def from_player(frame):
    seconds = ctypes.c_double(frame / stage.GetTimeCodesPerSecond())
    library.tsl_player_release(ctypes.c_void_p(library.tsl_player_at(player, seconds, 0, None)))


def from_plugin(frame):
    for attribute in curves.GetPointsAttr(), curves.GetWidthsAttr(), curves.GetExtentAttr():
        assert len(attribute.Get(frame)) > 0


# They take turns, so that both meet the same load.
times = {from_player: [], from_plugin: []}
for frame in range(1, 21):
    for read, taken in times.items():
        started = time.process_time()
        read(frame)
        taken.append(time.process_time() - started)
print(*map(statistics.median, times.values()))
