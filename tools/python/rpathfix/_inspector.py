"""The Inspector of the C++ API, with the same methods."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rpathfix._answers import Results, answer_in, list_in, result_behind, value_in
from rpathfix._callbacks import OnProgress, cancellable, progress_function
from rpathfix._catalog import Catalog, catalog_functions
from rpathfix._library import Handle, Result, call, handle_array, request, sized
from rpathfix._options import AnyPath, AnyPaths, Options, listed, options_request
from rpathfix._results import (
    BuildSearch,
    Cure,
    Finding,
    Image,
    Library,
    Plan,
    Preview,
    Report,
    Trace,
    original_findings,
    positions_in,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _positions_of_cures(report: Report, cures: Iterable[Cure]) -> list[list[int]]:
    """A cure that was tried is usually from an earlier report, so it is known by its steps."""
    tried = [cure.steps for cure in cures]
    findings = original_findings(report) if tried else []
    return [[i, j] for i, finding in enumerate(findings) for j, cure in enumerate(finding.cures) if cure.steps in tried]


class Inspector:
    """Answers questions about a Mac's disk, and never writes to it.

    It remembers what it has read, so make a new one to see changes. Threads may share it. `progress` is called during
    long work; if it returns False, the work stops with the Error "cancelled". Ctrl-C stops it too.
    """

    def __init__(self, *, progress: OnProgress | None = None, **options: Unpack[Options]) -> None:
        self._progress = progress_function(progress)
        pointer = ctypes.c_void_p()
        call("inspector_new", options_request(options), self._progress, None, ctypes.byref(pointer))
        self._handle = Handle(pointer, "inspector_free")

    def _ask(self, name: str, *arguments: object) -> Result:
        with cancellable():
            return call(name, self._handle, *arguments)

    def check(self, paths: AnyPaths = ()) -> Report:
        """What will not load in these files, folders, imports, packages or archives; with none, in the environment."""
        return answer_in(self._ask("check", request({"paths": listed(paths)})), Report)

    def explain(self, text: str | bytes) -> Report:
        """Diagnoses the errors in a text as people paste it."""
        return answer_in(self._ask("explain", *sized(text)), Report)

    def preview(self, plan: str | bytes) -> Preview:
        """Simulates what conda, mamba, micromamba or `pixi update` prints for --dry-run --json."""
        return answer_in(self._ask("preview", *sized(plan)), Preview)

    def search(
        self, report: Report, catalog: Catalog, *, findings: Finding | Iterable[Finding] | None = None
    ) -> BuildSearch:
        """Looks in the catalog for builds with which the report's findings, or these of them, are gone.

        They must be of one environment. It keeps pins, and removes no package that the user asked for.
        """
        import tempfile  # Here, since it would add a tenth to every import of this package.

        with contextlib.ExitStack() as stack:
            fields = {
                "findings": None if findings is None else positions_in(report, findings),
                "scratch": catalog.scratch or stack.enter_context(tempfile.TemporaryDirectory(prefix="rpathfix-")),
                "max_downloads": catalog.max_downloads,
                "max_bytes": catalog.max_bytes,
            }
            found = self._ask("search", result_behind(report), request(fields), *catalog_functions(catalog), None)
        return answer_in(found, BuildSearch)

    def preview_search(self, search: BuildSearch, plans: str | bytes | Iterable[str | bytes]) -> Preview:
        """A search's transaction, from what each of its `installs` printed for --dry-run --json."""
        return answer_in(self._ask("preview_search", result_behind(search), request({"plans": listed(plans)})), Preview)

    def trace(self, file: AnyPath) -> Trace:
        """Simulates the launch of a program, or the host's dlopen of any other file, or of an import's modules."""
        return answer_in(self._ask("trace", request({"file": file})), Trace)

    def trace_dlopen(self, name: AnyPath) -> Trace:
        """The host calls dlopen with a name, which may be a leaf, a relative path or start with `@`."""
        return answer_in(self._ask("trace", request({"dlopen": name})), Trace)

    def why(self, name: AnyPath) -> Results[Library]:
        """Who needs a library. `name` is a path, a file's name, a package, or a name without its number and ending."""
        return list_in(self._ask("why", request({"name": name})), "matches", Library)

    def show(self, file: AnyPath, *, symbols: bool = False) -> Image:
        """A file's load commands and signature, and its imports and exports if asked."""
        return answer_in(self._ask("show", request({"file": file, "symbols": symbols})), Image)

    def image(self, file: AnyPath) -> Image:
        """As show(), but quicker: `signature`, `load_commands` and the symbols are left empty."""
        return answer_in(self._ask("image", request({"file": file})), Image)

    def images(self) -> Results[str]:
        """The real paths of the environment's Mach-O files."""
        return list_in(self._ask("images", None), "images", str)

    def owner(self, file: AnyPath) -> str:
        """The conda or pip package that installed a file, which may be gone; or ""."""
        return value_in(self._ask("owner", request({"file": file})), "package", str)

    def plan(
        self,
        report: Report,
        *,
        unsafe: bool = False,
        searches: Iterable[BuildSearch] = (),
        failed_cures: Iterable[Cure] = (),
    ) -> Plan:
        """Plans the repair of what a report found, and of any fault that this uncovers.

        The findings that remain get the cures and notes of `searches`, and lose `failed_cures`.
        """
        return self._plan(report, searches, failed_cures, unsafe=unsafe)

    def plan_only(
        self,
        report: Report,
        findings: Finding | Iterable[Finding],
        *,
        unsafe: bool = False,
        searches: Iterable[BuildSearch] = (),
        failed_cures: Iterable[Cure] = (),
    ) -> Plan:
        """The same for some of the report's findings. The others are left as they are."""
        return self._plan(report, searches, failed_cures, unsafe=unsafe, findings=positions_in(report, findings))

    def _plan(self, report: Report, searches: Iterable[BuildSearch], failed: Iterable[Cure], **fields: object) -> Plan:
        handles = [result_behind(search) for search in searches]
        asked = request({**fields, "failed_cures": _positions_of_cures(report, failed)})
        return answer_in(
            self._ask("plan_after", result_behind(report), handle_array(handles), len(handles), asked), Plan
        )
