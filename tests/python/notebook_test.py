"""`%load_ext rpathfix` and `%rpathfix` in a real Jupyter kernel.

The argument is a sysroot with numpy, which is copied and broken. Only a Mac can fail to load these files. So the
import raises the message that the simulation gives for them.
"""

import shutil
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from greeter import install_greeter
from jupyter_client.manager import start_new_kernel

import rpathfix

EXPLAINED = "rpathfix explains this error:\n\nerror[dangling-link]"


class NotebookTest(unittest.TestCase):
    work: Path
    prefix: Path
    message: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.work = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.prefix = Path(shutil.copytree(Path(sys.argv[1], "Users/a/miniforge3"), cls.work / "env", symlinks=True))
        # Installing off a Mac leaves stale signatures.
        inspector = rpathfix.Inspector(prefix=cls.prefix)
        rpathfix.apply(inspector.plan(inspector.check()))
        (cls.prefix / "lib/liblapack.3.dylib").unlink()
        (cls.prefix / "lib/liblapack.3.dylib").symlink_to("libopenblasp-r0.3.17.dylib")
        module = next(cls.prefix.rglob("_umath_linalg.*.so"))
        cls.message = rpathfix.Inspector(prefix=cls.prefix).trace(module).dyld_message

    def setUp(self) -> None:
        manager, self.client = start_new_kernel(cwd=str(self.work))
        self.addCleanup(manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)
        self.assertEqual(self.cell("%load_ext rpathfix"), [])

    def cell(self, code: str) -> list[str]:
        """What the notebook shows, in order: an error by its name, and text as it is."""
        shown: list[str] = []

        def show(message: dict[str, Any]) -> None:
            if message["msg_type"] == "error":
                shown.append(message["content"]["ename"])
            elif message["msg_type"] == "stream":
                shown.append(message["content"]["text"].strip())

        self.client.execute_interactive(code, output_hook=show, stop_on_error=False, timeout=120)
        return shown

    def magic(self, words: str) -> str:
        return "\n".join(self.cell(f"%rpathfix {words}"))

    def import_of(self, source: str) -> list[str]:
        name = f"module{len(list(self.work.iterdir()))}"
        (self.work / f"{name}.py").write_text(f"MESSAGE = {self.message!r}\n{source}\n")
        return self.cell(f"import importlib; importlib.invalidate_caches(); import {name}")

    def test_an_import_that_dies_in_the_loader_is_followed_by_its_cause(self) -> None:
        wrapped = "try: raise ImportError(MESSAGE)\nexcept ImportError: raise ImportError('reinstall it') from None"
        for source, kind in (
            ("raise ImportError(MESSAGE)", "ImportError"),
            ("raise OSError(MESSAGE)", "OSError"),
            ("raise ValueError(f'Library could not be loaded. Error message(s): {[MESSAGE]}')", "ValueError"),
            (wrapped, "ImportError"),
        ):
            with self.subTest(source):
                error, explanation = self.import_of(source)
                self.assertEqual(error, kind)
                self.assertIn(EXPLAINED, explanation)
                self.assertIn(f"rpathfix fix -p {self.prefix}", explanation)

    def test_on_a_mac_the_kernels_own_environment_is_searched(self) -> None:
        self.cell(f"import platform, sys; platform.system = lambda: 'Darwin'; sys.prefix = {str(self.prefix)!r}")
        self.assertIn(
            EXPLAINED, self.import_of(f"raise ImportError(MESSAGE.replace({str(self.prefix)!r}, '/gone'))")[1]
        )

    def test_other_errors_are_left_alone(self) -> None:
        self.assertEqual(self.cell("1 / 0"), ["ZeroDivisionError"])
        self.assertEqual(self.cell("import absent"), ["ModuleNotFoundError"])
        self.assertEqual(self.cell("def ("), ["SyntaxError"])
        self.assertEqual(self.cell(f"raise ValueError({self.message!r})"), ["ValueError"])
        self.assertEqual(self.import_of("try: raise ImportError(MESSAGE)\nexcept ImportError: pass"), [])

    def test_a_fault_of_ours_comes_after_the_users_error(self) -> None:
        self.cell("import rpathfix; rpathfix.Inspector.explain = None")
        error, apology = self.import_of("raise ImportError(MESSAGE)")
        self.assertEqual(error, "ImportError")
        self.assertRegex(apology, r"\Arpathfix could not explain this error: .*\Z")

    def test_the_magic_looks_at_the_kernels_environment(self) -> None:
        other = install_greeter(self.work / "other env")
        self.cell(f"import os, sys; sys.prefix = {str(self.prefix)!r}; os.environ['CONDA_PREFIX'] = {str(other)!r}")
        self.assertIn("error[dangling-link]", self.magic(""))
        self.assertIn("error[dangling-link]", self.magic("check numpy"))
        self.assertIn("error[missing-rpath]", self.magic(f"-p '{other}'"))
        self.assertIn("It is needed by", self.magic("why libopenblas"))
        self.assertIn("Usage: rpathfix undo", self.magic("undo --help"))
        self.assertIn("has no option --quik", self.magic("--quik"))
        self.assertIn("No closing quotation", self.magic("check 'a"))
        self.assertIn("rpathfix: ", self.magic("preview"))

        self.import_of(f"raise ImportError(MESSAGE.replace({str(self.prefix)!r}, '/gone'))")
        self.magic("why absent")
        self.assertIn(f"rpathfix fix -p {self.prefix}", self.magic("explain"))

    def test_the_magic_changes_nothing_without_yes(self) -> None:
        prefix = install_greeter(self.work / "greeter")
        greeter = prefix / "bin/greeter"
        self.cell(f"import sys; sys.prefix = {str(prefix)!r}")
        broken = greeter.read_bytes()
        for words in ("fix", f"edit -add_rpath /a {greeter}", "hook --fix bin/greeter", f"-v bundle {prefix}"):
            self.assertRegex(self.magic(words), "nothing was changed: .* needs --yes")
        for words in ("fix --dry-run", f"edit -add_rpath --dry-run {greeter}"):
            self.assertIn("Nothing was changed.", self.magic(words))
        self.assertEqual(greeter.read_bytes(), broken)

        self.assertIn("Repaired.", self.magic("fix --yes"))
        self.assertIn("needs --yes or --list", self.magic(f"-p {prefix} undo"))
        self.assertIn(": applied", self.magic("undo --list"))
        self.assertNotEqual(greeter.read_bytes(), broken)
        self.assertIn(": undone", self.magic("undo --yes"))
        self.assertEqual(greeter.read_bytes(), broken)

    def test_it_is_loaded_once_and_can_be_unloaded(self) -> None:
        self.cell("%reload_ext rpathfix")
        self.assertEqual("".join(self.import_of("raise ImportError(MESSAGE)")).count(EXPLAINED), 1)
        self.cell("%unload_ext rpathfix")
        self.assertEqual(self.import_of("raise ImportError(MESSAGE)"), ["ImportError"])
        self.assertIn("`%rpathfix` not found", self.magic(""))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
