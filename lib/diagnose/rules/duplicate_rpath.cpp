#include "base/text.h"
#include "diagnose/rule.h"
#include "dyld/checks/validation.h"
#include "dyld/profile.h"

namespace rpathfix::diagnose::rules::duplicate_rpath {
namespace {

bool accounts_for(const Evidence& evidence) { return evidence.outcome == dyld::Outcome::duplicate_rpath; }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  return claim_refusal(context, fault, accounts_for);
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  for (const auto& [path, image] : context.survey().images) {
    if (image.slice == nullptr || !dyld::first_duplicate_rpath(*image.slice) || !context.is_in_scope(path)) continue;
    for (const Version release : dyld::Profile::releases()) {
      if (release <= context.env().settings().macos) continue;
      if (!dyld::Profile(release).refuses_duplicate_rpaths(*image.slice)) continue;
      causes.push_back({.path = path,
                        .evidence = {.outcome = dyld::Outcome::duplicate_rpath, .refused_from = release},
                        .affected = context.paths_of(image.roots)});
      break;
    }
  }
  return causes;
}

void investigate(const ActivatedEnv& /*env*/, Finding& finding) {
  finding.packages.at_fault.faulty_builds = {finding.paths, "update to a build without the duplicate"};
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  if (finding.evidence.refused_from) {
    writer.headline(fmt::format("{} will stop loading on macOS {}, because {} lists a search folder twice",
                                text::listed(everyday_names(finding.affected)), finding.evidence.refused_from->str(),
                                writer.file()));
  } else {
    writer.blame(writer.file() + " lists a search folder twice");
  }
  std::string repeated;
  if (const dyld::ImageFile* file = writer.env().machine().file(finding.path())) {
    for (const macho::Slice& slice : file->image().slices) {
      repeated = dyld::first_duplicate_rpath(slice).value_or(repeated);
    }
  }
  writer.say("{} has the rpath {} more than once.", writer.with_owner(finding.path()), repeated);
  writer.say(
      "Older releases of macOS pass over that, so an upgrade of macOS breaks an environment that nobody touched.");
}

}  // namespace

extern const Rule rule = {
    .name = "duplicate-rpath",
    .summary = "A file lists one search folder twice, which newer releases of macOS refuse",
    .explanation = R"(From macOS 15.4, the loader can refuse a file that lists the same search folder
twice. Whether it does depends on the SDK that built the file. Many older conda
packages have such files, libgfortran above all. It is an error where the chosen
macOS refuses the file, and a warning where a later one would.

The cure is to update the package, or to drop the later copy and sign the file
again, which `rpathfix fix` does. The search finds the same libraries as before.

It is tempting to reinstall, but the same build has the same duplicate. Deleting
every copy loses the folder altogether. @loader_path and @loader_path/ are not
duplicates, and tidying one into the other would make them so.)",
    .recipe_advice = "pass each -rpath to the linker once, or use `rpathfix edit --drop-duplicate-rpaths`",
    .accounts_for = accounts_for,
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::duplicate_rpath
