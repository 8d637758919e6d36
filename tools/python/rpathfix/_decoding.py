"""From the JSON of docs/json.md to dataclasses that have its fields."""

from __future__ import annotations

import dataclasses
import functools
import json
import typing
from typing import Any, TypeVar

from rpathfix._library import Error, Result

_T = TypeVar("_T")
_A = TypeVar("_A", bound="Answer")


@functools.cache
def _fields_of(kind: type) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


def _decoded(kind: Any, value: Any) -> Any:  # noqa: ANN401
    """Fields that a later release has added are left out."""
    if not isinstance(value, dict if dataclasses.is_dataclass(kind) else typing.get_origin(kind) or kind):
        raise TypeError(f"{value!r} is no {kind}")
    if isinstance(value, list):
        return [_decoded(typing.get_args(kind)[0], item) for item in value]
    if isinstance(value, dict):
        return kind(**{name: _decoded(hint, value[name]) for name, hint in _fields_of(kind).items() if name in value})
    return value


def list_in(result: Result, field: str, kind: type[_T]) -> list[_T]:
    return [_decoded(kind, item) for item in json.loads(result.json())[field]]


class Answer:
    """A result that is a whole document. str() gives it as the command prints it."""

    @classmethod
    def from_json(cls: type[_A], text: str | bytes) -> _A:
        """Reads what the command prints with --format json, and raises the Error in it if it is one.

        The library never saw such a result, so it has no text, and cannot be planned from or applied.
        """
        try:
            document = json.loads(text)
            if "error" in document:
                raise Error(document["error"]["code"], document["error"]["message"])
            answer: _A = _decoded(cls, document)
        except (ValueError, TypeError, KeyError) as error:
            raise Error("malformed", f"this is not the JSON of a {cls.__name__}: {error}") from error
        vars(answer)["_json"] = text if isinstance(text, str) else json.dumps(document)
        return answer

    def to_json(self) -> str:
        return str(vars(self)["_json"])

    def __str__(self) -> str:
        result = result_behind(self)
        return repr(self) if result is None else result.text().rstrip("\n")

    def __getstate__(self) -> dict[str, object]:
        """Another process gets what from_json() would give."""
        return {name: value for name, value in vars(self).items() if name != "_result"}


def answer_in(result: Result, kind: type[_A]) -> _A:
    answer = kind.from_json(result.json())
    vars(answer)["_result"] = result
    return answer


def result_behind(answer: Answer) -> Result | None:
    result: Result | None = getattr(answer, "_result", None)
    return result
