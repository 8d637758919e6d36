"""The options that every call takes by keyword."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TypedDict, Union

from rpathfix._library import request

AnyPath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
AnyPaths = Union[AnyPath, Iterable[AnyPath]]


class Options(TypedDict, total=False):
    """What to look at, and on what kind of Mac. They are given by keyword; rpathfix/options.h describes each."""

    prefix: AnyPath | None
    name: str | None
    all_envs: bool
    sysroot: AnyPath | None
    variables: Mapping[str, str]
    cwd: AnyPath | None
    macos: str | None
    arch: str | None
    host: AnyPath | None
    no_host: bool
    quick: bool
    ignore: str | Iterable[str]
    refused: AnyPaths
    jobs: int
    ignore_dyld_variables: bool
    standalone: bool
    prefixes: AnyPaths
    names: str | Iterable[str]


def listed(paths: AnyPaths) -> Iterable[AnyPath]:
    """One path stands for a list of one, and not for its characters."""
    return [paths] if isinstance(paths, (str, bytes, os.PathLike)) else paths


def options_request(options: Options) -> bytes:
    lists = {
        "ignore": options.get("ignore", ()),
        "refused": options.get("refused", ()),
        "prefixes": options.get("prefixes", ()),
        "names": options.get("names", ()),
    }
    return request({**options, **{name: listed(given) for name, given in lists.items()}})
