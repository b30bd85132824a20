"""Writes a hair object's character, guides, colliders and their animation as files for the command."""

import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generator

import bpy
import numpy
from mathutils import Matrix
from numpy.typing import NDArray

from . import files, guides, meshes, playback, spaces, storage
from .problems import Problem

# Work that is done a step at a time. Each step says what it is, and how far it has come.
Steps = Generator[tuple[str, float], None, None]


@dataclass
class Sent:
    key: tuple[Any, ...]
    folder: Path
    metres: float  # in one of Blender's units
    request: dict[str, Any] = field(default_factory=dict)
    points: dict[int, NDArray[Any]] = field(default_factory=dict)  # of each part, standing, in Blender's units
    matrices: dict[int, Any] = field(default_factory=dict)  # of each part and armature, into the standing space
    fixed_at: Any = None  # the character's matrix, if it stays the same throughout the shot
    complete: bool = False


# The last that was sent for each hair object, so that moving a slider does not send it again.
sent: dict[int, Sent] = {}


def frames_of(settings: Any, scene: Any) -> list[int]:
    """With one more at each end, for motion blur."""
    span = settings if settings.own_range else scene
    if span.frame_end < span.frame_start:
        raise Problem("the frame range ends before it starts")
    return [span.frame_start - 1, span.frame_end + 1]


def guides_of(settings: Any) -> Any:
    return settings.guides if settings.source != "STYLE" else None


def begin(hair: Any, scene: Any, afresh: bool) -> Sent:
    settings = hair.tousle
    objects = [settings.character, guides_of(settings), settings.colliders]
    metres = spaces.metres_per_unit(scene, settings)
    timing = settings.is_shot and (frames_of(settings, scene), playback.scene_fps(scene), settings.samples)
    key = (*(each and each.session_uid for each in objects), settings.scalp, settings.up, metres, timing)
    last = sent.get(hair.session_uid)
    if last and last.complete and last.key == key and not afresh:
        return last
    if last:
        shutil.rmtree(last.folder, ignore_errors=True)
    made = sent[hair.session_uid] = Sent(key, Path(tempfile.mkdtemp(dir=storage.temporary())), metres)
    made.request = {"scratch": made.folder.as_posix(), "up": "z"}
    if timing:
        made.request.update(zip(("frames", "fps", "samples"), timing))
    return made


def send_rest(made: Sent, settings: Any) -> None:
    character, drawn, to_metres = settings.character, guides_of(settings), Matrix.Scale(made.metres, 4)
    parts = meshes.parts_of(character)
    if settings.scalp and not any(settings.scalp in part.vertex_groups for part in parts):
        raise Problem(f"no mesh of {character.name!r} has a vertex group named {settings.scalp!r}")
    surfaces = []
    with meshes.at_rest([*parts, drawn] if drawn else parts):
        for each in {*parts, *map(meshes.armature_of, parts)} - {None}:
            made.matrices[each.session_uid] = spaces.to_standing(each, character, settings.up)
        for part in parts:
            surfaces.append(meshes.surface_of(part, to_metres @ made.matrices[part.session_uid], settings.scalp))
            made.points[part.session_uid] = surfaces[-1].points / made.metres
        if drawn:
            sizes, points = guides.strands_of(drawn)
            points = meshes.transformed(points, to_metres @ spaces.to_standing(drawn, character, settings.up))
            made.request["guides"] = (made.folder / "guides.hair").as_posix()
            files.write_hair(made.folder / "guides.hair", sizes, points)
    files.write_obj(made.folder / "character.obj", surfaces)
    made.request.update(character=(made.folder / "character.obj").as_posix(), painted=bool(settings.scalp))


def send_colliders(made: Sent, collection: Any) -> dict[int, int]:
    """Returns how many vertices each has."""
    chosen = [each for each in collection.all_objects if meshes.is_evaluated(each)] if collection else []
    chosen = [each for each in chosen if each.session_uid not in made.points and not each.tousle.is_ornament]
    surfaces = [meshes.surface_of(each, Matrix.Scale(made.metres, 4) @ each.matrix_world) for each in chosen]
    if surfaces:
        files.write_obj(made.folder / "colliders.obj", surfaces)
        made.request["colliders"] = (made.folder / "colliders.obj").as_posix()
    return {each.session_uid: len(surface.points) for each, surface in zip(chosen, surfaces)}


def pose_of(uid: int, count: int, metres: float, frame: float) -> NDArray[Any]:
    part = meshes.by_uid(uid)
    with meshes.evaluated(part) as mesh:
        points = meshes.points_of(mesh, Matrix.Scale(metres, 4) @ part.matrix_world)
    if len(points) != count:
        raise Problem(
            f"{part.name!r} has {len(points)} vertices at frame {frame:g}, and {count} at rest; "
            "apply or turn off the modifier that changes them"
        )
    return points


def go_to(frame: float) -> None:
    with playback.paused():
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)


def send_motion(made: Sent, settings: Any) -> Steps:
    scene, character = bpy.context.scene, settings.character.session_uid
    (first, last), samples = made.request["frames"], made.request["samples"]
    count, now, scene_uid = (last - first) * samples + 1, scene.frame_current + scene.frame_subframe, scene.session_uid
    try:
        go_to(first)
        made.fixed_at = settings.character.matrix_world.copy()
        caches = {
            "motion": {uid: len(points) for uid, points in made.points.items()},
            "collider_motion": send_colliders(made, settings.colliders),
        }
        paths = {name: made.folder / f"{name}.pc2" for name, parts in caches.items() if parts}
        for name, path in paths.items():
            files.start_pc2(path, sum(caches[name].values()), first, 1 / samples, count)
            made.request[name] = path.as_posix()
        for index in range(count):
            if bpy.context.scene.session_uid != scene_uid:
                raise Problem("the scene was changed while its animation was being sent")
            frame = first + index / samples
            go_to(frame)
            for name, path in paths.items():
                poses = [pose_of(uid, size, made.metres, frame) for uid, size in caches[name].items()]
                files.extend_pc2(path, numpy.concatenate(poses))
            if meshes.by_uid(character).matrix_world != made.fixed_at:
                made.fixed_at = None
            yield "Sending the animation", index / count
    finally:
        if bpy.context.scene.session_uid == scene_uid:
            go_to(now)


def send(made: Sent, settings: Any) -> Steps:
    if settings.character and not made.complete:
        send_rest(made, settings)
        if settings.is_shot:
            yield from send_motion(made, settings)
    made.complete = True
