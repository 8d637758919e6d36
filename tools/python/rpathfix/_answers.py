"""What ties a result to the library's own, which can print it and take it in a later call."""

from __future__ import annotations

import os
from typing import TypeVar

from rpathfix._decoding import decoded, document_in
from rpathfix._library import Error, Result, call, request

_T = TypeVar("_T")
_P = TypeVar("_P", bound="Printable")
_A = TypeVar("_A", bound="Answer")


class Printable:
    """str() gives it as the command prints it, also after pickling. One that no call returned gives its repr()."""

    def __str__(self) -> str:
        result = result_behind(self)
        return str(vars(self).get("_text") or repr(self)) if result is None else result.text().rstrip("\n")

    def __getstate__(self) -> dict[str, object]:
        """The library's result cannot leave this process, so its text goes instead."""
        state = dict(vars(self))
        if state.pop("_result", None) is not None:
            state["_text"] = str(self)
        return state


class Document(Printable):
    """All that one call answered."""

    def to_json(self) -> str:
        """What the command prints with --format json."""
        return str(vars(self)["_json"])

    def to_text(self, *, verbose: bool = False, color: bool = False, no_fix_reasons: bool = False) -> str:
        """What the command prints, with its last newline."""
        return rendered(self, verbose=verbose, color=color, no_fix_reasons=no_fix_reasons)


class Results(Document, list[_T]):
    """A list that prints as the command would."""


class Answer(Document):
    """A result whose attributes are the fields of a whole document."""

    @classmethod
    def from_json(cls: type[_A], text: str | bytes) -> _A:
        """Reads what the command prints with --format json, and raises the Error in it if it is one.

        The library never saw such a result, so it has no text, and cannot be planned from or applied.
        """
        try:
            data = text.encode() if isinstance(text, str) else text
            document = document_in(data)
            if "error" in document:
                raise Error(document["error"]["code"], document["error"]["message"])
            answer = decoded(cls, document)
            vars(answer)["_json"] = data.decode()
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise Error("malformed", f"this is not the JSON of a {cls.__name__}: {error}") from error
        return answer


def _tied(answer: _P, result: Result) -> _P:
    vars(answer)["_result"] = result
    return answer


def result_behind(answer: Printable) -> Result | None:
    result: Result | None = getattr(answer, "_result", None)
    return result


def answer_in(result: Result, kind: type[_A]) -> _A:
    return _tied(kind.from_json(result.json()), result)


def value_in(result: Result, field: str, kind: type[_T]) -> _T:
    return decoded(kind, document_in(result.json())[field])


def list_in(result: Result, field: str, kind: type[_T]) -> Results[_T]:
    data = result.json()
    items = Results([decoded(kind, item) for item in document_in(data)[field]])
    vars(items)["_json"] = data.decode()
    return _tied(items, result)


def sole_item_in(result: Result, field: str, kind: type[_P]) -> _P:
    return _tied(list_in(result, field, kind)[0], result)


def rendered(answer: Printable, **fields: object) -> str:
    result = result_behind(answer)
    if result is None:
        raise Error("bad-option", "a result that was pickled or read from JSON cannot be written in another way")
    return call("render", result, request(fields)).text()


def printable(text: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> str:
    """A path or message made safe to print: control characters and bytes that are not UTF-8 become \\xNN."""
    data = os.fsencode(text)
    return call("printable", data, len(data)).text()
