// The C functions for those who build and ship files: edit, hook and bundle.

#include <fmt/ranges.h>

#include "api/c_handles.h"
#include "api/c_request.h"
#include "rpathfix/hook.h"

namespace rpathfix::api {
namespace {

Edit edit_spelt(const std::vector<std::string>& words) {
  const auto is = [&](const char* name, std::size_t arguments) {
    return words.size() == arguments + 1 && words.front() == name;
  };
  if (is("add_rpath", 1)) return Edit::add_rpath(words[1]);
  if (is("delete_rpath", 1)) return Edit::delete_rpath(words[1]);
  if (is("change_rpath", 2)) return Edit::change_rpath(words[1], words[2]);
  if (is("change_load_path", 2)) return Edit::change_load_path(words[1], words[2]);
  if (is("change_install_name", 1)) return Edit::change_install_name(words[1]);
  if (is("clear_zero_fill_offsets", 0)) return Edit::clear_zero_fill_offsets();
  if (is("drop_duplicate_rpaths", 0)) return Edit::drop_duplicate_rpaths();
  fail(errc::bad_option, "the edit [{}] is not known, or has the wrong number of arguments", fmt::join(words, ", "));
}

}  // namespace
}  // namespace rpathfix::api

namespace api = rpathfix::api;

int rpathfix_edit(const char* options, const char* request, rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto files = fields.take_required<std::vector<std::string>>("files");
    std::vector<std::vector<std::string>> spellings;
    fields.take_into("edits", spellings);
    rpathfix::EditOptions manner;
    fields.take_into("dry_run", manner.dry_run);
    fields.finish();
    std::vector<rpathfix::Edit> edits;
    edits.reserve(spellings.size());
    for (const std::vector<std::string>& words : spellings) edits.push_back(api::edit_spelt(words));
    return api::result_of(rpathfix::edit_files(files, edits, manner, api::options_from_json(options)));
  });
}

int rpathfix_hook(const char* options, const char* request, rpathfix_progress progress, void* context,
                  rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto files = fields.take_required<std::vector<std::string>>("files");
    rpathfix::HookOptions manner;
    fields.take_into("fix", manner.fix);
    fields.take_into("strict", manner.strict);
    fields.finish();
    return api::result_of(rpathfix::hook(files, manner, api::options_from_json(options, progress, context)));
  });
}

int rpathfix_bundle(const char* options, const char* request, rpathfix_progress progress, void* context,
                    rpathfix_result** result) {
  return api::answer_with(result, [&] {
    api::JsonRequest fields(request);
    const auto path = fields.take_required<std::string>("path");
    rpathfix::BundleOptions manner;
    fields.take_into("into", manner.into);
    fields.take_into("dry_run", manner.dry_run);
    fields.finish();
    return api::result_of(rpathfix::bundle(path, manner, api::options_from_json(options, progress, context)));
  });
}
