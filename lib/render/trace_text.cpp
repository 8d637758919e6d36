// A trace as a tree. A library's own needs hang below the search that first found it, and any later search for it
// is one line, so the text grows with the number of searches whatever the graph.

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <fmt/format.h>

#include "base/path.h"
#include "base/text.h"
#include "render/searches.h"
#include "render/text.h"
#include "rpathfix/render.h"

namespace rpathfix {
namespace render {
namespace {

class TreePrinter {
 public:
  TreePrinter(const Trace& trace, const TextOptions& options)
      : trace_(trace), style_(options.color), verbose_(options.verbose) {
    std::unordered_set<std::string_view> found = {trace_.program()};
    for (const Search& search : trace_.searches()) {
      if (!search.found().empty() && found.insert(search.found()).second) first_finds_.insert(&search);
      if (search.kind() == "dlopen") {
        opened_.push_back(&search);
      } else if (verbose_ || !is_routine(search)) {
        needs_[search.referenced_from().empty() ? trace_.program() : search.referenced_from()].push_back(&search);
      }
    }
    for (const Failure& failure : trace_.all_failures()) {
      if (failure.kind() == "library") continue;
      faults_[failure.kind() == "program" ? trace_.program() : failure.referenced_from()].push_back(&failure);
    }
  }

  std::string print() && {
    if (!trace_.prefix().empty()) out_ += fmt::format("environment  {}\n\n", Style::plain(trace_.prefix()));
    if (!trace_.program().empty()) {
      out_ += style_.bold(shown(trace_.program())) + (!opened_.empty() ? style_.dim("  [the host]") : "") + "\n";
      print_below(trace_.program());
    }
    std::size_t plain = 0;
    for (const Search* search : opened_) {
      const bool is_plain =
          !search->found().empty() && needs_[search->found()].empty() && faults_[search->found()].empty();
      if (is_plain && opened_.size() > 1 && !verbose_) {
        ++plain;
      } else {
        print_opened(*search);
      }
    }
    if (plain > 0)
      out_ += fmt::format("and {} with nothing but system libraries; -v lists them\n", text::count(plain, "module"));
    if (text::contains(out_, "[rpath ")) out_ += "\n" + wrapped(rpath_in_words, "");
    print_verdict();
    return std::move(out_);
  }

  std::string line_of(const Failure& failure) const {
    const std::string& file = failure.kind() == "program" ? trace_.program() : failure.referenced_from();
    return fmt::format("{}: {}\n", Style::plain(shown(file)), fault_line(failure));
  }

 private:
  /// Deeper levels are not indented further, or a long chain would make the text quadratic.
  static constexpr std::size_t most_indented = 32;
  static constexpr std::size_t most_faults = 10;

  struct Branch {
    const Search* search;
    std::string indent;
    std::size_t depth;
    bool last;
  };

  std::string_view shown(std::string_view real_path) const {
    if (verbose_ || trace_.prefix().empty()) return real_path;
    return path::below(real_path, trace_.prefix()).value_or(real_path);
  }

  void print_opened(const Search& search) {
    if (search.found() == search.load_path()) {
      out_ += style_.bold(shown(search.found())) + style_.dim("  [dlopen]") + "\n";
    } else {
      out_ += "dlopen " + headline(search) + "\n";
      print_attempts(search, "");
    }
    if (first_finds_.contains(&search)) print_below(search.found());
  }

  void print_below(const std::string& root) {
    std::vector<Branch> pending;
    open(root, "", 0, pending);
    while (!pending.empty()) {
      const Branch branch = std::move(pending.back());
      pending.pop_back();
      const Search& search = *branch.search;
      out_ += branch.indent + (branch.last ? "└── " : "├── ") + headline(search) + "\n";
      const char* step = branch.last ? "    " : "│   ";
      const std::string indent = branch.depth < most_indented ? branch.indent + step : branch.indent;
      print_attempts(search, indent);
      if (first_finds_.contains(&search)) open(search.found(), indent, branch.depth + 1, pending);
    }
  }

  /// Prints what is wrong with an image itself, and queues its needs.
  void open(const std::string& image, const std::string& indent, std::size_t depth, std::vector<Branch>& pending) {
    const std::vector<const Search*>& needs = needs_[image];
    print_faults(faults_[image], indent + (needs.empty() ? "  " : "│ "));
    for (std::size_t i = needs.size(); i > 0; --i) pending.push_back({needs[i - 1], indent, depth, i == needs.size()});
  }

  std::string headline(const Search& search) const {
    if (search.found().empty()) {
      if (search.weak()) return Style::plain(search.load_path()) + style_.dim("  [weak: not loaded, which is allowed]");
      const std::string asker = search.kind() == "inserted" ? style_.dim("  [DYLD_INSERT_LIBRARIES]") : "";
      return style_.error(search.load_path() + "  not loaded") + asker;
    }
    std::string line = Style::plain(search.load_path());
    if (search.found() != search.load_path()) line += " => " + style_.good(shown(search.found()));
    return line + style_.dim(fmt::format("  [{}]", how_found(search)));
  }

  std::string how_found(const Search& search) const {
    std::vector<std::string> words;
    if (search.kind() == "inserted") words.emplace_back("DYLD_INSERT_LIBRARIES");
    if (search.weak()) words.emplace_back("weak");
    if (!first_finds_.contains(&search)) {
      words.emplace_back(opened_.size() > 1 ? "see above" : "already loaded");
    } else if (!search.attempts().empty()) {
      words.push_back(origin_of(search.attempts().back(), search));
    }
    if (search.in_shared_cache()) words.emplace_back("system");
    return text::join(words, ", ");
  }

