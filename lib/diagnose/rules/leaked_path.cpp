#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "dyld/search/shared_cache.h"
#include "scan/relocation.h"

namespace rpathfix::diagnose::rules::leaked_path {
namespace {

bool leads_to_builder(const ActivatedEnv& env, const std::string& file, const std::string& written) {
  if (const std::optional<std::string_view> rest = path::below(written, "@loader_path")) {
    return !path::is_within(path::normalize(path::join(path::parent(file), *rest)), env.prefix());
  }
  const std::string place = path::normalize(written);
  if (!path::is_absolute(place) || dyld::is_system_path(place + "/") || !scan::placeholder_in(place).empty())
    return false;
  return !path::is_within(place, env.prefix()) || !std::ranges::binary_search(env.packaged()->with_prefix, file);
}

std::vector<std::string> leaks_of(const RuleContext& context, const std::string& file, const macho::Slice& slice) {
  std::vector<std::string> paths = slice.rpaths;
  // delocate gives its copies a name that leads nowhere, on purpose. Nothing is linked against an app's.
  if (path::is_absolute(slice.install_name) && !slice.install_name.starts_with("/DLC/") &&
      context.env().packaged()->app.empty())
    paths.push_back(slice.install_name);
  for (const macho::Dependency& need : slice.dependencies) {
    const auto fails = [&](const Fault& fault) {
      return fault.requester == file && fault.load_path == need.load_path && !fault.is_symbol();
    };
    if (std::ranges::none_of(context.survey().faults, fails)) paths.push_back(need.load_path);
  }
  std::erase_if(paths, [&](const std::string& written) { return !leads_to_builder(context.env(), file, written); });
  return paths;
}

/// Whether a shipment finds a library of its own by this full path alone, and so only where it lies now.
bool ties_it_down(const RuleContext& context, const std::string& file, const macho::Slice& slice,
                  const std::string& leak) {
  const ActivatedEnv& env = context.env();
  const auto leads_there = [&](const std::string& rpath) {
    const std::string rest = rpath.substr(std::min(rpath.find('/'), rpath.size()));
    return rpath.starts_with('@') && env.disk().same_folder(std::string(path::parent(file)) + rest, leak);
  };
  return env.is_shipment() &&
         std::ranges::any_of(context.survey().packaged_needs, [&](const scan::FoundLibrary& found) {
           return (found.requester == file && found.load_path == leak) ||
                  (found.rpath == leak && std::ranges::none_of(slice.rpaths, leads_there));
         });
}

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  if (context.env().packaged() == nullptr) return causes;
  for (const auto& [file, image] : context.survey().images) {
    if (image.slice == nullptr || !context.is_in_scope(file)) continue;
    for (std::string& leak : leaks_of(context, file, *image.slice)) {
      const std::string key = leak == image.slice->install_name ? "in " + std::string(path::parent(leak)) : leak;
      const Severity severity = ties_it_down(context, file, *image.slice, leak) ? Severity::error : Severity::warning;
      causes.push_back({file, {key}, {.library = std::move(leak)}, severity, {file}});
    }
  }
  return causes;
}

void describe(FindingWriter& writer) {
  const std::string& leak = writer.evidence().library;
  const std::string file = writer.finding().path();
  const macho::Slice& slice = *writer.env().machine().slice(file, writer.env().settings().arch);
  writer.headline(fmt::format("{} holds a path on the machine that built it", writer.file()));
  if (writer.finding().severity == Severity::error) {
    writer.say("It finds its own library through {}, so it loads only while it lies there.", leak);
  } else if (leak == slice.install_name) {
    writer.say("Its install name is {}. Whatever is linked against it will ask for it there.", leak);
  } else if (std::ranges::count(slice.rpaths, leak) > 0) {
    writer.say("It has the rpath {}. A Mac that has that folder may take libraries from it.", leak);
  } else {
    writer.say("It asks for {}, which a user's Mac may not have.", leak);
  }
  if (const std::size_t others = writer.finding().paths.size() - 1; others > 0) {
    writer.say("The same goes for {}.", text::count(others, "more file"));
  }
}

}  // namespace

extern const Rule rule = {
    .name = "leaked-path",
    .summary = "A package holds a path on the machine that built it",
    .explanation = R"(An rpath, an install name or a load path leads to a build folder, to Homebrew, or to
another place outside the prefix and the system. The file may load all the same, so
this is a warning. But a user's Mac that has something at that path may load it, and
whatever is linked against such an install name fails. conda's placeholder and
delocate's /DLC/ names are no leak. It is an error if an app or a folder finds its
own library by such a path. This rule applies only to packages and apps that are
checked for shipping.

The cure is to change the link flags, or to end the build with `rpathfix edit`:
-delete_rpath, -id @rpath/NAME or -change.

It is tempting to trust a test on the builder. There the path exists.)",
    .recipe_advice = "link without that path, or take it out with `rpathfix edit` at the end of the build",
    .notice = notice,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::leaked_path
