#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"
#include "diagnose/transaction_evidence.h"
#include "dyld/checks/slice_choice.h"
#include "env/formats/reading.h"
#include "env/places/locations.h"
#include "env/places/other_installers.h"
#include "env/settings/condarc.h"
#include "package/declared_platform.h"
#include "scan/faults/obstacle.h"
#include "scan/hosts/python.h"

namespace rpathfix::diagnose::rules::wrong_architecture {
namespace {

std::string other_subdir(std::string_view arch) { return arch.starts_with("arm64") ? "osx-64" : "osx-arm64"; }

/// Whether the program is the exception, in an environment whose packages are nearly all for the other architecture.
bool differs_from_environment(const ActivatedEnv& env, const std::string& program, std::string_view arch) {
  const dyld::ImageFile* python = env.machine().file(env.environment().python());
  if (python != nullptr && python != env.machine().file(program) &&
      dyld::choose_slice(python->image(), "") != nullptr) {
    return dyld::choose_slice(python->image(), arch) == nullptr;
  }
  if (env.owner(program) == nullptr) return false;
  const std::vector<const env::Package*> all = env.home_of(program).packages().all();
  const auto others = std::ranges::count(all, other_subdir(arch), &env::Package::subdir);
  return others > 2 * std::ranges::count(all, subdir_for(arch), &env::Package::subdir);
}

bool accounts_for(const Evidence& evidence) { return evidence.outcome == dyld::Outcome::wrong_architecture; }

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  std::optional<Cause> cause = claim_refusal(context, fault, accounts_for);
  if (!cause) return cause;
  const Root& root = context.first_root(fault);
  const std::string& program = root.kind == Root::Kind::program ? root.path : root.host;
  if (!program.empty() && program != cause->path) {
    cause->evidence.program = program;
    if (differs_from_environment(context.env(), program, fault.arch)) cause->path = program;
  }
  cause->keys = {context.package_key(cause->path)};
  return cause;
}

bool program_is_at_fault(const Finding& finding) { return finding.path() == finding.evidence.program; }

/// Where a client is told to install for this platform, or "".
std::string setting_for_subdir(const ActivatedEnv& env, const std::string& subdir) {
  const auto is_it = [&](const env::Setting& setting) {
    return setting.name == "CONDA_SUBDIR" && setting.value == subdir;
  };
  if (const auto set = std::ranges::find_if(env.activation(), is_it); set != env.activation().end()) {
    return fmt::format("CONDA_SUBDIR={} in {}", subdir, set->file);
  }
  if (!subdir.empty() && value_of(env.settings().variables, "CONDA_SUBDIR") == subdir) return "CONDA_SUBDIR=" + subdir;
  const env::Condarc condarc(env.disk(), env.machine().variables(), {env.prefix(), env::root_of(env.prefix())});
  for (const char* key : {"subdir", "platform"}) {
    for (const env::Condarc::Value& value : condarc.values(key)) {
      if (value.text == subdir) return fmt::format("`{}: {}` in {}", key, subdir, value.file);
    }
  }
  return {};
}

/// A wheel that is tagged for the process was the right one to take, so pip would take or build it again.
void add_wheel_tag(const ActivatedEnv& env, Finding& finding) {
  const env::Package& wheel = *finding.packages.owner;
  const std::string& arch = finding.faults.front().arch;
  const package::DeclaredPlatform declared =
      package::platform_in_wheel_file(env::read_text(env.disk(), path::join(wheel.record, "WHEEL")));
  const auto has_hash = [](const env::Owner& owner) { return !owner.file.sha256.empty(); };
  const bool was_changed = std::ranges::any_of(env.owners(finding.path()), has_hash) &&
                           env.owner_with_matching_hash(finding.path()) == nullptr;
  if (!declared.archs.contains(arch) || was_changed) return;
  FilesAtFault& at_fault = finding.packages.at_fault;
  at_fault.tagged_for = arch;
  at_fault.is_tagged_universal = declared.archs.size() > 1;
  at_fault.may_differ_from_package = false;
  at_fault.faulty_builds = {finding.paths, "see whether a newer build has it right"};
}

void investigate(const ActivatedEnv& env, Finding& finding) {
  PackageEvidence& packages = finding.packages;
  const env::Package* owner = packages.owner;
  const std::string& arch = finding.faults.front().arch;
  packages.mismatch.wanted_subdir = program_is_at_fault(finding) ? other_subdir(arch) : subdir_for(arch);
  const std::string& python = env.environment().python();
  packages.mismatch.process_is_foreign = finding.evidence.program.empty() && env.holds(finding.path()) &&
                                         env.machine().slice(python, "") != nullptr &&
                                         env.machine().slice(python, arch) == nullptr;
  if (packages.mismatch.process_is_foreign) return;
  packages.at_fault.may_differ_from_package =
      !is_conda_package(owner) || owner->subdir == packages.mismatch.wanted_subdir;
  if (!packages.at_fault.may_differ_from_package) {
    packages.mismatch.provider = owner;
    packages.mismatch.subdir_setting = setting_for_subdir(env, owner->subdir);
    add_transaction(env, finding);
  }
  packages.mismatch.is_under_rosetta = arch.starts_with("x86_64") && env.settings().only_arch.empty() &&
                                       owner == nullptr && !packages.parcel && finding.evidence.program == env.host() &&
                                       !env.host().empty() && scan::python::has_module_name(finding.path());
  if (owner != nullptr && owner->is_wheel() && !program_is_at_fault(finding)) add_wheel_tag(env, finding);
  if (owner == nullptr && !env.holds(finding.path()) && !program_is_at_fault(finding)) add_supplier(env, finding);
}

std::string architectures_of(const ActivatedEnv& env, const std::string& path) {
  std::vector<std::string> titles;
  if (const dyld::ImageFile* file = env.machine().file(path)) {
    for (const macho::Slice& slice : file->image().slices) titles.push_back(arch_title(slice.arch));
  }
  return titles.empty() ? "another processor" : text::listed(titles);
}

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const Finding& finding = writer.finding();
  const std::string& arch = writer.fault().arch;
  const std::string refused = scan::obstacle_of(env, writer.fault())->path;
  const bool has_program = !finding.evidence.program.empty();
  const std::string program = has_program ? std::string(path::leaf(finding.evidence.program)) : "the process";
  const bool blames_program = program_is_at_fault(finding);

