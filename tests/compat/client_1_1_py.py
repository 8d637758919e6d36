"""A client written against release 1.1, which uses all of its Python API.

A change that breaks it or client_1_1_py.jsonl breaks somebody's program, and needs an upgrade step in CHANGELOG.md.
usage: python client_1_1_py.py SYSROOT
"""

import dataclasses
import json
import sys

import rpathfix

CLASSES = """Attempt Change Cure Dependency Dependent EnvironmentPlan Failure Finding Image Library LoadCommand
    LoaderError Options PackageChange Place Plan Preview Progress Repair Report Search Slice Symbol Trace Tried"""
REMOVAL = '{"actions": {"UNLINK": [{"name": "tool", "version": "1.0", "build": "0"}]}}'


def show(*results: object) -> None:
    """By their attributes."""
    for result in results:
        print(json.dumps(result, default=dataclasses.asdict))


def main(sysroot: str) -> None:
    options: rpathfix.Options = {
        "prefix": "/Users/a/miniforge3",
        "name": None,
        "all_envs": False,
        "sysroot": sysroot,
        "variables": {"HOME": "/Users/a"},
        "cwd": "/Users/a/miniforge3",
        "macos": "14.0",
        "arch": "arm64",
        "host": "bin/python",
        "no_host": False,
        "quick": False,
        "ignore": ["newer-macos"],
        "refused": [],
        "jobs": 1,
        "ignore_dyld_variables": True,
    }
    inspector = rpathfix.Inspector(progress=lambda at: bool(at.stage) and at.done + at.total >= 0, **options)
    trace = inspector.trace("bin/tool")
    report = inspector.check(["bin"])
    plan = inspector.plan_only(report, report.findings[:1], unsafe=False)
    show(trace, inspector.trace_dlopen("@rpath/libfoo.1.dylib"), report, inspector.explain(trace.dyld_message))
    show(
        inspector.preview(REMOVAL), inspector.why("libfoo.1.dylib"), inspector.show("lib/libfoo.1.dylib", symbols=True)
    )
    show(inspector.images(), plan, plan.leaves_errors, inspector.plan(report, unsafe=False) == plan)
    show(
        rpathfix.Report.from_json(report.to_json()) == report, [getattr(rpathfix, n).__name__ for n in CLASSES.split()]
    )
    print(rpathfix.version(), rpathfix.command_path(), report, report.findings[0], file=sys.stderr)

    applied = rpathfix.apply(plan)
    show(applied, rpathfix.repairs(**options), rpathfix.undo(id=applied[0].id, skip_changed=False, **options))
    try:
        rpathfix.undo(**options)
    except rpathfix.Error as error:
        show({"code": error.code, "message": error.message})


if __name__ == "__main__":
    main(sys.argv[1])
