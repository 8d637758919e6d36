#include <cerrno>

#include "base/folding.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/transaction_evidence.h"
#include "scan/faults/obstacle.h"
#include "scan/providers/providers.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose::rules::dangling_link {
namespace {

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const std::optional<scan::Obstacle> obstacle = scan::obstacle_of(context.env(), fault);
  if (!obstacle || obstacle->kind != scan::Obstacle::Kind::dangling_link) return std::nullopt;
  // Several aliases often lose one library together.
  return Cause{obstacle->path,
               {obstacle->path, text::folded(path::normalize(context.env().disk().resolve(obstacle->path).path))}};
}

/// The package that the dead target came with: one that has a library of that stem beside the link, or else a
/// dependency whose old version the target's name holds.
const env::Package* provider_of(const ActivatedEnv& env, const Finding& finding, const std::string& target) {
  for (const std::string& path : scan::same_stem_beside(env.disk(), finding.path(), target)) {
    const env::Package* owner = env.owner(path);
    if (owner != nullptr && owner != finding.packages.owner && env.disk().resolve(path)) return owner;
  }
  if (finding.packages.owner == nullptr) return nullptr;
  const env::Environment& home = env.home_of(finding.path());
  const auto names_target = [&](const env::Event& event) {
    return !event.change->added() && text::contains(target, event.change->old_version);
  };
  for (const env::Package* package : home.packages().with_dependencies(*finding.packages.owner)) {
    if (package != finding.packages.owner && std::ranges::any_of(home.history().events_of(package->name), names_target))
      return package;
  }
  return nullptr;
}

/// The installed package that settles which BLAS the link's owner must stand for, if it stands for another.
const env::Package* other_variant(const env::Environment& home, const env::Package* alias) {
  if (alias == nullptr || !scan::has_quirk(alias->name, scan::Quirk::follows_blas_variant)) return nullptr;
  for (const env::Package* blas : home.packages().all()) {
    if (scan::has_quirk(blas->name, scan::Quirk::sets_blas_variant) && blas->variant() != alias->variant()) return blas;
  }
  return nullptr;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  const std::string target = env.disk().link_target(finding.path());
  packages.mismatch.provider = provider_of(env, finding, target);
  add_transaction(env, finding, target);
  packages.mismatch.variant_source = other_variant(env.home_of(finding.path()), packages.owner);
  packages.at_fault.may_differ_from_package = true;
  // If it does not, the same build brings back the same link.
  packages.at_fault.faulty_builds = {finding.paths, "move to a build whose link fits what is installed"};
}

void describe(FindingWriter& writer) {
  const fs::Disk& disk = writer.env().disk();
  const std::vector<std::string>& links = writer.finding().paths;
  const std::string target = disk.link_target(links.front());
  const fs::Resolved& end = disk.resolve(scan::obstacle_of(writer.env(), writer.fault())->attempt->path);
  writer.blame(writer.file() + " is a broken link");
  if (end.error != ELOOP && end.links.front() != links.front()) {
    writer.say("{} leads to it.", writer.with_owner(end.links.front()));
  }
  writer.say("The link {} points to {}, which {}.", writer.with_owner(links.front()), target,
             end.error == ELOOP ? "leads back to it" : "is not there");
  writer.say_other_libraries();
  const PackageEvidence& packages = writer.packages();
  writer.say_transaction();
  if (const env::Package* blas = packages.mismatch.variant_source) {
    writer.say("{} is the {} variant, and {} the {} one.", packages.owner->name, packages.owner->variant(), blas->name,
               blas->variant());
  }
  if (packages.owner == nullptr) writer.say("No package lists the link, so it was probably made by hand.");
}

}  // namespace

extern const Rule rule = {
    .name = "dangling-link",
    .summary = "The name is a link whose target is gone",
    .explanation = R"(A library often goes by several names, all but one of them links. On conda-forge
one package owns a link such as liblapack.3.dylib, and another owns the library
behind it. When an update renames that library, the link can be left pointing at
nothing. `ls` still shows the name, and macOS says "no such file".

The cure is to point the link at the library of a package that the link's owner
depends on. `rpathfix fix` does so once it has seen that this library has every
symbol that is needed. That lasts until the next reinstall. For a lasting cure, go
back to the version of the library that the link was made for. Reinstalling the
link's package brings the broken link back.

It is tempting to reinstall numpy or scipy, since they are what fails. They are
whole, and the link is not theirs. Nor should you point the link at any file with
a similar name: it may load, and then crash or compute wrong results.)",
    .recipe_advice = "ship what the link points to, or require the package that has it",
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::dangling_link
