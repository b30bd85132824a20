"""Where shots are kept: in a folder beside the .blend, under relative paths that survive a move or Save As."""

import os
import secrets
import shutil
from pathlib import Path
from typing import Any, Iterator

import bpy

FOLDER = "tousle"

# Shots that have been replaced are kept for undo, but no more than this many files of them.
KEPT_FOR_UNDO = 6

# The files that were made in this session and that no saved .blend uses, oldest first.
unsaved: list[Path] = []

# What saving has changed, to be put back if only a copy was saved.
rewritten: list[tuple[Any, str, str]] = []


def temporary() -> Path:
    """A folder that Blender removes when it quits."""
    folder = Path(bpy.app.tempdir) / FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def absolute(owner: Any, path: str) -> Path:
    return Path(os.path.abspath(bpy.path.abspath(path, library=owner.library)))


def relative(path: Path, blend: str) -> str:
    try:
        return "//" + Path(os.path.relpath(path, Path(blend).parent)).as_posix() if blend else str(path)
    except ValueError:  # It is on another drive.
        return str(path)


def new_file(hair: Any, extension: str) -> Path:
    """A name that no other shot has, so that earlier versions of the .blend keep theirs."""
    folder = Path(bpy.data.filepath).parent / FOLDER if bpy.data.filepath else temporary()
    path = folder / f"{bpy.path.clean_name(hair.name)}-{secrets.token_hex(4)}{extension}"
    unsaved.append(path)
    return path


def references() -> Iterator[tuple[Any, Any, str]]:
    """Each object, and the struct and property in which it has a path of ours."""
    for each in bpy.data.objects:
        if each.type == "CURVES" and not each.library:
            yield from ((each, each.tousle, name) for name in ("file", "script") if getattr(each.tousle, name))
        elif each.type == "MESH" and each.tousle.is_ornament and not each.library:
            yield from ((each, cache, "filepath") for cache in each.modifiers if cache.type == "MESH_CACHE")


def in_use() -> set[Path]:
    return {absolute(owner, getattr(holder, name)) for owner, holder, name in references()}


def tidy(kept: int = KEPT_FOR_UNDO) -> None:
    used = in_use()
    unsaved[:] = [path for path in unsaved if path.exists()]
    spare = [path for path in unsaved if path not in used]
    for path in spare[: max(len(spare) - kept, 0)]:
        try:
            path.unlink()
        except OSError as error:
            print(f"Tousle cannot remove {path}: {error.strerror}")


def before_save(blend: str, *_: Any) -> None:
    rewritten.clear()
    for owner, holder, name in references() if blend else ():
        written = getattr(holder, name)
        path = absolute(owner, written)
        if temporary() in path.parents and path.is_file():
            kept = Path(blend).parent / FOLDER / path.name
            kept.parent.mkdir(exist_ok=True)
            if not kept.exists():
                os.replace(shutil.copy2(path, kept.with_suffix(".part")), kept)
            path = kept
        elif name == "filepath" or not (written.startswith("//") or Path(blend).parent in path.parents):
            continue
        # Blender remaps a modifier's path itself, from where the file was before.
        is_remapped = name == "filepath" and bpy.data.filepath
        rewritten.append((holder, name, written))
        setattr(holder, name, relative(path, bpy.data.filepath if is_remapped else blend))


def after_save(blend: str, *_: Any) -> None:
    if blend != bpy.data.filepath:
        undo_save()
    rewritten.clear()
    used = in_use()
    unsaved[:] = [path for path in unsaved if path not in used]


def undo_save(*_: Any) -> None:
    for holder, name, written in rewritten:
        setattr(holder, name, written)
    rewritten.clear()


def forget(*_: Any) -> None:
    tidy(kept=0)
    unsaved.clear()


HANDLERS = [
    ("save_pre", before_save),
    ("save_post", after_save),
    ("save_post_fail", undo_save),
    ("load_pre", forget),
]
