#include "rpathfix/edit.h"

#include <algorithm>

#include "api/access.h"
#include "api/image.h"
#include "api/session.h"
#include "repair/edit_file.h"

namespace rpathfix {

struct Edit::Data {
  edit::Edit edit;
};

struct EditedFile::Data {
  repair::EditResult result;
  bool dry_run = false;
};

const std::string& EditedFile::path() const { return data_->result.real_path; }
bool EditedFile::changed() const { return data_->result.changed; }
bool EditedFile::dry_run() const { return data_->dry_run; }
const std::vector<std::string>& EditedFile::warnings() const { return data_->result.warnings; }

namespace api {
namespace {

using EditKind = edit::Edit::Kind;

Edit edit_of(EditKind kind, std::string from, std::string to) {
  return detail::Access::make<Edit>({{.kind = kind, .from = std::move(from), .to = std::move(to)}});
}

}  // namespace
}  // namespace api

Edit Edit::add_rpath(std::string rpath) { return api::edit_of(api::EditKind::add_rpath, "", std::move(rpath)); }

Edit Edit::delete_rpath(std::string rpath) { return api::edit_of(api::EditKind::delete_rpath, std::move(rpath), ""); }

Edit Edit::change_rpath(std::string from, std::string to) {
  return api::edit_of(api::EditKind::change_rpath, std::move(from), std::move(to));
}

Edit Edit::change_load_path(std::string from, std::string to) {
  return api::edit_of(api::EditKind::change_load_path, std::move(from), std::move(to));
}

Edit Edit::change_install_name(std::string install_name) {
  return api::edit_of(api::EditKind::change_install_name, "", std::move(install_name));
}

Edit Edit::clear_zero_fill_offsets() { return api::edit_of(api::EditKind::clear_zero_fill_offsets, "", ""); }

Edit Edit::drop_duplicate_rpaths() { return api::edit_of(api::EditKind::drop_duplicate_rpaths, "", ""); }

std::vector<EditedFile> edit_files(const std::vector<std::string>& files, const std::vector<Edit>& edits,
                                   const EditOptions& edit_options, const Options& options) {
  const api::Session session({.sysroot = options.sysroot, .cwd = options.cwd});
  std::vector<std::string> paths;
  for (const std::string& file : files) {
    std::string path = api::real_file(session, file);
    if (std::ranges::count(paths, path) == 0) paths.push_back(std::move(path));
  }
  std::vector<edit::Edit> wanted;
  wanted.reserve(edits.size());
  for (const Edit& handle : edits) wanted.push_back(detail::Access::data(handle).edit);
  std::vector<EditedFile> edited;
  for (repair::EditResult& result :
       repair::edit_files(session.machine(), session.sysroot(), paths, wanted, edit_options.dry_run)) {
    edited.push_back(detail::Access::make<EditedFile>({std::move(result), edit_options.dry_run}));
  }
  return edited;
}

EditedFile edit_file(const std::string& file, const std::vector<Edit>& edits, const Options& options) {
  return edit_files({file}, edits, {}, options).front();
}

}  // namespace rpathfix
