#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/variables.h"
#include "env/environment.h"

namespace rpathfix::scan::python {

/// Where a top-level import is found.
struct Import {
  enum class Origin : std::uint8_t {
    variable,  ///< PYTHONPATH
    user_site,
    environment,
    editable,  ///< A .pth file of the environment leads to it.
  };
  std::string name;
  std::string path;  ///< The real path of a package's folder, or of a module.
  Origin origin = Origin::environment;
  std::string pth = {};     ///< The .pth file, if one leads to it.
  std::string hidden = {};  ///< The environment's own copy, if this one comes before it.
};

/// The sys.path that the environment's python would have, with what the finders of editable installs add.
class SearchPath {
 public:
  /// `environment` must outlive this.
  SearchPath(const env::Environment& environment, const Variables& variables, const std::string& cwd);

  /// What `import name` gets. A namespace package may have several parts, and so may an editable install.
  std::vector<Import> find(const std::string& name) const;

  /// What lies outside the environment and yet bears on it: its editable installs, and copies that hide its packages.
  const std::vector<Import>& outside() const { return outside_; }
  /// The wheel whose editable install has this file, or null.
  const env::Package* editable_owner(std::string_view real_path) const;
  /// The editable installs whose source is gone. They have no name.
  const std::vector<Import>& lost_sources() const { return lost_sources_; }

 private:
  void add_folder(const std::string& folder, Import::Origin origin, const std::string& pth = {});
  void add_site(const std::string& folder, Import::Origin origin);
  void add_finder(const std::string& code, Import::Origin origin, const std::string& pth);
  void find_outside();

  const env::Environment& environment_;
  std::vector<Import> folders_;  ///< With no name, in python's order.
  std::vector<Import> mapped_;   ///< By a finder.
  std::vector<Import> outside_;
  std::vector<Import> lost_sources_;
};

}  // namespace rpathfix::scan::python
