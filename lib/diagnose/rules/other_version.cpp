#include "base/folding.h"
#include "base/path.h"
#include "diagnose/channel_evidence.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "diagnose/transaction_evidence.h"
#include "dyld/search/shared_cache.h"
#include "env/places/locations.h"
#include "scan/providers/providers.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose::rules::other_version {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.is_superseded; }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const std::vector<std::string> others = scan::other_versions(context.env(), fault);
  if (others.empty()) return std::nullopt;
  return Cause{fault.requester.empty() ? fault.load_path : fault.requester,
               {text::folded(path::leaf(fault.load_path)), context.package_key(others.front())},
               {.candidate = others.front()}};
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  packages.mismatch.provider = env.owner(finding.evidence.candidate);
  add_supplier(env, finding);
  add_transaction(env, finding);
  add_channels(finding);
  // A published wheel brings its own libraries.
  packages.at_fault.may_be_built_here = packages.owner != nullptr && packages.owner->is_wheel();
  packages.at_fault.faulty_builds = {finding.requesters(), "move to a build for the version that is installed"};
}

/// "R 4.3" for a path in that release's folder of R.framework.
std::string release_in(std::string_view library) {
  constexpr std::string_view versions = ".framework/Versions/";
  const std::size_t start = library.find(versions);
  if (start == std::string_view::npos) return std::string(path::parent(library));
  const std::string_view rest = library.substr(start + versions.size());
  return fmt::format("{} {}", path::leaf(library.substr(0, start)), rest.substr(0, rest.find('/')));
}

void describe_other_release(FindingWriter& writer) {
  const std::string& wanted = writer.evidence().library;
  writer.blame(fmt::format("it was built for {}, and {} is installed instead", release_in(wanted),
                           release_in(writer.evidence().candidate)));
  writer.say("{} asks for {}.", writer.with_owner(writer.finding().path()), wanted);
  writer.say("One release cannot stand in for another, so do not link the file to the new one.");
}

void describe(FindingWriter& writer) {
  const std::string& other = writer.evidence().candidate;
  if (path::leaf(other) == writer.library()) return describe_other_release(writer);
  writer.blame(fmt::format("{} is needed, and {} is installed instead", writer.library(), path::leaf(other)));
  writer.say("{} was built for {}.", writer.with_owner(writer.finding().path()), writer.library());
  writer.say(
      "What is there is {}. The number changes when a library stops being compatible, so one cannot stand "
      "in for the other.",
      writer.with_owner(other));
  writer.say_other_libraries();
  writer.say_transaction();
  if (const PackageEvidence& packages = writer.packages(); packages.mismatch.channels_differ) {
    writer.say("The two come from different channels, {} and {}, which number this library differently.",
               packages.requester_owner->channel, packages.mismatch.provider->channel);
  }
  if (writer.packages().cause.events.empty() && !writer.packages().mismatch.channels_differ) writer.say_supplier();
}

bool read(TextWriter& writer) {
  const std::optional<package::Provider> provider = writer.provider();
  const std::string& library = writer.library();
  if (!writer.is_absent() || !provider || dyld::is_system_path(library) ||
      looks_bundled(writer.error(), writer.asker()) || !place_with_installer(writer.error(), writer.asker()).empty())
    return false;
  const bool is_earlier = provider->is_superseded && !writer.error().library.empty();
  const bool is_conda_forges = writer.is_in_conda() && scan::has_quirk(library, scan::Quirk::conda_forges_number);
  if (!is_earlier && !is_conda_forges) return false;
  writer.not_found(fmt::format("{} is needed, and another {} is likely installed", writer.leaf(),
                               is_earlier ? "version" : "channel's"));
  if (!is_earlier) {
    writer.say("That is conda-forge's name for it. The defaults channel gives the library another number.");
    writer.packages().mismatch.channels_differ = true;
    writer.packages().absence.supplier.emplace();
    return true;
  }
  writer.say("Only {} has that name. Other versions are not compatible, so do not link one to it.",
             provider->spec.empty() ? "an earlier version of " + provider->package : provider->spec);
  // Going back would take conda's own library from it.
  if (writer.is_in_conda() && env::root_of(writer.prefix()) == writer.prefix() &&
      scan::has_quirk(library, scan::Quirk::loaded_by_conda) &&
      !scan::has_quirk(writer.asker(), scan::Quirk::needed_by_conda)) {
    writer.advise("install a newer build of the package that needs it, or give that package an environment of its own");
    return true;
  }
  if (writer.is_in_conda()) {
    writer.packages().absence.supplier.emplace();
  } else {
    writer.suspect_build();
  }
  writer.advise("update the package that needs it, from the channel that the library comes from");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "other-version",
    .summary = "The library is there under another version number",
    .explanation = R"(A file was built for libfoo.7, and the environment has libfoo.8. An update moved
one package and not the other, or the two come from different channels. Even equal
package versions from two channels can give the library different numbers.

The cure is to make the two match: take both from one channel, go back to the older
library, or update the package that needs it. rpathfix prints the commands. If conda
itself is broken, the commands avoid its broken part.

It is tempting to link or copy libfoo.8 to the name libfoo.7. The number changed
because the two are not compatible. It may load, and then crash or corrupt data,
even when every symbol is there. rpathfix never does this, not even with --unsafe.)",
    .recipe_advice = "build against the version that is required, or require the one that it was built against",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::other_version
