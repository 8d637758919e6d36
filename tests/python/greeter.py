"""A real macOS environment whose bin/greeter lacks the rpath to its library."""

import subprocess
from pathlib import Path


def install_greeter(prefix: Path) -> Path:
    subprocess.run(["sh", Path(__file__).resolve().parents[1] / "package/install_greeter.sh", prefix], check=True)
    (prefix / "conda-meta").mkdir()
    (prefix / "conda-meta/history").touch()
    return prefix
