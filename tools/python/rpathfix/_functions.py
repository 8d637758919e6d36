"""The functions of the C++ API for repairs, environments and rules, under the same names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rpathfix._answers import Results, list_in, result_behind, sole_item_in
from rpathfix._library import call, library, request
from rpathfix._options import Options, options_request
from rpathfix._results import Environment, Plan, Repair, Rule

if TYPE_CHECKING:
    from typing_extensions import Unpack


def apply(plan: Plan) -> Results[Repair]:
    """Makes the changes, all or nothing, and returns the journal entry of each environment that changed."""
    return list_in(call("apply", result_behind(plan)), "repairs", Repair)


def repairs(**options: Unpack[Options]) -> Results[Repair]:
    """The repairs made in the chosen environments, oldest first in each."""
    return list_in(call("repairs", options_request(options)), "repairs", Repair)


def undo(id: str | None = None, *, skip_changed: bool = False, **options: Unpack[Options]) -> Repair:
    """Reverses a repair; by default the last one that stands. With `skip_changed`, a file that has changed is left."""
    fields = {"id": id, "skip_changed": skip_changed}
    return sole_item_in(call("undo", options_request(options), request(fields)), "repairs", Repair)


def environments(**options: Unpack[Options]) -> Results[Environment]:
    """The conda, mamba and pixi environments that can be found, sorted by prefix."""
    return list_in(call("environments", options_request(options)), "envs", Environment)


def settings_problems(**options: Unpack[Options]) -> Results[str]:
    """A sentence for each .condarc or .mambarc that cannot be read, and so may hide an environment."""
    return list_in(call("settings_problems", options_request(options)), "problems", str)


def rules() -> Results[Rule]:
    """The causes that a finding can have, by name."""
    return list_in(call("rules", None), "rules", Rule)


def rule(name: str) -> Rule:
    """One of rules(), such as "dangling-link"."""
    return sole_item_in(call("rules", request({"name": name})), "rules", Rule)


def version() -> str:
    """The release of the library."""
    return bytes(library().rpathfix_version()).decode()


def newest_macos() -> str:
    """The last macOS whose loader is known. A later one is simulated by its rules."""
    return bytes(library().rpathfix_newest_macos()).decode()
