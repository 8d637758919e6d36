"""For those who build and ship files: edit, sign, hook and bundle. They work on any platform."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rpathfix._answers import Answer, Results, answer_in, list_in
from rpathfix._callbacks import OnProgress, cancellable, progress_function
from rpathfix._library import Result, call, request
from rpathfix._options import AnyPath, AnyPaths, Options, listed, options_request
from rpathfix._results import Finding, Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Edit:
    """One change to a file's load commands. Make it with one of the functions, which name install_name_tool's flag."""

    kind: str
    arguments: tuple[str, ...] = ()

    @staticmethod
    def add_rpath(rpath: AnyPath) -> Edit:
        """-add_rpath"""
        return Edit("add_rpath", (os.fsdecode(rpath),))

    @staticmethod
    def delete_rpath(rpath: AnyPath) -> Edit:
        """-delete_rpath"""
        return Edit("delete_rpath", (os.fsdecode(rpath),))

    @staticmethod
    def change_rpath(old: AnyPath, new: AnyPath) -> Edit:
        """-rpath"""
        return Edit("change_rpath", (os.fsdecode(old), os.fsdecode(new)))

    @staticmethod
    def change_load_path(old: AnyPath, new: AnyPath) -> Edit:
        """-change"""
        return Edit("change_load_path", (os.fsdecode(old), os.fsdecode(new)))

    @staticmethod
    def change_install_name(install_name: AnyPath) -> Edit:
        """-id"""
        return Edit("change_install_name", (os.fsdecode(install_name),))

    @staticmethod
    def clear_zero_fill_offsets() -> Edit:
        """Ours alone: a section that takes no room in the file gives no offset in it, as macOS 27 demands."""
        return Edit("clear_zero_fill_offsets")

    @staticmethod
    def drop_duplicate_rpaths() -> Edit:
        """Ours alone: of equal rpaths only the first stays, as macOS 15.4 demands."""
        return Edit("drop_duplicate_rpaths")


@dataclass(frozen=True)
class EditedFile:
    """What edit() or sign() did to one real file."""

    path: str
    changed: bool
    warnings: list[str]
    dry_run: bool


@dataclass(frozen=True)
class BundledLibrary:
    """A library or a whole framework that was copied."""

    path: str
    source: str
    package: str


@dataclass(frozen=True)
class Bundle(Answer):
    """What bundle() did, or would do."""

    path: str
    broken: bool
    applied: bool
    libraries: list[BundledLibrary]
    edited: list[str]
    findings: list[Finding]
    notes: list[str]
    signing: list[list[str]]


def edit(
    files: AnyPaths, edits: Edit | Iterable[Edit], *, dry_run: bool = False, **options: Unpack[Options]
) -> Results[EditedFile]:
    """Makes the edits in every slice, and signs each file again ad hoc. All the files are edited, or none is.

    A new file is renamed over the old one, so its hard links keep the old content. No journal is kept.
    """
    words = [[one.kind, *one.arguments] for one in ([edits] if isinstance(edits, Edit) else edits)]
    fields = {"files": listed(files), "edits": words, "dry_run": dry_run}
    return list_in(call("edit", options_request(options), request(fields)), "files", EditedFile)


def sign(files: AnyPaths, *, dry_run: bool = False, **options: Unpack[Options]) -> Results[EditedFile]:
    """Signs files ad hoc, as after another tool has changed them."""
    return edit(files, [], dry_run=dry_run, **options)


def _call_with_progress(name: str, progress: OnProgress | None, options: Options, **fields: object) -> Result:
    with cancellable():
        return call(name, options_request(options), request(fields), progress_function(progress), None)


def hook(
    files: AnyPaths,
    *,
    fix: bool = False,
    strict: bool = False,
    progress: OnProgress | None = None,
    **options: Unpack[Options],
) -> Report:
    """The work of a post-link script, as rpathfix/hook.h describes it. Returns the problems that remain."""
    return answer_in(
        _call_with_progress("hook", progress, options, files=listed(files), fix=fix, strict=strict), Report
    )


def bundle(
    path: AnyPath,
    *,
    into: AnyPath | None = None,
    dry_run: bool = False,
    progress: OnProgress | None = None,
    **options: Unpack[Options],
) -> Bundle:
    """Copies into an app or a folder all that it loads from outside itself and the system.

    It writes only if the result would load on another Mac, and then all or nothing. No journal is kept.
    """
    return answer_in(_call_with_progress("bundle", progress, options, path=path, into=into, dry_run=dry_run), Bundle)
