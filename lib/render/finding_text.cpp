#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/path.h"
#include "base/text.h"
#include "render/text.h"

namespace rpathfix {
namespace render {
namespace {

std::string heading_of(const Finding& finding, const Style& style) {
  const std::string label = fmt::format("{}[{}]", finding.severity(), finding.rule());
  return fmt::format("{}: {}\n", finding.severity() == "error" ? style.error(label) : style.warning(label),
                     style.bold(finding.message()));
}

/// A module of an installed package tells more than a tool whose name sorts first.
const std::string& example_of(const std::vector<std::string>& files) {
  const auto module = std::ranges::find_if(files, [](const std::string& file) {
    return text::contains(file, "/site-packages/") || text::contains(file, "/R/library/");
  });
  return module == files.end() ? files.front() : *module;
}

std::string facts_of(const Finding& finding, const Style& style, bool verbose) {
  std::string lines;
  const auto row = [&](std::string_view label, const std::string& value) {
    lines += fmt::format("  {}  {}\n", style.dim(fmt::format("{:<11}", label)), Style::plain(value));
  };
  if (!finding.archive().empty()) row("archive", finding.archive());
  if (finding.archive().empty() ? !finding.prefix().empty() : !finding.environment().empty()) {
    row("environment", finding.environment().empty() ? finding.prefix()
                                                     : fmt::format("{} ({})", finding.environment(), finding.prefix()));
  }
  const std::vector<std::string>& affected = finding.affected();
  if (affected.empty() || (affected.size() == 1 && affected.front() == finding.path())) {
    if (!finding.path().empty() && finding.path() != finding.prefix()) {
      row("file", path::shortened(finding.path(), finding.prefix()));
    }
  } else if (verbose || affected.size() < 3) {
    for (const std::string& path : affected) {
      row(path == affected.front() ? "needed by" : "", path::shortened(path, finding.prefix()));
    }
  } else {
    const std::vector<std::string>& names = finding.affected_names();
    row("needed by",
        fmt::format("{}, and {} more files{}", path::shortened(example_of(affected), finding.prefix()),
                    affected.size() - 1,
                    names.size() <= 3 && names.size() < affected.size() ? " in " + text::listed(names) : ""));
  }
  return lines.empty() ? lines : "\n" + lines;
}

std::string folder_in_words(const Place& place) {
  return place.folder() == "." ? "the working folder" : Style::plain(place.folder());
}

std::string outcome_in_words(const Place& place, const Style& style) {
  if (place.outcome() == "absent") return style.dim("not there");
  if (place.outcome() == "broken-link") return style.warning("broken link to " + place.link_target());
  return style.warning(place.outcome() == "link-loop" ? "a loop of links" : "there, but refused");
}

/// The sentences tell what stood in one place, and a list of places in which there was nothing explains nothing.
std::string places_of(const Finding& finding, const Style& style, bool verbose) {
  const auto had_something = [](const Place& place) { return place.outcome() != "absent"; };
  if (finding.places().empty() || (!verbose && std::ranges::count_if(finding.places(), had_something) < 2)) return {};
  constexpr std::size_t widest = 48;
  std::size_t width = 0;
  for (const Place& place : finding.places()) {
    if (const std::size_t size = folder_in_words(place).size(); size <= widest) width = std::max(width, size);
  }
  std::string lines = fmt::format("\n  macOS looked in {}:\n", text::count(finding.places().size(), "place"));
  for (const Place& place : finding.places()) {
    lines += fmt::format("    {:<{}}   {}\n", folder_in_words(place), width, outcome_in_words(place, style));
  }
  return lines;
}

/// `rpathfix fix` tells in its own purpose what it is worth.
std::string basis_in_words(const Cure& cure) {
  if (cure.steps().empty() || cure.is_repair()) return {};
  if (cure.basis() == "simulated") return " (works in simulation)";
  return cure.basis() == "recorded" ? " (from the records; not simulated)" : " (likely; not simulated)";
}

std::string cures_of(const Finding& finding, const Style& style) {
  std::string lines;
  for (const Cure& cure : finding.cures()) {
    lines += fmt::format("  {} {}{}\n", lines.empty() ? style.good("help:") : "or", Style::plain(cure.purpose()),
                         basis_in_words(cure));
    for (const std::string& command : cure.commands()) lines += fmt::format("      {}\n", style.command(command));
  }
  return lines.empty() ? lines : "\n" + lines;
}

std::string whole_finding(const Finding& finding, const Style& style, const TextOptions& options) {
  const bool verbose = options.verbose;
  std::vector<std::string> sentences = finding.details();
  if ((verbose || options.no_fix_reasons) && !finding.no_fix_reason().empty())
    sentences.push_back(finding.no_fix_reason());
  const std::string details = sentences.empty() ? "" : "\n" + wrapped(text::join(sentences, " "), "  ");
  return heading_of(finding, style) + details + facts_of(finding, style, verbose) + places_of(finding, style, verbose) +
         cures_of(finding, style) + "\n";
}

bool is_like(const Finding& a, const Finding& b) {
  return a.rule() == b.rule() && a.severity() == b.severity() && a.prefix() == b.prefix() && a.fix() == b.fix();
}

}  // namespace

}  // namespace render

std::string to_text(const std::vector<Finding>& findings, const TextOptions& options) {
  const render::Style style(options.color);
  std::string text;
  if (options.quiet) {
    for (const Finding& finding : findings) {
      if (options.lists_envs && !finding.environment().empty())
        text += render::Style::plain(finding.environment()) + ": ";
      text += render::heading_of(finding, style);
    }
    return text;
  }
  for (auto first = findings.begin(); first != findings.end();) {
    const auto last =
        std::find_if(first, findings.end(), [&](const Finding& other) { return !render::is_like(*first, other); });
    // One command repairs a long run of them, so only the first is told in full.
    const bool folds =
        !options.verbose && std::cmp_greater(last - first, limits::findings_told_apart) && first->fix() != "none";
    for (auto finding = first; finding != last; ++finding) {
      text += folds && finding != first ? render::heading_of(*finding, style)
                                        : render::whole_finding(*finding, style, options);
    }
    if (folds) {
      text +=
          fmt::format("\n  The same command repairs these {} too. Add -v to see each in full.\n\n", last - first - 1);
    }
    first = last;
  }
  return text;
}

}  // namespace rpathfix
