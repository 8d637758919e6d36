#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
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
  void add_import(const std::string& name);
  void add_outside();
  void add_start(const std::string& start, std::vector<const env::Package*>& owners);
  void add_package(const env::Package& package, bool with_its_files);

  /// The environment's package that has a file, or null.
  const env::Package* owner_of(const std::string& file) const;
  std::vector<std::string> files_of(const env::Package& package) const;

  const ActivatedEnv& env_;
  /// The environment's own records leave out the paths that are not in its prefix, so these are read apart.
  std::string linked_site_;
  std::optional<env::Packages> linked_packages_;
  std::vector<std::string> starts_;  ///< Of the paths of what an import names: a folder and a slash, or a whole file.
  std::set<std::string> own_;
  std::set<std::string> required_;
  std::vector<const env::Package*> packages_;
  std::vector<python::Import> outside_;
  bool names_absent_package_ = false;
};

/// Whether an argument has the form of such a name, and not that of a path.
bool may_be_name(std::string_view argument);

}  // namespace rpathfix::scan
