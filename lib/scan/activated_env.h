#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/memo.h"
#include "env/records/packages.h"
#include "env/settings/activation.h"
#include "package/cache.h"
#include "scan/hosts/python_path.h"
#include "scan/machine.h"
#include "scan/prefix_holders.h"
#include "scan/records/absent_packages.h"
#include "scan/records/losses.h"
#include "scan/roots/inventory.h"
#include "scan/subject.h"

namespace rpathfix::scan {

class NamedFiles;

/// One environment on one machine, activated: all that a rule may ask about. Threads may share it.
class ActivatedEnv {
 public:
  /// `prefix` is a real path: that of an environment, or else of the folder that holds the subject.
  ActivatedEnv(std::shared_ptr<const Machine> machine, const std::string& prefix, Subject subject = {});

  /// The same environment with other files, as after a repair.
  std::shared_ptr<const ActivatedEnv> with_view(std::shared_ptr<const fs::FileView> view,
                                                bool with_symbols = false) const;

  /// The same environment under other assumptions.
  std::shared_ptr<const ActivatedEnv> with_setup(Setup setup) const;

  /// Another environment on the same machine.
  std::shared_ptr<const ActivatedEnv> beside(const std::string& real_prefix) const;

  /// The base of a venv that imports its packages too, or null.
  std::shared_ptr<const ActivatedEnv> shared_base() const;

  const Machine& machine() const { return *machine_; }
  const fs::Disk& disk() const { return machine_->disk(); }
  const env::Environment& environment() const { return environment_; }
  const std::string& prefix() const { return environment_.prefix(); }
  const Subject& subject() const { return subject_; }
  bool loose() const { return subject_.kind == Subject::Kind::loose_files; }
  bool is_shipment() const { return subject_.kind == Subject::Kind::shipment; }
  /// Null unless the subject has yet to ship.
  const Packaged* packaged() const { return subject_.packaged.get(); }
  /// Whether `fix` writes here. A python installation is left to what installed it.
  bool may_be_repaired() const { return !loose() && !is_shipment() && environment_.kind() != env::Kind::python; }

  /// Whether it was made for Linux, and so is not ours to judge.
  bool is_for_linux() const;

  /// With the variables of the activated environment.
  const dyld::Settings& settings() const { return settings_; }
  const std::vector<env::Setting>& activation() const { return activation_; }
  /// The real path of the program that opens modules, or "" if there is none.
  const std::string& host() const { return host_; }

  const Inventory& inventory() const;
  /// That of a real folder outside the environment.
  const Inventory& inventory_of(const std::string& real_folder, std::size_t depth) const;
  const python::SearchPath& python_path() const;
  const NamedFiles& named_files(const std::vector<std::string>& names) const;
  /// lost_files_of(), absent_packages_of(), packing_of() and prefix_holders_of().
  const std::vector<LostFile>& lost_files() const;
  const std::vector<AbsentPackage>& absent_packages() const;
  const Packing& packing() const;
  const std::vector<PrefixHolder>& prefix_holders() const;
  const package::Cache& cache() const;
  /// The real prefixes of the other environments on this machine.
  const std::vector<std::string>& neighbours() const;

  /// Whether a real path is part of this environment, which its envs/ and pkgs/ are not.
  bool holds(const std::string& real_path) const;
  /// The environment that holds a path, or this one if none does. A venv's libraries lie in its base.
  const env::Environment& home_of(const std::string& path) const;
  /// The packages that list a path, in whichever environment holds it.
  std::vector<env::Owner> owners(const std::string& path) const;
  /// Among several, the one whose file it now is. The source of an editable install is its wheel's.
  const env::Package* owner(const std::string& path) const;
  /// The owner whose recorded hash the file has, if any.
  const env::Package* owner_with_matching_hash(const std::string& real_path) const;

  /// The real paths of the regular files, named as libraries, that a package of this environment installed.
  const std::vector<std::string>& libraries_of(const env::Package& package) const;

 private:
  std::shared_ptr<const Machine> machine_;
  const env::Environment& environment_;
  Subject subject_;
  std::vector<env::Setting> activation_;
  dyld::Settings settings_;
  std::string host_;
  Lazy<std::unique_ptr<const Inventory>> inventory_;
  Memo<std::string, std::unique_ptr<const Inventory>> other_inventories_;
  Lazy<python::SearchPath> python_path_;
  Memo<std::string, std::shared_ptr<const NamedFiles>> named_files_;
  Lazy<std::vector<LostFile>> lost_files_;
  Lazy<std::vector<AbsentPackage>> absent_packages_;
  Lazy<Packing> packing_;
  Lazy<std::vector<PrefixHolder>> prefix_holders_;
  Lazy<std::unique_ptr<const package::Cache>> cache_;
  Lazy<std::vector<std::string>> neighbours_;
  Memo<std::string, bool> held_;
  Memo<const env::Package*, std::vector<std::string>> libraries_;
};

using ActivatedEnvPtr = std::shared_ptr<const ActivatedEnv>;

}  // namespace rpathfix::scan
