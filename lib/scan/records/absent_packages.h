#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "env/records/package.h"

namespace rpathfix::scan {

class ActivatedEnv;

/// A conda package that has no record, though something shows that it should be installed.
struct AbsentPackage {
  enum class Sign : std::uint8_t {
    interpreter,  ///< It is python or R, and packages for it are installed.
    half_linked,  ///< Some of a cached build's files are in place.
    requested,    ///< The user asked for it, and the history last installed it.
    imported,     ///< A package requires it, and imports it whenever it is imported itself.
    required,     ///< A package requires it, and nothing is known to fail for want of it.
  };
  env::Package package;  ///< With a version and a build, as far as the sign tells them.
  Sign sign = Sign::required;
  std::vector<std::string> broken = {};  ///< The files that start the imports which fail.
};

/// Each once, with the first of the signs that it has.
std::vector<AbsentPackage> absent_packages_of(const ActivatedEnv& env);

}  // namespace rpathfix::scan
