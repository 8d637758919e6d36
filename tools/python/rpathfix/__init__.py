"""Explains and repairs "Library not loaded" in conda environments on macOS.

    inspector = rpathfix.Inspector(prefix="/Users/a/miniforge3")
    report = inspector.check()
    print(report)
    rpathfix.apply(inspector.plan(report))

A broken environment is a result; failing to do the job raises Error. In a notebook, `%load_ext rpathfix` explains an
import that dies in the loader.
"""

from rpathfix._api import Inspector, Options, apply, repairs, undo, version
from rpathfix._files import command_path
from rpathfix._ipython import load_ipython_extension, unload_ipython_extension
from rpathfix._library import Error
from rpathfix._progress import Progress
from rpathfix._results import (
    Attempt,
    Change,
    Cure,
    Dependency,
    Dependent,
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
    Search,
    Slice,
    Symbol,
    Trace,
    Tried,
)

__all__ = [
    "Attempt",
    "Change",
    "Cure",
    "Dependency",
    "Dependent",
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
    "Search",
    "Slice",
    "Symbol",
    "Trace",
    "Tried",
    "apply",
    "command_path",
    "load_ipython_extension",
    "repairs",
    "undo",
    "unload_ipython_extension",
    "version",
]
