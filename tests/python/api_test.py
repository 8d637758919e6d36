"""The package `rpathfix`, however it was installed. tests/compat has a client that uses all of it."""

import concurrent.futures
import dataclasses
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from greeter import install_greeter

import rpathfix


class PackageTest(unittest.TestCase):
    def setUp(self) -> None:
        work = tempfile.TemporaryDirectory()
        self.addCleanup(work.cleanup)
        self.prefix = install_greeter(Path(work.name).resolve() / 'my "é" env')
        self.inspector = rpathfix.Inspector(prefix=self.prefix)

    def assert_fails(self, code: str, error: rpathfix.Error) -> None:
        self.assertEqual((error.code, pickle.loads(pickle.dumps(error)).code), (code, code))

    def test_it_repairs_and_undoes(self) -> None:
        report = self.inspector.check()
        self.assertEqual([(one.rule, one.fix) for one in report.findings], [("missing-rpath", "safe")])
        (repair,) = rpathfix.apply(self.inspector.plan(report))
        self.assertFalse(rpathfix.Inspector(prefix=self.prefix).check().broken)
        self.assertEqual(rpathfix.undo(repair.id, prefix=self.prefix).state, "undone")
        self.assertTrue(rpathfix.Inspector(prefix=self.prefix).check(self.prefix / "bin/greeter").broken)

    def test_the_attributes_are_all_the_fields_of_the_json(self) -> None:
        greeter = self.prefix / "bin/greeter"
        report = self.inspector.explain(self.inspector.trace(greeter).dyld_message.encode("utf-16"))
        self.assertTrue(report.findings and report.errors)
        for result in (report, self.inspector.show(greeter, symbols=True), self.inspector.trace_dlopen("libz.dylib")):
            self.assertEqual({"schema": 1, **dataclasses.asdict(result)}, json.loads(result.to_json()))

    def test_it_says_what_the_command_says(self) -> None:
        command = [sys.executable, "-m", "rpathfix", "check", "-p", str(self.prefix)]
        said = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual((said.returncode, said.stdout), (1, f"{self.inspector.check()}\n"))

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


if __name__ == "__main__":
    unittest.main()
