"""What the conda plugin says, with the real program (the argument) and with programs that misbehave.

conda_test.sh tries its hooks in a real conda.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from conda_rpathfix import command

ROOT = Path(__file__).resolve().parents[2]
RPATHFIX = Path(sys.argv[1])


class PluginTest(unittest.TestCase):
    def setUp(self) -> None:
        cleanup = contextlib.ExitStack()
        self.addCleanup(cleanup.close)
        work = Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()

        self.prefix = str(work / "my env")
        subprocess.run(["sh", ROOT / "tests/package/install_greeter.sh", self.prefix], check=True)
        Path(self.prefix, "conda-meta").mkdir()
        Path(self.prefix, "conda-meta/history").touch()

        self.program = work / "base/bin/rpathfix"
        self.program.parent.mkdir(parents=True)
        self.program.symlink_to(RPATHFIX)
        cleanup.enter_context(mock.patch.object(sys, "base_prefix", str(work / "base")))
        cleanup.enter_context(mock.patch.dict(os.environ, PATH=os.defpath))

    def replace_program(self, script: str) -> None:
        self.program.unlink()
        self.program.write_text(f"#!/bin/sh\n{script}\n")
        self.program.chmod(0o755)

    def test_a_broken_environment_gets_one_line_with_a_quoted_command(self) -> None:
        line = command.warning(self.prefix) or ""
        self.assertRegex(line, r"\Arpathfix: error\[missing-rpath\]: .*libgreeting\.1\.dylib.*\Z")
        self.assertIn(f"-p '{self.prefix}'", line)

    def test_what_was_broken_before_gets_no_warning(self) -> None:
        self.assertIsNone(command.warning(self.prefix, command.broken_files(self.prefix)))

    def test_a_removal_is_foreseen(self) -> None:
        self.assertEqual(command.run(["fix", "--yes", "--prefix", self.prefix]), 0)
        files = [str(file.relative_to(self.prefix)) for file in Path(self.prefix).rglob("libgreeting*")]
        record = {"name": "libgreeting", "version": "1", "build": "0", "files": files}
        Path(self.prefix, "conda-meta/libgreeting-1-0.json").write_text(json.dumps(record))
        self.assertIn("error[missing-library]", command.foresee(self.prefix, [record], []) or "")
        self.assertIsNone(command.foresee(self.prefix, [], []))

    def test_a_broken_environment_is_unhealthy(self) -> None:
        sound, text = command.health(self.prefix)
        self.assertFalse(sound)
        self.assertIn("error[missing-rpath]", text)

    def test_a_repaired_environment_is_healthy_and_gets_no_warning(self) -> None:
        self.assertEqual(command.run(["fix", "--yes", "--prefix", self.prefix]), 0)
        self.assertIsNone(command.warning(self.prefix))
        self.assertEqual(command.health(self.prefix), (True, "macOS can load every program and module."))

    def test_an_environment_that_was_removed_gets_no_warning(self) -> None:
        self.assertIsNone(command.warning(self.prefix + " gone"))

    def test_a_missing_program_is_silent_unless_it_was_asked_for(self) -> None:
        self.program.unlink()
        self.assertIsNone(command.warning(self.prefix))
        self.assertIn("not installed", command.health(self.prefix)[1])
        with contextlib.redirect_stderr(io.StringIO()) as stderr:
            self.assertEqual(command.run(["check"]), 2)
        self.assertIn("conda install -n base rpathfix", stderr.getvalue())

    def test_a_program_that_gives_no_report_is_neither_a_warning_nor_a_pass(self) -> None:
        for script in ("kill -9 $$", "echo not json", "echo '[]'", """echo '{"findings": [{}]}'""", r"printf '\377'"):
            with self.subTest(script):
                self.replace_program(script)
                self.assertIsNone(command.warning(self.prefix))
                self.assertFalse(command.health(self.prefix)[0])

    def test_a_program_that_hangs_is_given_up_on(self) -> None:
        self.replace_program("exec sleep 1000")
        with mock.patch.object(command, "SECONDS_UNASKED", 0.01):
            self.assertIsNone(command.warning(self.prefix))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], buffer=True)
