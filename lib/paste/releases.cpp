// Only what is present counts. A missing UUID proves nothing, since web pages swallow it as a tag.

#include "paste/releases.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace rpathfix::paste {
namespace {

constexpr Version last_11 = Version::of(11, 7);
constexpr Version last_12 = Version::of(12, 7);
constexpr Version last_15 = Version::of(15, 7);
constexpr auto last_releases = std::to_array<Version>(
    {Version::of(10, 15), last_11, last_12, Version::of(13, 7), Version::of(14, 8), last_15, Version::of(26, 7)});

constexpr Releases since(std::uint32_t first, std::uint32_t second = 0) { return {Version::of(first, second), {}}; }
constexpr Releases until(Version newest) { return {{}, newest}; }

struct Wording {
  std::string_view words;
  Releases releases;
};

/// Words in a reason or a tried path, from the source of each release of dyld.
constexpr auto wordings = std::to_array<Wording>({
    {"image not found", until(last_11)},
    {"no suitable image found", until(last_11)},
    {"Incompatible library version", until(last_11)},
    {"need 'arm64e')", {Version::of(12), Version::of(12, 4)}},
    {"need 'x86_64h')", {Version::of(12), Version::of(12, 4)}},
    {"(have (", {Version::of(12, 5), last_12}},
    {"/Preboot/Cryptexes/OS", since(13)},
    {"/Preboot/Cryptexes/OS@", {Version::of(13), Version::of(13, 2)}},
    {"not in dyld cache", since(13)},
    {"need 'arm64')", {Version::of(13), Version::of(14, 3)}},
    {"no LC_RPATH's found", since(14)},
    {"need 'arm64e' or 'arm64')", {Version::of(14, 4), last_15}},
    {"no LC_RPATH's used", since(15)},
    {"duplicate LC_RPATH", since(15, 4)},
    {"duplicate linked dylib", since(15, 4)},
    {"missing LC_UUID", since(15, 4)},
    {"missing LC_LOAD_DYLIB", since(15, 4)},
    {"slice is not valid mach-o", since(15, 4)},
    {"missing lazy symbol called", since(15, 4)},
    {"'arm64e.v1'", since(26)},
    {"has a zero-fill section type", since(27)},
    {"mis-aligned LINKEDIT string pool", since(27)},
});

void narrow(Releases& range, const Releases& by) {
  if (by.oldest) range.oldest = std::max(range.oldest.value_or(*by.oldest), *by.oldest);
  if (by.newest) range.newest = std::min(range.newest.value_or(*by.newest), *by.newest);
}

void narrow_by_words(Releases& range, std::string_view words) {
  for (const Wording& wording : wordings) {
    if (text::contains(words, wording.words)) narrow(range, wording.releases);
  }
}

/// The newest release that a file built for `version` is too new for.
Releases before(Version version) {
  if (version.third() > 0) return until(Version::of(version.first(), version.second()));
  if (version.second() > 0) return until(Version::of(version.first(), version.second() - 1));
  Releases range;
  for (const Version last : last_releases) {
    if (version.first() == last.first() + 1 || (last == last_15 && version.first() == 26)) range = until(last);
  }
  return range;
}

/// From macOS 13 on, the fallback to /usr/lib adds "not in dyld cache".
bool ends_as_on_macos_12(const std::vector<Tried>& tried) {
  return tried.size() >= 2 && tried[tried.size() - 2].path.starts_with("/usr/local/lib/") &&
         tried.back().path.starts_with("/usr/lib/") && tried.back().reason == "no such file";
}

void narrow_by_message(Releases& range, const Message& message) {
  const LoaderError& error = message.error;
  const Spelling& spelling = message.spelling;
  if (spelling.old_loader) narrow(range, until(last_11));
  if (spelling.new_loader) narrow(range, since(12));
  if (spelling.quoted) narrow(range, {Version::of(12, 5), last_12});
  if (spelling.uuid) narrow(range, since(13));
  if (spelling.weak_def_export) narrow(range, since(15));
  if (error.built_for) narrow(range, before(error.built_for->as_macos()));
  if (ends_as_on_macos_12(error.tried)) narrow(range, until(last_12));
  narrow_by_words(range, error.reason);
  for (const Tried& tried : error.tried) {
    narrow_by_words(range, tried.path);
    narrow_by_words(range, tried.reason);
  }
}

bool holds(const Releases& range, Version version) {
  const Version release = Version::of(version.first(), version.second());
  return range.oldest.value_or(release) <= release && release <= range.newest.value_or(release);
}

}  // namespace

Releases releases_of(std::span<const Message> messages, std::optional<Version> stated) {
  Releases range;
  for (const Message& message : messages) narrow_by_message(range, message);
  if (range.oldest && range.newest && *range.oldest > *range.newest) return {};
  return stated && holds(range, *stated) ? Releases{stated, stated} : range;
}

}  // namespace rpathfix::paste
