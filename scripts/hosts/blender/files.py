"""The files that go to the command and come back. This knows nothing of Blender."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Iterator, TextIO

import numpy
from numpy.typing import NDArray


@dataclass
class Surface:
    name: str
    points: NDArray[Any]
    triangles: NDArray[Any]  # of corners
    corners: NDArray[Any]  # the vertex at each
    uvs: NDArray[Any] | None  # for each corner
    materials: list[str]  # for each triangle
    weights: NDArray[Any] | None  # for each vertex


def plain(name: str) -> str:
    """A name that cannot end its line, start a comment or go on to the next line."""
    return re.sub(r"[\x00-\x1f\x7f#\\]", "_", name).strip() or "_"


def write_rows(file: TextIO, keyword: str, rows: NDArray[Any]) -> None:
    file.write((keyword + " %.9g" * rows.shape[1] + "\n") * len(rows) % tuple(rows.ravel().tolist()))


def write_obj(path: Path, surfaces: Iterable[Surface]) -> None:
    """Weights are written as grey vertex colours."""
    first_vertex = first_uv = 1
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for surface in surfaces:
            file.write(f"o {plain(surface.name)}\n")
            greys = [] if surface.weights is None else [surface.weights] * 3
            write_rows(file, "v", numpy.column_stack([surface.points, *greys]))
            words = [str(vertex) for vertex in (surface.corners + first_vertex).tolist()]
            if surface.uvs is not None:
                write_rows(file, "vt", surface.uvs)
                words = [f"{word}/{uv}" for uv, word in enumerate(words, first_uv)]
                first_uv += len(words)
            current = None
            for (first, second, third), material in zip(surface.triangles.tolist(), surface.materials):
                if material != current:
                    file.write(f"usemtl {plain(material)}\n")
                    current = material
                file.write(f"f {words[first]} {words[second]} {words[third]}\n")
            first_vertex += len(surface.points)


def obj_rows(path: Path, keyword: str) -> Iterator[list[str]]:
    """The rest of each line with a keyword, in an OBJ file that Tousle wrote."""
    with path.open(encoding="utf-8") as file:
        yield from (line.split()[1:] for line in file if line.startswith(keyword + " "))


def read_obj_points(path: Path) -> NDArray[Any]:
    return numpy.array(list(obj_rows(path, "v")), numpy.float32)


def read_obj_faces(path: Path) -> list[list[int]]:
    return [[int(corner.partition("/")[0]) - 1 for corner in face] for face in obj_rows(path, "f")]


def start_pc2(path: Path, points: int, first_frame: float, step: float, samples: int) -> None:
    path.write_bytes(struct.pack("<12siiffi", b"POINTCACHE2", 1, points, first_frame, step, samples))


def extend_pc2(path: Path, points: NDArray[Any]) -> None:
    with path.open("ab") as file:
        file.write(points.astype("<f4").tobytes())


def write_hair(path: Path, sizes: NDArray[Any], points: NDArray[Any]) -> None:
    """Cem Yuksel's format, with only the segment counts and the points."""
    header = struct.pack("<4s4I5f88x", b"HAIR", len(sizes), len(points), 3, 0, 0, 0, 0, 0, 0)
    path.write_bytes(header + (sizes - 1).astype("<u2").tobytes() + points.astype("<f4").tobytes())
