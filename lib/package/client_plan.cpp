#include "package/client_plan.h"

#include <algorithm>

#include "base/escape.h"
#include "base/fail.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "env/formats/json.h"
#include "env/formats/reading.h"
#include "env/records/record.h"
#include "package/client_output.h"

namespace rpathfix::package {
namespace {

using env::Json;

[[noreturn]] void refuse_text(std::string_view why) {
  fail(errc::malformed,
       "this is not a client's plan: {}. Give what conda, mamba, micromamba or `pixi update` prints with --dry-run "
       "--json",
       why);
}

[[noreturn]] void refuse_without_json(std::string_view text) {
  const std::string_view lines = text::trim(text);
  if (lines.empty()) refuse_text("it is empty, as when the client fails");
  constexpr std::size_t longest = 200;
  const std::string last_line = escape::for_terminal(lines.substr(lines.rfind('\n') + 1));
  refuse_text(
      fmt::format("it holds no JSON{}", last_line.size() > longest ? "" : ", and ends with \"" + last_line + '"'));
}

env::Package package_in_action(const Json& entry) {
  if (entry["name"].string().empty() || entry["version"].string().empty())
    refuse_text("a package has no name or no version");
  env::Package package = env::package_in_record(entry);
  if (package.build.empty()) package.build = entry["build_string"].string();
  if (package.subdir.empty()) package.subdir = entry["platform"].string();
  return package;
}

ClientPlan plan_in_actions(const Json& actions, const Json& document) {
  ClientPlan plan{.prefix = actions["PREFIX"].string()};
  if (plan.prefix.empty()) plan.prefix = document["prefix"].string();
  for (const Json& entry : actions["UNLINK"].items()) plan.unlink.push_back(package_in_action(entry));
  for (const Json& entry : actions["LINK"].items()) plan.link.push_back(package_in_action(entry));
  return plan;
}

/// pixi names a conda package by its URL, and a wheel under another key.
void add_pixi_package(const Json& side, std::vector<env::Package>& to) {
  if (std::optional<env::Package> package = env::package_at_url(side["conda"].string()))
    to.push_back(std::move(*package));
}

std::vector<ClientPlan> plans_of_pixi(const Json& environments) {
  std::vector<ClientPlan> plans;
  for (const auto& [name, platforms] : environments.members()) {
    for (const auto& [subdir, changes] : platforms.members()) {
      ClientPlan& plan = plans.emplace_back(ClientPlan{.environment = name, .subdir = subdir});
      for (const Json& change : changes.items()) {
        add_pixi_package(change["before"], plan.unlink);
        add_pixi_package(change["after"], plan.link);
      }
      // From 0.71 the key is a platform's own name, such as osx-arm64-macos-14-0.
      for (const env::Package& package : plan.link.empty() ? plan.unlink : plan.link) {
        if (package.subdir != "noarch") plan.subdir = package.subdir;
      }
    }
  }
  return plans;
}

[[noreturn]] void refuse_as_failed(const ClientOutput& output) {
  const std::string reason = text::replace_all(output.complaint(), "\n", " ");
  fail(errc::malformed, "the client could make no plan: {}",
       reason.empty() ? "it gave no reason" : text::join(env::words_of(reason), " "));
}

}  // namespace

std::vector<ClientPlan> parse_client_plans(std::string_view text) {
  if (text.size() > limits::record_bytes)
    fail(errc::limit, "the plan is longer than {} MiB", limits::record_bytes / limits::mebibyte);
  const std::string decoded = unicode::decode(text);
  const ClientOutput output(decoded);
  const Json& document = output.answer();
  if (output.has_broken_object()) refuse_text("it is not valid JSON, as when it is cut short");
  if (!document.is_object()) refuse_without_json(decoded);
  if (output.tells_of_failure()) refuse_as_failed(output);
  if (document["environment"].is_object()) return plans_of_pixi(document["environment"]);

  // Older releases of conda give a list, with one item.
  const Json actions = document["actions"].items().empty() ? document["actions"] : document["actions"].items().front();
  if (actions.is_object()) return {plan_in_actions(actions, document)};
  if (!document["success"].is_true()) refuse_text("it lists no actions");
  return {};
}

}  // namespace rpathfix::package
