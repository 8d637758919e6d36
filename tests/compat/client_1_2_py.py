"""A client written against release 1.2, which uses what it added to the Python API.

A change that breaks it or client_1_2_py.jsonl breaks somebody's program, and needs an upgrade step in CHANGELOG.md.
usage: python client_1_2_py.py SYSROOT
"""

import dataclasses
import json
import sys

import rpathfix
from rpathfix import Edit

CLASSES = """Build BuildQuery BuildSearch Bundle BundledLibrary Catalog CheckedEnvironment ClientRun Edit EditedFile
    Environment Results Rule Unavailable"""
PREFIX = "/Users/a/miniforge3"
TOOL = f"{PREFIX}/bin/tool"


def show(*results: object) -> None:
    """By their attributes."""
    for result in results:
        print(json.dumps(result, default=dataclasses.asdict))


def main(sysroot: str) -> None:
    mac: rpathfix.Options = {"sysroot": sysroot, "variables": {"HOME": "/Users/a"}, "macos": "14.0"}
    both: rpathfix.Options = {**mac, "prefixes": [PREFIX], "names": "base", "standalone": False}
    inspector = rpathfix.Inspector(**both)
    report, trace = inspector.check(), inspector.trace(TOOL)
    show(report.envs, inspector.owner(TOOL), inspector.image(TOOL), inspector.why("tool"))
    show(trace.search_for("@rpath/libfoo.1.dylib"), report.findings[0].cures[0].is_repair)
    show(rpathfix.environments(**mac), rpathfix.settings_problems(**mac), rpathfix.rule("missing-rpath"))
    show(rpathfix.builds_in('{"tool": [{"name": "tool", "version": "2.0", "build": "0", "subdir": "osx-arm64"}]}'))
    show(rpathfix.hook("bin/tool", fix=False, strict=True, **both))
    show(rpathfix.bundle("/pen", into="libs", dry_run=True, **mac), rpathfix.sign(TOOL, dry_run=True, **mac))
    show(rpathfix.printable("a\x1b"), [getattr(rpathfix, name).__name__ for name in CLASSES.split()])

    search = inspector.search(
        report, rpathfix.Catalog(lambda _query: [], lambda _build, _commands: None, max_downloads=0)
    )
    plan = inspector.plan(report, searches=[search], failed_cures=[])
    print(report.to_markdown(), report.to_github(), report.to_text(verbose=True), trace.to_dot(), file=sys.stderr)
    print(plan, search, rpathfix.rules(), rpathfix.newest_macos(), file=sys.stderr)

    edits = [Edit.change_rpath("@loader_path", "/a"), Edit.add_rpath("/b"), Edit.change_load_path("/c", "/d")]
    edits += [Edit.drop_duplicate_rpaths(), Edit.clear_zero_fill_offsets()]
    show(rpathfix.edit(TOOL, edits, **mac), rpathfix.edit(TOOL, Edit.delete_rpath("/a"), dry_run=True, **mac))
    show(rpathfix.edit(f"{PREFIX}/lib/libfoo.1.dylib", Edit.change_install_name("/e"), **mac))


if __name__ == "__main__":
    main(sys.argv[1])
