#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/channel_evidence.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "diagnose/transaction_evidence.h"
#include "dyld/checks/platform.h"
#include "dyld/search/shared_cache.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"
#include "scan/providers/providers.h"

namespace rpathfix::diagnose::rules::missing_symbol {
namespace {

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  if (!fault.is_symbol()) return std::nullopt;
  const bool has_provider = !fault.expected_in.empty() && context.env().machine().file(fault.expected_in) != nullptr;
  if (has_provider) return Cause{fault.expected_in, {}, {.candidate = fault.expected_in}};
  return Cause{fault.requester, {"package " + context.package_key(fault.requester)}};
}

/// A file that holds the prefix does not count, since some clients record its hash before they sign it.
bool differs_from_record(const ActivatedEnv& env, const std::string& path) {
  const auto has_plain_hash = [](const env::Owner& owner) {
    return !owner.file.sha256.empty() && owner.file.expected_sha256() == owner.file.sha256;
  };
  return std::ranges::any_of(env.owners(path), has_plain_hash) && env.owner_with_matching_hash(path) == nullptr;
}

/// The macOS that the requester was built for, if that is later than this one.
std::optional<Version> later_macos_of(const ActivatedEnv& env, const Fault& fault) {
  const macho::Slice* slice = env.machine().slice(fault.requester, fault.arch);
  const Version minimum = slice == nullptr ? Version() : dyld::platform_of(*slice).minos.as_macos();
  return minimum > env.settings().macos ? std::optional(minimum) : std::nullopt;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  const Fault& fault = finding.faults.front();
  const bool is_pythons = scan::python::interpreter.is_symbol(fault.symbol);
  if (!is_pythons && !(dyld::is_system_path(fault.expected_in) && later_macos_of(env, fault)))
    add_exporter(env, finding);
  if (dyld::is_system_path(fault.expected_in) && packages.absence.copy_with_symbol.empty()) return;
  if (finding.evidence.candidate.empty()) {
    if (is_pythons && packages.conda_home != nullptr)
      packages.mismatch.provider = env::installed_package(*packages.conda_home, "python");
    packages.at_fault.may_be_built_here = !is_pythons && packages.owner != nullptr && packages.owner->is_wheel();
    add_transaction(env, finding);
    packages.at_fault.faulty_builds = {finding.paths, "move to a build for what is installed"};
    return;
  }
  packages.at_fault.faulty_builds = {{finding.evidence.candidate}, "update them together"};
  append(packages.at_fault.faulty_builds.files, finding.requesters());
  packages.mismatch.provider = packages.owner;
  packages.at_fault.may_differ_from_package = differs_from_record(env, finding.path());
  add_transaction(env, finding);
  add_channels(finding);
}

void say_the_others(FindingWriter& writer) {
  std::set<std::string> others;
  for (const Fault& fault : writer.finding().faults) others.insert(fault.symbol);
  others.erase(writer.fault().symbol);
  if (!others.empty()) writer.say("Also missing: {}.", text::listed({others.begin(), others.end()}));
  if (writer.fault().lazy) writer.say("It starts, and dies only if that function is called.");
}

void describe_flat(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  writer.blame("nothing in the process defines " + short_symbol(fault.symbol));
  writer.say("{} expects the program, or a library that is already loaded, to define {}.",
             writer.with_owner(fault.requester), symbol_title(fault.symbol));
  const Absence& absence = writer.packages().absence;
  writer.say_exporter();
  if (!absence.copy_with_symbol.empty()) writer.say("Its build did not link that library, or one like it.");
  if (absence.copy_with_symbol.empty() && absence.copy_for_other_arch.empty())
    writer.say("{}", why_undefined(fault.symbol));
  say_the_others(writer);
  writer.say_transaction();
}

void say_it_is_the_systems(Writer& writer) {
  writer.say(
      "That is part of macOS, so the file was built for a later macOS, or against another library of that name.");
  writer.advise(std::string(for_older_macos));
}

void describe_system(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  writer.blame(fmt::format("the {} of macOS lacks {}", path::leaf(fault.expected_in), short_symbol(fault.symbol)));
  writer.say("{} needs {} from {}.", writer.with_owner(fault.requester), symbol_title(fault.symbol), fault.expected_in);
  if (const std::optional<Version> later = later_macos_of(writer.env(), fault)) {
    writer.say("It was built for macOS {}, and this is {}.", later->str(), writer.env().settings().macos.str());
    writer.advise("install a build for this macOS, build it on this Mac, or upgrade macOS");
    return;
  }
  writer.say_exporter();
  say_it_is_the_systems(writer);
}

/// dyld takes a loaded library of the right name without a search.
void say_if_opened_first(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  for (const std::string& library : scan::same_name_libraries(writer.env(), fault)) {
    if (!fault.was_loaded || writer.env().disk().resolve(library).path == fault.expected_in) continue;
    writer.say("{} was already loaded, so macOS took it in place of {}.", writer.short_name(fault.expected_in),
               writer.short_name(library));
    writer.advise(
        fmt::format("import {} first, or take both packages from one source", everyday_name(fault.requester)));
    return;
  }
}

void describe(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  if (dyld::is_system_path(fault.expected_in)) {
    describe_system(writer);
    return;
  }
  if (writer.evidence().candidate.empty()) {
    describe_flat(writer);
    return;
  }
  writer.blame(fmt::format("{} lacks {}", writer.file(), short_symbol(fault.symbol)));
  writer.say("{} needs {} from {}.", writer.with_owner(fault.requester), symbol_title(fault.symbol),
             writer.with_owner(fault.expected_in));
  const std::string folders = value_of(writer.env().settings().variables, "DYLD_LIBRARY_PATH");
  if (text::contains(folders, path::parent(fault.expected_in))) {
    writer.say("DYLD_LIBRARY_PATH puts that folder first.");
  }
  writer.say("It was built against another version or build of that library.");
  writer.say_exporter();
  say_if_opened_first(writer);
  say_the_others(writer);
  writer.say_transaction();
}

std::string package_by_shape(const std::string& file) {
  const std::optional<package::Provider> known = package::known_provider(path::leaf(file));
  return known && !scan::python::is_in_site_packages(file) ? known->package : everyday_name(file);
}

bool read(TextWriter& writer) {
  const paste::LoaderError& error = writer.error();
  if (writer.is_absent()) return false;
  if (!names_provider(error)) {
    writer.blame("nothing in the process defines " +
                 (error.symbol.empty() ? "a symbol that it needs" : short_symbol(error.symbol)));
    if (!error.symbol.empty())
      writer.say("{} needs {}, and does not say from which library.", writer.short_name(writer.asker()),
                 symbol_title(error.symbol));
    writer.say("{}", why_undefined(error.symbol));
    writer.suspect_build("build or install it again in the environment that runs it");
    return true;
  }
  writer.lacks_symbol();
  const std::string& provider = error.expected_in;
  const bool is_systems = dyld::is_system_path(provider);
  const std::optional<package::Provider> known = package::known_provider(path::leaf(provider));
  const bool is_outside =
      writer.is_in_conda() && is_whole_path(provider) && !path::is_within(path::normalize(provider), writer.prefix());
  // A wheel is linked to the system's C++ library, and a missing symbol of it is the mark of an old macOS.
  const bool may_be_old_macos = is_systems && (!known || error.built_for || known->package == "libcxx");
  if (is_outside && !may_be_old_macos) {
    writer.say(
        "That is outside the environment. Either DYLD_LIBRARY_PATH put it first, or the environment lacks its own "
        "copy.");
    writer.evidence().variables = {"DYLD_LIBRARY_PATH"};
    writer.evidence().candidate = provider;
    writer.packages().absence.supplier.emplace();
  } else if (is_systems) {
    say_it_is_the_systems(writer);
  } else {
    writer.say("It was built against another version or build of that library.");
    writer.packages().at_fault.outdated_in_text = {provider, writer.asker()};
    writer.advise(fmt::format(
        "upgrade {0} and {1} together, from one source, or take the {0} that was made for your {1}",
        writer.asker().empty() ? "the program" : package_by_shape(writer.asker()), package_by_shape(provider)));
    if (!writer.is_in_conda() && !scan::python::is_in_site_packages(provider)) writer.suspect_build();
  }
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "missing-symbol",
    .summary = "The library loads, but lacks a function or variable that is needed",
    .explanation = R"(The library has the right name and not the right content: a function or variable
that a file needs is not in it. It is older than the one that the file was built
against, or comes from another channel with other options. If the symbol is one of
python's, the module was built for another python. If the symbol is only looked up
when it is first called, this is a warning.

The cure is to update the library, or to take both packages from one channel. If
the library differs from its package's record, `rpathfix fix` restores it from the
package cache.

It is tempting to put another copy ahead of it with DYLD_LIBRARY_PATH. Every other
file in the process then gets that copy too, and misses other symbols.)",
    .recipe_advice = "require a version of the library that has the symbol, or build against the one that is required",
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::missing_symbol
