"""Breaks real osx-64 environments with a real client, runs the first printed cure, and expects them whole.

usage: cures_test.py FOLDER RPATHFIX CLIENT [STORY...]

The packages are Intel's, since a client signs arm64 files only when it runs on a Mac.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

NUMPY = ("python=3.11", "numpy", "libopenblas=0.3.32")
CURL = ("curl", "openssl=3.6")


class Env:
    def __init__(self, work: Path, rpathfix: str, client: Path) -> None:
        self.rpathfix, self.client = rpathfix, client.name
        self.prefix, self.cache = work / "root/envs/lab", work / "root/pkgs"
        (work / "bin").mkdir(parents=True)
        (work / "bin" / client.name).symlink_to(client)
        (work / ".condarc").write_text(
            "channels: [conda-forge]\ndefault_channels: []\nalways_yes: true\ncompile_pyc: false\n"
            "notify_outdated_conda: false\nnumber_channel_notices: 0\n"
        )
        self.variables = os.environ | {
            "HOME": str(work),
            "PATH": f"{work}/bin:/usr/bin:/bin",
            "CONDA_OVERRIDE_OSX": "14.0",
            "CONDA_PKGS_DIRS": str(self.cache),
            "MAMBA_ROOT_PREFIX": str(work / "root"),
        }

    def call(self, *words: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
        done = subprocess.run(
            words, env=self.variables, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        assert done.returncode in statuses, f"{words} exited with {done.returncode}: {done.stderr[-600:]}"
        return done.stdout

    def ask(self, verb: str, *words: str) -> None:
        self.call(self.client, verb, "-p", self.prefix, *words)

    def report(self, *words: str) -> dict[str, Any]:
        options = ("-p", self.prefix, "--macos", "14.0", "--format", "json")
        return dict(json.loads(self.call(self.rpathfix, *words, *options, statuses=(0, 1))))

    def errors(self) -> list[dict[str, Any]]:
        return [finding for finding in self.report("check")["findings"] if finding["severity"] == "error"]

    def records(self) -> dict[str, dict[str, Any]]:
        records = [json.loads(file.read_text()) for file in self.prefix.glob("conda-meta/*.json")]
        return {record["name"]: record for record in records}

    def builds(self) -> dict[str, tuple[str, str]]:
        return {name: (record["version"], record["build"]) for name, record in self.records().items()}

    def create(self, *specs: str) -> None:
        self.variables["CONDA_SUBDIR"] = "osx-64"
        shutil.rmtree(self.prefix, ignore_errors=True)
        self.ask("create", *specs)
        assert not self.errors()
        self.healthy = set(self.records())

    def empty_the_cache(self) -> None:
        for entry in self.cache.iterdir():
            if entry.is_file():
                entry.unlink()
            elif entry.name != "cache":
                shutil.rmtree(entry)

    def follow_the_first_cure(self) -> None:
        errors = self.errors()
        assert len(errors) == 1, [error["message"] for error in errors]
        commands = [cure["steps"] for cure in errors[0]["cures"] if cure["steps"] and cure["steps"][0][0] != "rpathfix"]
        assert commands, errors[0]["help"]
        for step in commands[0]:
            self.call(*step)

    def expect_whole(self) -> None:
        records = self.records()
        assert not self.healthy - set(records), f"lost {self.healthy - set(records)}"
        binaries = [file for record in records.values() for file in record["files"] if file.endswith((".dylib", ".so"))]
        assert not [file for file in binaries if not (self.prefix / file).exists()]
        assert not self.errors(), self.errors()[0]["message"]
        if "python" in records:
            assert (self.prefix / "bin/python").resolve().is_relative_to(self.prefix)


def openblas_went_back(env: Env) -> None:
    env.create(*NUMPY)
    env.ask("install", "--no-deps", "libopenblas=0.3.30")


def blas_family_removed(env: Env) -> None:
    env.create(*NUMPY)
    env.ask("remove", "--force", "libblas", "libcblas", "liblapack", "libopenblas")


def icu_went_back(env: Env) -> None:
    env.create("libxml2 <2.13", "icu=73.2")
    env.ask("install", "--no-deps", "icu=70.1")


def openssl_went_back(env: Env) -> None:
    env.create(*CURL)
    env.ask("install", "--no-deps", "openssl=1.1.1")


def nghttp2_lacks_symbols(env: Env) -> None:
    env.create(*CURL)
    env.ask("install", "--no-deps", "libnghttp2=1.51.0")


def two_packages_removed(env: Env) -> None:
    env.create(*CURL)
    env.ask("remove", "--force", "zstd", "libssh2")


def library_deleted(env: Env) -> None:
    env.create(*CURL)
    (env.prefix / "lib/libssl.3.dylib").unlink()


def library_cut_off_in_the_cache_too(env: Env) -> None:
    env.create(*CURL)
    os.truncate(env.prefix / "lib/libssl.3.dylib", 3000)
    for cached in env.cache.glob("**/openssl-3.6*/lib/libssl.3.dylib"):
        os.truncate(cached, 3000)


def library_for_the_other_architecture(env: Env) -> None:
    env.create(*CURL)
    env.ask("remove", "--force", "libssh2")
    env.call("env", "CONDA_SUBDIR=osx-arm64", env.client, "install", "-p", env.prefix, "--no-deps", "libssh2")


def subdir_is_still_set_wrongly(env: Env) -> None:
    library_for_the_other_architecture(env)
    env.variables["CONDA_SUBDIR"] = "osx-arm64"


def removal_with_no_history(env: Env) -> None:
    env.create(*CURL)
    env.ask("remove", "--force", "libssh2")
    history = env.prefix / "conda-meta/history"
    history.write_text(history.read_text().split("\n+")[0] + "\n")


def python_cut_off_with_no_cache(env: Env) -> None:
    env.create("python=3.11", "pip")
    env.empty_the_cache()
    os.truncate(env.prefix / "bin/python3.11", 5000)


def removal_with_no_cache(env: Env) -> None:
    env.create(*CURL)
    env.ask("remove", "--force", "zstd")
    env.empty_the_cache()


def python_removed(env: Env) -> None:
    env.create(*NUMPY)
    env.ask("remove", "--force", "python")


def libiconv_removed_where_macos_has_one(env: Env) -> None:
    env.create("libarchive")
    env.ask("remove", "--force", "libiconv")


def install_killed(env: Env) -> None:
    env.create("python=3.11")
    history = (env.prefix / "conda-meta/history").read_text()
    env.ask("install", "numpy")
    env.healthy = set(env.records())
    files = env.records()["numpy"]["files"]
    for file in files[len(files) // 2 :]:
        (env.prefix / file).unlink(missing_ok=True)
    next(env.prefix.glob("conda-meta/numpy-*.json")).unlink()
    (env.prefix / "conda-meta/history").write_text(history)


def record_emptied(env: Env) -> None:
    env.create(*CURL)
    next(env.prefix.glob("conda-meta/zstd-*.json")).write_text("")


def soft_links_into_a_cleaned_cache(env: Env) -> None:
    env.create(*CURL)
    shutil.rmtree(env.prefix)
    env.ask("create", "--always-softlink", *CURL)
    env.empty_the_cache()


BREAKAGES = (
    openblas_went_back,
    blas_family_removed,
    icu_went_back,
    openssl_went_back,
    nghttp2_lacks_symbols,
    two_packages_removed,
    library_deleted,
    library_cut_off_in_the_cache_too,
    library_for_the_other_architecture,
    subdir_is_still_set_wrongly,
    removal_with_no_history,
    python_cut_off_with_no_cache,
    removal_with_no_cache,
    python_removed,
    libiconv_removed_where_macos_has_one,
    install_killed,
    record_emptied,
    soft_links_into_a_cleaned_cache,
)


def fix_packages_and_go_back(env: Env) -> None:
    openssl_went_back(env)
    broken = env.builds()
    runs = env.report("fix", "--packages", "--yes")["packages"]
    env.expect_whole()
    for step in runs[0]["way_back"]:
        env.call(*step)
    assert env.builds() == broken


def fix_packages_with_no_python(env: Env) -> None:
    python_cut_off_with_no_cache(env)
    env.report("fix", "--packages", "--yes")
    env.expect_whole()


def fix_packages_searches_for_two_errors_at_once(env: Env) -> None:
    env.create(*CURL, "libxml2 <2.13", "icu=73.2")
    env.ask("install", "--no-deps", "openssl=1.1.1", "icu=70.1")
    (env.prefix / "conda-meta/history").write_text("")
    env.empty_the_cache()
    runs = env.report("fix", "--packages", "--yes")["packages"]
    assert [[change["name"] for change in run["changes"]] for run in runs] == [["icu", "openssl"]], runs
    env.expect_whole()


FIXES = (fix_packages_and_go_back, fix_packages_with_no_python, fix_packages_searches_for_two_errors_at_once)


def main(folder: str, rpathfix: str, client: str, *chosen: str) -> int:
    work = Path(folder).resolve()
    shutil.rmtree(work, ignore_errors=True)
    env = Env(work, rpathfix, Path(client))
    status = 0
    for story in (*BREAKAGES, *FIXES):
        is_mambas = story is soft_links_into_a_cleaned_cache
        if (chosen and story.__name__ not in chosen) or (is_mambas and env.client == "conda"):
            continue
        try:
            story(env)
            if story in BREAKAGES:
                env.follow_the_first_cure()
                env.expect_whole()
            print(f"ok   {env.client}: {story.__name__}", flush=True)
        except AssertionError as error:
            print(f"FAIL {env.client}: {story.__name__}: {error}", flush=True)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
