#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "scan/roots/root.h"

namespace rpathfix::scan {

/// What an import name such as "scipy.linalg", or a package name such as "scikit-learn", stands for in one environment.
class NamedFiles {
 public:
  /// The environment must outlive this.
  NamedFiles(const ActivatedEnv& env, const std::vector<std::string>& names);

  /// False if the environment has nothing by any of the names.
  bool is_known() const { return !starts_.empty() || !packages_.empty() || names_absent_package_; }
  /// The packages that are named or hold what is, and then those that they require.
  const std::vector<const env::Package*>& packages() const { return packages_; }

  /// The first kind alone.
  const std::vector<const env::Package*>& named_packages() const { return named_packages_; }
  /// Whether it is one of the named package's or subpackage's own files.
  bool is_own(const std::string& path) const;
  /// Whether it is that, or a module of a package that is required.
  bool covers(const Root& root) const;
  /// Whether it is a file of a package that is required.
  bool is_required(const std::string& path) const { return required_.contains(path); }
  /// Whether one of the names stands for python code.
  bool is_for_python() const;
  /// The imports, named or required, that python finds outside the environment.
  const std::vector<python::Import>& outside() const { return outside_; }

 private:
  /// Absolute paths. Those from the environment's records are not copied, since there are tens of thousands.
  class PathSet {
   public:
    explicit PathSet(std::string prefix) : prefix_(std::move(prefix)) {}

    void add_recorded(std::string_view relative) { recorded_.insert(relative); }
    void add(std::string path) { others_.insert(std::move(path)); }
    bool contains(const std::string& path) const;
    bool has_any_starting_with(std::string_view relative) const;

   private:
    std::string prefix_;
    std::unordered_set<std::string_view> recorded_;
    std::set<std::string> others_;
  };

  void add_import(const std::string& name);
  void add_outside();
  void add_package(const env::Package& package, bool with_its_files);

  /// The environment's package that has a file, or null.
  const env::Package* owner_of(const std::string& file) const;
  void add_files(const env::Package& package, PathSet& to) const;

  const ActivatedEnv& env_;
  /// The environment's own records leave out the paths that are not in its prefix, so these are read apart.
  std::string linked_site_;
  std::optional<env::Packages> linked_packages_;
  std::vector<std::string> starts_;  ///< Those of ImportedFiles.
  PathSet own_;
  PathSet required_;
  std::vector<const env::Package*> named_packages_;
  std::set<const env::Package*> known_packages_;
  std::vector<const env::Package*> packages_;
  std::vector<python::Import> outside_;
  bool names_absent_package_ = false;
};

/// Whether an argument has the form of such a name, and not that of a path.
bool may_be_name(std::string_view argument);

}  // namespace rpathfix::scan
