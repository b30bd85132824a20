"""What a hair object asks for, and whether it has it."""

import json
from pathlib import Path
from typing import Any

from . import sliders, storage
from .problems import Problem

# On the Curves data of a groom. Undo may put back the object and not its curves, so both say what they were made by.
MADE = "tousle_made"

# The scripts that the user has chosen to run in this session. A .blend cannot add to these.
trusted: set[Path] = set()


def script_of(hair: Any) -> Path | None:
    settings = hair.tousle
    return storage.absolute(hair, settings.script) if settings.source == "SCRIPT" and settings.script else None


def may_run(hair: Any) -> bool:
    return hair.tousle.source != "SCRIPT" or script_of(hair) in trusted


def request_of(hair: Any) -> dict[str, Any]:
    """The part of a request that needs no files to be written."""
    settings, script = hair.tousle, script_of(hair)
    request = {"options": sliders.changed(hair), "fit": settings.fit}
    if settings.source == "STYLE":
        request["style"] = settings.style
    if script:
        request["script"] = script.as_posix()
    if settings.is_shot and settings.preset:
        request.update(preset=settings.preset, preroll=settings.preroll)
    return request


def signature(hair: Any) -> str:
    """It changes with anything in the panel that the result depends on."""
    settings = hair.tousle
    names = ["source", "revision", "scalp", "up", "size", "is_shot"]
    names += ["samples", "own_range", "frame_start", "frame_end"] if settings.is_shot else []
    return json.dumps([request_of(hair), [getattr(settings, name) for name in names]], sort_keys=True, default=str)


def is_current(hair: Any, wanted: str) -> bool:
    return bool(hair.tousle.made == wanted and (hair.tousle.is_shot or hair.data.get(MADE) == wanted))


def check(hair: Any) -> None:
    settings = hair.tousle
    if settings.source == "SCRIPT" and not may_run(hair):
        raise Problem("press Run Script" if settings.script else "choose a script")
    if settings.source != "SCRIPT" and not settings.character:
        raise Problem("choose a character")
    if settings.source == "GUIDES" and not settings.guides:
        raise Problem("choose the curves or particle hair to use as guides")
