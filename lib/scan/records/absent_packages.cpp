// A package with no record cannot be compared with the disk, so it must be missed in another way: by what requires it,
// by the history, or by files that no record lists. People remove packages by force to save room, and conda drops the
// record of one that pip has replaced. So an unmet requirement alone proves nothing, and a wheel may stand in.
#include "scan/records/absent_packages.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "env/formats/reading.h"
#include "scan/activated_env.h"
#include "scan/hosts/python.h"
#include "scan/hosts/python_imports.h"
#include "scan/hosts/r.h"
#include "scan/quirks.h"
#include "scan/records/half_linked.h"

namespace rpathfix::scan {
namespace {

using env::Package;
using Sign = AbsentPackage::Sign;

class AbsenceFinder {
 public:
  explicit AbsenceFinder(const ActivatedEnv& env)
      : env_(env), installed_(env.environment().packages()), site_(python::own_site_packages(env.environment())) {
    for (const env::UnreadableRecord& record : installed_.unreadable())
      unreadable_.insert(env::Dist::parse(path::leaf(record.path)).value_or(env::Dist()).name);
  }

  std::vector<AbsentPackage> run() && {
    std::map<std::string, std::vector<const Package*>> requiring;
    for (const Package* package : installed_.all()) {
      for (const std::string& name : is_conda_package(package) ? package->depends : std::vector<std::string>())
        requiring[name].push_back(package);
    }
    std::erase_if(requiring, [&](const auto& one) {
      return !is_absent(one.first) || has_quirk(one.first, Quirk::added_to_depends);
    });

    for (const auto& [name, packages] : requiring) add_if_interpreter(name, packages);
    for (AbsentPackage& half : half_linked_packages(env_)) {
      if (is_absent(half.package.name)) add(std::move(half));
    }
    for (const std::string& name : env_.environment().history().requested()) {
      if (std::optional<Package> build = is_absent(name) ? last_installed(name) : std::nullopt)
        add({std::move(*build), Sign::requested});
    }
    for (const auto& [name, packages] : requiring) {
      std::vector<std::string> broken = importers_of(name, packages);
      const Sign sign = broken.empty() ? Sign::required : Sign::imported;
      add({last_installed(name).value_or(Package{.name = name}), sign, std::move(broken)});
    }
    return std::move(absent_);
  }

 private:
  bool is_absent(const std::string& name) const {
    if (name.empty() || name.starts_with("__") || installed_.find(name) != nullptr || unreadable_.contains(name))
      return false;
    return std::ranges::none_of(installed_.wheels(),
                                [&](const Package* wheel) { return env::may_be_same_project(wheel->name, name); });
  }

  void add(AbsentPackage found) {
    const auto is_same = [&](const AbsentPackage& other) { return other.package.name == found.package.name; };
    if (std::ranges::none_of(absent_, is_same)) absent_.push_back(std::move(found));
  }

  std::optional<Package> last_installed(const std::string& name) const {
    const std::vector<env::Event> events = env_.environment().history().events_of(name);
    if (events.empty() || events.front().change->removed()) return std::nullopt;
    return events.front().change->new_package();
  }

  /// One file for each of the package's imports.
  std::vector<std::string> starts_of(const Package& package) const {
    std::map<std::string, std::string> by_import;
    for (const env::ListedFile file : installed_.files(package)) {
      const Need need = file.path.starts_with("lib/") ? need_for(file.path) : Need::spare;
      if (need != Need::code && need != Need::module) continue;
      std::string whole = path::join(env_.prefix(), file.path);
      std::string& start = by_import[python::top_level_folder(whole)];
      if (start.empty() || (starts_import(file.path) && !start.ends_with("/__init__.py"))) start = std::move(whole);
    }
    std::vector<std::string> starts;
    for (auto& [folder, start] : by_import) {
      if (env_.disk().resolve(start)) starts.push_back(std::move(start));
    }
    return starts;
  }

  void add_if_interpreter(const std::string& name, const std::vector<const Package*>& requiring) {
    const Setup& setup = env_.machine().setup();
    if (!env::is_one_of(name, {"python", "r-base"}) || !setup.host.empty() || setup.no_host) return;
    const std::string program = name == "python" ? env_.environment().python() : r::program_in(env_.prefix());
    // One that the history left installed may be there in part.
    const std::optional<Package> build = last_installed(name);
    if (env_.disk().resolve(program) && !build) return;
    AbsentPackage interpreter{build.value_or(Package{.name = name}), Sign::interpreter};
    for (const Package* package : requiring) append(interpreter.broken, starts_of(*package));
    if (!interpreter.broken.empty()) add(std::move(interpreter));
  }

  /// A cached build tells the names by which it is imported, if they are not like its own.
  bool may_provide(const std::string& package, const std::string& import_name) const {
    const auto has_it = [&](const Package& cached) { return cached.name == package; };
    const std::string start = path::join(path::below(site_, env_.prefix()).value_or(""), import_name);
    return env::may_be_same_project(package, import_name) ||
           std::ranges::any_of(env_.cache().with_file(start), has_it) ||
           std::ranges::any_of(env_.cache().with_file(start + ".py"), has_it);
  }

  std::vector<std::string> importers_of(const std::string& name, const std::vector<const Package*>& requiring) {
    std::vector<std::string> importers;
    for (const Package* package : requiring) {
      const auto [known, is_new] = unfound_.try_emplace(package);
      for (const std::string& start : is_new ? starts_of(*package) : std::vector<std::string>()) {
        if (start.ends_with(".py") && starts_import(path::below(start, env_.prefix()).value_or("")))
          known->second.emplace(start, python::unfound_imports(env_, start));
      }
      for (const auto& [start, imports] : known->second) {
        if (std::ranges::any_of(imports, [&](const std::string& one) { return may_provide(name, one); }))
          importers.push_back(start);
      }
    }
    return importers;
  }

  const ActivatedEnv& env_;
  const env::Packages& installed_;
  std::string site_;
  std::set<std::string> unreadable_;
  std::map<const Package*, std::map<std::string, std::set<std::string>>> unfound_;  ///< By the start of each import.
  std::vector<AbsentPackage> absent_;
};

}  // namespace

std::vector<AbsentPackage> absent_packages_of(const ActivatedEnv& env) {
  if (env.environment().kind() != env::Kind::conda || env.packaged() != nullptr) return {};
  return AbsenceFinder(env).run();
}

}  // namespace rpathfix::scan
