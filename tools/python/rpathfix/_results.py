"""The results. Their attributes are the fields of the JSON, which docs/json.md describes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from rpathfix._answers import Answer, Printable, list_in, rendered, result_behind, value_in
from rpathfix._library import Error, call, request
from rpathfix._options import AnyPath


@dataclass(frozen=True)
class Place:
    """A folder in which dyld looked for the library of a finding."""

    folder: str
    outcome: str
    link_target: str


@dataclass(frozen=True)
class Cure:
    """One way to cure a finding."""

    purpose: str
    steps: list[list[str]]
    commands: list[str]
    basis: str
    transaction: bool

    @property
    def is_repair(self) -> bool:
        """Whether it is `rpathfix fix`, which only calls rpathfix again."""
        return any(step[:2] == ["rpathfix", "fix"] for step in self.steps)


@dataclass(frozen=True)
class Finding:
    """One cause, however many files it breaks."""

    rule: str
    severity: str
    message: str
    prefix: str
    environment: str
    archive: str
    library: str
    symbol: str
    path: str
    package: str
    affected: list[str]
    affected_names: list[str]
    versions: list[str]
    places: list[Place]
    details: list[str]
    help: list[str]
    cures: list[Cure]
    fix: str
    risk: str
    no_fix_reason: str

    def __str__(self) -> str:
        # A message quotes file names, which may hold line breaks and terminal controls.
        message = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in self.message)
        return f"{self.severity}[{self.rule}]: {message}"


@dataclass(frozen=True)
class Tried:
    """One entry of dyld's list of places."""

    path: str
    reason: str


@dataclass(frozen=True)
class LoaderError:
    """One error of dyld's in a pasted text."""

    kind: str
    library: str
    symbol: str
    referenced_from: str
    expected_in: str
    dlopen: str
    tried: list[Tried]


@dataclass(frozen=True)
class Change:
    """One file or link that a repair puts in place."""

    path: str
    description: str
    kind: str
    skipped: bool


@dataclass(frozen=True)
class Repair(Printable):
    """One entry in an environment's journal."""

    id: str
    prefix: str
    time: str
    state: str
    changes: list[Change]
    problem: str
    way_back: list[list[str]] = field(default_factory=list)


@dataclass(frozen=True)
class CheckedEnvironment:
    """An environment that a report covers."""

    prefix: str
    name: str
    broken: bool
    python: str
    arch: str
    checked: int


@dataclass(frozen=True)
class Report(Answer):
    """What Inspector.check() or Inspector.explain() found."""

    broken: bool
    findings: list[Finding]
    errors: list[LoaderError]
    notes: list[str]
    interrupted: list[Repair]
    frozen: list[str]
    subject: str
    macos: str
    checked: int
    ignored: int
    envs: list[CheckedEnvironment] = field(default_factory=list)

    def to_markdown(self, *, verbose: bool = False) -> str:
        """For pasting into an issue, with the versions that matter, and `~` for the home folder."""
        return rendered(self, format="markdown", verbose=verbose)

    def to_github(self) -> str:
        """Workflow commands, which GitHub Actions shows as annotations."""
        return rendered(self, format="github")


def original_findings(report: Report) -> list[Finding]:
    """The library knows them by position, and the caller may have sorted or shortened the report's own list."""
    return Report.from_json(report.to_json()).findings


def positions_in(report: Report, findings: Finding | Iterable[Finding]) -> list[int]:
    known = original_findings(report)
    wanted = [findings] if isinstance(findings, Finding) else list(findings)
    if any(finding not in known for finding in wanted):
        raise Error("bad-option", "a finding that was given is not one of this report's")
    return [known.index(finding) for finding in wanted]


@dataclass(frozen=True)
class EnvironmentPlan:
    """What a plan does to one environment, and what its proof covered."""

    prefix: str
    name: str
    changes: list[Change]
    risks: list[str]
    altered_packages: list[str]
    macos: str
    checked: int
    dependants: list[str]


@dataclass(frozen=True)
class Plan(Answer):
    """Changes that were simulated together."""

    changes: list[Change]
    remaining: list[Finding]
    envs: list[EnvironmentPlan]
    # These tell something only in what `rpathfix fix` printed.
    applied: bool = False
    repairs: list[Repair] = field(default_factory=list)
    packages: list[ClientRun] = field(default_factory=list)

    @property
    def leaves_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.remaining)


@dataclass(frozen=True)
class PackageChange:
    """What a client's plan does to one conda package."""

    name: str
    old_version: str
    old_build: str
    old_channel: str
    new_version: str
    new_build: str
    new_channel: str
    requested: bool


