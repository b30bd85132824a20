"""What the command has made, and how it is put into a hair object."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from . import curves, material, ornaments, placement, playback, preferences, spaces, storage
from .player import Player
from .sending import Sent
from .worker import Message


@dataclass
class Result:
    path: Path
    answer: Message
    sent: Sent

    def is_whole(self) -> bool:
        return all(path.exists() for path in [self.path, *(prop["cache"] for prop in self.answer["props"])])

    def show(self, hair: Any) -> None:
        frames = self.sent.request.get("frames")
        basis = spaces.from_tousle(self.answer["matrix"], self.sent.metres)
        (self.show_shot if frames else self.show_groom)(hair, basis)
        if not self.answer["on_character"]:
            placement.in_world(hair, basis)
        ornaments.update(hair, self.answer["props"], frames[0] if frames else 0)

    def show_groom(self, hair: Any, basis: Any) -> None:
        """The curves then hold the groom, and its file is no longer needed."""
        frame = Player(preferences.player(), self.path).at(0)
        hair.tousle.file = ""
        curves.rebuild(hair, frame)
        hair.data.pop(playback.LAYOUT, None)
        material.dress(hair, frame)
        if self.answer["on_character"]:
            placement.on_character(hair, basis, frame.read("position", per_point=False), self.sent)

    def show_shot(self, hair: Any, basis: Any) -> None:
        settings = hair.tousle
        settings.file = storage.relative(self.path, bpy.data.filepath)
        settings.timing, settings.frame_offset = "FRAMES", 0
        placement.in_shot(hair, basis, self.sent)
        playback.prepare(hair, bpy.context.scene)
        playback.advance(hair, bpy.context.scene)
