#include "api/trace.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "api/access.h"
#include "api/archives.h"
#include "api/image.h"
#include "api/operands.h"
#include "api/session.h"
#include "base/fail.h"
#include "base/path.h"
#include "dyld/demangle.h"
#include "dyld/process.h"
#include "scan/simulator.h"

namespace rpathfix {

struct Attempt::Data {
  std::string path;
  std::string origin;
  std::string detail;
  std::string owner;
  std::string outcome;
  std::string reason;
  std::string place;
  std::string broken_link_to;
};

struct Search::Data {
  std::string kind;
  std::string load_path;
  std::string referenced_from;
  bool weak = false;
  std::string found;
  bool in_shared_cache = false;
  std::vector<Attempt> attempts;
};

struct Failure::Data {
  std::string kind;
  std::string library;
  std::string symbol;
  std::string demangled;
  std::string referenced_from;
  std::string expected_in;
  std::vector<Attempt> tried;
  bool lazy = false;
  std::string absent_library;
  bool is_unsigned = false;
};

struct Trace::Data {
  bool loads = true;
  std::string macos;
  std::string arch;
  std::string prefix;
  std::string program;
  std::vector<std::string> images;
  std::vector<Search> searches;
  std::vector<Failure> failures;
  std::string dyld_message;
  std::vector<Failure> all_failures;
};

const std::string& Attempt::path() const { return data_->path; }
const std::string& Attempt::origin() const { return data_->origin; }
const std::string& Attempt::detail() const { return data_->detail; }
const std::string& Attempt::owner() const { return data_->owner; }
const std::string& Attempt::outcome() const { return data_->outcome; }
const std::string& Attempt::reason() const { return data_->reason; }
const std::string& Attempt::place() const { return data_->place; }
const std::string& Attempt::broken_link_to() const { return data_->broken_link_to; }

const std::string& Search::kind() const { return data_->kind; }
const std::string& Search::load_path() const { return data_->load_path; }
const std::string& Search::referenced_from() const { return data_->referenced_from; }
bool Search::weak() const { return data_->weak; }
const std::string& Search::found() const { return data_->found; }
bool Search::in_shared_cache() const { return data_->in_shared_cache; }
const std::vector<Attempt>& Search::attempts() const { return data_->attempts; }

const std::string& Failure::kind() const { return data_->kind; }
const std::string& Failure::library() const { return data_->library; }
const std::string& Failure::symbol() const { return data_->symbol; }
const std::string& Failure::referenced_from() const { return data_->referenced_from; }
const std::string& Failure::expected_in() const { return data_->expected_in; }
const std::vector<Attempt>& Failure::tried() const { return data_->tried; }
bool Failure::lazy() const { return data_->lazy; }
const std::string& Failure::demangled() const { return data_->demangled; }
const std::string& Failure::absent_library() const { return data_->absent_library; }
bool Failure::is_unsigned() const { return data_->is_unsigned; }

bool Trace::loads() const { return data_->loads; }
const std::string& Trace::macos() const { return data_->macos; }
const std::string& Trace::arch() const { return data_->arch; }
const std::string& Trace::prefix() const { return data_->prefix; }
const std::string& Trace::program() const { return data_->program; }
const std::vector<std::string>& Trace::images() const { return data_->images; }
const std::vector<Search>& Trace::searches() const { return data_->searches; }
const std::vector<Failure>& Trace::failures() const { return data_->failures; }
const std::vector<Failure>& Trace::all_failures() const { return data_->all_failures; }
const std::string& Trace::dyld_message() const { return data_->dyld_message; }

std::optional<Search> Trace::search_for(std::string_view load_path) const {
  const auto opened = std::ranges::find(searches(), "dlopen", &Search::kind);
  const std::string& file = opened == searches().end() ? program() : opened->found();
  std::optional<Search> first;
  for (const Search& search : searches()) {
    if (search.load_path() != load_path) continue;
    if (search.referenced_from() == file) return search;
    if (!first) first = search;
  }
  return first;
}

namespace api {
namespace {

const char* origin_name(dyld::Origin value) {
  switch (value) {
    case dyld::Origin::load_path:
      return "load-path";
    case dyld::Origin::rpath:
      return "rpath";
    case dyld::Origin::variable:
      return "variable";
    case dyld::Origin::fallback:
      return "fallback";
    case dyld::Origin::cryptex:
      return "cryptex";
    case dyld::Origin::working_directory:
      return "working-directory";
    case dyld::Origin::already_loaded:
      return "already-loaded";
  }
  return "";
}

const char* outcome_name(dyld::Outcome value) {
  switch (value) {
    case dyld::Outcome::loaded:
      return "loaded";
    case dyld::Outcome::absent:
      return "absent";
    case dyld::Outcome::not_a_file:
      return "not-a-file";
    case dyld::Outcome::unreadable:
      return "unreadable";
    case dyld::Outcome::not_macho:
      return "not-mach-o";
    case dyld::Outcome::damaged:
      return "damaged";
    case dyld::Outcome::duplicate_rpath:
      return "duplicate-rpath";
    case dyld::Outcome::zero_fill_offset:
      return "zero-fill-offset";
    case dyld::Outcome::misaligned_strings:
      return "misaligned-strings";
    case dyld::Outcome::quarantined:
      return "quarantined";
    case dyld::Outcome::wrong_architecture:
      return "wrong-architecture";
    case dyld::Outcome::wrong_platform:
      return "wrong-platform";
    case dyld::Outcome::wrong_file_type:
      return "wrong-file-type";
    case dyld::Outcome::too_new:
      return "too-new";
    case dyld::Outcome::bad_signature:
      return "bad-signature";
    case dyld::Outcome::old_library:
      return "old-library";
    case dyld::Outcome::policy:
      return "policy";
    case dyld::Outcome::reported:
      return "reported";
  }
  return "";
}

const char* search_kind_name(dyld::Search::Kind value) {
  switch (value) {
    case dyld::Search::Kind::dependency:
      return "dependency";
    case dyld::Search::Kind::dlopen:
      return "dlopen";
    case dyld::Search::Kind::inserted:
      return "inserted";
  }
  return "";
}

Attempt attempt_of(const fs::Disk& disk, const dyld::Attempt& attempt) {
  const fs::Resolved& folder = disk.resolve(std::string(path::parent(attempt.path)));
  const bool may_dangle = folder && attempt.outcome == dyld::Outcome::absent;
  return detail::Access::make<Attempt>(
      {.path = attempt.path,
       .origin = origin_name(attempt.origin),
       .detail = attempt.detail,
       .owner = attempt.owner,
       .outcome = outcome_name(attempt.outcome),
       .reason = attempt.reason,
       .place = folder ? path::join(folder.path, path::leaf(attempt.path)) : attempt.path,
       .broken_link_to = may_dangle ? disk.link_target(attempt.path) : ""});
}

std::vector<Attempt> attempts_of(const fs::Disk& disk, const dyld::Search& search) {
  std::vector<Attempt> attempts;
  attempts.reserve(search.attempts.size());
  for (const dyld::Attempt& attempt : search.attempts) attempts.push_back(attempt_of(disk, attempt));
  return attempts;
}

std::string image_path(const dyld::Trace& trace, std::optional<dyld::ImageIndex> image) {
  return image ? trace.images[*image].path : std::string();
}

Search search_of(const fs::Disk& disk, const dyld::Trace& trace, const dyld::Search& search) {
  return detail::Access::make<Search>({.kind = search_kind_name(search.kind),
                                       .load_path = search.load_path,
                                       .referenced_from = image_path(trace, search.requester),
                                       .weak = search.weak,
                                       .found = image_path(trace, search.target),
                                       .in_shared_cache = search.target && trace.images[*search.target].file == nullptr,
                                       .attempts = attempts_of(disk, search)});
}

std::string expected_library(const dyld::Trace& trace, const dyld::Failure& failure) {
  if (failure.expected_in) return image_path(trace, failure.expected_in);
  return failure.search ? "unknown" : "flat namespace";  // dyld's own words.
}

bool is_unsigned(const dyld::LoadedImage& image) { return !image.file->signature(*image.slice).present; }

Failure failure_of(const fs::Disk& disk, const dyld::Trace& trace, const dyld::Failure& failure) {
  detail::Access::DataOf<Failure> data{.referenced_from = image_path(trace, failure.image), .lazy = failure.lazy};
  switch (failure.kind) {
    case dyld::Failure::Kind::library:
      data.kind = "library";
      data.library = trace.searches[*failure.search].load_path;
      data.tried = attempts_of(disk, trace.searches[*failure.search]);
      break;
    case dyld::Failure::Kind::symbol:
      data.kind = "symbol";
      data.symbol = failure.symbol;
      data.demangled = dyld::demangle(failure.symbol);
      data.expected_in = expected_library(trace, failure);
      if (failure.search && !failure.expected_in) data.absent_library = trace.searches[*failure.search].load_path;
      break;
    case dyld::Failure::Kind::program:
      data.kind = "program";
      data.tried = {attempt_of(disk, failure.attempt)};
      break;
    case dyld::Failure::Kind::killed:
      data.kind = "killed";
      data.is_unsigned = is_unsigned(trace.images[*failure.image]);
      break;
    case dyld::Failure::Kind::tables:
      data.kind = "damaged";
      data.tried = {attempt_of(disk, failure.attempt)};
      break;
  }
  return detail::Access::make<Failure>(std::move(data));
}

/// Modules that share a library each meet its faults, which are told once.
std::vector<Failure> failures_of(const fs::Disk& disk, const std::vector<dyld::Process>& steps) {
  std::vector<Failure> failures;
  std::map<std::array<std::string, 4>, const dyld::Process*> first_met;
  for (const dyld::Process& step : steps) {
    for (const dyld::Failure& one : step.trace().failures) {
      Failure failure = failure_of(disk, step.trace(), one);
      const std::array key = {failure.kind(), failure.referenced_from(), failure.library(), failure.symbol()};
      const dyld::Process* first = first_met.try_emplace(key, &step).first->second;
      if (first == &step || first == &steps.front()) failures.push_back(std::move(failure));
    }
  }
  return failures;
}

std::vector<Search> searches_of(const fs::Disk& disk, const std::vector<dyld::Process>& steps) {
  std::vector<Search> searches;
  std::map<std::array<std::string, 3>, const dyld::Process*> first_made;
  for (const dyld::Process& step : steps) {
    const dyld::Trace& trace = step.trace();
    for (const dyld::Search& search : trace.searches) {
      const std::array key = {image_path(trace, search.requester), search.load_path, image_path(trace, search.target)};
      const dyld::Process* first = first_made.try_emplace(key, &step).first->second;
      if (first == &step || first == &steps.front()) searches.push_back(search_of(disk, trace, search));
    }
  }
  return searches;
}

/// The verdict comes from a run that stops where dyld does, and the graph from one that goes on.
Trace traced(const scan::ActivatedEnv& env, const std::vector<scan::Root>& roots) {
  const scan::Root& root = roots.front();
  dyld::Settings settings = env.settings();
  const std::vector<dyld::Process> faithful = scan::steps_of(env.machine(), settings, roots);
  settings.keep_going = true;
  const std::vector<dyld::Process> thorough = scan::steps_of(env.machine(), settings, roots);
  const std::string& program = root.kind == scan::Root::Kind::program ? root.path : root.host;
  const dyld::Trace& last = faithful.back().trace();
  detail::Access::DataOf<Trace> data{
      .loads = last.loads,
      .macos = env.settings().macos.str(),
      .arch = last.arch,
      .prefix = env.subject().kind == scan::Subject::Kind::environment ? env.prefix() : "",
      .program = program.empty() ? "" : env.disk().resolve(program).path,
      .failures = failures_of(env.disk(), faithful),
      .dyld_message = faithful.back().message(),
      .all_failures = failures_of(env.disk(), thorough)};
  std::set<std::string_view> listed;
  for (const dyld::Process& step : std::span(faithful).subspan(faithful.size() > 1 ? 1 : 0)) {
    for (const dyld::LoadedImage& image : step.trace().images) {
      if (image.file != nullptr && listed.insert(image.path).second) data.images.push_back(image.path);
    }
  }
  data.searches = searches_of(env.disk(), thorough);
  return detail::Access::make<Trace>(std::move(data));
}

}  // namespace

Trace trace_operand(const Session& session, const std::string& file) {
  if (const std::optional<NamedRoots> named = roots_to_trace(session, file)) return traced(*named->env, named->roots);
  if (const std::optional<ArchiveMember> member = archive_member(session, file)) {
    const scan::ActivatedEnv& env = *member->env;
    return traced(env, {scan::named_root(env, member->path).value_or(scan::opened_root(env, member->path))});
  }
  std::string given = session.absolute(file);
  if (const std::string& app = session.disk().resolve(given).path; env::is_app(session.disk(), app))
    given = session.machine().app(app).program;
  const scan::ActivatedEnvPtr env = session.envs().for_path(given);
  const fs::Resolved& real = session.disk().resolve(given);
  const bool dangles = !real && !real.links.empty();
  if (!dangles) {
    const macho::Image& image =
        session.machine()
            .store()
            .get(session.disk(), real_file(session, given == session.absolute(file) ? file : given))
            .image();
    if (image.first_bytes.starts_with("#!") && path::leaf(path::parent(given)) == "bin") {
      fail(errc::bad_option, "{} is a script; give the program that runs it, or the module that fails", file);
    }
  }
  scan::Root root = scan::named_root(*env, given).value_or(scan::opened_root(*env, given));
  root.path = given;  // dyld's message repeats the path as it was given.
  return traced(*env, {root});
}

Trace trace_dlopen(const Session& session, const std::string& name) {
  if (name.empty()) fail(errc::bad_option, "the name to open is empty");
  // The environment is the caller's, and only failing that the library's.
  std::string anchor = session.options().host;
  if (anchor.empty()) anchor = session.envs().default_prefix();
  if (anchor.empty()) anchor = path::is_absolute(name) ? name : ".";
  const scan::ActivatedEnvPtr env = session.envs().for_path(session.absolute(anchor));
  return traced(*env, {scan::opened_root(*env, name)});
}

Attempt pasted_attempt(std::string path, std::string reason) {
  return detail::Access::make<Attempt>({.path = std::move(path), .reason = std::move(reason)});
}

}  // namespace api
}  // namespace rpathfix
