"""The package `rpathfix`, however it was installed. tests/compat has a client that uses all of it."""

import concurrent.futures
import dataclasses
import json
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, NoReturn
from unittest import mock

from greeter import install_greeter, record

import rpathfix
from rpathfix import Edit

OTOOL = shutil.which("arm64-apple-darwin20.0.0-otool") or "otool"


def command(*words: object) -> str:
    said = subprocess.run([str(rpathfix.command_path()), *map(str, words)], capture_output=True, check=False)
    return said.stdout.decode()


def named_by_otool(file: Path) -> list[bytes]:
    """The install name, the load paths and the rpaths, as Apple's own tool reads them."""
    return re.findall(rb"^ +(?:name|path) (.+) \(offset", subprocess.check_output([OTOOL, "-l", file]), re.MULTILINE)


class WithGreeter(unittest.TestCase):
    original: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.original = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.original)
        install_greeter(cls.original)

    def setUp(self) -> None:
        self.work = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.work)
        # A plan looks into every environment that the home folder lists.
        home = mock.patch.dict(os.environ, HOME=str(self.work))
        home.start()
        self.addCleanup(home.stop)
        self.prefix = Path(shutil.copytree(self.original, self.work / 'my "é" env'))
        self.greeter = self.prefix / "bin/greeter"
        self.library = self.prefix / "lib/libgreeting.1.dylib"
        self.inspector = rpathfix.Inspector(prefix=self.prefix)

    def assert_fails(self, code: str, error: rpathfix.Error) -> None:
        self.assertEqual((error.code, pickle.loads(pickle.dumps(error)).code), (code, code))

    def assert_has_all_fields(self, result: Any) -> None:  # noqa: ANN401
        schema, *fields = json.loads(result.to_json()).items()
        self.assertEqual(schema, ("schema", 1))
        if isinstance(result, list):
            self.assertEqual([[dataclasses.asdict(item) for item in result]], [items for _name, items in fields])
            self.assertTrue(result)
        else:
            self.assertEqual(dataclasses.asdict(result), dict(fields))


