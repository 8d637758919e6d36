#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "env/records/package.h"

/// The files of a dist-info folder, which pip and uv write for each wheel. Before 23.1, pip could write an
/// egg-info folder for what it built from source, and that counts as a wheel too.
namespace rpathfix::env {

/// From the texts of METADATA (an egg's PKG-INFO) and INSTALLER. The folder's name stands in for what they leave out.
Package package_in_dist_info(const std::string& folder, std::string_view metadata, std::string_view installer);

/// From the text of RECORD, whose paths start at `site_packages`. Those outside `prefix` are left out.
std::vector<RecordedFile> files_in_wheel_record(std::string_view record, std::string_view site_packages,
                                                std::string_view prefix);

/// A RECORD with no hashes that lists these paths, for a dist-info folder in lib/pythonX.Y/site-packages.
std::string wheel_record_of(const std::vector<RecordedFile>& files);

/// From the text of installed-files.txt, whose paths start at the folder `egg_info`.
std::vector<RecordedFile> files_in_egg_list(std::string_view list, std::string_view egg_info, std::string_view prefix);

}  // namespace rpathfix::env
