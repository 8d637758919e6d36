"""`%rpathfix`. It hands its words to the real command, which alone knows how to read them."""

from __future__ import annotations

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile

from rpathfix._files import command_path
from rpathfix._library import Error, sized

_YES = ("--yes", "-y")
# `fix` asks for --yes itself. A command that is not listed is taken to write.
_NEVER_WRITE_UNASKED = ("check", "explain", "preview", "tree", "why", "show", "envs", "rules", "fix")
_FLAG_FOR_LOOKING = {"edit": "--dry-run", "bundle": "--dry-run", "undo": "--list"}


def _kernel_variables() -> dict[str, str]:
    """The kernel's environment becomes the active one, so -p, -n and a file's own environment still win."""
    variables = {name: value for name, value in os.environ.items() if name not in ("CONDA_PREFIX", "VIRTUAL_ENV")}
    if "CONDA_PREFIX" in os.environ:
        # As conda itself notes an earlier one, which -n can then still find.
        variables["CONDA_PREFIX_0"] = os.environ["CONDA_PREFIX"]
    if not os.path.isfile(os.path.join(sys.prefix, "pyvenv.cfg")):
        variables["CONDA_PREFIX"] = sys.prefix
    # For conda's too, or a pixi workspace around the notebook would win over a base.
    return {**variables, "VIRTUAL_ENV": sys.prefix}


def _show_output(process: subprocess.Popen[bytes]) -> None:
    for line in process.stdout or ():
        print(line.decode(errors="replace"), end="", flush=True)


def _run(command: list[str], pasted: str) -> None:
    """With no terminal and an input that ends, the command cannot wait for an answer."""
    with tempfile.TemporaryFile() as stdin:
        stdin.write(sized(pasted)[0])
        stdin.seek(0)
        with subprocess.Popen(
            command,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=_kernel_variables(),
            start_new_session=True,
        ) as process:
            try:
                _show_output(process)
            except KeyboardInterrupt:
                # As Ctrl-C in a terminal. The command first ends a change that it has begun.
                os.killpg(process.pid, signal.SIGINT)
                _show_output(process)
                raise


def _help_for(program: str, words: list[str]) -> str:
    """That of the command which the words name, wherever they name it; or else what is wrong with them."""
    said = subprocess.run([program, "--help", *words], input=b"", capture_output=True, check=False)
    return (said.stdout + said.stderr).decode(errors="replace")


def _carry_out(line: str, last_error: str) -> None:
    program = command_path()
    if program is None:
        raise Error("not-found", "the command is not installed; install rpathfix again")
    words = [os.path.expanduser(word) for word in shlex.split(line)]
    without_yes = [word for word in words if word not in _YES]
    help_text = _help_for(program, without_yes)
    usage = re.search(r"^Usage: rpathfix (\w*)", help_text, re.MULTILINE)
    if usage is None or {"--help", "-h"} & set(words) or words[:1] == ["help"]:
        print(help_text or "rpathfix: these words cannot be read. More: %rpathfix --help\n", end="")
        return

    name = usage[1] or "check"
    if name in _NEVER_WRITE_UNASKED:
        _run([program, *(words if name == "fix" else without_yes)], last_error if name == "explain" else "")
    elif words != without_yes:
        _run([program, *without_yes], "")
    elif (flag := _FLAG_FOR_LOOKING.get(name)) in words:
        # Again in front, since the word may have been the value of another option.
        _run([program, str(flag), *words], "")
    else:
        raise Error(
            "bad-option", f"nothing was changed: in a notebook, {name} needs --yes{f' or {flag}' if flag else ''}"
        )


def run_magic(line: str, last_error: str) -> None:
    """It prints its own failures, since an exception would take the place of the notebook's last error."""
    try:
        _carry_out(line, last_error)
    except (Error, OSError, ValueError) as error:
        print(f"rpathfix: {error}")
