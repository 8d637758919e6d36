"""`%load_ext rpathfix`, which adds `%rpathfix` and explains an import that dies in the loader.

It speaks only after IPython has shown the user's own error, and so cannot hide it.
"""

from __future__ import annotations

import contextlib
import platform
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from rpathfix._inspector import Inspector
from rpathfix._magic import run_magic

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

_LOADER_WORDS = re.compile(r"dlopen\(|Library not loaded|Symbol not found")


def _chain_of(error: BaseException | None) -> Iterator[BaseException]:
    """With the context that `from None` hides, since a package's own words often replace dyld's."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_from_loading(error: BaseException) -> bool:
    """Some packages, such as xgboost, raise an error of their own kind while they are imported."""
    if isinstance(error, (ImportError, OSError)):
        return True
    frames = (frame for frame, _line in traceback.walk_tb(error.__traceback__))
    return any(frame.f_code.co_name == "<module>" and frame.f_globals.get("__spec__") for frame in frames)


def _messages_of(errors: Iterable[BaseException]) -> list[str]:
    """The oldest first. Not the tracebacks, whose lines of source may quote an error that never happened."""
    return ["".join(traceback.format_exception_only(type(one), one)) for one in errors][::-1]


def _loader_messages(error: BaseException) -> list[str]:
    if not isinstance(error, Exception) or not (_is_from_loading(error) or error.__cause__):
        return []
    messages = _messages_of(filter(_is_from_loading, _chain_of(error)))
    return [message for message in messages if _LOADER_WORDS.search(message)]


def _explanation_of(messages: list[str]) -> str | None:
    # The kernel's environment need not be the active one. Off a Mac, the error came from some other process.
    report = Inspector(prefix=sys.prefix if platform.system() == "Darwin" else None).explain("\n".join(messages))
    if not report.errors:
        return None
    has_command = any(cure.steps for finding in report.findings for cure in finding.cures)
    return f"{report}\n\nRun a command in a terminal, and then restart the kernel." if has_command else str(report)


def _after_cell(result: ExecutionResult | None) -> None:
    error = None if result is None else result.error_in_exec
    try:
        messages = [] if error is None else _loader_messages(error)
        explanation = _explanation_of(messages) if messages else None
        if explanation:
            print(f"\nrpathfix explains this error:\n\n{explanation}")
    except Exception as fault:
        print(f"\nrpathfix could not explain this error: {fault}")


def _magic(line: str) -> None:
    """Runs the rpathfix command with these words, by default on the kernel's environment.

        %rpathfix                  check the environment
        %rpathfix check scipy      check one package
        %rpathfix explain          explain the last error in this notebook
        %rpathfix fix --dry-run    show the repair
        %rpathfix --help           list every command

    It changes nothing without --yes.
    """
    run_magic(line, "\n".join(_messages_of(_chain_of(getattr(sys, "last_value", None)))))


def load(shell: InteractiveShell) -> None:
    shell.register_magic_function(_magic, "line", "rpathfix")
    shell.events.register("post_run_cell", _after_cell)


def unload(shell: InteractiveShell) -> None:
    shell.magics_manager.magics["line"].pop("rpathfix", None)
    with contextlib.suppress(ValueError):
        shell.events.unregister("post_run_cell", _after_cell)
