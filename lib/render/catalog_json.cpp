// What passes between a search and its catalog.

#include "render/json_document.h"
#include "rpathfix/render.h"

namespace rpathfix {
namespace {

Json json_build(const Build& build) {
  return json_object({
      {"name", json_text(build.name)},
      {"version", json_text(build.version)},
      {"build", json_text(build.build)},
      {"channel", json_text(build.channel)},
      {"subdir", json_text(build.subdir)},
      {"depends", json_words(build.depends)},
      {"constrains", json_words(build.constrains)},
      {"timestamp", build.timestamp},
      {"size", build.size},
      {"is_wheel", build.is_wheel},
  });
}

}  // namespace

std::string to_json(const std::vector<Build>& builds) {
  return json_document({{"builds", json_list(builds, json_build)}});
}

std::string to_json(const BuildQuery& query) {
  return json_document({
      {"name", json_text(query.name)},
      {"subdir", json_text(query.subdir)},
      {"channels", json_words(query.channels)},
      {"is_wheel", query.is_wheel},
      {"commands", json_list(query.commands, json_words)},
  });
}

std::string to_json(const Build& build, const std::vector<std::vector<std::string>>& commands) {
  return json_document({{"build", json_build(build)}, {"commands", json_list(commands, json_words)}});
}

}  // namespace rpathfix
