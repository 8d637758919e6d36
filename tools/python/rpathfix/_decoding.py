"""From the JSON of docs/json.md to dataclasses that have its fields."""

from __future__ import annotations

import dataclasses
import functools
import json
import os
import typing
from collections.abc import Callable
from typing import Any, TypeVar

_T = TypeVar("_T")


def document_in(data: bytes) -> Any:  # noqa: ANN401
    """Each path in it is as os.fsdecode() gives it, also if its bytes are not UTF-8."""
    document = json.loads(os.fsdecode(data))
    for pointer, digits in document.get("exact_bytes", {}).items():
        *way, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
        holder = document
        for step in way:
            holder = holder[step]
        holder[last] = os.fsdecode(bytes.fromhex(digits))
    return document


def _refuse(value: object, kind: object) -> typing.NoReturn:
    raise TypeError(f"{value!r} is no {kind}")


def _list_decoder(kind: Any) -> Callable[[Any], Any]:  # noqa: ANN401
    decode_item = _decoder(typing.get_args(kind)[0])
    return lambda value: list(map(decode_item, value)) if type(value) is list else _refuse(value, kind)


def _record_decoder(kind: type) -> Callable[[Any], Any]:
    """Fields that a later release has added are left out."""
    hints = typing.get_type_hints(kind)
    fields = [(field.name, hints[field.name], _decoder(hints[field.name])) for field in dataclasses.fields(kind)]

    def decode(value: object) -> object:
        if type(value) is not dict:
            _refuse(value, kind)
        known = {}
        for name, hint, decode_field in fields:
            if name in value:
                item = value[name]
                known[name] = item if type(item) is hint else decode_field(item)
        return kind(**known)

    return decode


@functools.cache
def _decoder(kind: type) -> Callable[[Any], Any]:
    """Each type is studied once, since one library may have a hundred thousand symbols."""
    if typing.get_origin(kind) is list:
        return _list_decoder(kind)
    if dataclasses.is_dataclass(kind):
        return _record_decoder(kind)
    return lambda value: value if type(value) is kind else _refuse(value, kind)


def decoded(kind: type[_T], value: object) -> _T:
    """Raises TypeError if the value has another shape."""
    result: _T = _decoder(kind)(value)  # type: ignore[arg-type]
    return result
