"""One groom or simulation, from sending the character to showing the result."""

import time
from pathlib import Path
from typing import Any, Generator

import bpy

from . import curves, material, meshes, ornaments, placement, playback, preferences, recipes, sending, sliders
from . import spaces, storage
from .player import Player
from .problems import STATUSES, Problem
from .sending import Sent, Steps
from .worker import Message, Worker

WAIT = 0.01

workers: dict[Path, Worker] = {}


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
        request, is_shot = recipes.request_of(hair), hair.tousle.is_shot
        sent = sending.begin(hair, bpy.context.scene, afresh)
        yield from sending.send(sent, hair.tousle)
        hair = meshes.by_uid(self.uid)
        out = storage.new_file(hair, ".tousle") if is_shot else sent.folder / "groom.tousle"
        answer = yield from self.ask({**sent.request, **request, "out": str(out)}, is_shot)
        self.read = [Path(name) for name in answer["read"] if storage.temporary() not in Path(name).parents]
        if "error" in answer:
            raise Problem(answer["error"].replace(sent.folder.as_posix() + "/", ""))
        for prop in answer["props"] if is_shot else ():
            yield from ornaments.write_cache(prop, storage.new_file(meshes.by_uid(self.uid), ".pc2"))
        hair = meshes.by_uid(self.uid)
        (show_shot if is_shot else show_groom)(hair, out, answer, sent)
        ornaments.update(hair, answer["props"], sent.request.get("frames", [0])[0])
        hair.tousle.made = hair.data[recipes.MADE] = self.signature
        storage.tidy()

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
                    self.status.warnings.append(message["warning"])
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


def show_groom(hair: Any, path: Path, answer: Message, sent: Sent) -> None:
    """The curves then hold the groom, and its file is no longer needed."""
    frame = Player(preferences.player(), path).at(0)
    hair.tousle.file = ""
    curves.rebuild(hair, frame)
    hair.data.pop(playback.LAYOUT, None)
    material.dress(hair, frame)
    basis = spaces.from_tousle(answer["matrix"], sent.metres)
    if answer["on_character"]:
        placement.on_character(hair, basis, frame.read("position", per_point=False), sent)
    else:
        placement.in_world(hair, basis)


def show_shot(hair: Any, path: Path, answer: Message, sent: Sent) -> None:
    hair.tousle.file, hair.tousle.timing = storage.relative(path, bpy.data.filepath), "FRAMES"
    basis = spaces.from_tousle(answer["matrix"], sent.metres)
    if answer["on_character"]:
        placement.in_shot(hair, basis, sent)
    else:
        placement.in_world(hair, basis)
    playback.prepare(hair, bpy.context.scene)
    playback.advance(hair, bpy.context.scene)
