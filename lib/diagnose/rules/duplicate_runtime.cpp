#include <map>
#include <set>

#include "base/lists.h"
#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "scan/hosts/python.h"
#include "scan/quirks.h"

namespace rpathfix::diagnose::rules::duplicate_runtime {
namespace {

Runtime runtime_of(std::string_view path) {
  if (scan::has_quirk(path, scan::Quirk::openmp_runtime)) return Runtime::openmp;
  return scan::python::is_libpython(path) ? Runtime::python : Runtime::none;
}

/// The copies of one runtime that can meet in one process, and the roots that bring each.
using Copies = std::map<std::string, std::vector<std::size_t>>;

/// By runtime and program.
std::map<std::pair<Runtime, std::string>, Copies> copies_by_process(const scan::Survey& survey) {
  std::map<std::pair<Runtime, std::string>, Copies> processes;
  for (const auto& [path, image] : survey.images) {
    const Runtime runtime = runtime_of(path);
    if (runtime == Runtime::none || image.file == nullptr) continue;
    for (const std::size_t position : image.roots) {
      const Root& root = survey.roots[position];
      const bool is_program = root.kind == Root::Kind::program;
      if (is_program || (root.host_is_known && !root.optional)) {
        processes[{runtime, is_program ? root.path : root.host}][path].push_back(position);
      }
    }
  }
  return processes;
}

bool accounts_for(const Evidence& evidence) { return evidence.duplicated != Runtime::none; }

std::vector<Cause> notice(const RuleContext& context) {
  std::vector<Cause> causes;
  for (const auto& [process, copies] : copies_by_process(context.survey())) {
    const auto& [runtime, program] = process;
    for (const auto& [path, roots] : copies) {
      // Python is in the interpreter already, as a library or built in. What a module brings is a second one.
      const bool from_module = context.survey().roots[roots.back()].kind != Root::Kind::program;
      const bool is_second = runtime == Runtime::python && from_module && path::leaf(program).starts_with("python");
      if (runtime == Runtime::python ? !is_second : copies.size() < 2) continue;
      causes.push_back({.path = path,
                        .keys = {std::to_string(static_cast<int>(runtime))},
                        .evidence = {.duplicated = runtime},
                        .affected = context.paths_of(roots)});
    }
  }
  return causes;
}

/// A library in lib/ is known by its package.
std::vector<std::string> users_in(const FindingWriter& writer) {
  std::vector<std::string> names;
  for (const std::string& file : writer.finding().affected) {
    const env::Package* owner = writer.env().owner(file);
    const std::string name = everyday_name(file);
    names.push_back(owner != nullptr && name.ends_with(".dylib") ? owner->name : name);
  }
  sort_unique(names);
  return names;
}

void describe(FindingWriter& writer) {
  const Finding& finding = writer.finding();
  const std::string affected = text::listed(users_in(writer));
  if (finding.evidence.duplicated == Runtime::python) {
    writer.headline(fmt::format("{} would load a second python into the interpreter", affected));
    writer.say("It brings {}, and the interpreter has its own. That usually crashes on import.",
               writer.with_owner(finding.path()));
    std::vector<std::string> modules;
    modules.reserve(finding.affected.size());
    for (const std::string& path : finding.affected) modules.push_back(writer.with_owner(path));
    if (finding.affected != finding.paths) writer.say("It comes in through {}.", text::listed(modules));
    return;
  }
  const bool is_mkl = finding.evidence.duplicated == Runtime::mkl;
  writer.headline(fmt::format("{} can bring {} {} into one process", affected, finding.paths.size(),
                              is_mkl ? "copies of MKL" : "OpenMP runtimes"));
  std::vector<std::string> copies;
  std::set<std::string> wheels;
  for (const std::string& path : finding.paths) {
    copies.push_back(writer.with_owner(path));
    const env::Package* owner = writer.env().owner(path);
    if (owner != nullptr && owner->is_wheel()) wheels.insert(owner->name);
  }
  writer.say("They are {}.", text::listed(copies, 6));
  writer.say("If two start, the process stops with \"{}\", hangs or crashes.",
             is_mkl ? "MKL FATAL ERROR" : "OMP: Error #15");
  writer.advise(wheels.empty() ? "take these packages from one source, so that they share one runtime"
                               : fmt::format("install {} from conda instead of pip, to share one runtime",
                                             text::listed({wheels.begin(), wheels.end()})));
}

}  // namespace

extern const Rule rule = {
    .name = "duplicate-runtime",
    .summary = "Two OpenMP runtimes, or a second libpython, can meet in one process",
    .explanation = R"(Some libraries must exist only once in a process. Wheels bring private copies of
OpenMP, and conda has its own, so importing one package of each kind can start two.
That ends in "OMP: Error #15", a hang or a crash. Likewise, a module that links
libpython loads a second python into the interpreter. Whether it happens depends on
what you import, so this is a warning until a pasted crash shows it. `explain` then
also names MKL's copies, those opened at run time, and those outside the
environment. Several names for one file count once.

The cure is to take the packages from one source, or to replace a wheel's own OpenMP
with a link to the other. A module should be built without linking libpython.

It is tempting to set KMP_DUPLICATE_LIB_OK, which only hides the message: results
can then be wrong. Making a missing libpython findable turns an error into a crash.)",
    .beyond_repair = "only a change of packages takes a runtime away",
    .accounts_for = accounts_for,
    .notice = notice,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::duplicate_runtime
