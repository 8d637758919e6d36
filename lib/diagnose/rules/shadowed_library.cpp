#include <algorithm>
#include <iterator>

#include "base/lists.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "dyld/search/shared_cache.h"

namespace rpathfix::diagnose::rules::shadowed_library {
namespace {

/// Whether the fault goes away with these variables, and nothing else goes wrong in its place.
bool is_caused_by(const RuleContext& context, const Fault& fault, const std::vector<std::string>& variables) {
  const auto& with = context.faults_without({}, fault.roots.front());
  const auto& without = context.faults_without(variables, fault.roots.front());
  return !without.contains(fault.identity()) &&
         std::ranges::all_of(without, [&](const std::string& identity) { return with.contains(identity); });
}

bool accounts_for(const Evidence& evidence) { return !evidence.variables.empty(); }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : context.env().settings().variables) {
    if (name.starts_with("DYLD_")) variables.push_back(name);
  }
  if (variables.empty() || !is_caused_by(context, fault, variables)) return std::nullopt;
  const auto is_enough = [&](const std::string& name) { return is_caused_by(context, fault, {name}); };
  if (const auto one = std::ranges::find_if(variables, is_enough); one != variables.end()) {
    variables = {std::string(*one)};
  }

  const dyld::Attempt* refusal = fault.refusal();
  const std::string& shadowing_file = refusal != nullptr ? refusal->file : fault.expected_in;
  return Cause{shadowing_file.empty() ? fault.requester : shadowing_file,
               {text::join(variables, " ")},
               {.variables = variables}};
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  for (const std::string& name : finding.evidence.variables) {
    std::ranges::copy_if(env.activation(), std::back_inserter(finding.mac.settings),
                         [&](const env::Setting& setting) { return setting.name == name; });
    append(finding.mac.settings, env::profile_settings(env.disk(), env.machine().variables(), name));
  }
}

void describe(FindingWriter& writer) {
  const Fault& fault = writer.fault();
  const std::vector<std::string>& names = writer.evidence().variables;
  writer.blame(
      fmt::format("{} {} the search for libraries", text::listed(names), names.size() == 1 ? "changes" : "change"));
  for (const std::string& name : names) {
    writer.say("{} is {}.", name, value_of(writer.env().settings().variables, name));
  }
  if (fault.is_symbol() && !fault.expected_in.empty()) {
    writer.say("So macOS takes {}, which lacks {}.", fault.expected_in, symbol_title(fault.symbol));
  } else if (const dyld::Attempt* refusal = fault.refusal()) {
    writer.say("So macOS comes upon {}, and refuses it.", refusal->path);
  } else if (!fault.has_stand_in) {
    writer.say("So macOS does not find {}.", fault.is_symbol() ? symbol_title(fault.symbol) : fault.load_path);
  }
  if (!fault.roots.empty()) writer.say("In a simulation without {}, that does not happen.", text::listed(names));
  const std::vector<env::Setting>& settings = writer.finding().mac.settings;
  for (const env::Setting& setting : settings) {
    writer.say("{} is set in {}{}.", setting.name, setting.file,
               setting.line == 0 ? "" : fmt::format(", line {}", setting.line));
  }
  for (const std::string& name : names) {
    if (std::ranges::count(settings, name, &env::Setting::name) > 0) continue;
    writer.say("No activation script or shell start-up file sets {}, so it comes from this shell or what started it.",
               name);
  }
}

bool read(TextWriter& writer) {
  const paste::LoaderError& error = writer.error();
  if (accounts_for(writer.evidence())) {
    writer.blame("DYLD_LIBRARY_PATH has put another library in the place of the system's " + writer.leaf());
    writer.say("The parts of macOS fit each other, so the file that was refused is another of that name.");
    return true;
  }
  if (!names_provider(error) || !dyld::is_system_path(error.referenced_from) || dyld::is_system_path(error.expected_in))
    return false;
  writer.lacks_symbol();
  writer.evidence().variables = {"DYLD_LIBRARY_PATH"};
  writer.say("A part of macOS was given that file in place of the system's own, which DYLD_LIBRARY_PATH does.");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "shadowed-library",
    .summary = "It would load without a DYLD_* variable",
    .explanation = R"(DYLD_LIBRARY_PATH comes before every other place, and goes by the file's name alone.
So a libiconv in one of its folders replaces the system's, which has other symbols.
A libjpeg there even replaces the system's libJPEG. DYLD_FALLBACK_LIBRARY_PATH
replaces the default folders. rpathfix simulates with and without each variable, and
blames one only if the failure goes away with it.

The cure is to stop setting the variable. rpathfix looks for it in the
environment's activation scripts and in your shell's start-up files. macOS hides
these variables from some programs, so you may have to give them with --env.

It is tempting to delete or relink the library that is in the way, or to add one
more folder to the variable. That breaks whatever the library was installed for.)",
    .beyond_repair = "no file is at fault",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::shadowed_library
