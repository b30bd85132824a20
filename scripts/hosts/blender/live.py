"""Keeps hair up to date in the background, as its sliders move and its scripts are saved. One job runs at a time."""

import shutil
import time
import traceback
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from . import jobs, playback, recipes, sending
from .problems import STATUSES, Problem

BUSY_INTERVAL, IDLE_INTERVAL, SLICE = 0.03, 0.2, 0.05

# Seconds for which outdated work may go on. Stopping it loses Tousle's cache, and a drag should show something.
PATIENCE = 3.0

Stamp = tuple[int, int] | None


@dataclass
class Watch:
    settled: str | None  # a signature that starts no work: the one that was opened, failed or was stopped
    files: dict[Path, Stamp] = field(default_factory=dict)
    asked: bool = False  # by a button, so that the character is sent again

    def has_changed_files(self) -> bool:
        return any(stamp_of(path) != stamp for path, stamp in self.files.items())


watches: dict[int, Watch] = {}
job: jobs.Job | None = None


def stamp_of(path: Path) -> Stamp:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


def watch_of(hair: Any) -> Watch:
    if hair.session_uid not in watches:
        watches[hair.session_uid] = Watch(recipes.signature(hair))
    return watches[hair.session_uid]


def wants_work(hair: Any) -> bool:
    watch, signature = watch_of(hair), recipes.signature(hair)
    if watch.asked or not recipes.may_run(hair):
        return watch.asked
    if job and job.uid == hair.session_uid:
        return watch.has_changed_files() or signature != job.signature
    if signature != watch.settled and recipes.is_current(hair, signature) and watch.settled:
        watch.settled, STATUSES[hair.session_uid].error = None, ""  # What had failed has been put back.
    return watch.has_changed_files() or signature != watch.settled and not recipes.is_current(hair, signature)


def start(hair: Any) -> None:
    global job
    watch, script = watch_of(hair), recipes.script_of(hair)
    if watch.asked or watch.has_changed_files():
        jobs.shots.pop(hair.session_uid, None)
    watch.files = {path: stamp_of(path) for path in [*watch.files, script] if path and script}
    job, watch.asked, watch.settled = jobs.Job(hair, afresh=watch.asked), False, None
    job.status.label, job.status.progress, job.status.error, job.status.warnings = "Starting", 0, "", []


def end(settled: bool) -> None:
    global job
    ended, job = job, None
    if ended:
        ended.close()
        watch = watches[ended.uid]
        watch.settled = ended.signature if settled else None
        if ended.read is not None:
            watch.files = {path: watch.files.get(path, stamp_of(path)) for path in ended.read}


def step() -> None:
    """Works on the job for a moment."""
    deadline = time.monotonic() + SLICE
    assert job
    try:
        for job.status.label, job.status.progress in job.steps:
            if job.waiting or time.monotonic() > deadline:
                return
        end(settled=False)
    except Exception as error:  # An error that left the timer would end all updates.
        if not isinstance(error, (Problem, OSError)):
            traceback.print_exc()
        job.status.error = str(error)
        end(settled=True)


def ask(hair: Any) -> None:
    """Has the hair made again in the background, from the scene as it is now."""
    if job and job.uid == hair.session_uid:
        end(settled=False)
    watch_of(hair).asked = True
    STATUSES[hair.session_uid].label = "Waiting"


def finish(hair: Any) -> None:
    """Does the same at once, and raises what goes wrong."""
    ask(hair)
    while job:
        step()
    start(hair)
    while job:
        step()
    if STATUSES[hair.session_uid].error:
        raise Problem(STATUSES[hair.session_uid].error)


def stop(hair: Any) -> None:
    if job and job.uid == hair.session_uid:
        end(settled=True)
    watch = watch_of(hair)
    watch.asked, watch.settled = False, recipes.signature(hair)
    watch.files = {path: stamp_of(path) for path in watch.files}
    STATUSES[hair.session_uid].label = ""


def is_groomed_here(each: Any) -> bool:
    return bool(each.type == "CURVES" and each.tousle.is_hair and each.tousle.source != "FILE" and not each.library)


def look_for_work(scene: Any) -> None:
    hairs = {each.session_uid: each for each in scene.objects if is_groomed_here(each)}
    wanting = [hair for hair in hairs.values() if wants_work(hair) and hair.mode == "OBJECT"]
    if job and (job.uid not in hairs or hairs[job.uid] in wanting and time.monotonic() > job.began + PATIENCE):
        end(settled=False)
    if wanting and not job:
        start(wanting[0])


def tick() -> float:
    if bpy.app.is_job_running("RENDER") or playback.rendering:
        return IDLE_INTERVAL
    before = repr(STATUSES)
    try:
        look_for_work(bpy.context.scene)
        if job:
            step()
        if not job or job.waiting:
            playback.show_all(bpy.context.scene)
    except Exception:
        traceback.print_exc()
    if repr(STATUSES) != before:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                for region in area.regions if area.type == "VIEW_3D" else ():
                    if region.type == "UI":
                        region.tag_redraw()
    return BUSY_INTERVAL if job else IDLE_INTERVAL


def forget(*_: Any) -> None:
    end(settled=False)
    jobs.stop_worker()
    for each in sending.sent.values():
        shutil.rmtree(each.folder, ignore_errors=True)
    jobs.shots.clear()
    sending.sent.clear()
    watches.clear()
    STATUSES.clear()
    recipes.trusted.clear()


def note_opened(*_: Any) -> None:
    """Nothing that a file asks for is started until the user changes it."""
    for each in filter(is_groomed_here, bpy.data.objects):
        watch_of(each)


HANDLERS = [("load_pre", forget), ("load_post", note_opened)]
