#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diagnose/finding_writer.h"
#include "diagnose/rule_context.h"
#include "diagnose/text/text_writer.h"

namespace rpathfix::diagnose {

/// A rule's verdict on one fault, or on a file that does not fail yet.
struct Cause {
  std::string path;  ///< The file at fault.
  /// Causes of one rule that share a key are one finding. With none, the path is the key.
  std::vector<std::string> keys = {};
  /// The library, the symbol and the requester of a claim are taken from its fault.
  Evidence evidence = {};
  /// These two are for notice(). A claim takes them from its fault. Causes of no severity become a note, unless they
  /// share a key with a graver one.
  Severity severity = Severity::warning;
  std::vector<std::string> affected = {};
};

/// One kind of cause. Each has a file in rules/, and docs/architecture.md tells how to add one. Other code goes by a
/// finding's evidence, and never by which rule it has.
struct Rule {
  std::string_view name;
  std::string_view summary;
  std::string_view explanation;  ///< Wrapped for a terminal. docs/rules.md is made from it.
  /// Why no change to a file can mend this cause, as a clause. Empty if one may.
  std::string_view beyond_repair = {};
  /// What the maintainer of a package that has this fault can do, as a clause.
  std::string_view recipe_advice = {};
  /// Whether such evidence points to this cause by itself, as a refusal's does.
  bool (*accounts_for)(const Evidence&) = nullptr;
  /// Whether this is the cause of a fault that no earlier rule has claimed.
  std::optional<Cause> (*claim)(const RuleContext&, const Fault&) = nullptr;
  /// What is wrong though no simulation fails for it.
  std::vector<Cause> (*notice)(const RuleContext&) = nullptr;
  /// Adds to the finding's `mac` and `packages`, whose home and owners are already set.
  void (*investigate)(const ActivatedEnv&, Finding&) = nullptr;
  void (*describe)(FindingWriter&) = nullptr;
  /// Whether a pasted error that no earlier rule has taken has a shape of this cause. If so, it gives the evidence and
  /// the words. For a refusal, which names its cause, it only adds to them.
  bool (*read)(TextWriter&) = nullptr;
};

/// For a claim: the file that stood in the way of the search, if the loader refused it in a way that the rule
/// accounts for.
std::optional<Cause> claim_refusal(const RuleContext& context, const Fault& fault,
                                   bool (*accounts_for)(const Evidence&));

/// In the order in which they are asked to claim a fault.
std::span<const Rule* const> all_rules();

/// Null if there is none of that name.
const Rule* rule_named(std::string_view name);

/// The first rule that accounts for the evidence. Throws std::logic_error if there is none.
const Rule& rule_for(const Evidence& evidence);

}  // namespace rpathfix::diagnose
