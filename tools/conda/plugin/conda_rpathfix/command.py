"""Asks rpathfix, and words its answers.

The package `rpathfix` finds the program and reads what it prints. The work is left to that separate process, and not
done in the library, so that no crash or hang can end conda halfway through a transaction.
"""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence, Set
from typing import TypeVar

from rpathfix import Error, Finding, Preview, Report, command_path

# Nobody asked for the checks around a transaction, so none may keep them waiting.
SECONDS_UNASKED = 30

Answer = TypeVar("Answer", Report, Preview)


def find_program() -> str:
    """The one installed beside conda, else any on PATH."""
    found = command_path() or shutil.which("rpathfix")
    if found is None:
        raise Error("not-found", "the rpathfix program is not installed; run `conda install -n base rpathfix`")
    return found


def run(arguments: Sequence[str]) -> int:
    """Runs rpathfix on the user's terminal, and returns its exit status."""
    sys.stdout.flush()
    try:
        status = subprocess.run([find_program(), *arguments], check=False).returncode
    except (Error, OSError) as error:
        print(f"conda rpathfix: {error}", file=sys.stderr)
        return 2
    return status if status >= 0 else 128 - status


def answer_of(kind: type[Answer], arguments: Sequence[str], stdin: str = "", timeout: float | None = None) -> Answer:
    command = [find_program(), *arguments, "--format", "json"]
    try:
        result = subprocess.run(command, input=stdin.encode(), capture_output=True, timeout=timeout, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Error("io", str(error)) from error
    if not result.stdout:
        said = result.stderr.decode(errors="replace").strip()
        raise Error("io", said or f"rpathfix ended with status {result.returncode} and no report")
    return kind.from_json(result.stdout)


def unasked_errors(kind: type[Answer], arguments: Sequence[str], stdin: str = "") -> list[Finding]:
    """With no verdict, none."""
    try:
        findings = answer_of(kind, arguments, stdin, SECONDS_UNASKED).findings
    except Error:
        return []
    return [finding for finding in findings if finding.severity == "error"]


def files_of(finding: Finding) -> frozenset[str]:
    return frozenset(finding.affected or [finding.path])


def advice(prefix: str) -> str:
    return f"For the cause and the cure: conda rpathfix check -p {shlex.quote(prefix)}"


def broken_files(prefix: str) -> frozenset[str]:
    errors = unasked_errors(Report, ["check", "--quick", "--prefix", prefix])
    return frozenset(file for error in errors for file in files_of(error))


def foresee(prefix: str, unlink: Sequence[Mapping[str, object]], link: Sequence[Mapping[str, object]]) -> str | None:
    """One line if unlinking and linking the packages of these records would break something."""
    plan = json.dumps({"actions": {"PREFIX": prefix, "UNLINK": unlink, "LINK": link}})
    errors = unasked_errors(Preview, ["preview"], plan)
    return f"rpathfix foresees that this transaction breaks something: {errors[0]}." if errors else None


def warning(prefix: str, broken_before: Set[str] = frozenset()) -> str | None:
    """One line if something in the environment no longer loads."""
    errors = unasked_errors(Report, ["check", "--quick", "--prefix", prefix])
    errors = [error for error in errors if not files_of(error) <= broken_before]
    if not errors:
        return None
    more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
    return f"rpathfix: {errors[0]}{more}. {advice(prefix)}"


def health(prefix: str) -> tuple[bool, str]:
    """Whether the environment is sound, and what `conda doctor` should say of it."""
    try:
        report = answer_of(Report, ["check", "--prefix", prefix])
    except Error as error:
        return False, f"rpathfix could not check the libraries: {error}"
    sound = not report.broken
    lines = ["macOS can load every program and module." if sound else "macOS cannot load some programs or modules."]
    if report.findings:
        lines += ["", *map(str, report.findings), "", advice(prefix)]
    return sound, "\n".join(lines)
