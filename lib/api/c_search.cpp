// The C functions of the search for a cure, and the Catalog that is made of the caller's two functions.

#include <stdexcept>

#include <fmt/format.h>

#include "api/c_handles.h"
#include "api/c_request.h"

struct rpathfix_reply {
  std::string text;
};

namespace rpathfix::api {
namespace {

/// A mistake in the caller's program. It is no Error, which the search would take for a build that cannot be had.
struct UnreadableReply : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Asks one of the caller's functions, and gives what `read` makes of the reply.
template <typename Read>
auto ask_catalog(rpathfix_catalog function, void* context, const std::string& question, const Read& read) {
  rpathfix_reply reply;
  const int status = function(context, question.c_str(), &reply);
  if (status == RPATHFIX_CANCELLED) fail(errc::cancelled, "the work was cancelled");
  if (status != RPATHFIX_OK) throw Error(errc::io, reply.text.empty() ? "the catalog gave no reason" : reply.text);
  try {
    JsonRequest fields(reply.text.empty() ? nullptr : reply.text.c_str());
    auto answer = read(fields);
    fields.finish();
    return answer;
  } catch (const Error& error) {
    throw UnreadableReply(error.what());
  }
}

std::vector<Build> take_builds(JsonRequest& reply) {
  reply.take<std::size_t>("schema");  // The answer of rpathfix_builds_in() has one.
  std::vector<Build> builds;
  for (JsonRequest& fields : reply.take_objects("builds")) {
    Build& build = builds.emplace_back();
    build.name = fields.take_required<std::string>("name");
    build.version = fields.take_required<std::string>("version");
    fields.take_into("build", build.build);
    fields.take_into("channel", build.channel);
    fields.take_into("subdir", build.subdir);
    fields.take_into("depends", build.depends);
    fields.take_into("constrains", build.constrains);
    fields.take_into("timestamp", build.timestamp);
    fields.take_into("size", build.size);
    fields.take_into("is_wheel", build.is_wheel);
    fields.finish();
  }
  return builds;
}

Catalog catalog_calling(rpathfix_catalog list, rpathfix_catalog fetch, void* context) {
  Catalog catalog;
  if (list != nullptr)
    catalog.list = [=](const BuildQuery& query) { return ask_catalog(list, context, to_json(query), take_builds); };
  if (fetch != nullptr) {
    catalog.fetch = [=](const Build& build, const std::vector<std::vector<std::string>>& commands) {
      return ask_catalog(fetch, context, to_json(build, commands),
                         [](JsonRequest& reply) { return reply.take<std::string>("path").value_or(""); });
    };
  }
  return catalog;
}

}  // namespace
}  // namespace rpathfix::api

namespace api = rpathfix::api;

int rpathfix_search(const rpathfix_inspector* inspector, const rpathfix_result* report, const char* request,
                    rpathfix_catalog list, rpathfix_catalog fetch, void* context, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const auto& found = api::handle_in<rpathfix::Report>(report, "a report");
    api::JsonRequest fields(request);
    const std::vector<rpathfix::Finding> findings = api::take_findings(fields, found).value_or(found.findings());
    rpathfix::Catalog catalog = api::catalog_calling(list, fetch, context);
    fields.take_into("scratch", catalog.scratch);
    fields.take_into("max_downloads", catalog.max_downloads);
    fields.take_into("max_bytes", catalog.max_bytes);
    fields.finish();
    try {
      return api::result_of(api::inspector_in(inspector).search(findings, catalog));
    } catch (const api::UnreadableReply& fault) {
      rpathfix::fail(rpathfix::errc::bad_option, "in the catalog's reply, {}", fault.what());
    }
  });
}

int rpathfix_reply_set(rpathfix_reply* reply, const char* text) {
  return api::answer_with(nullptr, [&]() -> rpathfix_result* {
    if (reply == nullptr || text == nullptr) rpathfix::fail(rpathfix::errc::bad_option, "an argument is NULL");
    reply->text = text;
    return nullptr;
  });
}

int rpathfix_builds_in(const char* output, size_t size, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const std::vector<rpathfix::Build> builds = rpathfix::builds_in(api::bytes_at(output, size));
    std::vector<std::string> lines;
    lines.reserve(builds.size());
    for (const rpathfix::Build& build : builds) {
      lines.push_back(fmt::format("{} {}", build.name, build.version));
      if (!build.is_wheel) lines.back() += fmt::format(" {} {}", build.build, build.channel);
    }
    return api::result_with_lines(to_json(builds), lines);
  });
}

int rpathfix_preview_search(const rpathfix_inspector* inspector, const rpathfix_result* search, const char* request,
                            rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto plans = fields.take_required<std::vector<std::string>>("plans");
    fields.finish();
    const auto& found = api::handle_in<rpathfix::BuildSearch>(search, "a search");
    return api::result_of(api::inspector_in(inspector).preview(found, plans));
  });
}
