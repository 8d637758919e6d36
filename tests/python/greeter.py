"""A real macOS environment whose bin/greeter lacks the rpath to its library."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path


def install_greeter(prefix: Path) -> Path:
    subprocess.run(["sh", Path(__file__).resolve().parents[1] / "package/install_greeter.sh", prefix], check=True)
    (prefix / "conda-meta").mkdir()
    (prefix / "conda-meta/history").touch()
    return prefix


def record(prefix: Path, name: str, version: str, files: Sequence[str], depends: Sequence[str] = ()) -> None:
    fields = {"name": name, "version": version, "build": "0", "channel": "conda-forge", "depends": depends}
    (prefix / f"conda-meta/{name}-{version}-0.json").write_text(json.dumps({**fields, "files": files}))
