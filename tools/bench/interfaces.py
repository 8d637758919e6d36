"""Times the same work through the command, C and Python. Each is a new process, and gives JSON."""

import json
import os
import sys
from pathlib import Path

import real
import update
from generate import PREFIX
from harness import Bench, Command, Cost, copy_of, progress

LIBRARY = f"{PREFIX}/lib/libcrypto.3.dylib"


def measure_interfaces(bench: Bench, pandas: Path) -> dict[str, Cost]:
    progress("measuring the command, C and Python")
    stale = real.with_cache(pandas, bench.work / "interfaces-stale")
    sound = real.signed(bench, stale, "interfaces")
    dangling = copy_of(sound, bench.work / "interfaces-dangling")
    paste = real.break_lapack(bench, dangling)
    plan = update.plan_of_update(sound, "pandas-*", 1)
    edit = {"files": [LIBRARY], "edits": [["add_rpath", "/a"]], "dry_run": True}
    # The environment, the command's words, C's function and its request, and Python's expression.
    jobs: dict[str, tuple[Path, Command, str, object, str]] = {
        "check": (sound, ["check"], "check", {}, "i.check()"),
        "check, stale signatures": (stale, ["check"], "check", {}, "i.check()"),
        "check numpy": (sound, ["check", "numpy"], "check", {"paths": ["numpy"]}, "i.check('numpy')"),
        "explain": (dangling, ["explain", paste], "explain", paste, f"i.explain(open({str(paste)!r}).read())"),
        "fix --dry-run": (dangling, ["fix", "--dry-run"], "plan", {}, "i.plan(i.check())"),
        "preview": (sound, ["preview", plan], "preview", plan, f"i.preview(open({str(plan)!r}).read())"),
        "tree numpy": (sound, ["tree", "numpy"], "trace", {"file": "numpy"}, "i.trace('numpy')"),
        "why libc++": (sound, ["why", "libc++"], "why", {"name": "libc++"}, "i.why('libc++')"),
        "show --symbols": (
            sound,
            ["show", "--symbols", LIBRARY],
            "show",
            {"file": LIBRARY, "symbols": True},
            f"i.show({LIBRARY!r}, symbols=True)",
        ),
        "edit --dry-run": (
            sound,
            ["edit", "--dry-run", "-add_rpath", "/a", LIBRARY],
            "edit",
            edit,
            f"r.edit({LIBRARY!r}, r.Edit.add_rpath('/a'), dry_run=True, **o)",
        ),
        "hook --strict": (
            sound,
            ["hook", "--strict", "bin/openssl"],
            "hook",
            {"files": ["bin/openssl"], "strict": True},
            "r.hook('bin/openssl', strict=True, **o)",
        ),
    }
    os.environ["PYTHONPATH"] = str(bench.build / "tests/python")
    os.environ["PYTHONPYCACHEPREFIX"] = str(bench.work / "pycache")
    commands: dict[str, Command] = {
        "Python's start, and the import": [sys.executable, "-c", "import rpathfix as r; r.version()"]
    }
    for name, (sysroot, words, function, request, expression) in jobs.items():
        options = {"sysroot": str(sysroot), "prefix": PREFIX}
        text = request.read_text() if isinstance(request, Path) else json.dumps(request)
        program = f"import rpathfix as r; o = {options!r}; i = r.Inspector(**o); {expression}"
        commands[f"{name}: the command"] = bench.rpathfix(sysroot, *words, "--format", "json")
        commands[f"{name}: C"] = [bench.program("through_c"), json.dumps(options), function, text]
        commands[f"{name}: Python"] = [sys.executable, "-c", program]
    os.sync()
    broken = [f"{name}: the command" for name, (sysroot, *_) in jobs.items() if sysroot != sound]
    costs = bench.measure(commands, finds_errors=broken)
    del os.environ["PYTHONPATH"], os.environ["PYTHONPYCACHEPREFIX"]
    return costs
