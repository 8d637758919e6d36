"""Makes a client's plan that updates packages of a real environment, and fills the package cache for it."""

import json
import shutil
from pathlib import Path
from typing import Any

from generate import PREFIX

Record = dict[str, Any]


def small_package(prefix: Path, name: str) -> Record:
    """Installs a package of python code alone, and returns its record."""
    folder = next(prefix.glob("lib/python*/site-packages")).resolve().relative_to(prefix.resolve()) / name
    files = [f"{folder}/part{number}.py" for number in range(20)]
    cached = prefix / f"pkgs/{name}-1.0-0"
    for top in (prefix, cached):
        (top / folder).mkdir(parents=True)
        for file in files:
            (top / file).write_text("pass\n")
    (cached / "info").mkdir()
    (cached / "info/paths.json").write_text(json.dumps({"paths": [{"_path": file} for file in files]}))
    record = {"name": name, "version": "1.0", "build": "0", "subdir": "osx-arm64", "files": files}
    (prefix / f"conda-meta/{name}-1.0-0.json").write_text(json.dumps(record))
    return {**record, "extracted_package_dir": cached}


def plan_of_update(sysroot: Path, pattern: str, count: int) -> Path:
    """Of the packages whose records match, and of small ones up to `count`. Each new build is a copy of the old."""
    prefix = Path(f"{sysroot}{PREFIX}")
    records = [json.loads(file.read_text()) for file in sorted(prefix.glob(f"conda-meta/{pattern}.json"))]
    records += [small_package(prefix, f"small{number}") for number in range(len(records), count)]
    old, new = [], []
    for record in records:
        fields = ("name", "version", "build", "subdir", "channel", "depends", "noarch")
        old.append({field: record[field] for field in fields if field in record})
        new.append({**old[-1], "build": f"next_{record['build']}"})
        cached = prefix / "pkgs/{name}-{version}-{build}".format(**new[-1])
        shutil.copytree(record["extracted_package_dir"], cached, symlinks=True)
        (cached / "info/repodata_record.json").write_text(json.dumps(new[-1]))
    plan = sysroot / "plan.json"
    plan.write_text(json.dumps({"actions": {"PREFIX": PREFIX, "UNLINK": old, "LINK": new}}))
    return plan
