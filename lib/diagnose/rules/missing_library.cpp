#include <algorithm>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "diagnose/transaction_evidence.h"
#include "dyld/search/shared_cache.h"
#include "env/places/other_installers.h"
#include "package/library_table.h"
#include "scan/providers/providers.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose::rules::missing_library {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.outcome == dyld::Outcome::absent; }

std::optional<Cause> claim(const RuleContext& /*context*/, const Fault& fault) {
  Cause cause{fault.requester.empty() ? fault.load_path : fault.requester,
              {text::folded(scan::library_name(fault.load_path))}};
  // libssl and libcrypto go missing together.
  const std::optional<package::Provider> provider = package::known_provider(path::leaf(fault.load_path));
  if (provider && !dyld::is_system_path(fault.load_path)) cause.keys.push_back("package " + provider->package);
  return cause;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  if (dyld::dropped_in(finding.evidence.library)) {
    packages.at_fault.faulty_builds = {finding.requesters(), "move to a build that does without it"};
    return;
  }
  add_supplier(env, finding);
  add_transaction(env, finding);
  const Fault& fault = finding.faults.front();
  for (const dyld::Attempt& attempt : fault.attempts) {
    if (attempt.origin == dyld::Origin::rpath && attempt.owner == fault.requester &&
        !is_conda_package(packages.owner) && env::is_on_build_machine(attempt.detail, fault.requester))
      packages.absence.build_folder = attempt.detail;
  }
  packages.at_fault.faulty_builds = {finding.requesters(), "try a newer build"};
}

/// ctypes and cffi ask by a name that is often a little off, such as "gobject-2.0-0".
void say_likely_names(FindingWriter& writer) {
  const std::string name = writer.library();
  const std::string stem = (name.starts_with("lib") ? "" : "lib") + name.substr(0, name.find_first_of("-."));
  std::vector<std::string> near;
  for (const fs::Entry& entry : writer.env().disk().list(path::join(writer.env().prefix(), "lib"))) {
    const bool continues = entry.name.starts_with(stem + ".") || entry.name.starts_with(stem + "-");
    if (continues && entry.name.ends_with(".dylib")) near.push_back(entry.name);
  }
  if (!near.empty()) writer.say("The environment does have {}; the code may need to ask for that.", text::listed(near));
}

void say_look_alike(FindingWriter& writer) {
  const std::vector<std::string> near = scan::near_names(writer.env(), writer.fault());
  if (near.empty()) return;
  if (!text::equal_folded(path::leaf(near.front()), writer.library())) {
    writer.say("The nearest name here is {}.", writer.with_owner(near.front()));
  } else if (!scan::is_library_for(writer.env().machine(), near.front(), writer.fault().arch)) {
    const std::string& arch = writer.env().machine().file(near.front())->image().slices.front().arch;
    writer.say("There is {}, but it is for {}.", writer.with_owner(near.front()), arch_title(arch));
  }
}

/// Who should have brought the library, or "". A conda package or a formula leaves that to another.
std::string packer_of(const FindingWriter& writer) {
  const PackageEvidence& packages = writer.packages();
  if (packages.parcel.kind == env::Parcel::Kind::keg || writer.fault().requester.empty()) return {};
  if (packages.parcel) return env::title_of(packages.parcel);
  if (writer.env().is_shipment()) return "it";
  const bool is_beside_it = writer.fault().load_path.starts_with("@loader_path/") && packages.conda_home == nullptr;
  if (packages.absence.build_folder.empty() && !is_beside_it) return {};
  return packages.owner != nullptr && packages.owner->is_wheel() ? "its wheel" : "it";
}

void describe_left_out(FindingWriter& writer, const std::string& packer) {
  writer.blame(fmt::format("{} should have come with {}, and is not there", writer.library(), packer));
  const std::string& folder = writer.packages().absence.build_folder;
  writer.say("{} looks for it {}.", writer.with_owner(writer.fault().requester),
             folder.empty() ? "among its own files" : "in " + folder + ", a folder in which it was built");
  writer.say("{}, which its maker should hear of.",
             folder.empty() ? "Unless it has been deleted or moved, that is a fault of the build"
                            : "So the build left it out");
  writer.say_other_libraries();
  writer.say_supplier();
}

void describe(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  if (const std::optional<Version> dropped = dyld::dropped_in(fault.load_path)) {
    writer.blame(fmt::format("macOS no longer has {}", writer.library()));
    writer.say("{} asks for {}, which macOS {} and later lack.", writer.with_owner(writer.finding().path()),
               fault.load_path, dropped->str());
    return;
  }
  if (const std::string packer = packer_of(writer); !packer.empty()) return describe_left_out(writer, packer);
  const bool is_elsewhere = !writer.packages().absence.copy_outside.empty();
  const char* state = is_elsewhere ? "where macOS looks" : writer.env().loose() ? "to be found" : "installed";
  writer.blame(fmt::format("{} is not {}", writer.library(), state));
  if (fault.requester.empty()) {
    writer.say("The program asked for {} while it ran.", fault.load_path);
    say_likely_names(writer);
  } else {
    writer.say("{} needs it{}.", writer.with_owner(fault.requester),
               is_elsewhere ? "" : ", and nothing here provides it");
    const auto is_from_rpath = [](const dyld::Attempt& attempt) { return attempt.origin == dyld::Origin::rpath; };
    if (fault.load_path.starts_with("@rpath/") && std::ranges::none_of(fault.attempts, is_from_rpath)) {
      writer.say("It has no rpath, which is a folder to search, so installing the library is not enough.");
      if (!is_elsewhere && !writer.packages().absence.supplier)
        writer.advise("find the library, and add its folder with `rpathfix edit -add_rpath FOLDER FILE`");
    }
    writer.say_other_libraries();
    say_look_alike(writer);
  }
  writer.say_supplier();
  writer.say_transaction();
}

