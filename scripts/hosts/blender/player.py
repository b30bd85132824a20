"""Tousle's C player, through ctypes. This knows nothing of Blender."""

import ctypes as c
import functools
import os
import weakref
from pathlib import Path
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from .problems import Problem

PER_STRAND, PER_POINT = 0, 1
INDEX = 4


class CPlayer(c.Structure):
    _fields_ = [
        ("strands", c.c_size_t),
        ("points", c.c_size_t),
        ("fps", c.c_double),
        ("time_count", c.c_size_t),
        ("times", c.POINTER(c.c_double)),
        ("dense", c.c_int),
    ]


class CArray(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("domain", c.c_int),
        ("meaning", c.c_int),
        ("components", c.c_int),
        ("data", c.c_void_p),
    ]


class CFrame(c.Structure):
    _fields_ = [
        ("strands", c.c_size_t),
        ("points", c.c_size_t),
        ("offsets", c.POINTER(c.c_uint32)),
        ("origin", c.c_double * 3),
        ("array_count", c.c_size_t),
        ("arrays", c.POINTER(CArray)),
    ]


@functools.cache
def load(path: Path) -> Any:
    try:
        library = c.CDLL(str(path))
        for name, result, arguments in [
            ("open", c.POINTER(CPlayer), [c.c_char_p, c.c_double, c.c_char_p]),
            ("close", None, [c.c_void_p]),
            ("at", c.POINTER(CFrame), [c.c_void_p, c.c_double, c.c_int, c.c_char_p]),
            ("release", None, [c.c_void_p]),
            ("copy", c.c_int, [c.c_void_p, c.c_char_p, c.c_int, c.c_void_p, c.c_void_p, c.c_size_t, c.c_char_p]),
        ]:
            function = getattr(library, "tsl_player_" + name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise Problem(f"Tousle's player cannot be loaded: {error}") from error
    return library


def call(function: Any, path: Path, *arguments: Any) -> Any:
    error = c.create_string_buffer(1024)
    result = function(*arguments, error)
    if not result:
        raise Problem(f"{path}: {error.value.decode(errors='replace')}")
    return result


class Attribute(NamedTuple):
    per_point: bool
    is_index: bool
    components: int


class Frame:
    """The hair at one time, in metres with Y up."""

    def __init__(self, player: "Player", seconds: float) -> None:
        self.player, self.library, self.path = player, player.library, player.path
        self.handle = call(self.library.tsl_player_at, self.path, player.handle, seconds, 0)
        weakref.finalize(self, self.library.tsl_player_release, self.handle)
        frame = self.handle.contents
        self.strands: int = frame.strands
        self.points: int = frame.points
        self.attributes = {
            each.name.decode(errors="replace"): Attribute(bool(each.domain), each.meaning == INDEX, each.components)
            for each in frame.arrays[: frame.array_count]
        }

    def sizes(self) -> NDArray[Any]:
        """The number of points in each strand."""
        offsets = numpy.ctypeslib.as_array(self.handle.contents.offsets, (self.strands + 1,))
        return numpy.diff(offsets).astype(numpy.int32)

    def read(self, name: str, per_point: bool, into: NDArray[Any] | None = None) -> NDArray[Any]:
        attribute = self.attributes[name]
        shape = (self.points if per_point else self.strands, attribute.components)
        if into is None or into.shape != shape:
            into = numpy.empty(shape, numpy.int32 if attribute.is_index else numpy.float32)
        domain, address = PER_POINT if per_point else PER_STRAND, into.ctypes.data
        call(self.library.tsl_player_copy, self.path, self.handle, name.encode(), domain, None, address, into.nbytes)
        return into

    def positions(self) -> NDArray[Any]:
        """They last until the next frame's are asked for, since fresh memory would cost more than the copy."""
        self.player.buffer = self.read("position", True, self.player.buffer)
        return self.player.buffer


class Player:
    """An open .tousle file, of which `share` of the hairs are played."""

    def __init__(self, library: Path, path: Path, share: float = 1.0) -> None:
        self.library, self.path = load(library), path
        self.handle = call(self.library.tsl_player_open, path, os.fsencode(path), share)
        weakref.finalize(self, self.library.tsl_player_close, self.handle)
        facts = self.handle.contents
        self.fps: float = facts.fps
        self.buffer: NDArray[Any] | None = None
        self.dense = bool(facts.dense)
        self.moves: bool = facts.time_count > 1

    def at(self, seconds: float) -> Frame:
        return Frame(self, seconds)
