#include <algorithm>

#include "base/path.h"
#include "diagnose/rule.h"
#include "env/settings/activation.h"

namespace rpathfix::diagnose::rules::shadowed_import {
namespace {

constexpr std::string_view home_variable = "PYTHONHOME";

/// The folder that PYTHONHOME gives python for its standard library, if that is not there; otherwise "".
std::string false_home(const ActivatedEnv& env) {
  const std::string value = value_of(env.settings().variables, home_variable);
  // A venv's activation unsets it.
  if (value.empty() || env.environment().python().empty() || env.environment().venv()) return {};
  const std::string home = value.substr(0, value.find(':'));
  const std::string folder = fmt::format("{}/lib/python{}", home, env.environment().python_version());
  const bool has_it = env.disk().resolve(folder + "/os.py") || env.disk().same_folder(home, env.prefix());
  return has_it ? "" : folder;
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  std::vector<Cause> causes;
  const scan::NamedFiles* named = context.survey().named;
  if (context.is_of_files() || env.packaged() != nullptr) return causes;
  if (const std::string folder = false_home(env); !folder.empty() && (named == nullptr || named->is_for_python())) {
    const std::string& python = env.environment().python();
    causes.push_back(
        {python, {}, {.candidate = folder, .variables = {std::string(home_variable)}}, Severity::error, {python}});
  }
  // If such a copy fails, that is a finding of its own.
  for (const scan::python::Import& import : context.survey().outside) {
    if (!import.hidden.empty()) causes.push_back({.path = import.path, .severity = Severity::none});
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  for (const env::Setting& setting : env.activation()) {
    if (setting.name == home_variable) finding.mac.settings.push_back(setting);
  }
  append(finding.mac.settings, env::profile_settings(env.disk(), env.machine().variables(), home_variable));
}

void describe(FindingWriter& writer) {
  const std::vector<scan::python::Import>& outside = writer.env().python_path().outside();
  if (const auto found = std::ranges::find(outside, writer.finding().path(), &scan::python::Import::path);
      found != outside.end())
    return writer.headline(shadow_in_words(*found));
  writer.headline("python can't start because PYTHONHOME leads it away from its standard library");
  writer.say("It looks in {}, and stops with \"No module named 'encodings'\".", writer.evidence().candidate);
}

}  // namespace

extern const Rule rule = {
    .name = "shadowed-import",
    .summary = "Python looks in another place before its own environment",
    .explanation = R"(Python searches the folders of PYTHONPATH, and your own site-packages in ~/.local,
before the environment. A copy of a package there hides the environment's, and every
python of that version shares ~/.local. rpathfix checks the copy that python would
take, and names it in a note. PYTHONHOME moves the standard library too, and it is
an error if that leads nowhere.

The cure is to unset the variable, or to set PYTHONNOUSERSITE=1 so that python
leaves ~/.local out.

It is tempting to reinstall the package in the environment. Python never gets as far
as that copy.)",
    .beyond_repair = "the files are sound, and a variable is at fault",
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::shadowed_import