  static std::string origin_of(const Attempt& attempt, const Search& search) {
    if (attempt.origin() == "variable") return attempt.detail();
    if (attempt.origin() != "rpath") return text::replace_all(attempt.origin(), "-", " ");
    if (attempt.owner() == search.referenced_from()) return "rpath " + attempt.detail();
    return fmt::format("rpath {} of {}", attempt.detail(), path::leaf(attempt.owner()));
  }

  std::string_view place_of(const Attempt& attempt) const {
    return verbose_ ? std::string_view(attempt.path()) : shown(attempt.place());
  }

  std::string verdict_on(const Attempt& attempt) const {
    const std::string& target = attempt.broken_link_to();
    if (!target.empty()) return style_.warning("broken link to " + target);
    const std::string& why = attempt.reason().empty() ? attempt.outcome() : attempt.reason();
    return attempt.outcome() == "absent" ? Style::plain(why) : style_.warning(why);
  }

  /// The attempts worth a line, each place once: all of a failure's, and the files that a success passed over.
  std::vector<const Attempt*> telling_attempts(const Search& search) const {
    const bool failed = is_missing(search);
    // A system library is never on disk, so "no such file" below one would only alarm.
    const bool lists_all = verbose_ && !is_routine(search);
    std::vector<const Attempt*> telling;
    std::unordered_set<std::string_view> seen;
    for (const Attempt& attempt : search.attempts()) {
      if (attempt.outcome() == "loaded") continue;
      const bool empty = attempt.outcome() == "absent" && attempt.broken_link_to().empty();
      const bool dull = empty && (!failed || attempt.origin() == "cryptex");
      if ((lists_all || !dull) && seen.insert(place_of(attempt)).second) telling.push_back(&attempt);
    }
    return telling;
  }

  static bool is_missing(const Search& search) { return search.found().empty() && !search.weak(); }

  static bool lacks_rpaths(const Search& search) {
    return is_missing(search) && search.load_path().starts_with("@rpath/") &&
           std::ranges::count(search.attempts(), "rpath", &Attempt::origin) == 0;
  }

  void print_attempts(const Search& search, const std::string& indent) {
    const std::vector<const Attempt*> attempts = telling_attempts(search);
    const bool continues = first_finds_.contains(&search) && !needs_[search.found()].empty();
    const std::string margin = indent + (continues ? "│ " : "  ");
    if (lacks_rpaths(search)) out_ += margin + "there is no rpath to look in\n";
    for (const Attempt* attempt : attempts) {
      out_ += fmt::format("{}tried {}: {}{}\n", margin, Style::plain(place_of(*attempt)), verdict_on(*attempt),
                          style_.dim(fmt::format("  [{}]", origin_of(*attempt, search))));
    }
  }

  void print_faults(const std::vector<const Failure*>& faults, const std::string& margin) {
    const std::size_t listed = verbose_ ? faults.size() : std::min(faults.size(), most_faults);
    for (std::size_t i = 0; i < listed; ++i) out_ += margin + fault_line(*faults[i]) + "\n";
    if (listed < faults.size()) out_ += fmt::format("{}and {} more; -v lists them\n", margin, faults.size() - listed);
  }

  std::string fault_line(const Failure& failure) const {
    if (failure.kind() == "killed") {
      const std::string why = failure.is_unsigned() ? "it is not signed" : "its signature does not match";
      return style_.error(why + ", so macOS kills the process");
    }
    if (failure.kind() != "symbol") {
      const char* what = failure.kind() == "program" ? "it cannot start: " : "it is damaged: ";
      return style_.error(what + failure.tried().front().reason());
    }
    const std::string& demangled = failure.demangled();
    std::string name = demangled.empty() ? failure.symbol() : demangled;
    if (verbose_ && !demangled.empty()) name += fmt::format(" ({})", failure.symbol());
    const std::string where =
        Style::plain(failure.absent_library().empty()
                         ? fmt::format(", expected in {}", shown(failure.expected_in()))
                         : fmt::format(", expected in {}, which is not loaded", failure.absent_library()));
    if (!failure.lazy()) return style_.error("symbol not found: " + name) + where;
    return style_.warning("symbol not found: " + name) + where + "; it fails only if it is called";
  }

  void print_verdict() {
    const std::string arch = trace_.arch().empty() ? "" : fmt::format(" ({})", trace_.arch());
    const std::string system = fmt::format(" on {}{}.", macos_in_words(trace_.macos()), arch);
    out_ += "\n";
    if (trace_.loads()) {
      out_ += style_.good("It loads" + system);
      if (std::ranges::any_of(trace_.searches(), is_missing)) {
        out_ += style_.warning(" That release skips a library when it has nowhere to look for it.");
      }
    } else {
      out_ += style_.error("It does not load" + system);
    }
    if (trace_.program().empty()) out_ += " No host program is known; name one with --host.";
    out_ += "\n";
  }

  const Trace& trace_;
  Style style_;
  bool verbose_;
  std::vector<const Search*> opened_;
  std::unordered_set<const Search*> first_finds_;
  std::unordered_map<std::string_view, std::vector<const Search*>> needs_;
  std::unordered_map<std::string_view, std::vector<const Failure*>> faults_;
  std::string out_;
};

}  // namespace
}  // namespace render

std::string to_text(const Trace& trace, const TextOptions& options) {
  if (!options.quiet) return render::TreePrinter(trace, options).print();
  if (trace.loads()) return {};
  // dyld says nothing of a process that the kernel refuses or kills.
  for (const Failure& failure : trace.failures()) {
    if (trace.dyld_message().empty() && (failure.kind() == "program" || failure.kind() == "killed"))
      return render::TreePrinter(trace, options).line_of(failure);
  }
  std::string lines;
  for (const std::string_view line : text::split(trace.dyld_message(), '\n'))
    lines += render::Style::plain(line) + "\n";
  return lines;
}

}  // namespace rpathfix
