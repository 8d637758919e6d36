#include "env/records/conda_version.h"

#include <algorithm>
#include <limits>

#include "base/text.h"

namespace rpathfix::env {
namespace {

constexpr std::size_t all_components = std::numeric_limits<std::size_t>::max();

}  // namespace

CondaVersion::Atom CondaVersion::atom_of(std::string_view run) {
  if (text::is_digit(run.front())) {
    run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
    return {Atom::Kind::number, run.size(), std::string(run)};
  }
  if (run == "post") return {Atom::Kind::post};
  return {Atom::Kind::word, 0, run == "dev" ? "DEV" : std::string(run)};  // In capitals it sorts before other words.
}

std::optional<CondaVersion::Components> CondaVersion::components_of(std::string_view text) {
  const auto class_of = [](char c) { return text::is_digit(c) ? '0' : c == '*' ? '*' : 'a'; };
  Components components;
  for (std::string_view rest : text::split(text, '.')) {
    if (rest.empty()) return std::nullopt;
    Component& component = components.emplace_back();
    if (!text::is_digit(rest.front())) component.emplace_back();  // 1.a1 is 1.0a1.
    while (!rest.empty()) {
      const auto ends_run = [&](char c) { return class_of(c) != class_of(rest.front()); };
      const auto size = static_cast<std::size_t>(std::ranges::find_if(rest, ends_run) - rest.begin());
      component.push_back(atom_of(rest.substr(0, size)));
      rest.remove_prefix(size);
    }
  }
  return components;
}

std::optional<CondaVersion> CondaVersion::parse(std::string_view text) {
  std::string version = text::lower(text::trim(text));
  if (!text::contains(version, "_")) std::ranges::replace(version, '-', '_');
  if (version.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789*.+!_") != std::string::npos) return std::nullopt;

  const std::vector<std::string_view> by_epoch = text::split(version, '!');
  const std::vector<std::string_view> by_local = text::split(by_epoch.back(), '+');
  const std::string epoch(by_epoch.size() == 2 ? by_epoch.front() : "0");
  if (by_epoch.size() > 2 || by_local.size() > 2 || by_local.front().empty() ||
      !std::ranges::all_of(epoch, text::is_digit)) {
    return std::nullopt;
  }
  // An underscore is a dot, but for a last one: that puts OpenSSL's 1.1.1_ before 1.1.1a.
  std::string release = text::replace_all(by_local.front(), "_", ".");
  if (by_local.front().ends_with('_')) release.back() = '_';

  std::optional<Components> numbers = components_of(epoch + "." + release);
  std::optional<Components> local =
      by_local.size() == 2 ? components_of(text::replace_all(by_local.back(), "_", ".")) : Components();
  if (!numbers || !local) return std::nullopt;
  CondaVersion parsed;
  parsed.release_ = std::move(*numbers);
  parsed.local_ = std::move(*local);
  return parsed;
}

const CondaVersion::Atom& CondaVersion::atom_at(const Components& components, std::size_t component, std::size_t atom) {
  static const Atom zero;
  return component < components.size() && atom < components[component].size() ? components[component][atom] : zero;
}

std::strong_ordering CondaVersion::compare(const Components& a, const Components& b, std::size_t most_components) {
  for (std::size_t i = 0; i < std::min(most_components, std::max(a.size(), b.size())); ++i) {
    const std::size_t atoms = std::max(i < a.size() ? a[i].size() : 0, i < b.size() ? b[i].size() : 0);
    for (std::size_t k = 0; k < atoms; ++k) {
      if (const auto order = atom_at(a, i, k) <=> atom_at(b, i, k); std::is_neq(order)) return order;
    }
  }
  return std::strong_ordering::equal;
}

std::strong_ordering CondaVersion::operator<=>(const CondaVersion& other) const {
  const std::strong_ordering order = compare(release_, other.release_, all_components);
  return std::is_neq(order) ? order : compare(local_, other.local_, all_components);
}

bool CondaVersion::starts_with(const CondaVersion& prefix) const {
  const bool by_local = !prefix.local_.empty();
  if (by_local && std::is_neq(compare(release_, prefix.release_, all_components))) return false;
  const Components& ours = by_local ? local_ : release_;
  const Components& theirs = by_local ? prefix.local_ : prefix.release_;

  const std::size_t last = theirs.size() - 1;
  if (std::is_neq(compare(ours, theirs, last))) return false;
  for (std::size_t k = 0; k < theirs[last].size(); ++k) {
    const Atom& our = atom_at(ours, last, k);
    const Atom& their = theirs[last][k];
    const bool may_go_on = k + 1 == theirs[last].size() && our.kind == Atom::Kind::word && their.kind == our.kind;
    if (may_go_on ? !our.text.starts_with(their.text) : our != their) return false;
  }
  return true;
}

}  // namespace rpathfix::env
