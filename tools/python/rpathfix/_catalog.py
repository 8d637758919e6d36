"""Where Inspector.search() gets its builds, since the library starts no process and opens no socket."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Optional

from rpathfix._answers import Results, list_in
from rpathfix._callbacks import guarded
from rpathfix._decoding import decoded, document_in
from rpathfix._library import CANCELLED, NOT_FOUND, CatalogFunction, call, library, request, sized
from rpathfix._options import AnyPath


@dataclass(frozen=True)
class Build:
    """One build in a channel, or one release of a wheel, as an index lists it."""

    name: str
    version: str
    build: str = ""
    channel: str = ""
    subdir: str = ""
    depends: list[str] = field(default_factory=list)
    constrains: list[str] = field(default_factory=list)
    timestamp: int = 0
    """Seconds since 1970."""
    size: int = 0
    """Of the download, in bytes."""
    is_wheel: bool = False


@dataclass(frozen=True)
class BuildQuery:
    """Asks for every build of one name, for `subdir` and for noarch."""

    name: str
    subdir: str
    channels: list[str]
    """Those that the installed packages came from. Look in the configured ones as well."""
    is_wheel: bool
    commands: list[list[str]]
    """Each prints the answer for builds_in(). They are alternatives."""


class Unavailable(Exception):
    """Raise it in a catalog's function to have the search do without that name or build. Its text says why."""


Lister = Callable[[BuildQuery], Iterable[Build]]
Fetcher = Callable[[Build, list[list[str]]], Optional[AnyPath]]


@dataclass(frozen=True)
class Catalog:
    """Two functions of yours, and a budget. Any exception but Unavailable ends the search, and comes out of it."""

    list: Lister
    fetch: Fetcher | None = None
    """Downloads one build, as one of the commands would. It returns the folder of the extracted package or the wheel's
    file, or None if that is in a package cache or in `scratch`. Without this function, the listing gives a guess."""
    scratch: AnyPath | None = None
    """An empty folder for those commands. Default: a temporary one, which is removed after the search."""
    max_downloads: int | None = None
    max_bytes: int | None = None


def builds_in(output: str | bytes) -> Results[Build]:
    """Reads what one of a query's commands printed, whatever its exit status."""
    return list_in(call("builds_in", *sized(output)), "builds", Build)


def _catalog_function(answer: Callable[[Any], dict[str, object]]) -> object:
    def reply_to(question: bytes, reply: int) -> int:
        try:
            fields = answer(document_in(question))
        except Unavailable as reason:
            library().rpathfix_reply_set(reply, sized(str(reason))[0])
            return NOT_FOUND
        return int(library().rpathfix_reply_set(reply, request(fields)))

    return CatalogFunction(lambda _context, *asked: guarded(lambda: reply_to(*asked), stop=CANCELLED))


def catalog_functions(catalog: Catalog) -> tuple[object, object]:
    """`list` and `fetch` for rpathfix_search(), which must be called in `cancellable()`."""
    fetch = catalog.fetch

    def listing(query: object) -> dict[str, object]:
        return {"builds": [dataclasses.asdict(build) for build in catalog.list(decoded(BuildQuery, query))]}

    if fetch is None:
        return _catalog_function(listing), CatalogFunction()
    return _catalog_function(listing), _catalog_function(
        lambda asked: {"path": fetch(decoded(Build, asked["build"]), asked["commands"])}
    )
