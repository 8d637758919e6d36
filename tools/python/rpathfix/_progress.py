"""Progress, and the two ways to stop long work: a callback, and Ctrl-C.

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

from rpathfix._library import ProgressFunction


@dataclass(frozen=True)
class Progress:
    stage: str
    """"unpacking", "scanning", "loading" or "verifying"."""
    done: int
    total: int
    """Zero while it is not known."""


_raised: ContextVar[list[BaseException]] = ContextVar("raised")


def progress_function(progress: Callable[[Progress], bool | None] | None) -> object:
    """For rpathfix_inspector_new(). Keep it as long as the inspector, and use that only in `cancellable()`."""

    def report(_context: int | None, stage: bytes, done: int, total: int) -> bool:
        raised = _raised.get()
        try:
            answer = None if raised or progress is None else progress(Progress(stage.decode(), done, total))
            return not raised and (answer is None or bool(answer))
        except BaseException as error:
            raised.append(error)
            return False

    return ProgressFunction(report)


@contextlib.contextmanager
def _keeping_interrupts(raised: list[BaseException]) -> Iterator[None]:
    """Python would run the handler on entering the callback, before its `try`, and ctypes would drop the exception."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def keep(number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except BaseException as error:
            raised.append(error)

    signal.signal(signal.SIGINT, keep)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextlib.contextmanager
def cancellable() -> Iterator[None]:
    raised: list[BaseException] = []
    token = _raised.set(raised)
    try:
        with _keeping_interrupts(raised):
            yield
    except Exception:
        if not raised:
            raise
    finally:
        _raised.reset(token)
    if raised:
        raise raised[0]
