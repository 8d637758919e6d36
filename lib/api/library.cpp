#include "api/library.h"

#include <algorithm>
#include <map>

#include "api/access.h"
#include "api/archives.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/text.h"
#include "env/records/requirements.h"
#include "scan/load_graph.h"
#include "scan/roots/named_files.h"

namespace rpathfix {

struct Dependent::Data {
  std::string path;
  std::string package;
  std::vector<std::string> through;
  std::vector<std::string> required_by;
};

const std::string& Dependent::path() const { return data_->path; }
const std::string& Dependent::package() const { return data_->package; }
const std::vector<std::string>& Dependent::through() const { return data_->through; }
const std::vector<std::string>& Dependent::required_by() const { return data_->required_by; }

struct Library::Data {
  std::string path;
  std::string load_path;
  std::string package;
  std::string prefix;
  std::vector<Dependent> needed_by = {};
  std::string kind = "library";
  std::string environment = {};
};

const std::string& Library::path() const { return data_->path; }
const std::string& Library::load_path() const { return data_->load_path; }
const std::string& Library::package() const { return data_->package; }
const std::string& Library::prefix() const { return data_->prefix; }
const std::vector<Dependent>& Library::needed_by() const { return data_->needed_by; }
const std::string& Library::kind() const { return data_->kind; }
const std::string& Library::environment() const { return data_->environment; }

namespace api {
namespace {

/// The answers for one environment.
class Matches {
 public:
  Matches(const scan::ActivatedEnv& env, std::vector<Library>& all) : env_(env), all_(all) {}

  void add_libraries(const scan::LoadGraph& graph, const std::string& name) {
    for (const scan::NeededLibrary& needed : scan::libraries_named(env_, graph, name)) {
      const env::Package* provider = env_.owner(needed.path);
      detail::Access::DataOf<Library> data{needed.path, needed.load_path, provider == nullptr ? "" : provider->name,
                                           env_.prefix()};
      for (const scan::NeedingFile& file : needed.needed_by) {
        std::vector<std::string> through;
        for (auto link = file.through; link; link = needed.needed_by[*link].through)
          through.push_back(needed.needed_by[*link].path);
        data.needed_by.push_back(
            dependent(file.path, env_.owner(file.path), env_.home_of(file.path), std::move(through)));
      }
      add(std::move(data));
    }
  }

  /// The package of this name, or those that hold this import.
  void add_packages(const std::string& name) {
    const env::Environment& home = env_.environment();
    for (const env::Package* package : env_.named_files({name}).named_packages()) {
      detail::Access::DataOf<Library> data{.path = package->record,
                                           .load_path = "",
                                           .package = package->name,
                                           .prefix = env_.prefix(),
                                           .kind = "package"};
      for (const env::Package* requirer : home.packages().requirers_of(*package))
        data.needed_by.push_back(dependent(requirer->record, requirer, home, {}));
      add(std::move(data));
    }
  }

 private:
  Dependent dependent(const std::string& path, const env::Package* owner, const env::Environment& home,
                      std::vector<std::string> through) {
    detail::Access::DataOf<Dependent> data{path, owner == nullptr ? "" : owner->name, std::move(through), {}};
    if (owner != nullptr) {
      for (const env::Package* link : chains_.try_emplace(&home, home).first->second.from(*owner))
        data.required_by.push_back(link->name);
    }
    return detail::Access::make<Dependent>(std::move(data));
  }

  void add(detail::Access::DataOf<Library> data) {
    if (env_.subject().kind == scan::Subject::Kind::environment) data.environment = env_.environment().name();
    std::ranges::sort(data.needed_by, {}, &Dependent::path);
    all_.push_back(detail::Access::make<Library>(std::move(data)));
  }

  const scan::ActivatedEnv& env_;
  std::vector<Library>& all_;
  std::map<const env::Environment*, env::RequestChains> chains_;
};

}  // namespace

std::vector<Library> libraries_of(const Session& session, const std::string& name) {
  std::vector<Library> libraries;
  const bool is_path = text::contains(name, "/") && !name.starts_with('@');
  const auto add = [&](const scan::ActivatedEnv& env) {
    const std::size_t known = libraries.size();
    Matches matches(env, libraries);
    matches.add_libraries(*session.load_graph(env), is_path ? session.absolute(name) : name);
    if (libraries.size() == known && scan::may_be_name(name)) matches.add_packages(name);
  };
  if (const std::optional<ArchiveMember> member = is_path ? archive_member(session, name, false) : std::nullopt) {
    const scan::ActivatedEnv& env = *member->env;
    Matches(env, libraries).add_libraries(scan::load_graph_of(env), member->path.empty() ? member->name : member->path);
  } else if (is_path && !session.chooses_several()) {
    add(*session.envs().for_path(session.absolute(name)));
  } else if (!name.empty()) {
    for (const std::string& prefix : session.chosen_prefixes()) add(*session.envs().at(prefix));
  }
  if (libraries.empty())
    fail(errc::not_found, "no library, package or import is named '{}', and nothing asks for one", name);
  return libraries;
}

}  // namespace api

}  // namespace rpathfix
