"""The functions of rpathfix/c.h, through ctypes. The library is loaded on first use."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, NoReturn

from rpathfix._files import library_path

ProgressFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_size_t, c_size_t)
CatalogFunction = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p)

OK = 0
NOT_FOUND = 2
CANCELLED = 10

_HANDLES = POINTER(c_void_p)
# The return type, and then the arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("version", "newest_macos"), (c_char_p,)),
    **dict.fromkeys(("rules", "environments", "settings_problems", "repairs"), (c_int, c_char_p, _HANDLES)),
    **dict.fromkeys(("undo", "edit"), (c_int, c_char_p, c_char_p, _HANDLES)),
    **dict.fromkeys(("hook", "bundle"), (c_int, c_char_p, c_char_p, ProgressFunction, c_void_p, _HANDLES)),
    **dict.fromkeys(("builds_in", "printable"), (c_int, c_char_p, c_size_t, _HANDLES)),
    "inspector_new": (c_int, c_char_p, ProgressFunction, c_void_p, _HANDLES, _HANDLES),
    **dict.fromkeys(
        ("check", "trace", "why", "show", "image", "owner", "images", "trace_search_for", "render"),
        (c_int, c_void_p, c_char_p, _HANDLES),
    ),
    **dict.fromkeys(("explain", "preview"), (c_int, c_void_p, c_char_p, c_size_t, _HANDLES)),
    **dict.fromkeys(("plan", "preview_search", "preview_mends"), (c_int, c_void_p, c_void_p, c_char_p, _HANDLES)),
    "plan_after": (c_int, c_void_p, c_void_p, _HANDLES, c_size_t, c_char_p, _HANDLES),
    "search": (c_int, c_void_p, c_void_p, c_char_p, CatalogFunction, CatalogFunction, c_void_p, _HANDLES),
    "reply_set": (c_int, c_void_p, c_char_p),
    "apply": (c_int, c_void_p, _HANDLES),
    **dict.fromkeys(("result_json", "result_text"), (c_char_p, c_void_p)),
    **dict.fromkeys(("inspector_free", "result_free"), (None, c_void_p)),
}


class Error(Exception):
    """The job could not be done. `code` is one of those in rpathfix/error.h, such as "not-found"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


@functools.cache
def library() -> ctypes.CDLL:
    path = library_path()
    if path is None:
        raise Error("not-found", "the library of rpathfix is not installed; install rpathfix again")
    try:
        loaded = ctypes.CDLL(path)
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(loaded, f"rpathfix_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise Error("io", f"the library of rpathfix cannot be loaded: {error}") from error
    return loaded


class Handle:
    """A pointer of the library's, which is freed when nothing refers to it. ctypes takes it for that pointer."""

    def __init__(self, pointer: c_void_p, free: str) -> None:
        self._as_parameter_ = pointer
        finalizer = weakref.finalize(self, getattr(library(), f"rpathfix_{free}"), pointer)
        # Not at exit, when a daemon thread may still be using it. The stubs of Python do not know this setter.
        finalizer.atexit = False  # type: ignore[misc]

    def __deepcopy__(self, _memo: object) -> Handle:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("this is bound to its process; send a result's to_json() instead")


class Result(Handle):
    def __init__(self, pointer: c_void_p) -> None:
        super().__init__(pointer, "result_free")

    def json(self) -> bytes:
        return bytes(library().rpathfix_result_json(self))

    def text(self) -> str:
        return bytes(library().rpathfix_result_text(self)).decode()


def call(name: str, *arguments: object) -> Result:
    """Calls a function whose last argument takes the result. Other threads run meanwhile."""
    pointer = c_void_p()
    status = getattr(library(), f"rpathfix_{name}")(*arguments, ctypes.byref(pointer))
    result = Result(pointer)
    if status == OK:
        return result
    if not pointer:
        raise MemoryError
    error = json.loads(result.json())["error"]
    raise Error(error["code"], error["message"])


def handle_array(handles: Sequence[Handle | None]) -> object:
    return (c_void_p * len(handles))(*[c_void_p() if one is None else one._as_parameter_ for one in handles])


def _plain(value: Any) -> object:  # noqa: ANN401
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    return dict(value) if isinstance(value, Mapping) else list(value)


def request(fields: Mapping[str, object]) -> bytes:
    """None leaves a field out. A path keeps its bytes, even if they are not UTF-8."""
    given = {name: value for name, value in fields.items() if value is not None}
    return os.fsencode(json.dumps(given, ensure_ascii=False, default=_plain))


def sized(text: str | bytes) -> tuple[bytes, int]:
    """A text and its size. A path in it keeps its bytes, and what no path could hold is replaced."""
    try:
        data = os.fsencode(text)
    except UnicodeEncodeError:
        data = str(text).encode(errors="replace")
    return data, len(data)
