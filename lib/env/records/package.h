#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::env {

/// `conda` stands for every conda client. `pip` also stands for installers that are not listed here.
enum class Installer : std::uint8_t { conda, pip, uv, pixi };

/// A conda package or a wheel. A field that its record does not give is empty.
struct Package {
  std::string name;
  std::string version;
  std::string build;
  /// Channel::name, such as "conda-forge" or "pkgs/main"; "pypi" for a wheel.
  std::string channel;
  /// Channel::argument: a name, or a URL without credentials.
  std::string channel_argument;
  std::string subdir;  ///< "osx-arm64", "noarch" and so on.
  Installer installer = Installer::conda;
  std::vector<std::string> depends;        ///< Names alone, one for each of `specs`.
  std::vector<std::string> specs;          ///< As written: "libopenblas >=0.3.30,<1.0a0".
  std::vector<std::string> constrains;     ///< Specs that hold only if their package is installed.
  std::vector<std::string> cache_folders;  ///< Where it was extracted when it was installed. They may be gone.
  std::string record;                      ///< The file in conda-meta, or the dist-info folder.
  bool is_noarch_python = false;           ///< Its files are placed in site-packages as it is installed.
  bool was_requested = false;              ///< The record says that the user asked for it. The history says so of more.
  std::int64_t timestamp = 0;              ///< When it was built, in seconds since 1970.
  std::uint64_t size = 0;                  ///< Of its archive.

  bool is_wheel() const { return installer != Installer::conda; }
  /// "name-version-build", or for a wheel "name-version".
  std::string dist() const { return name + "-" + version + (build.empty() ? "" : "-" + build); }
  /// The end of the build string: "openblas" of "20_osxarm64_openblas".
  std::string variant() const { return build.substr(build.rfind('_') + 1); }
  /// The first of `specs` that is about the package `dependency`, or "".
  std::string spec_for(std::string_view dependency) const;
};

/// False for null, which stands for a file that no package owns.
inline bool is_conda_package(const Package* package) {
  return package != nullptr && package->installer == Installer::conda;
}

/// What a package says about one of its paths.
struct RecordedFile {
  enum class Type : std::uint8_t { file, link, folder };
  enum class Mode : std::uint8_t { text, binary };

  std::string path;        ///< Relative to the prefix, normal, and contained in it.
  Type type = Type::file;  ///< Old records and wheels call everything a file.
  /// In the package, in lower-case hexadecimal. Clients disagree about a link's hashes, so a link has none here.
  std::string sha256;
  std::string sha256_in_prefix;  ///< After the prefix was written in.
  std::string placeholder;       ///< The text that stands for the prefix. mamba does not record it.
  Mode mode = Mode::text;        ///< How the placeholder is replaced.

  /// The hash that the installed file should have, or "" if none was recorded.
  const std::string& expected_sha256() const { return sha256_in_prefix.empty() ? sha256 : sha256_in_prefix; }
  bool had_prefix_written_in() const {
    return !placeholder.empty() || (!sha256.empty() && expected_sha256() != sha256);
  }
};

/// "name-version-build", which names a record, a folder in the cache and a line of the history.
struct Dist {
  std::string name;
  std::string version;
  std::string build;

  /// Splits at the last two hyphens.
  static std::optional<Dist> parse(std::string_view text);
};

/// The package that a conda spec or a pip requirement is about: "numpy" for "conda-forge::numpy >=1.20".
std::string name_in_spec(std::string_view spec);

/// "3.4" of "3.4.2".
inline std::string_view series_of(std::string_view version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

/// A name as pip compares it: in lower case, with "-" for "_" and ".".
std::string canonical_name(std::string_view name);

inline bool same_package_name(std::string_view a, std::string_view b) { return canonical_name(a) == canonical_name(b); }

/// Whether conda and pip may mean one project by two names, as by pytorch and torch, or matplotlib-base and matplotlib.
bool may_be_same_project(std::string_view a, std::string_view b);

}  // namespace rpathfix::env
