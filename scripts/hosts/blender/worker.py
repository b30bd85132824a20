"""The `tousle host` process, which does the work. This knows nothing of Blender."""

import contextlib
import json
import queue
import subprocess
import threading
from pathlib import Path
from typing import Any, Iterator

from .problems import Problem

RECORD = b"\x1e"
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)

Message = dict[str, Any]


class Worker:
    """It lives from one request to the next, so that Tousle computes only what has changed."""

    def __init__(self, command: Path, folder: Path) -> None:
        try:
            self.process = subprocess.Popen(
                [str(command), "host"],
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                creationflags=NO_WINDOW,
            )
        except OSError as error:
            raise Problem(f"{command} cannot be started: {error.strerror}") from error
        self.command, self.last_words = command, ""
        self.folders: set[Path] = set()  # that it has been asked to write in
        self.messages: queue.Queue[Message | None] = queue.Queue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                printed, _, record = line.rpartition(RECORD) if RECORD in line else (line, b"", b"")
                if printed.strip():
                    self.last_words = printed.decode(errors="replace").strip()
                    print("Tousle:", self.last_words)
                try:
                    message = json.loads(record.decode(errors="replace"))
                except ValueError:
                    continue
                if isinstance(message, dict):
                    self.messages.put(message)
        self.messages.put(None)

    def send(self, request: Message) -> None:
        assert self.process.stdin
        if "out" in request:
            self.folders.add(Path(request["out"]).parent)
        with contextlib.suppress(OSError):  # If it has ended, `receive` says why.
            self.process.stdin.write(json.dumps(request, ensure_ascii=False).encode(errors="surrogateescape") + b"\n")
            self.process.stdin.flush()

    def receive(self, patience: float) -> Iterator[Message]:
        """The messages that have come, after waiting up to that many seconds for the first."""
        while True:
            try:
                message = self.messages.get(timeout=patience)
            except queue.Empty:
                return
            if message is None:
                status = self.process.wait()
                raise Problem(f"{self.command} ended with status {status}. {self.last_words}".strip())
            yield message
            patience = 0

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.stdin
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        # If it was killed, as it always is on Windows, it could not remove what it had half written.
        for folder in self.folders:
            with contextlib.suppress(OSError):
                for part in folder.glob(f".tousle-{self.process.pid}-*.part"):
                    part.unlink()
