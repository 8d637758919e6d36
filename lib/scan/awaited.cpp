#include "scan/awaited.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "package/providers.h"
#include "scan/hosts/python.h"
#include "scan/same_name_libraries.h"

namespace rpathfix::scan {
namespace {

bool is_of_wheel(const ActivatedEnv& env) { return env.packaged()->package && env.packaged()->package->is_wheel(); }

/// The program that opens the root is not here, and its rpaths count too.
bool goes_by_absent_host(const Fault& fault, const Root& root) {
  return root.kind != Root::Kind::program &&
         (fault.load_path.starts_with("@rpath/") || fault.load_path.starts_with("@executable_path/"));
}

}  // namespace

bool may_come_with_dependency(const ActivatedEnv& env, const Fault& fault, const Root& root) {
  if (env.packaged() == nullptr || !env.packaged()->awaits_dependencies || fault.is_symbol() ||
      fault.requester.empty() || fault.refusal() != nullptr || !same_name_libraries(env, fault).empty()) {
    return false;
  }
  const bool is_wheel = is_of_wheel(env);
  // Wheels seldom share a well-known library. They each bring a copy.
  const bool is_vendored = is_wheel && package::is_general_library(path::leaf(fault.load_path));
  const auto may_be_filled = [&](const dyld::Attempt& attempt) {
    const std::string place = path::normalize(env.disk().resolve(attempt.path).path);
    if (!is_wheel) return path::is_within(place, env.prefix());
    const std::string folder = python::top_level_folder(place);
    return !folder.empty() && !text::contains(place, ".dylibs/") &&
           !(is_vendored && folder == python::top_level_folder(fault.requester));
  };
  return std::ranges::any_of(fault.attempts, may_be_filled) || (goes_by_absent_host(fault, root) && !is_vendored);
}

bool awaits_program(const ActivatedEnv& env, const Fault& fault, const Root& root) {
  if (env.packaged() == nullptr) return false;
  const std::string in_lib = path::join(path::join(env.prefix(), "lib"), library_name(fault.load_path));
  return root.host.empty() && !is_of_wheel(env) && !fault.is_symbol() && fault.refusal() == nullptr &&
         goes_by_absent_host(fault, root) && is_library_for(env.machine(), in_lib, fault.arch);
}

bool is_installers_signature(const ActivatedEnv& env, const Fault& fault) {
  const dyld::Attempt* refusal = env.packaged() == nullptr ? nullptr : fault.refusal();
  return refusal != nullptr && refusal->outcome == dyld::Outcome::bad_signature &&
         !env.packaged()->has(refusal->file) && env.owner_with_matching_hash(refusal->file) != nullptr;
}

}  // namespace rpathfix::scan
