#include "dyld/message.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "dyld/checks/platform.h"
#include "dyld/search/search.h"
#include "macho/linkedit.h"

namespace rpathfix::dyld {
namespace {

constexpr std::string_view launch_prefix = "dyld[PID]: ";

/// macOS 11 lists only the files that it found and refused, after "Did find:".
std::string old_reason(const Search& search) {
  if (search.remark == Search::Remark::cut_short) return search.attempts.back().reason;
  std::string found;
  for (const Attempt& attempt : search.attempts) {
    if (attempt.reason == "no such file") continue;
    found += "\n\t" + (attempt.reason == old_relative_path_refusal ? "" : attempt.path + ": ") + attempt.reason;
  }
  return found.empty() ? "image not found" : "no suitable image found.  Did find:" + found;
}

/// macOS 11 looks up the real path only for a library that is not at its install name, and for a path that is not
/// plain. See dyld-852.2 ImageLoaderMachOCompressed.cpp, instantiateFromFile.
const std::string& old_real_path(const LoadedImage& image) {
  const std::string& opened = image.opened_as;
  const std::string& install_name = image.slice->install_name;
  const bool is_plain = opened.starts_with('/') && !text::contains(opened, "../");
  return is_plain && (install_name.empty() || opened == install_name) ? opened : image.path;
}

class MessageFormatter {
 public:
  MessageFormatter(const Trace& trace, const Profile& profile)
      : trace_(trace), profile_(profile), wording_(profile.wording()), old_(profile.has_old_loader()) {}

  std::string message() const {
    const auto is_silent = [](const Failure& failure) {
      return failure.kind == Failure::Kind::killed || failure.kind == Failure::Kind::program;
    };
    if (trace_.loads || std::ranges::any_of(trace_.failures, is_silent)) return "";
    std::string body;
    for (const Failure& failure : trace_.failures) {
      if (failure.lazy) continue;
      if (!profile_.joins_failures()) body.clear();
      body += describe(failure);
    }
    if (trace_.searches.empty() || trace_.searches.front().kind != Search::Kind::dlopen) {
      return std::string(old_ ? "dyld: " : launch_prefix) + body;
    }
    return fmt::format("dlopen({}, {}): {}", trace_.searches.front().load_path, old_ ? "2" : "0x0002", body);
  }

 private:
  std::string describe(const Failure& failure) const {
    if (failure.kind == Failure::Kind::symbol) return old_ ? old_symbol(failure) : symbol(failure);
    if (failure.kind != Failure::Kind::library) return failure.attempt.reason;
    const Search& search = trace_.searches[*failure.search];
    std::string why = old_ ? old_reason(search) : reason(search);
    if (search.kind == Search::Kind::dlopen) return why;
    if (search.kind == Search::Kind::dependency) {
      const LoadedImage& requester = trace_.images[*search.requester];
      return fmt::format("Library not loaded: {}\n  Referenced from: {}{}\n  Reason: {}", quoted_path(search.load_path),
                         old_ ? old_real_path(requester) : named(requester), too_new(requester), why);
    }
    if (old_) return fmt::format("could not load inserted library '{}' because {}\n", search.load_path, why);
    return fmt::format("terminating because inserted dylib '{0}' could not be loaded: {1}\n{2}{1}", search.load_path,
                       why, launch_prefix);
  }

  /// The list of places tried, or why there was nowhere to look.
  std::string reason(const Search& search) const {
    std::string text;
    for (const Attempt& attempt : search.attempts) {
      text += fmt::format("{}'{}' ({})", text.empty() ? "tried: " : ", ", profile_.printed_path(attempt.path),
                          attempt.reason);
    }
    if (search.remark == Search::Remark::at_paths_forbidden) {
      return text + ", (security policy does not allow @ path expansion)";
    }
    if (search.remark == Search::Remark::no_rpaths && profile_.says_no_rpaths_found()) return "no LC_RPATH's found";
    if (search.remark == Search::Remark::no_usable_rpaths && profile_.says_no_rpaths_used()) {
      return "no LC_RPATH's used.  They may be invalid, eg, not start with '@loader_path' or '@executable_path'";
    }
    return text;
  }

  std::string symbol(const Failure& failure) const {
    const LoadedImage& importer = trace_.images[*failure.image];
    const std::string name = profile_.quoted_name(failure.symbol);
    if (failure.ordinal == macho::ordinal::flat_lookup) return "symbol not found in flat namespace " + name;
    const std::string start = fmt::format("Symbol not found: {}\n  Referenced from: {}",
                                          wording_ == Wording::quoted ? name : failure.symbol, named(importer));
    if (failure.ordinal == macho::ordinal::weak_lookup) {
      if (!profile_.names_weak_importer()) return "weak-def symbol not found " + name;
      return start + "\n  Expected as weak-def export from some loaded dylib";
    }
    const std::string library =
        failure.expected_in ? named(trace_.images[*failure.expected_in]) : named({.path = "unknown"});
    return fmt::format("{}{}\n  Expected in: {}{}", start, too_new(importer),
                       wording_ == Wording::with_uuids ? "    " : "", library);
  }

  /// The wording of macOS 11. See dyld-852.2 ImageLoaderMachOCompressed.cpp, resolve. Its reader of bind opcodes adds
  /// the importer's path.
  std::string old_symbol(const Failure& failure) const {
    const LoadedImage& importer = trace_.images[*failure.image];
    const std::string& from = importer.opened_as;
    const std::string end = macho::LinkEdit(importer.slice->layout).has_bind_opcodes ? " in " + from : "";
    if (failure.ordinal > 0 && !failure.expected_in) {
      return fmt::format("can't resolve symbol {} in {} because dependent dylib {} could not be loaded{}",
                         failure.symbol, from, trace_.searches[*failure.search].load_path, end);
    }
    std::string note;
    std::string library = failure.ordinal == macho::ordinal::weak_lookup ? "weak" : "flat namespace";
    if (failure.expected_in) {
      library = trace_.images[*failure.expected_in].opened_as;
      const Version minos = platform_of(*importer.slice).minos;
      if (minos > profile_.macos())
        note = fmt::format(" (which was built for Mac OS X {}.{})", minos.first(), minos.second());
    }
    return fmt::format("Symbol not found: {}\n  Referenced from: {}{}\n  Expected in: {}\n{}", failure.symbol, from,
                       note, library, end);
  }

  std::string quoted_path(const std::string& path) const {
    return wording_ == Wording::quoted ? "'" + profile_.printed_path(path) + "'" : path;
  }

  std::string named(const LoadedImage& image) const {
    if (wording_ != Wording::with_uuids) return quoted_path(image.path);
    return fmt::format("<{}> {}", uuid_of(image.slice), image.path);
  }

  std::string too_new(const LoadedImage& image) const {
    const Version minos = platform_of(*image.slice).minos;
    if (wording_ != Wording::with_uuids || minos <= profile_.macos()) return "";
    return fmt::format(" (built for macOS {} which is newer than running OS)", minos.str());
  }

  const Trace& trace_;
  const Profile& profile_;
  Wording wording_;
  bool old_;
};

}  // namespace

std::string message_for(const Trace& trace, const Profile& profile) {
  return MessageFormatter(trace, profile).message();
}

std::string message_for_invalid_program(const Attempt& attempt) {
  return fmt::format("{0}{1} in {2}\n{0}{1}", launch_prefix, attempt.reason, attempt.file);
}

}  // namespace rpathfix::dyld
