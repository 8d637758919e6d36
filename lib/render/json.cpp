// The JSON of docs/json.md.

#include "render/json_document.h"
#include "rpathfix/render.h"

namespace rpathfix {
namespace {

Json json_tried(const Attempt& attempt) {
  return json_object({{"path", json_text(attempt.path())}, {"reason", json_sentence(attempt.reason())}});
}

Json json_attempt(const Attempt& attempt) {
  return json_object({
      {"path", json_text(attempt.path())},
      {"origin", json_text(attempt.origin())},
      {"detail", json_text(attempt.detail())},
      {"owner", json_text(attempt.owner())},
      {"outcome", json_text(attempt.outcome())},
      {"reason", json_sentence(attempt.reason())},
      {"place", json_text(attempt.place())},
      {"broken_link_to", json_text(attempt.broken_link_to())},
  });
}

Json json_search(const Search& search) {
  return json_object({
      {"kind", json_text(search.kind())},
      {"load_path", json_text(search.load_path())},
      {"referenced_from", json_text(search.referenced_from())},
      {"weak", search.weak()},
      {"found", json_text(search.found())},
      {"in_shared_cache", search.in_shared_cache()},
      {"attempts", json_list(search.attempts(), json_attempt)},
  });
}

Json json_failure(const Failure& failure) {
  if (failure.kind() == "symbol") {
    return json_object({
        {"kind", json_text(failure.kind())},
        {"symbol", json_text(failure.symbol())},
        {"referenced_from", json_text(failure.referenced_from())},
        {"expected_in", json_text(failure.expected_in())},
        {"lazy", failure.lazy()},
        {"demangled", json_text(failure.demangled())},
        {"absent_library", json_text(failure.absent_library())},
    });
  }
  return json_object({
      {"kind", json_text(failure.kind())},
      {"library", json_text(failure.library())},
      {"referenced_from", json_text(failure.referenced_from())},
      {"tried", json_list(failure.tried(), json_tried)},
      {"unsigned", failure.is_unsigned()},
  });
}

Json json_loader_error(const LoaderError& error) {
  return json_object({
      {"kind", json_text(error.kind())},
      {"library", json_text(error.library())},
      {"symbol", json_text(error.symbol())},
      {"referenced_from", json_text(error.referenced_from())},
      {"expected_in", json_text(error.expected_in())},
      {"dlopen", json_text(error.dlopen())},
      {"tried", json_list(error.tried(), json_tried)},
  });
}

Json json_place(const Place& place) {
  return json_object({
      {"folder", json_text(place.folder())},
      {"outcome", json_text(place.outcome())},
      {"link_target", json_text(place.link_target())},
  });
}

Json json_cure(const Cure& cure) {
  return json_object({
      {"purpose", json_sentence(cure.purpose())},
      {"steps", json_list(cure.steps(), json_words)},
      {"commands", json_words(cure.commands())},
      {"basis", json_text(cure.basis())},
      {"transaction", cure.is_transaction()},
  });
}

Json json_finding(const Finding& finding) {
  return json_object({
      {"rule", json_text(finding.rule())},
      {"severity", json_text(finding.severity())},
      {"prefix", json_text(finding.prefix())},
      {"library", json_text(finding.library())},
      {"path", json_text(finding.path())},
      {"package", json_text(finding.package())},
      {"affected", json_words(finding.affected())},
      {"message", json_sentence(finding.message())},
      {"help", json_sentences(finding.help())},
      {"fix", json_text(finding.fix())},
      {"risk", json_sentence(finding.risk())},
      {"no_fix_reason", json_sentence(finding.no_fix_reason())},
      {"environment", json_text(finding.environment())},
      {"symbol", json_text(finding.symbol())},
      {"affected_names", json_words(finding.affected_names())},
      {"versions", json_words(finding.versions())},
      {"places", json_list(finding.places(), json_place)},
      {"details", json_sentences(finding.details())},
      {"archive", json_text(finding.archive())},
      {"cures", json_list(finding.cures(), json_cure)},
  });
}

Json json_checked_environment(const CheckedEnvironment& env) {
  return json_object({
      {"prefix", json_text(env.prefix())},
      {"name", json_text(env.name())},
      {"broken", env.broken()},
      {"python", json_text(env.python())},
      {"arch", json_text(env.arch())},
      {"checked", env.checked()},
  });
}

Json json_bundled_library(const BundledLibrary& library) {
  return json_object({
      {"path", json_text(library.path())},
      {"source", json_text(library.source())},
      {"package", json_text(library.package())},
  });
}

Json json_dependent(const Dependent& dependent) {
  return json_object({
      {"path", json_text(dependent.path())},
      {"package", json_text(dependent.package())},
      {"through", json_words(dependent.through())},
      {"required_by", json_words(dependent.required_by())},
  });
}

Json json_library(const Library& library) {
  return json_object({
      {"path", json_text(library.path())},
      {"load_path", json_text(library.load_path())},
      {"package", json_text(library.package())},
      {"prefix", json_text(library.prefix())},
      {"needed_by", json_list(library.needed_by(), json_dependent)},
      {"kind", json_text(library.kind())},
      {"environment", json_text(library.environment())},
  });
}

Json json_package_change(const PackageChange& change) {
  return json_object({
      {"name", json_text(change.name())},
      {"old_version", json_text(change.old_version())},
      {"old_build", json_text(change.old_build())},
      {"old_channel", json_text(change.old_channel())},
      {"new_version", json_text(change.new_version())},
      {"new_build", json_text(change.new_build())},
      {"new_channel", json_text(change.new_channel())},
      {"requested", change.requested()},
  });
}

boost::json::object json_preview(const Preview& preview, boost::json::object start) {
  start.insert({
      {"broken", preview.broken()},
      {"prefix", json_text(preview.prefix())},
      {"changes", json_list(preview.changes(), json_package_change)},
      {"findings", json_list(preview.findings(), json_finding)},
      {"mended", json_list(preview.mended(), json_finding)},
      {"unseen", json_words(preview.unseen())},
      {"way_back", json_list(preview.way_back(), json_words)},
      {"notes", json_sentences(preview.notes())},
  });
  return start;
}

Json json_client_run(const ClientRun& run) {
  boost::json::object fields =
      json_preview(run.preview, {{"command", json_words(run.command)}, {"applied", run.applied}});
  fields["started"] = run.outcome.has_value();
  fields["made"] = json_list(run.outcome.value_or(ClientOutcome()).changes, json_package_change);
  if (run.outcome) fields["way_back"] = json_list(run.outcome->way_back, json_words);
  return fields;
}

Json json_change(const Change& change) {
  return json_object({
      {"path", json_text(change.path())},
      {"description", json_sentence(change.description())},
      {"skipped", change.skipped()},
      {"kind", json_text(change.kind())},
  });
}

Json json_environment_plan(const EnvironmentPlan& plan) {
  return json_object({
      {"prefix", json_text(plan.prefix())},
      {"name", json_text(plan.name())},
      {"changes", json_list(plan.changes(), json_change)},
      {"risks", json_sentences(plan.risks())},
      {"altered_packages", json_words(plan.altered_packages())},
      {"macos", json_text(plan.macos())},
      {"checked", plan.checked()},
      {"dependants", json_words(plan.dependants())},
  });
}

Json json_repair(const Repair& repair) {
  return json_object({
      {"id", json_text(repair.id())},
      {"prefix", json_text(repair.prefix())},
      {"time", json_text(repair.time())},
      {"state", json_text(repair.state())},
      {"changes", json_list(repair.changes(), json_change)},
      {"problem", json_sentence(repair.problem())},
      {"way_back", json_list(repair.way_back(), json_words)},
  });
}

Json json_environment(const Environment& environment) {
  return json_object({
      {"prefix", json_text(environment.prefix())},
      {"name", json_text(environment.name())},
      {"active", environment.active()},
  });
}

Json json_edited_file(const EditedFile& file) {
  return json_object({
      {"path", json_text(file.path())},
      {"changed", file.changed()},
      {"warnings", json_sentences(file.warnings())},
      {"dry_run", file.dry_run()},
  });
}

Json json_dependency(const Dependency& dependency) {
  return json_object({
      {"load_path", json_text(dependency.load_path())},
      {"current_version", json_text(dependency.current_version())},
      {"compatibility_version", json_text(dependency.compatibility_version())},
      {"weak", dependency.weak()},
      {"reexport", dependency.reexport()},
      {"upward", dependency.upward()},
      {"lazy", dependency.lazy()},
  });
}

Json json_load_command(const LoadCommand& command) {
  return json_object(
      {{"name", json_text(command.name())}, {"size", command.size()}, {"details", json_sentences(command.details())}});
}

Json json_symbol(const Symbol& symbol) {
  return json_object({
      {"name", json_text(symbol.name())},
      {"demangled", json_text(symbol.demangled())},
      {"library", json_text(symbol.library())},
      {"weak", symbol.weak()},
  });
}

Json json_slice(const Slice& slice) {
  return json_object({
      {"arch", json_text(slice.arch())},
      {"file_type", json_text(slice.file_type())},
      {"platform", json_text(slice.platform())},
      {"minos", json_text(slice.minos())},
      {"sdk", json_text(slice.sdk())},
      {"uuid", json_text(slice.uuid())},
      {"install_name", json_text(slice.install_name())},
      {"current_version", json_text(slice.current_version())},
      {"compatibility_version", json_text(slice.compatibility_version())},
      {"dependencies", json_list(slice.dependencies(), json_dependency)},
      {"rpaths", json_words(slice.rpaths())},
      {"signature", json_text(slice.signature())},
      {"signature_detail", json_sentence(slice.signature_detail())},
      {"load_commands", json_list(slice.load_commands(), json_load_command)},
      {"imports", json_list(slice.imports(), json_symbol)},
      {"exports", json_list(slice.exports(), json_symbol)},
  });
}

Json json_rule(const Rule& rule) {
  return json_object({
      {"name", json_text(rule.name())},
      {"summary", json_sentence(rule.summary())},
      {"explanation", json_sentence(rule.explanation())},
  });
}

}  // namespace

std::string to_json(const Report& report) {
  return json_document({
      {"broken", report.broken()},
      {"findings", json_list(report.findings(), json_finding)},
      {"errors", json_list(report.errors(), json_loader_error)},
      {"notes", json_sentences(report.notes())},
      {"interrupted", json_list(report.interrupted(), json_repair)},
      {"frozen", json_words(report.frozen())},
      {"envs", json_list(report.envs(), json_checked_environment)},
      {"subject", json_sentence(report.subject())},
      {"macos", json_text(report.macos())},
      {"checked", report.checked()},
      {"ignored", report.ignored()},
  });
}

std::string to_json(const Bundle& bundle) {
  return json_document({
      {"path", json_text(bundle.path())},
      {"broken", bundle.broken()},
      {"applied", bundle.applied()},
      {"libraries", json_list(bundle.libraries(), json_bundled_library)},
      {"edited", json_words(bundle.edited())},
      {"findings", json_list(bundle.findings(), json_finding)},
      {"notes", json_sentences(bundle.notes())},
      {"signing", json_list(bundle.signing(), json_words)},
  });
}

std::string to_json(const Trace& trace) {
  return json_document({
      {"loads", trace.loads()},
      {"macos", json_text(trace.macos())},
      {"arch", json_text(trace.arch())},
      {"prefix", json_text(trace.prefix())},
      {"program", json_text(trace.program())},
      {"images", json_words(trace.images())},
      {"failures", json_list(trace.failures(), json_failure)},
      {"dyld_message", json_text(trace.dyld_message())},
      {"searches", json_list(trace.searches(), json_search)},
      {"all_failures", json_list(trace.all_failures(), json_failure)},
  });
}

std::string to_json(const std::vector<Search>& searches) {
  return json_document({{"searches", json_list(searches, json_search)}});
}

std::string to_json(const BuildSearch& search) {
  return json_document({
      {"cures", json_list(search.cures(), json_cure)},
      {"changes", json_list(search.changes(), json_package_change)},
      {"installs", json_list(search.installs(), json_words)},
      {"notes", json_sentences(search.notes())},
      {"listings", search.listings()},
      {"downloads", search.downloads()},
  });
}

std::string to_json(const Preview& preview) { return json_line(json_preview(preview, empty_document())); }

std::string to_json(const Plan& plan, const std::vector<Repair>& applied, const std::vector<ClientRun>& runs) {
  return json_document({
      {"applied", !applied.empty()},
      {"changes", json_list(plan.changes(), json_change)},
      {"remaining", json_list(plan.remaining(), json_finding)},
      {"repairs", json_list(applied, json_repair)},
      {"envs", json_list(plan.environments(), json_environment_plan)},
      {"packages", json_list(runs, json_client_run)},
  });
}

std::string to_json(const std::vector<Repair>& repairs) {
  return json_document({{"repairs", json_list(repairs, json_repair)}});
}

std::string to_json(const std::vector<Environment>& environments) {
  return json_document({{"envs", json_list(environments, json_environment)}});
}

std::string to_json(const std::vector<Rule>& rules) { return json_document({{"rules", json_list(rules, json_rule)}}); }

std::string to_json(const std::vector<Library>& libraries) {
  return json_document({{"matches", json_list(libraries, json_library)}});
}

std::string to_json(const EditedFile& file) { return to_json(std::vector{file}); }

std::string to_json(const std::vector<EditedFile>& files) {
  return json_document({{"files", json_list(files, json_edited_file)}});
}

std::string to_json(const Image& image) {
  return json_document({
      {"path", json_text(image.path())},
      {"format", json_text(image.format())},
      {"damage", json_text(image.damage())},
      {"slices", json_list(image.slices(), json_slice)},
  });
}

std::string to_json(std::string_view field, const std::vector<std::string>& texts) {
  return json_document({{field, json_words(texts)}});
}

std::string to_json(const Error& error) {
  return json_document(
      {{"error", json_object({{"code", json_text(error.code())}, {"message", json_sentence(error.what())}})}});
}

}  // namespace rpathfix
