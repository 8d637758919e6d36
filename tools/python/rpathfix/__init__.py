"""Explains and repairs "Library not loaded" in conda environments on macOS.

    inspector = rpathfix.Inspector(prefix="/Users/a/miniforge3")
    report = inspector.check()
    print(report)
    rpathfix.apply(inspector.plan(report))

A broken environment is a result; failing to do the job raises Error. In a notebook, `%load_ext rpathfix` explains an
import that dies in the loader, and adds `%rpathfix`.
"""

from rpathfix._answers import Results, printable
from rpathfix._callbacks import Progress
from rpathfix._catalog import Build, BuildQuery, Catalog, Unavailable, builds_in
from rpathfix._extension import load_ipython_extension, unload_ipython_extension
from rpathfix._files import command_path
from rpathfix._functions import (
    apply,
    environments,
    newest_macos,
    repairs,
    rule,
    rules,
    settings_problems,
    undo,
    version,
)
from rpathfix._inspector import Inspector
from rpathfix._library import Error
from rpathfix._options import Options
from rpathfix._packaging import Bundle, BundledLibrary, Edit, EditedFile, bundle, edit, hook, sign
from rpathfix._results import (
    Attempt,
    BuildSearch,
    Change,
    CheckedEnvironment,
    ClientRun,
    Cure,
    Dependency,
    Dependent,
    Environment,
    EnvironmentPlan,
    Failure,
    Finding,
    Image,
    Library,
    LoadCommand,
    LoaderError,
    PackageChange,
    Place,
    Plan,
    Preview,
    Repair,
    Report,
    Rule,
    Search,
    Slice,
    Symbol,
    Trace,
    Tried,
)

__all__ = [
    "Attempt",
    "Build",
    "BuildQuery",
    "BuildSearch",
    "Bundle",
    "BundledLibrary",
    "Catalog",
    "Change",
    "CheckedEnvironment",
    "ClientRun",
    "Cure",
    "Dependency",
    "Dependent",
    "Edit",
    "EditedFile",
    "Environment",
    "EnvironmentPlan",
    "Error",
    "Failure",
    "Finding",
    "Image",
    "Inspector",
    "Library",
    "LoadCommand",
    "LoaderError",
    "Options",
    "PackageChange",
    "Place",
    "Plan",
    "Preview",
    "Progress",
    "Repair",
    "Report",
    "Results",
    "Rule",
    "Search",
    "Slice",
    "Symbol",
    "Trace",
    "Tried",
    "Unavailable",
    "apply",
    "builds_in",
    "bundle",
    "command_path",
    "edit",
    "environments",
    "hook",
    "load_ipython_extension",
    "newest_macos",
    "printable",
    "repairs",
    "rule",
    "rules",
    "settings_problems",
    "sign",
    "undo",
    "unload_ipython_extension",
    "version",
]