@dataclass(frozen=True)
class Preview(Answer):
    """What a client's plan would break and cure."""

    broken: bool
    prefix: str
    changes: list[PackageChange]
    findings: list[Finding]
    mended: list[Finding]
    unseen: list[str]
    way_back: list[list[str]]
    notes: list[str]

    def mends(self, report: Report, finding: Finding) -> bool:
        """Whether every failure behind one of a check's findings would be gone."""
        fields = request({"finding": positions_in(report, finding)[0]})
        return value_in(call("preview_mends", result_behind(self), result_behind(report), fields), "mends", bool)


@dataclass(frozen=True)
class ClientRun:
    """A client's command that `rpathfix fix --packages` chose, with the fields of its preview."""

    command: list[str]
    started: bool
    applied: bool
    made: list[PackageChange]
    broken: bool
    prefix: str
    changes: list[PackageChange]
    findings: list[Finding]
    mended: list[Finding]
    unseen: list[str]
    way_back: list[list[str]]
    notes: list[str]


@dataclass(frozen=True)
class BuildSearch(Answer):
    """What Inspector.search() found."""

    cures: list[Cure]
    changes: list[PackageChange]
    installs: list[list[str]]
    notes: list[str]
    listings: int
    downloads: int


@dataclass(frozen=True)
class Attempt:
    """One place where dyld looked."""

    path: str
    origin: str
    detail: str
    owner: str
    outcome: str
    reason: str
    place: str
    broken_link_to: str


@dataclass(frozen=True)
class Search:
    """The search for one library."""

    kind: str
    load_path: str
    referenced_from: str
    weak: bool
    found: str
    in_shared_cache: bool
    attempts: list[Attempt]


@dataclass(frozen=True)
class Failure:
    """One reason why a process stops. Which fields apply depends on its kind."""

    kind: str
    referenced_from: str
    library: str = ""
    tried: list[Tried] = field(default_factory=list)
    unsigned: bool = False
    symbol: str = ""
    demangled: str = ""
    expected_in: str = ""
    absent_library: str = ""
    lazy: bool = False


@dataclass(frozen=True)
class Trace(Answer):
    """One simulated process: the launch of a program, and perhaps one dlopen in it."""

    loads: bool
    macos: str
    arch: str
    prefix: str
    program: str
    images: list[str]
    failures: list[Failure]
    dyld_message: str
    searches: list[Search]
    all_failures: list[Failure]

    def search_for(self, load_path: AnyPath) -> Search | None:
        """The search for one dependency: that of the traced file if it has one, and otherwise the first."""
        found = call("trace_search_for", result_behind(self), request({"load_path": load_path}))
        return next(iter(list_in(found, "searches", Search)), None)

    def to_dot(self, *, verbose: bool = False) -> str:
        """The graph for Graphviz. System libraries are left out unless `verbose` is set."""
        return rendered(self, format="dot", verbose=verbose)


@dataclass(frozen=True)
class Dependent:
    """A file that needs a library, directly or not."""

    path: str
    package: str
    through: list[str]
    required_by: list[str]


@dataclass(frozen=True)
class Library:
    """A real file that Inspector.why() found, a library that is asked for and absent, or a package with no library."""

    path: str
    load_path: str
    package: str
    prefix: str
    needed_by: list[Dependent]
    kind: str
    environment: str


@dataclass(frozen=True)
class Dependency:
    """One dylib load command."""

    load_path: str
    current_version: str
    compatibility_version: str
    weak: bool
    reexport: bool
    upward: bool
    lazy: bool = False


@dataclass(frozen=True)
class LoadCommand:
    """A load command of any kind."""

    name: str
    size: int
    details: list[str]


@dataclass(frozen=True)
class Symbol:
    """A symbol that is imported or exported."""

    name: str
    demangled: str
    library: str
    weak: bool


@dataclass(frozen=True)
class Slice:
    """The load commands of one architecture."""

    arch: str
    file_type: str
    platform: str
    minos: str
    sdk: str
    uuid: str
    install_name: str
    current_version: str
    compatibility_version: str
    dependencies: list[Dependency]
    rpaths: list[str]
    signature: str
    signature_detail: str
    load_commands: list[LoadCommand]
    imports: list[Symbol]
    exports: list[Symbol]


@dataclass(frozen=True)
class Image(Answer):
    """A thin or fat Mach-O file."""

    path: str
    format: str
    damage: str
    slices: list[Slice]


@dataclass(frozen=True)
class Environment:
    """A conda environment or a venv."""

    prefix: str
    name: str
    active: bool


@dataclass(frozen=True)
class Rule(Printable):
    """A kind of cause."""

    name: str
    summary: str
    explanation: str
