"""The spaces between Blender and Tousle.

A groom is made in the *standing* space: the character upright at the origin, at its size in the world. So it does not
change when the character is moved or turned. A shot is made in the world. Both are sent in metres, with Z up.
"""

import math
from typing import Any

from mathutils import Matrix

from .problems import Problem

# For each of a character's own axes, the turn that makes it point up.
AXES = {"X": (-90, "Y"), "Y": (90, "X"), "Z": (0, "X"), "-X": (90, "Y"), "-Y": (-90, "X"), "-Z": (180, "Y")}

# Tousle's own axes as Blender's, as a host's answer gives them.
Y_UP = [1.0, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0]


def up_axis(character: Any) -> str:
    heights = [float(column.normalized().z) for column in character.matrix_world.to_3x3().col]
    index = max(range(3), key=lambda axis: abs(heights[axis]))
    return ("-" if heights[index] < 0 else "") + "XYZ"[index]


def metres_per_unit(scene: Any, settings: Any) -> float:
    units = scene.unit_settings
    return float(settings.size * (1 if units.system == "NONE" else units.scale_length))


def steady(matrix: Any) -> Any:
    """Without the rounding that moving an object leaves, which would change the groom."""
    size = max(column.length for column in matrix.to_3x3().col)
    digits = 4 - math.floor(math.log10(size * 1.5))
    return Matrix([[*(round(part, digits) + 0.0 for part in row[:3]), round(row[3], 5) + 0.0] for row in matrix])


def standing(character: Any, up: str) -> Any:
    """From the character's own space into the standing one."""
    world = character.matrix_world.to_3x3()
    if world.determinant() == 0:
        raise Problem(f"{character.name!r} is scaled to nothing")
    degrees, axis = AXES[up]
    mirror = Matrix.Diagonal([-1 if world.is_negative else 1, 1, 1, 1])
    scale = Matrix.Diagonal([*(column.length for column in world.col), 1])
    return steady(mirror @ Matrix.Rotation(math.radians(degrees), 4, axis) @ scale)


def to_standing(part: Any, character: Any, up: str) -> Any:
    """From the space of any object into the character's standing one."""
    own = standing(character, up)
    if part == character:
        return own
    if part.matrix_world.determinant() == 0:
        return own @ character.matrix_world.inverted() @ part.matrix_world
    return steady(own @ character.matrix_world.inverted() @ part.matrix_world)


def from_tousle(rows: list[float], metres: float) -> Any:
    """From Tousle's space into the one that was sent, in Blender's units."""
    return Matrix.Scale(1 / metres, 4) @ Matrix([rows[0:4], rows[4:8], rows[8:12], [0, 0, 0, 1]])
