#include "rpathfix/inspector.h"

#include <utility>

#include "api/finding.h"
#include "api/foreign_report.h"
#include "api/image.h"
#include "api/library.h"
#include "api/packaged.h"
#include "api/plan.h"
#include "api/preview.h"
#include "api/report.h"
#include "api/search.h"
#include "api/session.h"
#include "api/trace.h"
#include "base/lists.h"

namespace rpathfix {

struct Inspector::Data {
  explicit Data(const Options& options) : session(options) {}
  api::Session session;
};

Inspector::Inspector(const Options& options) : data_(std::make_shared<const Data>(options)) {}

Report Inspector::check(const std::vector<std::string>& paths) const {
  return api::check_operands(data_->session, paths);
}

Report Inspector::explain(std::string_view text) const {
  data_->session.refuse_several("explain");
  return api::explanation_of(data_->session, paste::parse(text));
}

Preview Inspector::preview(std::string_view plan) const {
  data_->session.refuse_several("preview");
  return api::preview_of(data_->session, package::parse_client_plans(plan));
}

BuildSearch Inspector::search(const std::vector<Finding>& findings, const Catalog& catalog) const {
  return api::search_of(data_->session, findings, catalog);
}

Preview Inspector::preview(const BuildSearch& search, const std::vector<std::string>& plans) const {
  return api::preview_of(data_->session, search, plans);
}

Trace Inspector::trace(const std::string& file) const {
  data_->session.refuse_several("tree");
  return api::trace_operand(data_->session, file);
}

Trace Inspector::trace_dlopen(const std::string& name) const {
  data_->session.refuse_several("tree");
  return api::trace_dlopen(data_->session, name);
}

Image Inspector::image(const std::string& file) const { return api::image_of(data_->session, file); }

Image Inspector::show(const std::string& file, const ShowOptions& options) const {
  return api::image_of(data_->session, file, options);
}

std::vector<Library> Inspector::why(const std::string& name) const { return api::libraries_of(data_->session, name); }

std::vector<std::string> Inspector::images() const {
  const api::Session& session = data_->session;
  std::vector<std::string> images;
  for (const std::string& prefix : session.chosen_prefixes()) {
    for (const std::string& file : session.envs().at(prefix)->inventory().files()) {
      const dyld::ImageFile* found = session.machine().file(file);
      if (found != nullptr && found->image().is_macho()) images.push_back(file);
    }
  }
  sort_unique(images);
  return images;
}

std::string Inspector::owner(const std::string& file) const {
  const std::string absolute = data_->session.absolute(file);
  const env::Package* package = data_->session.envs().for_path(absolute)->owner(absolute);
  return package == nullptr ? "" : package->name;
}

Plan Inspector::plan(const Report& report, const PlanOptions& options) const {
  return api::plan_of(api::as_seen_by(data_->session, report), {.unsafe = options.unsafe}, options);
}

Plan Inspector::plan_only(const Report& report, const std::vector<Finding>& findings,
                          const PlanOptions& options) const {
  const repair::Request request{.unsafe = options.unsafe, .only = api::failures_of(findings, report)};
  return api::plan_of(api::as_seen_by(data_->session, report), request, options);
}

}  // namespace rpathfix