  if (blames_program) {
    writer.blame(fmt::format("{} is for {}, unlike the rest of the environment", program, arch_title(arch)));
    writer.say_owner();
    writer.say("It cannot load {}, which is for {}.", writer.with_owner(refused), architectures_of(env, refused));
  } else {
    writer.blame(fmt::format("{} is built for {}", writer.file(), architectures_of(env, refused)));
    if (!arch.empty()) {
      writer.say("Here {} runs as {}, and one process cannot mix architectures.", program, arch_title(arch));
    }
    writer.say_owner();
  }
  if (!finding.packages.at_fault.tagged_for.empty()) {
    writer.say("That wheel is tagged for {}, so its build went wrong, and a plain reinstall brings the same file.",
               arch);
  }
  if (finding.packages.mismatch.process_is_foreign) {
    writer.say("The whole environment is for that architecture, and is sound for a program of its own kind.");
    writer.advise(fmt::format("run the program that loads it as {}", architectures_of(env, refused)));
  }
  if (arch.starts_with("x86_64") && has_program) {
    writer.say("On Apple silicon an Intel program runs under Rosetta, and loads only Intel files.");
  }

  if (finding.packages.owner == nullptr && !env.holds(finding.path())) {
    if (!env.loose()) writer.say("It is no part of the environment.");
    writer.say_supplier();
    if (finding.packages.mismatch.is_under_rosetta) {
      writer.say("A compiler on this Mac builds for Apple silicon, whatever python is for.");
      writer.advise("use a python for Apple silicon, or build it again with ARCHFLAGS=\"-arch x86_64\"");
    }
    writer.advise(fmt::format("replace it with a build for {}",
                              blames_program ? architectures_of(env, refused) : arch_title(arch)));
  }
  writer.say_transaction();
  if (const std::string& setting = finding.packages.mismatch.subdir_setting; !setting.empty()) {
    writer.say("The setting {} asks for such packages. Remove it, or the next install will break this again.", setting);
  }
}

bool read(TextWriter& writer) {
  if (!accounts_for(writer.evidence())) return false;
  const std::string file = writer.file_at_fault();
  const std::string& reason = writer.evidence().reason;
  const bool needs_intel =
      text::contains(std::string_view(reason).substr(std::min(reason.find("need"), reason.size())), "x86_64");
  if (needs_intel) {
    writer.say("The program is for Intel, and on Apple silicon it runs under Rosetta.");
    writer.advise("use a program, such as a python, for Apple silicon");
  }
  if (scan::python::is_libpython(file)) {
    writer.say("So that whole python is for the other architecture.");
    writer.advise(
        "install a python, or a conda, for the architecture of the program, and make the environment anew with it");
  } else if (env::installer_of(file).kind == env::OtherInstaller::Kind::homebrew ||
             file.starts_with("/usr/local/lib/")) {
    writer.say("Homebrew keeps Intel libraries in /usr/local, and those for Apple silicon in /opt/homebrew.");
    if (!needs_intel) writer.advise("install the library with /opt/homebrew/bin/brew, and build what needs it again");
  } else {
    writer.packages().at_fault.may_differ_from_package = !needs_intel || !writer.is_in_conda();
  }
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "wrong-architecture",
    .summary = "The file is for Intel and the program for Apple silicon, or the other way round",
    .explanation = R"(A process is either Apple silicon (arm64) or Intel (x86_64), as its program is, and
everything that it loads must match. An Intel python runs well under Rosetta, but
it cannot load an arm64 file, whatever the Mac's own processor. The two get mixed
when an environment's platform is changed, when Migration Assistant brings one from
an Intel Mac, or when pip reuses a wheel that it built for the other.

The cure is to reinstall the mismatched packages for the platform of the rest. If
there are many, make one environment for each architecture.

It is tempting to set CONDA_SUBDIR in an environment that already has packages, or
to fetch the one library by hand. Both leave a mixture that fails somewhere else.)",
    .recipe_advice = "build it with the compiler for the target platform, or declare the platform that it is for",
    .accounts_for = accounts_for,
    .claim = claim,
    .investigate = investigate,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::wrong_architecture
