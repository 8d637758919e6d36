"""Python and Rust each declare all of rpathfix/c.h, with its types. No compiler can check that for them."""

import ctypes
import re
import unittest
from pathlib import Path
from typing import Any

from rpathfix import _library

ROOT = Path(__file__).resolve().parents[2]
HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/rpathfix/c.h").read_text(), flags=re.DOTALL)
HANDLES = ctypes.POINTER(ctypes.c_void_p)

# Each type of C, in Rust and in ctypes.
TYPES: dict[str, tuple[str, Any]] = {
    "void": ("", None),
    "int": ("c_int", ctypes.c_int),
    "size_t": ("usize", ctypes.c_size_t),
    "void*": ("*mut c_void", ctypes.c_void_p),
    "const char*": ("*const c_char", ctypes.c_char_p),
    "rpathfix_progress": ("Option<rpathfix_progress>", _library.ProgressFunction),
    "rpathfix_catalog": ("Option<rpathfix_catalog>", _library.CatalogFunction),
}
for handle in re.findall(r"typedef struct (\w+)", HEADER):
    TYPES[f"{handle}*"] = (f"*mut {handle}", ctypes.c_void_p)
    TYPES[f"const {handle}*"] = (f"*const {handle}", ctypes.c_void_p)
    TYPES[f"{handle}**"] = (f"*mut *mut {handle}", HANDLES)
    TYPES[f"const {handle}* const*"] = (f"*const *const {handle}", HANDLES)


class Function:
    def __init__(self, result: str, name: str, parameters: str) -> None:
        self.result, self.name = result, name
        self.parameters: list[tuple[str, str]] = re.findall(r"\s*([^,]+) (\w+)(?:,|$)", parameters)

    def in_rust(self) -> str:
        parameters = ", ".join(f"{name}: {TYPES[kind][0]}" for kind, name in self.parameters)
        return f"({parameters})" + ("" if self.result == "void" else f" -> {TYPES[self.result][0]}")

    def in_ctypes(self) -> tuple[Any, ...]:
        return (TYPES[self.result][1], *(TYPES[kind][1] for kind, _name in self.parameters))


FUNCTIONS = [Function(*parts) for parts in re.findall(r"^RPATHFIX_API (.+?) (\w+)\(([^)]*)\);", HEADER, re.MULTILINE)]
CALLBACKS = [Function(*parts) for parts in re.findall(r"typedef (\w+) \(\*(\w+)\)\(([^)]*)\);", HEADER)]
STATUSES = dict(re.findall(r"(RPATHFIX_\w+) = (\d+)", HEADER))


class DeclarationsTest(unittest.TestCase):
    maxDiff = None

    def test_the_whole_header_is_read(self) -> None:
        self.assertEqual(len(FUNCTIONS), HEADER.count("RPATHFIX_API"))
        self.assertEqual(len(CALLBACKS), HEADER.count("(*"))

    def test_rust(self) -> None:
        source = re.sub(r"\s+", " ", (ROOT / "samples/rpathfix.rs").read_text()).replace("( ", "(").replace(", )", ")")
        self.assertEqual(
            re.findall(r"pub (?:const|type|fn) [^;]+", source),
            [
                *(f"pub const {name}: c_int = {number}" for name, number in STATUSES.items()),
                *(f'pub type {one.name} = unsafe extern "C" fn{one.in_rust()}' for one in CALLBACKS),
                *(f"pub fn {one.name}{one.in_rust()}" for one in FUNCTIONS),
            ],
        )

    def test_python(self) -> None:
        self.assertEqual(_library.SIGNATURES, {one.name[len("rpathfix_") :]: one.in_ctypes() for one in FUNCTIONS})
        for one in CALLBACKS:
            # ctypes makes one class for each signature.
            self.assertIs(TYPES[one.name][1], ctypes.CFUNCTYPE(*one.in_ctypes()))
        for name in ("OK", "NOT_FOUND", "CANCELLED"):
            self.assertEqual(getattr(_library, name), int(STATUSES[f"RPATHFIX_{name}"]))


if __name__ == "__main__":
    unittest.main()
