#include "explain/text_writer.h"

#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "cure/client_damage.h"
#include "diagnose/names.h"
#include "diagnose/rule.h"
#include "diagnose/text/path_shapes.h"
#include "env/places/locations.h"

namespace rpathfix::explain {
namespace {

std::vector<diagnose::Place> places_in(const paste::LoaderError& error) {
  using Outcome = diagnose::Place::Outcome;
  std::vector<diagnose::Place> places;
  std::set<std::string> seen;
  for (const paste::Tried& tried : error.tried) {
    if (tried.path.starts_with("/System/Volumes/Preboot/Cryptexes/")) continue;
    std::string folder(path::parent(tried.path));
    folder = folder.empty() ? "." : path::is_absolute(folder) ? path::normalize(folder) : folder;
    if (!seen.insert(folder).second) continue;
    places.push_back({folder, tried.reason.starts_with("no such file") ? Outcome::absent : Outcome::refused});
  }
  return places;
}

}  // namespace

TextWriter::TextWriter(const paste::LoaderError& error, const scan::Machine& machine)
    : error_(error), machine_(machine), asker_(error.referenced_from) {
  Finding& finding = found_.finding;
  finding.evidence = {.library = library_in(error), .symbol = error.symbol, .requester = error.referenced_from};
  if (asker_.empty() && error.dlopen != library()) asker_ = error.dlopen;
  if (!asker_.empty()) finding.paths = {asker_};
  const std::string& affected = error.dlopen.empty() ? error.referenced_from : error.dlopen;
  if (!affected.empty()) finding.affected = {affected};
  for (const std::string& path : {affected, error.referenced_from, prefix_of_host(error) + "/bin/"}) {
    if (found_.prefix.empty()) found_.prefix = prefix_by_shape(path);
  }
  found_.description.places = places_in(error);
}

std::string TextWriter::leaf() const { return library().empty() ? "a library" : std::string(path::leaf(library())); }

bool TextWriter::is_in_conda() const { return looks_like_conda(prefix()); }

bool TextWriter::is_in_root() const { return is_in_conda() && env::root_of(prefix()) == prefix(); }

std::string TextWriter::short_name(std::string_view path) const { return path::shortened(path, prefix()); }

void TextWriter::blame(std::string_view reason) {
  const std::vector<std::string>& affected = found_.finding.affected;
  headline(diagnose::cannot_load(affected.empty() ? "the program" : diagnose::everyday_name(affected.front()), "can't",
                                 reason));
}

void TextWriter::advise(std::optional<cure::Cure> cure) {
  constexpr std::size_t most = 3;
  if (cure && found_.description.advice.size() < most)
    found_.description.advice.push_back({cure->purpose, cure->steps});
}

std::optional<env::ChannelSettings> TextWriter::channel_settings() const {
  const fs::Resolved& real = machine_.disk().resolve(prefix());
  if (!real.is_folder()) return std::nullopt;
  return env::ChannelSettings(machine_.environment(real.path), machine_.variables(), env::Client::conda);
}

std::string TextWriter::conda_forge() const {
  const std::optional<env::ChannelSettings> settings = channel_settings();
  return settings ? settings->spelling_of("conda-forge") : "conda-forge";
}

bool TextWriter::advise_conda(const std::string& purpose, const cure::Words& arguments) {
  if (!is_in_conda()) return false;
  // A command needs the whole prefix, and pixi's needs its workspace.
  if (is_shortened(prefix() + "/") || text::contains(prefix(), "/.pixi/")) {
    advise(purpose + ", in that environment");
    return true;
  }
  // In the root of an installation, what fails may be a part of conda.
  const cure::ClientDamage damage = is_in_root()
                                        ? cure::damage_from({error_.dlopen, error_.referenced_from, error_.library})
                                        : cure::ClientDamage::none;
  const bool stands_in = damage == cure::ClientDamage::client;
  cure::Words command = {stands_in ? "micromamba" : "conda", "install", "-p", prefix()};
  if (damage == cure::ClientDamage::solver) append(command, {"--solver", "classic"});
  const std::optional<env::ChannelSettings> settings = channel_settings();
  const std::string channel = settings ? settings->option_for("conda-forge", true) : "conda-forge";
  if (!channel.empty()) append(command, {"-c", channel});
  append(command, arguments);
  if (damage != cure::ClientDamage::none && found_.description.advice.empty())
    say("{}", cure::remark_on(damage, stands_in));
  advise(cure::Cure{purpose, {std::move(command)}});
  return true;
}

TextOnlyFinding TextWriter::finished() && {
  Finding& finding = found_.finding;
  // A message may be cut off before the name of its symbol.
  diagnose::Evidence evidence = finding.evidence;
  if (error_.kind == paste::LoaderError::Kind::symbol_not_found && evidence.symbol.empty()) evidence.symbol = "?";
  finding.rule = &diagnose::rule_for(evidence);
  if (finding.affected == std::vector{library()} && evidence.outcome == dyld::Outcome::absent) finding.affected.clear();
  return std::move(found_);
}

}  // namespace rpathfix::explain
