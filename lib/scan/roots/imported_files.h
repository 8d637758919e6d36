#pragma once

#include <string>
#include <vector>

#include "scan/hosts/python_path.h"

namespace rpathfix::scan {

class ActivatedEnv;

/// Where an import such as "scipy.linalg", or an R package, lies on the disk. No record is read for this.
struct ImportedFiles {
  std::vector<std::string> starts;  ///< Of the real paths of what it names: a folder and a slash, or a whole file.
  /// Its files that may be code, and the python files that start it. Some may be links, or not be there.
  std::vector<std::string> files;
  std::vector<python::Import> outside;  ///< Its copies that python finds outside the environment.
  bool is_for_r = false;
};

ImportedFiles imported_files(const ActivatedEnv& env, const std::string& name);

}  // namespace rpathfix::scan
