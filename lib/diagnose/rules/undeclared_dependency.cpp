#include <algorithm>

#include "diagnose/rule.h"

namespace rpathfix::diagnose::rules::undeclared_dependency {
namespace {

/// Through a link, the link's owner counts: it is what promises the name.
const env::Package* provider_of(const ActivatedEnv& env, const std::string& library) {
  const env::Package* owner = env.owner(library);
  return owner != nullptr ? owner : env.owner(env.disk().resolve(library).path);
}

/// Directly, or through packages that have no files, and exist only to require others.
bool requires_package(const ActivatedEnv& env, const env::Package& needing, const env::Package& provider) {
  const env::Packages& installed = env.environment().packages();
  std::vector<std::string> names = needing.depends;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (env::same_package_name(names[i], provider.name)) return true;
    const env::Package* package = installed.find(names[i]);
    if (package == nullptr || installed.files(*package).size() > 0) continue;
    for (const std::string& name : package->depends) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return false;
}

bool is_declared(const ActivatedEnv& env, const scan::FoundLibrary& found) {
  const scan::Packaged& packaged = *env.packaged();
  const fs::Resolved place = env.disk().resolve_parent(found.path);
  if (packaged.has(place.path) || !env.holds(place.path)) return true;
  const env::Package* needing = packaged.package ? &*packaged.package : env.owner(found.requester);
  const env::Package* provider = provider_of(env, found.path);
  // While a package is being built, its own files have no record.
  if (needing == nullptr || provider == nullptr) return !packaged.package;
  return env::same_package_name(needing->name, provider->name) || requires_package(env, *needing, *provider);
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  if (context.env().is_shipment()) return causes;
  for (const scan::FoundLibrary& found : context.survey().packaged_needs) {
    if (is_declared(context.env(), found)) continue;
    const env::Package* provider = provider_of(context.env(), found.path);
    causes.push_back({.path = found.requester,
                      .keys = {provider == nullptr ? found.path : provider->name},
                      .evidence = {.library = found.load_path,
                                   .requester = found.requester,
                                   .candidate = context.env().disk().resolve_parent(found.path).path},
                      .affected = {found.requester}});
  }
  return causes;
}

void describe(FindingWriter& writer) {
  const std::string& library = writer.evidence().candidate;
  const env::Package* provider = provider_of(writer.env(), library);
  writer.headline(fmt::format("{} needs {} from {}", writer.file(), writer.library(),
                              provider == nullptr ? "no package" : provider->name + ", which is not declared"));
  writer.say("It loads here, because this environment happens to have {}. A user's may not.",
             writer.with_owner(library));
}

}  // namespace

extern const Rule rule = {
    .name = "undeclared-dependency",
    .summary = "A package loads a library from a package that it does not require",
    .explanation = R"(The library is in this environment, but the package's `depends` does not name the
package that brought it. A user may not have it, or may have a version that does not
fit. It loads here, so this is a warning. When the name is a link, the package that
owns the link counts. Requiring an empty package, such as xz, counts as requiring
its dependencies. This rule applies only to archives and `hook --strict`.

The cure is to add that package to the recipe's host requirements, so that its run
export names it, or else to the run requirements.

It is tempting to count on another dependency to bring it. That one may drop it, or
move to another version, in any new build.)",
    .recipe_advice = "add the package that has the library to this one's requirements",
    .notice = notice,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::undeclared_dependency
