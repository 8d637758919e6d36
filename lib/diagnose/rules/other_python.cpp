#include <algorithm>
#include <map>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/transaction_evidence.h"
#include "env/formats/reading.h"
#include "scan/hosts/python.h"
#include "scan/roots/outside_roots.h"

namespace rpathfix::diagnose::rules::other_python {
namespace {

bool accounts_for(const Evidence& evidence) { return !evidence.module_python.empty(); }

/// One of the package's modules in that folder, or "" if there is none, or if python can import another copy.
std::string stranded_module(const ActivatedEnv& env, const env::Package& package, const std::string& site) {
  const std::string_view site_in_prefix = path::below(site, env.prefix()).value_or(site);
  const env::FileList& files = env.environment().packages().files(package);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::optional<std::string_view> below = path::below(files.path(i), site_in_prefix);
    if (!below || !(below->ends_with(".py") || below->ends_with(".so"))) continue;
    std::string module = path::join(env.prefix(), files.path(i));
    if (!env.disk().resolve(module)) continue;
    const std::string ours =
        path::join(scan::python::own_site_packages(env.environment()), path::components(*below).front());
    return env.disk().resolve(ours) ? "" : module;
  }
  return {};
}

/// The version of python that a package's own folder or tag is for, or "".
std::string declared_python(const scan::Packaged& packaged, const std::string& module) {
  if (!packaged.package || packaged.package->is_wheel())
    return packaged.pythons.empty() ? "" : packaged.pythons.front();
  const std::string_view folder = path::leaf(std::string_view(module).substr(0, module.find("/site-packages/")));
  return !packaged.package->is_noarch_python && folder.starts_with("python3.") ? std::string(folder.substr(6)) : "";
}

/// The modules of a package that have no build for the python that it declares. A wheel for any python may have a
/// module for one alone, and do without it in the others, so that is a warning.
std::vector<Cause> notice_in_package(const ActivatedEnv& env) {
  const scan::Packaged& packaged = *env.packaged();
  std::map<std::string, std::vector<std::string>> builds;
  for (const std::string& file : packaged.files) {
    if (file.ends_with(".so") && !scan::is_test_data(file))
      builds[file.substr(0, file.find('.', file.rfind('/')))].push_back(file);
  }
  std::vector<Cause> causes;
  for (const auto& [stem, files] : builds) {
    const std::string declared = declared_python(packaged, files.front());
    const auto serves = [&](const std::string& file) {
      const std::string version = scan::python::version_in_name(file);
      return version.empty() || version == declared || version == declared + "t" ||
             env::is_one_of(version, packaged.pythons);
    };
    const bool is_for_any = declared.empty();
    const bool is_wheel = packaged.package && packaged.package->is_wheel();
    if (std::ranges::any_of(files, serves) || (is_for_any && (!is_wheel || files.size() > 1))) continue;
    const std::string version = scan::python::version_in_name(files.front());
    causes.push_back({files.front(),
                      {version},
                      {.module_python = version},
                      is_for_any ? Severity::warning : Severity::error,
                      {files.front()}});
  }
  return causes;
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  if (env.subject().kind == scan::Subject::Kind::package) return notice_in_package(env);
  const env::Environment& environment = env.environment();
  std::vector<Cause> causes;
  for (const scan::python::Import& import : context.survey().outside) {
    const std::vector<Root> modules = scan::modules_of(env, import);
    const auto is_foreign = [&](const Root& root) { return scan::python::is_for_another_python(env, root.path); };
    if (modules.empty() || !std::ranges::all_of(modules, is_foreign)) continue;
    const std::string& module = modules.front().path;
    causes.push_back(
        {module, {}, {.module_python = scan::python::other_python_of(environment, module)}, Severity::error, {module}});
  }
  // A venv that has lost its python is another rule's.
  if (context.is_of_files() || environment.kind() != env::Kind::conda || environment.python().empty()) return causes;
  for (const std::string& site : environment.site_packages()) {
    const std::string version = scan::python::other_python_of(environment, site + "/");
    if (version.empty() || env.disk().list(site).empty() || env.disk().resolve(env.prefix() + "/bin/python" + version))
      continue;
    for (const env::Package* package : environment.packages().all()) {
      const std::string module = context.is_in_scope(*package) ? stranded_module(env, *package, site) : "";
      if (module.empty()) continue;
      causes.push_back({module, {site}, {.module_python = version}, Severity::error, {module}});
    }
  }
  return causes;
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  if (packages.conda_home != nullptr)
    packages.mismatch.provider = env::installed_package(*packages.conda_home, "python");
  if (env.holds(finding.path())) add_transaction(env, finding);
  packages.at_fault.faulty_builds.goal = "move to builds for this python";
  for (const std::string& module : finding.paths) {
    const env::Package* owner = env.owner(module);
    if (owner == nullptr) continue;
    const bool is_in_place = path::is_within(module, scan::python::own_site_packages(env.environment()));
    // Any other conda build has its python's folder in the paths of its files.
    const bool follows_python = owner->is_wheel() || owner->is_noarch_python;
    if (is_in_place || !follows_python ||
        std::ranges::count(packages.cause.violations, owner, &env::Requirement::of) > 0) {
      packages.at_fault.faulty_builds.files.push_back(module);
    } else {
      packages.at_fault.stranded.push_back(owner);
    }
  }
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  if (const scan::Packaged* packaged = writer.env().packaged()) {
    const std::string declared = declared_python(*packaged, finding.path());
    writer.blame(fmt::format("{} is for python {}, and the package for {}", writer.file(),
                             finding.evidence.module_python, declared.empty() ? "others too" : declared));
    writer.say("Python takes only compiled modules whose names end in its own version.");
    return;
  }
  std::vector<std::string> titles;
  for (const std::string& module : finding.paths) {
    if (const env::Package* owner = writer.env().owner(module)) titles.push_back(title_of(*owner));
  }
  writer.headline(fmt::format("{} can't be imported because python is {}, and {} installed for {}",
                              text::listed(everyday_names(finding.affected)),
                              writer.env().environment().python_version(),
                              finding.paths.size() == 1 ? "it was" : "they were", finding.evidence.module_python));
  writer.say("Each version of python has its own folder of packages, and its own ending for compiled modules.");
  if (!titles.empty()) writer.say("This one does not see {}.", text::listed(titles, 6));
  writer.say_transaction();
}

}  // namespace

extern const Rule rule = {
    .name = "other-python",
    .summary = "A package was installed for another version of python",
    .explanation = R"(Python 3.9 imports from lib/python3.9/site-packages, and takes only compiled modules
whose names end in its own version. When python changes and a package stays behind,
the package is still listed as installed, and importing it gives
ModuleNotFoundError. conda reinstalls its own packages for the new python, unless it
is told --no-deps. It never does so for pip's.

The cure is to install those packages again for the python that is there, or to go
back to the earlier python.

It is tempting to copy the folder across, or to add it to PYTHONPATH. Compiled
modules work only in the python that they were built for.)",
    .beyond_repair = "the packages have to be installed again",
    .recipe_advice = "build it with the python that the package is for, in a clean build folder",
    .accounts_for = accounts_for,
    .notice = notice,
    .investigate = investigate,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::other_python
