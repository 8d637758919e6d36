#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repair/remedy.h"
#include "scan/activated_env.h"

/// The kinds of repair, each in a file of its name. The one for links keeps state, and is in repoint.h.
/// docs/repairs.md says which are safe, and why.
namespace rpathfix::repair {

using scan::ActivatedEnv;

struct Restoration {
  Remedies remedies;
  std::string refusal;  ///< Why there is none, as a clause.
};

/// Puts back what a package installed at `path`, from the package cache.
Restoration restore(const ActivatedEnv& env, const std::string& path);

/// The same for one package's file, even if that is as the package installed it, for another prefix.
Restoration restore_as_installed(const ActivatedEnv& env, const env::Owner& owner);

/// Writes the environment's prefix into a file or link, wherever a former one stands.
Restoration relocate(const ActivatedEnv& env, const std::string& path);

/// Lists the files among these that a relocation leaves with a former prefix. Nothing if there are none.
std::optional<Step> list_unmoved(const ActivatedEnv& env, const std::vector<std::string>& paths);

/// Leads a search to the library of that name in the environment.
Remedies reach(const ActivatedEnv& env, const scan::Fault& fault);
/// The ways to lead it to one path, which need not exist yet.
Remedies ways_to(const ActivatedEnv& env, const scan::Fault& fault, const std::string& library);
/// The same for a library that is no part of the environment, and so is asked for by its full path.
Remedies ways_by_full_path(const ActivatedEnv& env, const scan::Fault& fault, const std::string& library);

/// Copies the library from another environment to `destination`, with what it needs from there. Each call takes the
/// next environment that has it. `env` and `fault` must outlive the result.
MoreRemedies borrow(const ActivatedEnv& env, const scan::Fault& fault, const std::string& destination);

/// Why it is unsafe to sign a file again, as a clause; or "".
std::string risk_of_signing(const ActivatedEnv& env, const std::string& path);

/// Edits a file and signs it again. That is safe unless it would hide damage or discard a developer's signature.
Remedy edit_of(const ActivatedEnv& env, const std::string& path, std::vector<edit::Edit> edits,
               std::string description);

/// The edit for a file that the loader refuses, with an outcome that is_cured_by_edit().
Remedy edit_in_place(const ActivatedEnv& env, const std::string& path, dyld::Outcome outcome);

}  // namespace rpathfix::repair
