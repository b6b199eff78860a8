"""The job that is running and the last results. None of it is saved with a file."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
import bpy.utils.previews

from .jobs import Job, usual_python

_POLL_SECONDS = 0.1
_DRAG_SECONDS = 0.3


@dataclass
class State:
    job: Job | None = None
    finish: Callable[[Job, dict[str, Any]], None] | None = None
    activity: str = ""  # or, once the job has ended, what it did
    error: str = ""
    notes: list[str] = field(default_factory=list)
    found: dict[str, Any] = field(default_factory=dict)  # the last search's reply
    photo: str = ""  # what it was for; undoing, or opening a file, may change the scene's
    spot: tuple[float, float] | None = None  # of the last search that was asked for
    searched: Job | None = None  # which holds the files that it names
    previews: Any = None


state = State()


def search(scene: Any, spot: tuple[float, float] | None) -> None:
    def show(job: Job, reply: dict[str, Any]) -> None:
        _forget_results()
        state.found, state.searched, state.previews = reply, job, bpy.utils.previews.new()
        state.photo = photo
        _options().tint = [level / 255 for level in bytes.fromhex(reply["tint"][1:])]
        for path in (reply["region"], *(match["thumbnail"] for match in reply["matches"])):
            state.previews.load(path, path, "IMAGE")

    photo, state.spot = scene.matseek_photo, spot
    if spot is None:
        cancel()
        _forget_results()  # they may be another photo's
    if photo:
        arguments = {"photo": bpy.path.abspath(photo), "spot": spot, "color": _options().color}
        _start("Searching", "search", arguments, show)


def search_again_soon() -> None:
    """Once a slider rests: each search starts a process."""
    _stop_timer(search_again)
    bpy.app.timers.register(search_again, first_interval=_DRAG_SECONDS)


def search_again() -> None:
    scene = bpy.context.scene
    search(scene, state.spot if state.photo == scene.matseek_photo else None)


def use(name: str, objects: list[Any]) -> None:
    """The objects are remembered by id, since the user may rename, delete or undo in the meantime."""
    targets = [each.session_uid for each in objects]

    def assign(job: Job, reply: dict[str, Any]) -> None:
        windows = bpy.context.window_manager.windows
        try:
            # A timer has no window, and without the True an operator that Python calls makes no undo step.
            with bpy.context.temp_override(window=windows[0] if windows else None):
                bpy.ops.matseek.assign("EXEC_DEFAULT", True, order=json.dumps([reply, targets]))
            state.activity = "" if state.error else f"Assigned {reply['name']}"
        except RuntimeError as error:
            state.error = str(error).removeprefix("Error: ").strip()
        job.discard()

    resolution, options = _preferences().resolution, _options()
    tint = bytes(round(255 * level) for level in options.tint).hex() if options.use_tint else None
    arguments = {"name": name, "resolution": resolution, "tint": tint, "online": bpy.app.online_access}
    _start(f"Preparing {name}", "export", arguments, assign)


def poll() -> float | None:
    """The timer: seconds until the next look, or None when no job is left."""
    if state.job and state.finish and (reply := state.job.reply()) is not None:
        job, state.job, state.activity = state.job, None, ""
        state.error, state.notes = reply.get("error", ""), reply.get("notes", [])
        if state.error:
            job.discard()
        else:
            state.finish(job, reply)
    elif state.job:
        state.activity = state.job.progress() or state.activity
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()
    return _POLL_SECONDS if state.job else None


def cancel() -> None:
    if state.job:
        state.job.discard()
    state.job, state.activity, state.error, state.notes = None, "", "", []


def close() -> None:
    cancel()
    _forget_results()
    _stop_timer(poll)
    _stop_timer(search_again)


def _stop_timer(timer: Callable[[], float | None]) -> None:
    if bpy.app.timers.is_registered(timer):
        bpy.app.timers.unregister(timer)


def _start(
    activity: str, job: str, arguments: dict[str, Any], finish: Callable[[Job, dict[str, Any]], None]
) -> None:
    cancel()
    python, library = (
        path and bpy.path.abspath(path) for path in (_preferences().python, _preferences().library)
    )
    request = {"job": job, "library": library, "arguments": arguments}
    state.job = Job(python or usual_python(), request, bpy.app.online_access)
    state.activity, state.finish = activity, finish
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, first_interval=_POLL_SECONDS, persistent=True)


def _preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def _options() -> Any:
    return bpy.context.window_manager.matseek


def _forget_results() -> None:
    if state.searched:
        bpy.utils.previews.remove(state.previews)
        state.searched.discard()
    state.found, state.searched, state.previews = {}, None, None
