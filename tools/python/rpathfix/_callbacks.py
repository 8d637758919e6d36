"""Calls from the library back into Python, and the two ways to stop long work: a callback, and Ctrl-C.

An exception cannot pass through the library. So it is kept, the library is told to stop, and it is raised afterwards.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Optional, TypeVar

from rpathfix._library import ProgressFunction

_T = TypeVar("_T")


@dataclass(frozen=True)
class Progress:
    stage: str
    """"unpacking", "scanning", "loading" or "verifying"."""
    done: int
    total: int
    """Zero while it is not known."""


OnProgress = Callable[[Progress], Optional[bool]]


class _Call:
    """One call into the library."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []
        self.is_guarded = False


_current: ContextVar[_Call] = ContextVar("current")


def guarded(callback: Callable[[], _T], stop: _T) -> _T:
    """Runs a callback inside `cancellable()`. Gives `stop` once anything has been raised."""
    call = _current.get()
    try:
        try:
            call.is_guarded = True
            answer = stop if call.raised else callback()
        finally:
            call.is_guarded = False
    except BaseException as error:
        call.raised.append(error)
    return stop if call.raised else answer


def progress_function(progress: OnProgress | None) -> object:
    """Keep it as long as the library may call it, and let that happen only in `cancellable()`."""

    def goes_on(stage: bytes, done: int, total: int) -> bool:
        answer = None if progress is None else progress(Progress(stage.decode(), done, total))
        return answer is None or bool(answer)

    return ProgressFunction(lambda _context, *at: guarded(lambda: goes_on(*at), stop=False))


@contextlib.contextmanager
def _keeping_interrupts(call: _Call) -> Iterator[None]:
    """Python would run the handler on entering the callback, before its `try`, and ctypes would drop the exception."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def keep(number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except BaseException as error:
            # A callback may be in a long download, which should end at once.
            if call.is_guarded:
                call.is_guarded = False
                raise
            call.raised.append(error)

    signal.signal(signal.SIGINT, keep)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextlib.contextmanager
def cancellable() -> Iterator[None]:
    call = _Call()
    token = _current.set(call)
    try:
        with _keeping_interrupts(call):
            yield
    except Exception:
        if not call.raised:
            raise
    finally:
        _current.reset(token)
    if call.raised:
        raise call.raised[0]
