"""Puts a hair object where its character is."""

from collections import Counter
from typing import Any

import numpy
from mathutils import Matrix
from numpy.typing import NDArray

from . import meshes
from .sending import Sent

VOTERS = 32


def set_parent(hair: Any, parent: Any, inverse: Any, basis: Any, bone: str = "") -> None:
    hair.parent = parent
    hair.parent_type, hair.parent_bone = "BONE" if bone else "OBJECT", bone
    hair.matrix_parent_inverse, hair.matrix_basis = inverse, basis


def in_world(hair: Any, basis: Any) -> None:
    set_parent(hair, None, Matrix(), basis)


def in_shot(hair: Any, basis: Any, sent: Sent) -> None:
    """A shot holds the character's own travel. If it has none, the two can still be moved together."""
    if sent.fixed_at is None:
        in_world(hair, basis)
    else:
        set_parent(hair, hair.tousle.character, sent.fixed_at.inverted_safe(), basis)


def nearest_vertices(roots: NDArray[Any], sent: Sent) -> list[tuple[int, int]]:
    """The part and the vertex under each root."""
    found = []
    for root in roots:
        gaps = {uid: ((points - root) ** 2).sum(axis=1) for uid, points in sent.points.items() if len(points)}
        part = min(gaps, key=lambda uid: float(gaps[uid].min()))
        found.append((part, int(gaps[part].argmin())))
    return found


def heaviest_bone(part: Any, vertices: list[int]) -> Any:
    armature = meshes.armature_of(part)
    weights: dict[str, float] = {}
    with meshes.evaluated(part) as mesh:
        for vertex in vertices if armature else ():
            for member in mesh.vertices[vertex].groups if vertex < len(mesh.vertices) else ():
                name = part.vertex_groups[member.group].name
                if name in armature.data.bones and armature.data.bones[name].use_deform:
                    weights[name] = weights.get(name, 0) + member.weight
    return armature.data.bones[max(weights, key=weights.__getitem__)] if weights else None


def on_character(hair: Any, basis: Any, roots: NDArray[Any], sent: Sent) -> None:
    """A groom is made at rest, and rides the bone or the mesh that most of its roots are on."""
    voters = roots[numpy.linspace(0, len(roots) - 1, VOTERS).astype(int)] if len(roots) else numpy.zeros((1, 3))
    under = nearest_vertices(meshes.transformed(voters, basis), sent)
    uid = Counter(part for part, _ in under).most_common(1)[0][0]
    part = meshes.by_uid(uid)
    bone, armature = heaviest_bone(part, [vertex for owner, vertex in under if owner == uid]), meshes.armature_of(part)
    if bone is None or armature.session_uid not in sent.matrices:
        set_parent(hair, part, sent.matrices[uid].inverted_safe(), basis)
        return
    tail = Matrix() if bone.use_relative_parent else bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    set_parent(hair, armature, (sent.matrices[armature.session_uid] @ tail).inverted_safe(), basis, bone.name)
