"""The styles and presets that the command offers."""

import functools
from pathlib import Path

from . import preferences, storage
from .problems import Problem
from .worker import Message, Worker


@functools.cache
def ask(command: Path) -> Message:
    worker = Worker(command, storage.temporary())
    try:
        for message in worker.receive(patience=30):
            return message
    finally:
        worker.stop()
    raise Problem(f"{command} does not answer; is it the tousle command?")


def styles() -> list[Message]:
    """Each has a name, a doc and a path."""
    return list(ask(preferences.command())["styles"])


def presets() -> list[str]:
    return list(ask(preferences.command())["presets"])
