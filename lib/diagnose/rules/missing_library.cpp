#include "base/folding.h"
#include "base/path.h"
#include "conda/providers.h"
#include "diagnose/namesakes.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "dyld/shared_cache.h"

namespace rpathfix::diagnose::rules::missing_library {
namespace {

std::optional<Cause> claim(const Inquiry& /*inquiry*/, const Fault& fault) {
  Cause cause{fault.requester.empty() ? fault.load_path : fault.requester,
              {text::folded(library_name(fault.load_path))}};
  // libssl and libcrypto go missing together.
  const std::optional<conda::Provider> provider = conda::known_provider(path::leaf(fault.load_path));
  if (provider && !dyld::is_system_path(fault.load_path)) cause.keys.push_back("package " + provider->package);
  return cause;
}

/// A package may be removed by force, or installed with --no-deps.
void say_absent_dependencies(Narrator& narrator) {
  const conda::Package* needing = narrator.package();
  if (needing == nullptr || needing->is_wheel()) return;
  const conda::Packages& installed = narrator.scene().home_of(narrator.finding().path()).packages();
  std::vector<std::string> absent;
  for (const std::string& name : needing->depends) {
    const bool is_virtual = name.starts_with("__");
    if (!is_virtual && installed.find(name) == nullptr) absent.push_back(name);
  }
  if (absent.empty()) return;
  narrator.say("{} depends on {}, which {} not installed.", needing->name, listed(absent),
               absent.size() == 1 ? "is" : "are");
  for (const std::string& name : absent) narrator.say_history(name);
  narrator.advise("install what it depends on", narrator.commands().install(absent, needing->channel_argument));
}

/// ctypes and cffi ask by a name that is often a little off, such as "gobject-2.0-0".
void say_likely_names(Narrator& narrator) {
  const std::string name = narrator.library();
  const std::string stem = (name.starts_with("lib") ? "" : "lib") + name.substr(0, name.find_first_of("-."));
  std::vector<std::string> near;
  for (const fs::Entry& entry : narrator.scene().disk().list(path::join(narrator.scene().prefix(), "lib"))) {
    const bool continues = entry.name.starts_with(stem + ".") || entry.name.starts_with(stem + "-");
    if (continues && entry.name.ends_with(".dylib")) near.push_back(entry.name);
  }
  if (!near.empty()) narrator.say("The environment does have {}; the code may need to ask for that.", listed(near));
}

void say_look_alike(Narrator& narrator) {
  const std::vector<std::string> near = near_names(narrator.scene(), narrator.fault());
  if (near.empty()) return;
  if (!text::equal_folded(path::leaf(near.front()), narrator.library())) {
    narrator.say("The nearest name here is {}.", narrator.with_owner(near.front()));
  } else if (!is_library_for(narrator.scene().machine(), near.front(), narrator.fault().arch)) {
    const std::string& arch = narrator.scene().machine().file(near.front())->image().slices.front().arch;
    narrator.say("There is {}, but it is for {}.", narrator.with_owner(near.front()), arch_title(arch));
  }
}

void describe(Narrator& narrator) {
  const Fault& fault = narrator.fault();
  if (const std::optional<Version> dropped = dyld::dropped_in(fault.load_path)) {
    narrator.blame(fmt::format("macOS no longer has {}", narrator.library()));
    narrator.say("{} asks for {}, which macOS {} and later lack.", narrator.with_owner(narrator.finding().path()),
                 fault.load_path, dropped->str());
    narrator.advise_update("move to a build that does without it", narrator.requesters());
    return;
  }
  narrator.blame(
      fmt::format("{} is not {}", narrator.library(), narrator.scene().loose() ? "to be found" : "installed"));
  if (fault.requester.empty()) {
    narrator.say("The program asked for {} while it ran.", fault.load_path);
    say_likely_names(narrator);
  } else {
    narrator.say("{} needs it, and nothing here provides it.", narrator.with_owner(fault.requester));
    narrator.say_other_libraries();
    say_look_alike(narrator);
  }
  if (const std::string supplier = advise_supplier(narrator); !supplier.empty()) {
    narrator.say_history(supplier);
  } else {
    say_absent_dependencies(narrator);
  }
  if (narrator.finding().advice.empty()) narrator.advise_update("try a newer build", narrator.requesters());
}

}  // namespace

const Rule rule = {
    .name = "missing-library",
    .summary = "Nothing here provides the library",
    .explanation = R"(A file needs a library that is not in the environment under any version. Its
package may have been removed, or never installed because the recipe or wheel does
not declare it. It may also be a system library that macOS has dropped. This is
the answer, too, for a pasted error from another machine that gives no other reason.

The repair is to install the package that provides it. rpathfix looks for its name
in your other environments, in the package cache, and in a table of common
conda-forge libraries. As a last resort, `rpathfix fix --unsafe` copies the library
from another environment.

It is tempting to make a link into another environment or into Homebrew. That works
until the other side is updated or removed, and then fails with no trace of why.)",
    .claim = claim,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::missing_library
