#include "rpathfix/bundle.h"

#include "api/access.h"
#include "api/archives.h"
#include "api/finding.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/lists.h"
#include "bundling/bundling.h"

namespace rpathfix {

struct BundledLibrary::Data {
  bundling::Library library;
};

const std::string& BundledLibrary::path() const { return data_->library.path; }
const std::string& BundledLibrary::source() const { return data_->library.source; }
const std::string& BundledLibrary::package() const { return data_->library.package; }

struct Bundle::Data {
  std::string path;
  bool applied = false;
  std::vector<BundledLibrary> libraries;
  std::vector<std::string> edited;
  std::vector<Finding> findings;
  std::vector<std::string> notes;
  installers::Steps signing;
};

const std::string& Bundle::path() const { return data_->path; }
bool Bundle::broken() const { return api::has_errors(data_->findings); }
bool Bundle::applied() const { return data_->applied; }
const std::vector<BundledLibrary>& Bundle::libraries() const { return data_->libraries; }
const std::vector<std::string>& Bundle::edited() const { return data_->edited; }
const std::vector<Finding>& Bundle::findings() const { return data_->findings; }
const std::vector<std::string>& Bundle::notes() const { return data_->notes; }
const std::vector<std::vector<std::string>>& Bundle::signing() const { return data_->signing; }

Bundle bundle(const std::string& path, const BundleOptions& bundle_options, const Options& options) {
  const api::Session session(options);
  session.refuse_several("bundle");
  const fs::Resolved& real = session.disk().resolve(session.absolute(path));
  if (!real || path.empty()) fail(errc::not_found, "{} is not there", path);
  if (path.ends_with(".whl")) fail(errc::bad_option, "{} is a wheel; bundle its libraries with delocate", path);
  if (!real.is_folder()) fail(errc::bad_option, "{} is a file; give the app or the folder that you ship it in", path);

  const std::shared_ptr<const scan::Machine> machine = api::machine_for_shipping(session);
  const bundling::Bundling planned = bundling::plan_bundling(*machine, session.sysroot(), real.path,
                                                             bundle_options.into, session.envs().named_prefix());
  detail::Access::DataOf<Bundle> data{.path = real.path,
                                      .findings = api::findings_of(*planned.proof.envs.front(), planned.proof.findings),
                                      .notes = planned.proof.notes,
                                      .signing = planned.signing};
  append(data.notes, planned.notes);
  for (const bundling::Library& library : planned.libraries)
    data.libraries.push_back(detail::Access::make<BundledLibrary>({library}));
  for (const journal::Replacement& file : planned.writes.replacements) data.edited.push_back(file.real_path);
  data.applied = !bundle_options.dry_run && !api::has_errors(data.findings) && !planned.writes.empty();
  if (data.applied)
    journal::add_and_replace(session.sysroot(), session.disk(), planned.writes.additions, planned.writes.replacements);
  return detail::Access::make<Bundle>(std::move(data));
}

}  // namespace rpathfix
