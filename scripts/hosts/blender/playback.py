"""Keeps each hair object that has a .tousle file at the scene's time, in the viewport and in renders."""

import contextlib
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

import bpy

from . import curves, material, preferences, storage
from .player import Player
from .problems import Problem, status_of

BLUR = "Tousle Motion Blur"

# On the Curves data: which hairs of which file it holds. It is saved and undone along with them.
LAYOUT = "tousle_layout"


@dataclass
class Playing:
    layout: str
    player: Player
    seconds: float | None = None  # of the points that the object has now


playing: dict[int, Playing] = {}
rendering = False
pauses = 0


def scene_fps(scene: Any) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def prepare(hair: Any, scene: Any) -> None:
    """Sets up what rendering a shot needs."""
    # Renders change the curves from their own thread, so the viewport must not draw them meanwhile.
    scene.render.use_lock_interface = True
    # Cycles asks for an object's shape within the shutter only if the object has a modifier.
    if hair.modifiers:
        return
    group = bpy.data.node_groups.get(BLUR)
    if not group:
        group = bpy.data.node_groups.new(BLUR, "GeometryNodeTree")
        for way in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
        source, result = group.nodes.new("NodeGroupInput"), group.nodes.new("NodeGroupOutput")
        result.location.x = 200
        group.links.new(source.outputs[0], result.inputs[0])
    hair.modifiers.new(BLUR, "NODES").node_group = group


def open_file(hair: Any, path: Path) -> Playing:
    share = 1.0 if rendering else hair.tousle.viewport_share / 100
    try:
        facts = path.stat()
    except OSError as error:
        raise Problem(f"{path}: {error.strerror}; find the file, or simulate again") from error
    layout = f"{path.name} {facts.st_size} {facts.st_mtime_ns} {share}"
    known = playing.get(hair.session_uid)
    if not known or known.layout != layout:
        known = playing[hair.session_uid] = Playing(layout, Player(preferences.player(), path, share))
    return known


def advance(hair: Any, scene: Any) -> None:
    settings = hair.tousle
    shot = open_file(hair, storage.absolute(hair, settings.file))
    player = shot.player
    fps = player.fps if settings.timing == "FRAMES" and player.fps else scene_fps(scene)
    frame = scene.frame_current + scene.frame_subframe - settings.frame_offset
    seconds = frame / fps if player.moves else 0.0
    laid_out = hair.data.get(LAYOUT) == shot.layout
    if laid_out and seconds == shot.seconds:
        return
    strands = player.at(seconds)
    if laid_out and curves.fits(hair, strands):
        if player.dense and strands.strands:
            curves.write_attributes(hair.data, strands)
        curves.move(hair, strands)
    else:
        curves.rebuild(hair, strands)
        hair.data[LAYOUT] = shot.layout
        if not laid_out:
            material.dress(hair, strands)
    shot.seconds = seconds


def show(hair: Any, scene: Any) -> None:
    """Brings one object up to date. If its file cannot be played, it keeps the curves that it has."""
    status = status_of(hair)
    try:
        if hair.tousle.file:
            advance(hair, scene)
        status.playback_error = ""
    except Problem as problem:
        if rendering or status.playback_error != str(problem):
            print(f"Error: Tousle cannot play {hair.name!r}: {problem}", file=sys.stderr)
        status.playback_error = str(problem)


def show_all(scene: Any, *_: Any) -> None:
    if pauses:
        return
    shots = [each for each in bpy.data.objects if each.type == "CURVES" and each.tousle.file]
    for gone in playing.keys() - {hair.session_uid for hair in shots}:
        del playing[gone]
    for hair in shots:
        hidden = hair.hide_render if rendering else hair.hide_viewport or hair.mode != "OBJECT"
        # One that is in no scene may be in a collection that is instanced.
        if not hidden and (hair.name in scene.objects or not hair.users_scene):
            show(hair, scene)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    global pauses
    pauses += 1
    try:
        yield
    finally:
        pauses -= 1


def begin_render(scene: Any, *_: Any) -> None:
    global rendering
    rendering = True
    show_all(scene)


def end_render(*_: Any) -> None:
    global rendering
    rendering = False


def after_undo(*_: Any) -> None:
    for shot in playing.values():
        shot.seconds = None
    show_all(bpy.context.scene)


def after_load(*_: Any) -> None:
    forget()
    show_all(bpy.context.scene)


def forget() -> None:
    playing.clear()
    end_render()


HANDLERS = [
    ("frame_change_pre", show_all),
    ("render_init", begin_render),
    ("render_complete", end_render),
    ("render_cancel", end_render),
    ("undo_post", after_undo),
    ("redo_post", after_undo),
    ("load_post", after_load),
]