void read_system_library(TextWriter& writer) {
  writer.not_found(fmt::format("this macOS does not have {}", writer.leaf()));
  if (const std::optional<Version> dropped = dyld::dropped_in(writer.library())) {
    writer.say("macOS {} and later no longer have it.", dropped->str());
    writer.advise("move to a build that does without it");
  } else {
    writer.say("That folder is the system's, so the file was built for another release of macOS.");
    writer.advise("install a build for this macOS, or upgrade macOS");
  }
  writer.suspect_build();
}

void read_opened_by_name(TextWriter& writer) {
  const std::string& library = writer.library();
  writer.headline(writer.leaf() + " was not found");
  writer.say("The program asked for {} while it ran.", library);
  if (text::contains(library, "/")) {
    if (path::is_absolute(library)) writer.packages().absence.places_in_text.push_back(library);
    writer.packages().at_fault.faulty_builds = {
        {library}, "install the library there, or correct the path in the program's settings"};
    return;
  }
  writer.suspect_absence();
  writer.say("macOS does not look in /opt/homebrew/lib for a name alone, so it may be installed already.");
  writer.packages().absence.copy_outside = path::join("/opt/homebrew/lib", library);
}

void read_plain_absence(TextWriter& writer) {
  writer.not_found();
  if (scan::has_quirk(writer.library(), scan::Quirk::blas_alias) && writer.is_in_conda()) {
    writer.say(
        "In {} that is a link into the BLAS library. Most likely it leads to a version that is no longer installed.",
        writer.prefix());
    writer.packages().absence.supplier.emplace();
    return;
  }
  writer.say("The text cannot tell whether it is missing from {}, or there under another version.",
             writer.prefix().empty() ? "that Mac" : writer.prefix());
  if (scan::has_quirk(writer.library(), scan::Quirk::same_in_system) && writer.error().tried.empty()) {
    writer.say("macOS has its own in /usr/lib, and looks there unless DYLD_FALLBACK_LIBRARY_PATH is set.");
    writer.evidence().variables = {"DYLD_FALLBACK_LIBRARY_PATH"};
  }
  writer.suspect_absence();
  if (!writer.is_in_conda()) return writer.suspect_build();
  writer.advise("update the package that needs it and the library's together, from one channel");
}

bool read(TextWriter& writer) {
  const std::string& library = writer.library();
  if (dyld::is_system_path(library)) {
    read_system_library(writer);
  } else if (scan::has_quirk(library, scan::Quirk::loaded_on_import) && !writer.asker().empty()) {
    writer.not_found();
    writer.say(
        "That is part of a framework, such as torch, which must be imported first. The version that is installed does "
        "not have it.");
    writer.advise(fmt::format("install versions of {} and its framework that were made for each other, from one source",
                              everyday_name(writer.asker())));
  } else if (const std::string place = place_with_installer(writer.error(), writer.asker()); !place.empty()) {
    writer.not_found(fmt::format("{} is expected in {}, and is not there", writer.leaf(),
                                 env::title_of(env::installer_of(place).kind)));
    writer.packages().absence.places_in_text = {place};
    writer.suspect_build();
  } else if (looks_bundled(writer.error(), writer.asker())) {
    writer.not_found(writer.leaf() + ", which should have come with it, is not there");
    writer.say(
        "That path starts from the file's own folder. Either the library was left out or deleted, or the file was "
        "moved away from it.");
    writer.suspect_build("install it again, whole");
  } else if (is_named_after_asker(writer.error(), writer.asker())) {
    writer.not_found(writer.leaf() + ", which looks to be its own, is not where macOS looks");
    writer.say("Either its build gave it no rpath that leads to that library, or left the library out.");
    writer.leave_to_that_mac("give the same text to `rpathfix explain` on that Mac, which can add the rpath");
    writer.advise("move to another version of its package");
  } else if (!library.empty() && library == writer.error().dlopen) {
    read_opened_by_name(writer);
  } else {
    read_plain_absence(writer);
  }
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "missing-library",
    .summary = "Nothing here provides the library",
    .explanation = R"(A file needs a library that is not in the environment under any version. Its package
may have been removed, or never installed because the recipe or wheel does not
declare it. It may also be a system library that macOS has dropped. A pasted error
from another machine gets this rule too, if it shows no other cause.

The cure is to install the package that provides it. rpathfix looks for its name
in your other environments, in the package cache, and in a table of common
conda-forge libraries. As a last resort, `rpathfix fix --unsafe` copies the library
from another environment.

It is tempting to make a link into another environment or into Homebrew. That works
until the other side is updated or removed, and then fails with no trace of why.)",
    .recipe_advice = "ship the library, or require the package that has it",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::missing_library
