// The C functions that ask an inspector about a disk.

#include "api/c_handles.h"
#include "api/c_request.h"
#include "base/escape.h"

namespace api = rpathfix::api;

int rpathfix_inspector_new(const char* options, rpathfix_progress progress, void* context,
                           rpathfix_inspector** inspector, rpathfix_result** error) {
  return api::answer_with(error, [&]() -> rpathfix_result* {
    if (inspector == nullptr) rpathfix::fail(rpathfix::errc::bad_option, "there is no place for the inspector");
    *inspector = nullptr;
    *inspector = new rpathfix_inspector{rpathfix::Inspector(api::options_from_json(options, progress, context))};
    return nullptr;
  });
}

int rpathfix_check(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    std::vector<std::string> paths;
    fields.take_into("paths", paths);
    fields.finish();
    return api::result_of(api::inspector_in(inspector).check(paths));
  });
}

int rpathfix_explain(const rpathfix_inspector* inspector, const char* text, size_t size, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).explain(api::bytes_at(text, size))); });
}

int rpathfix_preview(const rpathfix_inspector* inspector, const char* plan, size_t size, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).preview(api::bytes_at(plan, size))); });
}

int rpathfix_preview_mends(const rpathfix_result* preview, const rpathfix_result* report, const char* request,
                           rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto position = fields.take_required<std::size_t>("finding");
    fields.finish();
    const rpathfix::Finding& finding = api::finding_at(api::handle_in<rpathfix::Report>(report, "a report"), position);
    const bool mends = api::handle_in<rpathfix::Preview>(preview, "a preview").mends(finding);
    return api::result_with_field("mends", mends, mends ? "It would be mended.\n" : "It would not be mended.\n");
  });
}

int rpathfix_trace(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const std::optional<std::string> file = fields.take<std::string>("file");
    const std::optional<std::string> name = fields.take<std::string>("dlopen");
    fields.finish();
    if (file.has_value() == name.has_value()) {
      rpathfix::fail(rpathfix::errc::bad_option, "the request needs one of the fields 'file' and 'dlopen'");
    }
    return api::result_of(file ? api::inspector_in(inspector).trace(*file)
                               : api::inspector_in(inspector).trace_dlopen(*name));
  });
}

int rpathfix_trace_search_for(const rpathfix_result* trace, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const std::optional<rpathfix::Search> search =
        api::handle_in<rpathfix::Trace>(trace, "a trace").search_for(api::sole_text_in(request, "load_path"));
    if (!search) return api::result_with_lines(to_json(std::vector<rpathfix::Search>()), {});
    return api::result_with_lines(to_json(std::vector{*search}), {search->found()});
  });
}

int rpathfix_why(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).why(api::sole_text_in(request, "name"))); });
}

int rpathfix_show(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto file = fields.take_required<std::string>("file");
    rpathfix::ShowOptions options;
    fields.take_into("symbols", options.symbols);
    fields.finish();
    return api::result_of(api::inspector_in(inspector).show(file, options));
  });
}

int rpathfix_image(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(
      result, [&] { return api::result_of(api::inspector_in(inspector).image(api::sole_text_in(request, "file"))); });
}

int rpathfix_owner(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    const std::string package = api::inspector_in(inspector).owner(api::sole_text_in(request, "file"));
    return api::result_with_field("package", boost::json::string(rpathfix::escape::for_json(package)),
                                  rpathfix::printable(package) + "\n");
  });
}

int rpathfix_images(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest(request).finish();
    const std::vector<std::string> paths = api::inspector_in(inspector).images();
    return api::result_with_lines(rpathfix::to_json("images", paths), paths);
  });
}
