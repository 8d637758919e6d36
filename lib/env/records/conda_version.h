#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rpathfix::env {

/// A package's version, in conda's order: 1.1dev1 < 1.1a1 < 1.1 == 1.1.0 < 1.1.post1 < 1.2 < 1!0.1.
class CondaVersion {
 public:
  /// Nothing for a text that conda would refuse.
  static std::optional<CondaVersion> parse(std::string_view text);

  std::strong_ordering operator<=>(const CondaVersion& other) const;
  bool operator==(const CondaVersion& other) const { return std::is_eq(*this <=> other); }

  /// Whether the spec "PREFIX.*" admits this version.
  bool starts_with(const CondaVersion& prefix) const;

 private:
  /// A run of digits or of letters. The default is the number 0, which also stands for an atom that is left out.
  struct Atom {
    enum class Kind : std::uint8_t { word, number, post };
    Kind kind = Kind::number;
    std::size_t digits = 0;  ///< So that numbers of any size compare as text.
    std::string text;

    auto operator<=>(const Atom&) const = default;
  };
  using Component = std::vector<Atom>;  ///< What lies between two dots.
  using Components = std::vector<Component>;

  static std::optional<Components> components_of(std::string_view text);
  static Atom atom_of(std::string_view run);
  static const Atom& atom_at(const Components& components, std::size_t component, std::size_t atom);
  static std::strong_ordering compare(const Components& a, const Components& b, std::size_t most_components);

  Components release_;  ///< The epoch first.
  Components local_;    ///< What follows a +.
};

}  // namespace rpathfix::env
