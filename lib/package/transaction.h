#pragma once

#include <memory>
#include <string>
#include <vector>

#include "env/environment.h"
#include "fs/file_view.h"
#include "package/local_packages.h"
#include "package/unpack.h"

namespace rpathfix::package {

/// A change to the conda packages of one environment.
struct Transaction {
  std::vector<const Package*> unlink;  ///< Installed ones, including those that `link` replaces.
  std::vector<LocalPackage> link;      ///< With their files.
  /// To be linked too, but their files are not on this disk. An installed package of the same name stays in its place.
  std::vector<Package> unseen;
};

/// The disk as a client on a Mac would leave it, in memory: files and records removed and added, the prefix written
/// in, binaries signed again, and noarch python packages placed in site-packages. No script is run.
std::shared_ptr<const fs::FileView> lay_over(const Environment& environment, const Transaction& transaction);

/// The same for an archive, in place of any installed package of its name. Its binaries are not signed again: that
/// would take longer than unpacking them, and the result is known.
struct LaidArchive {
  std::shared_ptr<const fs::FileView> view;
  std::vector<std::string> files;        ///< Where its files and links now lie, sorted.
  std::vector<std::string> with_prefix;  ///< The files of any of the archives that had the prefix written in, sorted.
};

/// The `required` archives are linked before it.
LaidArchive lay_over(const Environment& environment, const Unpacked& archive,
                     const std::vector<const Unpacked*>& required);

}  // namespace rpathfix::package
