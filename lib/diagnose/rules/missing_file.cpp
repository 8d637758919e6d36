// A file that a record lists may be missed twice: by a search of dyld's, and by the comparison of the records with the
// disk. Both give the same keys, so that one mishap is one finding. Files go together if one package has lost them, if
// one folder held them, or if the whole environment lost its links or its cache.
#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "scan/faults/obstacle.h"
#include "scan/hosts/languages.h"

namespace rpathfix::diagnose::rules::missing_file {
namespace {

using scan::LostFile;
using scan::Need;
using How = LostFile::How;

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  if (const std::optional<scan::Obstacle> obstacle = scan::obstacle_of(context.env(), fault)) {
    if (obstacle->kind != scan::Obstacle::Kind::missing_file) return std::nullopt;
    return Cause{obstacle->path, {context.package_key(obstacle->path), obstacle->path}, {.is_lost = true}};
  }
  if (const std::string link = scan::soft_link_to(context.env(), fault.requester); !link.empty())
    return Cause{link, {context.package_key(link), link, "cache"}, {.is_lost = true}};
  // A post-link script names its files before there is a record of them.
  const Root& root = context.first_root(fault);
  const bool is_the_file_itself = fault.requester.empty() && root.named && !root.seen_to_fail;
  return is_the_file_itself ? std::optional(Cause{root.path}) : std::nullopt;
}

std::string_view from_prefix(const ActivatedEnv& env, const std::string& file) {
  return path::below(file, env.prefix()).value_or("");
}

bool starts_python(const ActivatedEnv& env, const LostFile& file) {
  return file.package->name == "python" && scan::starts_import(from_prefix(env, file.path));
}

Severity severity_for(Need need) {
  return need >= Need::code ? Severity::error : need >= Need::optional ? Severity::warning : Severity::none;
}

/// What is outside the scope has no severity, and so is only mended along with the rest.
Severity severity_of(const RuleContext& context, const LostFile& file) {
  const ActivatedEnv& env = context.env();
  if (context.survey().scope.whole()) return severity_for(file.need);
  const scan::NamedFiles* named = context.survey().named;
  if (named == nullptr) return Severity::none;
  const std::string_view relative = from_prefix(env, file.path);
  // Such a library is what its package is for, whether or not anything in the scope links it.
  if (named->is_own(file.path))
    return file.need == Need::library && path::parent(relative) == "lib" ? Severity::error : severity_for(file.need);
  if (starts_python(env, file) && named->is_for_python()) return Severity::error;
  // conda has python require pip, which no import needs.
  const env::Package* python = env.environment().packages().find("python");
  if (!named->is_required(file.path) ||
      (python != nullptr && env.environment().packages().depends_on(*python, *file.package)))
    return Severity::none;
  if (file.need == Need::module || (file.need >= Need::code && scan::starts_import(relative))) return Severity::error;
  return file.need == Need::code ? Severity::warning : Severity::none;
}

std::vector<std::string> keys_of(const ActivatedEnv& env, const LostFile& file) {
  std::vector<std::string> keys = {file.package->record, file.path};
  if (file.how == How::with_all_links) keys.emplace_back("links");
  if (file.how == How::with_its_cache) keys.emplace_back("cache");
  std::string gone;
  for (std::string folder(path::parent(file.path)); file.need >= Need::code && !env.disk().resolve(folder);
       folder = path::parent(gone))
    gone = folder;
  if (!gone.empty()) keys.push_back(gone);
  return keys;
}

/// A question about some files needs the comparison only once one of them is missed.
bool needs_comparison(const RuleContext& context) {
  const auto misses_file = [&](const Fault& fault) { return claim(context, fault).has_value(); };
  return !context.survey().scope.files_alone &&
         (!context.is_of_files() || std::ranges::any_of(context.survey().faults, misses_file));
}

/// Once one has failed, all must go. The rest would fail as soon as the search reached them.
void add_soft_linked_binaries(const RuleContext& context, std::vector<Cause>& causes) {
  const ActivatedEnv& env = context.env();
  const auto is_in_cache = [&](const Fault& fault) { return !scan::soft_link_to(env, fault.requester).empty(); };
  if (std::ranges::none_of(context.survey().faults, is_in_cache)) return;
  for (const env::Package* package : env.environment().packages().all()) {
    for (const env::ListedFile file : env.environment().packages().files(*package)) {
      const std::string link = path::join(env.prefix(), file.path);
      if (scan::is_soft_linked(env.disk(), link, file.path) && env.machine().slice(link, "") != nullptr)
        causes.push_back({link, {link, "cache"}, {.is_lost = true}, Severity::none, {link}});
    }
  }
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  if (!needs_comparison(context)) return causes;
  for (const LostFile& file : env.lost_files()) {
    const Evidence evidence = {.is_lost = true, .stops_client = starts_python(env, file)};
    causes.push_back({file.path, keys_of(env, file), evidence, severity_of(context, file), {file.path}});
  }
  add_soft_linked_binaries(context, causes);
  // The chief file is the one that people would miss first.
  std::ranges::stable_partition(causes,
                                [&](const Cause& cause) { return scan::starts_import(from_prefix(env, cause.path)); });
  std::ranges::stable_partition(causes, [](const Cause& cause) { return cause.evidence.stops_client; });
  for (const scan::python::Import& source :
       context.is_of_files() ? std::vector<scan::python::Import>() : env.python_path().lost_sources()) {
    if (context.survey().scope.whole() || context.survey().named->is_own(source.pth))
      causes.push_back({source.pth, {}, {.candidate = source.path}, Severity::error, {source.pth}});
  }
  return causes;
}

void investigate(const ActivatedEnv& /*env*/, Finding& finding) {
  finding.packages.at_fault.may_differ_from_package =
      finding.packages.owner != nullptr && finding.evidence.candidate.empty();
}

How how_it_went(const ActivatedEnv& env, const Finding& finding) {
  // A post-link script does without the comparison.
  if (finding.unmet_paths().empty() && env.disk().link_target(finding.path()).empty() && finding.paths.size() == 1)
    return How::deleted;
  How how = How::deleted;
  for (const std::string& file : finding.paths) {
    const auto found = std::ranges::lower_bound(env.lost_files(), file, {}, &LostFile::path);
    if (found != env.lost_files().end() && found->path == file && how == How::deleted) how = found->how;
  }
  return how;
}

std::vector<std::string> names_of_owners(const ActivatedEnv& env, const std::vector<std::string>& files) {
  std::vector<std::string> names;
  for (const std::string& file : files) {
    const env::Package* owner = env.owner(file);
    if (owner != nullptr && std::ranges::count(names, owner->name) == 0) names.push_back(owner->name);
  }
  return names;
}

void describe_deletion(FindingWriter& writer, const std::vector<std::string>& owners) {
  const Finding& finding = writer.finding();
  const std::string file = writer.short_name(finding.path());
  const std::size_t others = finding.paths.size() - 1;
  if (!finding.faults.empty() || !scan::import_name(finding.path()).empty() || scan::is_named_as_library(file)) {
    writer.blame(writer.file() + " has gone missing");
  } else {
    writer.headline(fmt::format("{} has lost {}", owners.front(), file));
  }
  writer.say("{} installed {}, and something has deleted it since.", title_of(*writer.packages().owner), file);
  if (others > 0 && owners.size() == 1) writer.say("It has also lost {}.", text::count(others, "other file"));
  if (owners.size() > 1) writer.say("In all, {} have lost {}.", text::listed(owners), text::count(others + 1, "file"));
  if (!finding.faults.empty() && writer.library() != writer.file())
    writer.say("{} is a link that leads to it.", writer.library());
}

void describe_lost_source(FindingWriter& writer) {
  const env::Package* wheel = writer.packages().owner;
  const std::string name = wheel == nullptr ? writer.file() : wheel->name;
  writer.headline(name + " can't be imported because its source folder is gone");
  writer.say("It is an editable install of {}, which has been moved or deleted.", writer.evidence().candidate);
  writer.advise(fmt::format("run `pip install -e .` where the source now is, or uninstall {}", name));
}

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const Finding& finding = writer.finding();
  if (!finding.evidence.candidate.empty()) return describe_lost_source(writer);
  const std::vector<std::string> owners = names_of_owners(env, finding.paths);
  const std::string file = writer.short_name(finding.path());
  if (finding.severity == Severity::none) {
    return writer.headline(fmt::format(
        "{} has lost {}. That is data, and only its code would tell if it is needed.", text::listed(owners),
        finding.paths.size() == 1 ? file : fmt::format("{} files, such as {}", finding.paths.size(), file)));
  }
  if (writer.packages().owner == nullptr) return writer.headline(file + " is not there");
  if (!scan::soft_link_to(env, finding.evidence.requester).empty() && env.disk().resolve(finding.path())) {
    writer.blame("the environment's binaries are links into a package cache");
    writer.say(
        "They were installed as soft links. macOS follows one such as {}, and looks for its libraries beside the file "
        "in the cache.",
        file);
    return writer.advise("turn off always_softlink, if your settings have it");
  }
  switch (how_it_went(env, finding)) {
    case How::deleted:
      return describe_deletion(writer, owners);
    case How::with_all_links:
      writer.headline(fmt::format("the environment has lost its links, {} in all", finding.paths.size()));
      writer.say("{} is one. A copy that leaves links out does that, as `rsync -r` does without -l.",
                 writer.with_owner(finding.path()));
      return writer.say("It breaks {}.", text::listed(owners));
    case How::with_its_cache:
      writer.headline(fmt::format("{} can't load because their files are links into a package cache that is gone",
                                  text::listed(owners)));
      writer.say(
          "They were installed as soft links, and the cache has been cleaned or moved since. That has broken {}.",
          text::count(finding.paths.size(), "link"));
      return writer.advise("turn off always_softlink, if your settings have it");
    case How::diverted:
      writer.headline(fmt::format("{} does not start this environment's python", file));
      return writer.say("It is a link to {}.", env.disk().link_target(finding.path()));
  }
}

}  // namespace

extern const Rule rule = {
    .name = "missing-file",
    .summary = "An installed package lists the file, and it is gone",
    .explanation = R"(The package's record says that the file was installed, but it is not on the disk. An
interrupted install, a clean-up tool, `pip uninstall`, or the removal of another
package that had the same file can do that. So can a copy that leaves links out, or
cleaning the cache of an environment that was installed with soft links. A binary
that is a soft link into the cache is reported too, since it looks for its libraries
there.

It is an error when the file is a program, a module, a library that something links,
or python or R code outside tests. Documentation, headers, tests and byte code may
be missing. So may the files of a package that pip has replaced.

The cure is to put the file back. `rpathfix fix` takes it from the package cache
if the copy there has the recorded hash. Otherwise reinstall that one package with
--force-reinstall; a plain install sees the record and does nothing.

It is tempting to copy a file of that name from elsewhere. It may be another build,
with other dependencies, and the package manager will not know.)",
    .claim = claim,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::missing_file