class PackageTest(WithGreeter):
    def test_it_repairs_and_undoes(self) -> None:
        report = self.inspector.check()
        self.assertEqual([(one.rule, one.fix) for one in report.findings], [("missing-rpath", "safe")])
        (repair,) = rpathfix.apply(self.inspector.plan(report))
        self.assertFalse(rpathfix.Inspector(prefix=self.prefix).check().broken)
        self.assertEqual(rpathfix.undo(repair.id, prefix=self.prefix).state, "undone")
        self.assertTrue(rpathfix.Inspector(prefix=self.prefix).check(self.prefix / "bin/greeter").broken)

    def test_the_attributes_are_all_the_fields_of_the_json(self) -> None:
        report = self.inspector.explain(self.inspector.trace(self.greeter).dyld_message.encode("utf-16"))
        self.assertTrue(report.findings and report.errors)
        plan = self.inspector.plan(report)
        for result in (
            report,
            plan,
            self.inspector.check(),
            self.inspector.show(self.greeter, symbols=True),
            self.inspector.trace_dlopen("libz.dylib"),
            self.inspector.why("libgreeting"),
            rpathfix.environments(prefix=self.prefix),
            rpathfix.rules(),
            rpathfix.sign(self.greeter, dry_run=True),
            rpathfix.apply(plan),
        ):
            with self.subTest(type(result)):
                self.assert_has_all_fields(result)

    def test_it_says_what_the_command_says(self) -> None:
        module = [sys.executable, "-m", "rpathfix", "check", "-p", str(self.prefix)]
        said = subprocess.run(module, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual((said.returncode, said.stdout), (1, f"{self.inspector.check()}\n"))

    def test_each_result_prints_as_the_command_does_also_after_pickling(self) -> None:
        for result, words in (
            (self.inspector.check(), ["check"]),
            (self.inspector.why("libgreeting"), ["why", "libgreeting"]),
            (rpathfix.environments(prefix=self.prefix), ["envs"]),
            (rpathfix.repairs(prefix=self.prefix), ["undo", "--list"]),
            (rpathfix.rules(), ["rules"]),
            (rpathfix.rule("dangling-link"), ["rules", "dangling-link"]),
            (rpathfix.sign(self.greeter, dry_run=True), ["edit", "--sign", "--dry-run", str(self.greeter)]),
        ):
            with self.subTest(words):
                copy = pickle.loads(pickle.dumps(result))
                self.assertEqual(copy, result)
                self.assertEqual([f"{result}\n", f"{copy}\n"], [command(*words, "-p", self.prefix)] * 2)

    def test_it_has_the_commands_other_formats(self) -> None:
        report, trace = self.inspector.check(), self.inspector.trace(self.greeter)
        for text, words in (
            (report.to_text(verbose=True), ["check", "-v"]),
            (report.to_markdown(), ["check", "--format", "markdown"]),
            (report.to_github(), ["check", "--format", "github"]),
            (trace.to_dot(verbose=True), ["tree", "-v", "--format", "dot", str(self.greeter)]),
        ):
            self.assertEqual(text, command(*words, "-p", self.prefix))

    def test_it_answers_the_small_questions(self) -> None:
        record(self.prefix, "greeter", "1.0", ["bin/greeter"])
        inspector = rpathfix.Inspector(prefix=self.prefix)
        self.assertEqual([inspector.owner(self.greeter), inspector.owner(self.library)], ["greeter", ""])
        self.assertEqual(inspector.image(self.library).slices[0].install_name, "@rpath/libgreeting.1.dylib")
        trace = inspector.trace(self.greeter)
        self.assertEqual(trace.search_for("@rpath/libgreeting.1.dylib"), trace.searches[0])
        self.assertIsNone(trace.search_for("libz.dylib"))
        self.assertIn(True, [cure.is_repair for cure in inspector.check().findings[0].cures])
        (self.work / ".condarc").write_text("envs_dirs: [")
        (problem,) = rpathfix.settings_problems(sysroot=self.work, variables={"HOME": "/"})
        self.assertIn(".condarc", problem)

    def test_one_value_stands_for_a_list_of_one(self) -> None:
        inspector = rpathfix.Inspector(prefix=self.prefix, ignore="missing-rpath", refused=bytes(self.library))
        self.assertEqual(inspector.check(bytes(self.greeter)).ignored, 1)

    def test_a_mistake_is_an_error_that_names_it(self) -> None:
        with self.assertRaisesRegex(rpathfix.Error, "'prefx'") as caught:
            rpathfix.Inspector(prefx=self.prefix)  # type: ignore[call-arg]
        self.assert_fails("bad-option", caught.exception)
        with self.assertRaises(rpathfix.Error) as caught:
            self.inspector.check([b"/caf\xe9"])
        self.assert_fails("not-found", caught.exception)
        with self.assertRaisesRegex(rpathfix.Error, "NUL"):
            self.inspector.check(f"{self.prefix}\0/elsewhere")

    def test_a_result_from_another_process_is_data_alone(self) -> None:
        report = self.inspector.check()
        copy = pickle.loads(pickle.dumps(report))
        self.assertEqual(copy, report)
        with self.assertRaisesRegex(rpathfix.Error, "not a report"):
            self.inspector.plan(copy)
        with self.assertRaisesRegex(rpathfix.Error, "pickled"):
            copy.to_markdown()

    def test_other_json_is_malformed(self) -> None:
        text = self.inspector.check().to_json()
        for wrong in (
            "",
            "[]",
            "{}",
            text.replace("true", '"yes"'),
            text.replace("{", '{"exact_bytes":{"/a/0":""},', 1),
        ):
            with self.assertRaises(rpathfix.Error) as caught:
                rpathfix.Report.from_json(wrong)
            self.assert_fails("malformed", caught.exception)

    def test_a_field_of_a_later_release_is_left_out(self) -> None:
        report = self.inspector.check()
        self.assertEqual(rpathfix.Report.from_json(report.to_json().replace('"rule"', '"new": 1, "rule"')), report)

    def test_the_findings_to_repair_are_chosen_by_value(self) -> None:
        report = self.inspector.check()
        finding = report.findings.pop()
        self.assertEqual(self.inspector.plan_only(report, []).changes, [])
        self.assertEqual(len(self.inspector.plan_only(report, [finding]).changes), 1)

    def test_progress_cancels_with_false_alone(self) -> None:
        seen: list[rpathfix.Progress] = []
        self.assertTrue(rpathfix.Inspector(prefix=self.prefix, progress=seen.append).check().broken)
        self.assertIn("loading", [progress.stage for progress in seen])
        with self.assertRaises(rpathfix.Error) as caught:
            rpathfix.Inspector(prefix=self.prefix, progress=lambda _: False).check()
        self.assert_fails("cancelled", caught.exception)

    def test_an_exception_in_the_callback_comes_out(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            rpathfix.Inspector(prefix=self.prefix, progress=lambda at: bool(at.done // 0)).check()

    def test_ctrl_c_stops_the_work(self) -> None:
        handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, handler)
        calls = []

        def interrupt(progress: rpathfix.Progress) -> None:
            calls.append(progress)
            os.kill(os.getpid(), signal.SIGINT)

        with self.assertRaises(KeyboardInterrupt):
            rpathfix.Inspector(prefix=self.prefix, progress=interrupt).check()
        self.assertEqual((len(calls), signal.getsignal(signal.SIGINT)), (1, signal.default_int_handler))

    def test_threads_and_its_own_callback_may_use_an_inspector(self) -> None:
        inspector: rpathfix.Inspector = rpathfix.Inspector(
            prefix=self.prefix, progress=lambda _: inspector.check().broken
        )
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(lambda _: inspector.check(), range(8))), [self.inspector.check()] * 8)

    def test_a_name_cannot_break_the_line_or_steer_the_terminal(self) -> None:
        finding = dataclasses.replace(self.inspector.check().findings[0], message="lib\n\x1b[2Jé.dylib")
        self.assertEqual(str(finding), r"error[missing-rpath]: lib\n\x1b[2Jé.dylib")


class PackagingTest(WithGreeter):
    def test_it_makes_each_kind_of_edit(self) -> None:
        before = self.library.read_bytes()
        rpaths = [Edit.add_rpath(rpath) for rpath in ("/a", b"/b", Path("/c"))]
        planned = rpathfix.edit([self.library, self.greeter], rpaths, dry_run=True)
        self.assertEqual(([file.changed for file in planned], self.library.read_bytes()), ([True, True], before))
        rpathfix.edit(str(self.library), rpaths)
        edits = [
            Edit.delete_rpath("/a"),
            Edit.change_rpath("/b", "/d"),
            Edit.change_install_name("new"),
            Edit.change_load_path("/usr/lib/libSystem.B.dylib", "/usr/lib/libc.dylib"),
            Edit.drop_duplicate_rpaths(),
            Edit.clear_zero_fill_offsets(),
        ]
        (edited,) = rpathfix.edit(self.library, pickle.loads(pickle.dumps(edits)))
        self.assertEqual((edited.path, edited.changed), (str(self.library), True))
        self.assertCountEqual(named_by_otool(self.library), [b"new", b"/usr/lib/libc.dylib", b"/d", b"/c"])

    def test_one_file_that_cannot_be_edited_leaves_all_as_they_were(self) -> None:
        before = self.library.read_bytes()
        with self.assertRaises(rpathfix.Error) as caught:
            rpathfix.edit([self.library, self.prefix / "conda-meta/history"], Edit.add_rpath("/a"))
        self.assert_fails("malformed", caught.exception)
        self.assertEqual(self.library.read_bytes(), before)

    def test_it_signs_what_another_tool_has_changed(self) -> None:
        # Always for arm64, since the linker does not sign for Intel.
        subprocess.run(
            ["sh", Path(__file__).resolve().parents[2] / "samples/recipe/vendor/install.sh", self.prefix], check=True
        )
        self.library.write_bytes(self.library.read_bytes().replace(b"greeting.1", b"greeting.2", 1))
        self.assertEqual(self.inspector.show(self.library).slices[0].signature, "invalid")
        self.assertTrue(rpathfix.sign(self.library)[0].changed)
        self.assertEqual(rpathfix.Inspector().show(self.library).slices[0].signature, "valid")

    def test_the_hook_tells_or_repairs(self) -> None:
        self.assertTrue(rpathfix.hook("bin/greeter", strict=True, prefix=self.prefix).broken)
        self.assertFalse((self.prefix / ".messages.txt").exists())
        self.assertFalse(rpathfix.hook("bin/greeter", fix=True, prefix=self.prefix).broken)
        self.assertIn(b"@loader_path/../lib", named_by_otool(self.greeter))

    def test_a_folder_is_bundled_unless_that_is_cancelled(self) -> None:
        folder = self.work / "dist"
        folder.mkdir()
        rpathfix.edit(shutil.copy(self.greeter, folder), Edit.add_rpath(self.library.parent))
        with self.assertRaises(ZeroDivisionError):
            rpathfix.bundle(folder, progress=lambda at: bool(at.done // 0))
        planned = rpathfix.bundle(folder, dry_run=True)
        self.assertEqual((f"{planned}\n", os.listdir(folder)), (command("bundle", "--dry-run", folder), ["greeter"]))
        bundled = rpathfix.bundle(folder, into="libs")
        self.assert_has_all_fields(bundled)
        self.assertEqual([library.source for library in bundled.libraries], [str(self.library)])
        self.assertTrue((folder / "libs" / self.library.name).is_file())
        self.assertNotIn(bytes(self.work), b"".join(named_by_otool(folder / "greeter")))


class BytesTest(WithGreeter):
    """The first name is not UTF-8. Each of the others is what some way of writing it would turn it into."""

    NAMES = (b"caf\xe9", b"caf\xe8", "caf\ufffd".encode(), rb"caf\xe9", rb"caf\udce9", "café".encode())

    def test_an_rpath_survives_a_round_trip(self) -> None:
        rpaths = [b"/" + name for name in self.NAMES]
        rpathfix.edit(self.library, map(Edit.add_rpath, rpaths))
        shown = rpathfix.Image.from_json(command("show", self.library, "--format", "json")).slices[0].rpaths
        self.assertEqual(shown, [os.fsdecode(rpath) for rpath in rpaths])
        self.assertEqual(rpathfix.printable(shown[0]), r"/caf\xe9")
        rpathfix.edit(self.library, Edit.delete_rpath(shown[0]))
        self.assertEqual([name for name in named_by_otool(self.library) if name in rpaths], rpaths[1:])

    def test_a_file_survives_a_round_trip(self) -> None:
        files = sorted(str(self.greeter.with_name(os.fsdecode(name))) for name in self.NAMES)
        try:
            for file in files:
                shutil.copy(self.greeter, file)
        except OSError:
            self.skipTest("this disk takes only UTF-8 names")
        self.greeter.unlink()
        inspector = rpathfix.Inspector(prefix=self.prefix)
        self.assertCountEqual(inspector.images(), [*files, str(self.library)])
        report = inspector.check()
        self.assertCountEqual([file for finding in report.findings for file in finding.affected], files)
        for file in files:
            trace = inspector.trace(file)
            self.assertEqual([trace.program, inspector.show(file).path], [file, file])
            (finding,) = inspector.check(file).findings
            self.assertNotRegex(finding.message, "[\ud800-\udfff]")
        self.assertCountEqual([change.path for change in rpathfix.apply(inspector.plan(report))[0].changes], files)
        self.assertCountEqual([change.path for change in rpathfix.undo(prefix=self.prefix).changes], files)


class SearchTest(WithGreeter):
    """The greeter needs libgreeting.1.dylib, which only the older build in the catalog has."""

    def setUp(self) -> None:
        super().setUp()
        rpathfix.edit(self.greeter, Edit.add_rpath("@loader_path/../lib"))
        rpathfix.edit(self.library, Edit.change_install_name("@rpath/libgreeting.2.dylib"))
        self.library.rename(self.library.with_name("libgreeting.2.dylib"))
        record(self.prefix, "libgreeting", "2.0", ["lib/libgreeting.2.dylib"])
        record(self.prefix, "greeter", "1.0", ["bin/greeter"], depends=["libgreeting"])
        self.inspector = rpathfix.Inspector(prefix=self.prefix)
        self.report = self.inspector.check()

    def listing(self, query: rpathfix.BuildQuery) -> list[rpathfix.Build]:
        self.assertIn(query.name, " ".join(query.commands[0]))
        build = {
            "name": "libgreeting",
            "version": "1.0",
            "build": "0",
            "channel": "conda-forge",
            "subdir": query.subdir,
        }
        return rpathfix.builds_in(json.dumps({"libgreeting": [build]}))

    def fetch(self, build: rpathfix.Build, _commands: list[list[str]]) -> Path:
        folder = self.work / "libgreeting-1.0-0"
        shutil.copytree(self.original / "lib", folder / "lib")
        (folder / "info").mkdir()
        (folder / "info/index.json").write_text(json.dumps(dataclasses.asdict(build)))
        (folder / "info/paths.json").write_text(json.dumps({"paths": [{"_path": "lib/libgreeting.1.dylib"}]}))
        return folder

    def test_it_finds_the_build_that_fits(self) -> None:
        found = self.inspector.search(self.report, rpathfix.Catalog(self.listing, self.fetch))
        self.assert_has_all_fields(found)
        self.assertEqual([(change.name, change.new_version) for change in found.changes], [("libgreeting", "1.0")])
        self.assertEqual([(cure.basis, cure.is_repair) for cure in found.cures], [("simulated", False)])
        self.assertIn(found.cures[0].commands[-1], str(pickle.loads(pickle.dumps(found))))

        link = {"name": "libgreeting", "version": "1.0", "build": "0", "channel": "conda-forge"}
        preview = self.inspector.preview_search(found, json.dumps({"actions": {"LINK": [link]}}))
        self.assert_has_all_fields(preview)
        self.assertEqual([change.new_version for change in preview.changes], ["1.0"])

    def test_a_preview_tells_whether_it_mends_a_finding(self) -> None:
        for name, version, mends in (("greeter", "1.0", True), ("libgreeting", "2.0", False)):
            removal = json.dumps({"actions": {"UNLINK": [{"name": name, "version": version, "build": "0"}]}})
            self.assertIs(self.inspector.preview(removal).mends(self.report, self.report.findings[0]), mends)

    def test_it_does_without_what_is_unavailable_and_the_plan_says_so(self) -> None:
        def offline(*_asked: object) -> None:
            raise rpathfix.Unavailable("the cable is cut")

        found = self.inspector.search(self.report, rpathfix.Catalog(self.listing, offline))
        self.assertEqual(found.cures, [])
        failed = next(cure for cure in self.report.findings[0].cures if cure.steps and not cure.is_repair)
        (finding,) = self.inspector.plan(self.report, searches=[found], failed_cures=[failed]).remaining
        self.assertIn("the cable is cut", " ".join(finding.details))
        self.assertNotIn(failed, finding.cures)

    def test_an_exception_in_the_catalog_comes_out_as_itself(self) -> None:
        for error in (LookupError(), rpathfix.Error("io", "mine"), SystemExit()):

            def fail(*_asked: object, error: BaseException = error) -> NoReturn:
                raise error

            for catalog in (rpathfix.Catalog(fail), rpathfix.Catalog(self.listing, fail)):
                with self.assertRaises(type(error)) as caught:
                    self.inspector.search(self.report, catalog)
                self.assertIs(caught.exception, error)

    def test_ctrl_c_ends_a_download_at_once(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        steps = []

        def download(*_asked: object) -> None:
            steps.append("begun")
            signal.raise_signal(signal.SIGINT)
            steps.append("ended")

        with self.assertRaises(KeyboardInterrupt):
            self.inspector.search(self.report, rpathfix.Catalog(self.listing, download))
        self.assertEqual(steps, ["begun"])


if __name__ == "__main__":
    unittest.main()
