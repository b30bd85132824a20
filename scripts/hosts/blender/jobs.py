"""One groom or simulation, from sending the character to showing the result."""

import time
from pathlib import Path
from typing import Any, Generator

import bpy

from . import meshes, ornaments, preferences, recipes, sending, sliders, storage
from .problems import STATUSES, Problem, for_panel
from .results import Result
from .sending import Steps
from .worker import Message, Worker

WAIT = 0.01

workers: dict[Path, Worker] = {}

# For each hair object, its recent shots by their signatures. A result arrives between two of Blender's undo steps, so
# undo can take away one that is still wanted.
shots: dict[int, dict[str, Result]] = {}


def worker() -> Worker:
    command = preferences.command()
    if command not in workers or not workers[command].is_alive():
        stop_worker()
        workers[command] = Worker(command, storage.temporary())
    return workers[command]


def stop_worker() -> None:
    while workers:
        workers.popitem()[1].stop()


class Job:
    """Each step of `steps` is short. Anything may happen between two, so objects are then looked up again."""

    def __init__(self, hair: Any, afresh: bool) -> None:
        self.uid, self.status, self.began = hair.session_uid, STATUSES[hair.session_uid], time.monotonic()
        self.signature, self.origin = recipes.signature(hair), sliders.origin_of(hair.tousle)
        self.read: list[Path] | None = None  # the user's files that the result depends on
        self.waiting = False  # for the worker, and so not busy itself
        self.steps = self.run(hair, afresh)

    def run(self, hair: Any, afresh: bool) -> Steps:
        recipes.check(hair)
        result = shots.get(self.uid, {}).get(self.signature)
        if not result or not result.is_whole():
            result = yield from self.make(hair, afresh)
        hair = meshes.by_uid(self.uid)
        result.show(hair)
        hair.tousle.made = hair.data[recipes.MADE] = self.signature
        storage.tidy()

    def make(self, hair: Any, afresh: bool) -> Generator[tuple[str, float], None, Result]:
        request, is_shot = recipes.request_of(hair), hair.tousle.is_shot
        sent = sending.begin(hair, bpy.context.scene, afresh)
        yield from sending.send(sent, hair.tousle)
        out = storage.new_file(meshes.by_uid(self.uid), ".tousle") if is_shot else sent.folder / "groom.tousle"
        answer = yield from self.ask({**sent.request, **request, "out": out.as_posix()}, is_shot)
        self.read = [Path(name) for name in answer["read"] if storage.temporary() not in Path(name).parents]
        if "error" in answer:
            raise Problem(for_panel(answer["error"].replace(sent.folder.as_posix() + "/", "")))
        for prop in answer["props"]:
            yield from ornaments.read(prop, storage.new_file(meshes.by_uid(self.uid), ".pc2") if is_shot else None)
        result = Result(out, answer, sent)
        if is_shot:
            known = {signature: each for signature, each in shots.get(self.uid, {}).items() if each.is_whole()}
            shots[self.uid] = {**known, self.signature: result}
        return result

    def ask(self, request: Message, is_shot: bool) -> Generator[tuple[str, float], None, Message]:
        helper, label, progress = worker(), "Grooming", 0.0
        helper.send(request)
        self.waiting = True
        while True:
            for message in helper.receive(WAIT):
                if "done" in message:
                    self.waiting = False
                    return message
                if "options" in message:
                    self.declare(message)
                elif "warning" in message:
                    self.status.warnings.append(for_panel(message["warning"]))
                elif "progress" in message:
                    is_whole = is_shot and message["label"] == Path(request["out"]).name
                    label = "Simulating" if is_whole else f"Grooming: {message['label']}"
                    progress = message["progress"]
            yield label, progress

    def declare(self, message: Message) -> None:
        hair, scene = meshes.by_uid(self.uid), bpy.context.scene
        if self.origin == sliders.origin_of(hair.tousle):
            unchanged = self.signature == recipes.signature(hair)
            sliders.declare(hair, self.origin, message, scene.unit_settings.scale_length == 1)
            if unchanged:  # Values that were no options have been dropped.
                self.signature = recipes.signature(hair)

    def close(self) -> None:
        self.steps.close()
        if self.waiting:
            stop_worker()
        self.status.label = ""
