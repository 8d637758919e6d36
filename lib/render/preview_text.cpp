#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "render/text.h"

namespace rpathfix {
namespace {

std::string change_in_words(const PackageChange& change) {
  if (change.old_version().empty()) return fmt::format("add {} ({})", change.new_version(), change.new_channel());
  if (change.new_version().empty()) {
    return fmt::format("remove {}{}", change.old_version(), change.requested() ? ", which you asked for" : "");
  }
  const std::string channel = change.old_channel() == change.new_channel() ? "" : " from " + change.new_channel();
  if (change.old_version() != change.new_version()) {
    return fmt::format("{} -> {}{}", change.old_version(), change.new_version(), channel);
  }
  if (change.old_build() == change.new_build()) return fmt::format("reinstall {}{}", change.new_version(), channel);
  return fmt::format("{}, build {} -> {}{}", change.old_version(), change.old_build(), change.new_build(), channel);
}

std::string package_changes_text(const std::vector<PackageChange>& changes, const render::Style& style) {
  std::string text = "\n";
  std::size_t width = 0;
  for (const PackageChange& change : changes) width = std::max(width, change.name().size());
  for (const PackageChange& change : changes) {
    text += fmt::format("  {}  {}\n", style.command(fmt::format("{:<{}}", change.name(), width)),
                        render::Style::plain(change_in_words(change)));
  }
  return text + "\n";
}

std::vector<std::string> requested_removals(const Preview& preview) {
  std::vector<std::string> names;
  for (const PackageChange& change : preview.changes()) {
    if (change.requested() && change.new_version().empty()) names.push_back(change.name());
  }
  return names;
}

std::string removal_in_words(const std::vector<std::string>& names, const render::Style& style) {
  return style.warning(fmt::format("It would remove {}, which you asked for.", text::listed(names)));
}

std::string preview_verdict(const Preview& preview, const render::Style& style) {
  if (preview.changes().empty()) return "The plan changes no package here.\n";
  if (!preview.findings().empty()) return fmt::format("It would bring {}.\n", render::tally_of(preview.findings()));
  if (const std::vector<std::string> lost = requested_removals(preview); !lost.empty()) {
    return fmt::format("{} What stays would load{}.\n", removal_in_words(lost, style),
                       preview.unseen().empty() ? " as it does now" : " with what is downloaded");
  }
  if (!preview.unseen().empty()) return "What is downloaded would break nothing.\n";
  return style.good("It would break nothing.") + "\n";
}

}  // namespace

std::string to_text(const Preview& preview, const TextOptions& options) {
  const render::Style style(options.color);
  if (options.quiet) {
    const std::vector<std::string> lost = requested_removals(preview);
    return to_text(preview.findings(), options) + (lost.empty() ? "" : removal_in_words(lost, style) + "\n");
  }
  std::string text =
      preview.changes().empty()
          ? ""
          : fmt::format("The plan changes {} in {}:\n{}", text::count(preview.changes().size(), "package"),
                        render::Style::plain(preview.prefix()), package_changes_text(preview.changes(), style));
  text += to_text(preview.findings(), options);
  for (const Finding& finding : preview.mended()) {
    text += fmt::format("It would cure {}[{}]: {}\n", finding.severity(), finding.rule(),
                        render::Style::plain(finding.message()));
  }
  for (const std::string& note : preview.notes()) text += render::wrapped(note, "");
  return text + preview_verdict(preview, style);
}

std::string to_text(const ClientOutcome& outcome, const TextOptions& options) {
  const render::Style style(options.color);
  if (outcome.changes.empty()) return "The environment's records show the same packages as before.\n";
  const std::string made = outcome.is_as_planned ? "The packages were changed as planned.\n"
                                                 : style.warning("The packages are not as planned.") +
                                                       " The environment's records show these changes:\n" +
                                                       package_changes_text(outcome.changes, style);
  return made + render::way_back_text(outcome.way_back, style);
}

}  // namespace rpathfix
