#include "explain/text_only.h"

#include <utility>

#include "base/path.h"
#include "base/text.h"
#include "cure/other_installer_cures.h"
#include "diagnose/names.h"
#include "diagnose/quarantine_folder.h"
#include "diagnose/rule.h"
#include "diagnose/text/path_shapes.h"
#include "diagnose/text/refused_file.h"
#include "dyld/search/shared_cache.h"
#include "env/places/other_installers.h"
#include "explain/text_writer.h"
#include "package/library_table.h"
#include "scan/hosts/python.h"

namespace rpathfix::explain {
namespace {

bool is_for_a_command(const std::string& path) { return path::is_absolute(path) && !is_shortened(path); }

std::string package_by_shape(const std::string& file) {
  const std::optional<package::Provider> known = package::known_provider(path::leaf(file));
  return known && !scan::python::is_in_site_packages(file) ? known->package : diagnose::everyday_name(file);
}

void advise_on_architecture(TextWriter& writer, const RefusedFile& refusal) {
  const env::OtherInstaller installer = env::installer_of(refusal.path);
  const std::size_t need = refusal.reason.find("need");
  const bool needs_intel = need != std::string::npos && text::contains(refusal.reason.substr(need), "x86_64");
  if (needs_intel) {
    writer.say("The program is for Intel, and on Apple silicon it runs under Rosetta.");
    writer.advise("use a program, such as a python, for Apple silicon");
  }
  if (scan::python::is_libpython(refusal.path)) {
    writer.say("So that whole python is for the other architecture.");
    writer.advise(
        "install a python, or a conda, for the architecture of the program, and make the environment anew with it");
  } else if (installer.kind == env::OtherInstaller::Kind::homebrew || refusal.path.starts_with("/usr/local/lib/")) {
    writer.say("Homebrew keeps Intel libraries in /usr/local, and those for Apple silicon in /opt/homebrew.");
    if (!needs_intel) writer.advise("install the library with /opt/homebrew/bin/brew, and build what needs it again");
  } else if (!needs_intel || !writer.is_in_conda()) {
    writer.advise(cure::rebuilding(refusal.path));
  }
}

void describe_refusal(TextWriter& writer, const RefusedFile& refusal) {
  writer.evidence().outcome = refusal.outcome;
  const std::string name = refusal.path.empty() ? "a file" : std::string(path::leaf(refusal.path));
  if (!refusal.path.empty()) writer.set_file_at_fault(refusal.path);
  const bool is_elf = text::contains(refusal.reason, "0x7F 0x45 0x4C 0x46");
  writer.blame(fmt::format("{} {}", name, is_elf ? "is a Linux library" : refusal.condition));
  writer.say("macOS found {}, and refused it: {}.", refusal.path.empty() ? "the file" : refusal.path, refusal.reason);

  if (refusal.outcome == dyld::Outcome::quarantined && is_for_a_command(refusal.path)) {
    writer.advise(cure::Cure{"clear the quarantine, if you trust where it came from",
                             {{"xattr", "-dr", "com.apple.quarantine", diagnose::quarantine_folder_of(refusal.path)}}});
    return;
  }
  if (refusal.outcome == dyld::Outcome::wrong_architecture) advise_on_architecture(writer, refusal);
  const std::optional<package::Provider> provider = package::known_provider(name);
  const bool is_from_conda = provider && writer.is_in_conda() && !scan::python::is_in_site_packages(refusal.path);
  if (is_from_conda &&
      (refusal.outcome == dyld::Outcome::old_library || refusal.outcome == dyld::Outcome::duplicate_rpath)) {
    writer.say("On conda-forge it comes with the package {}.", provider->package);
  }
  const std::vector<std::string_view> quoted = text::split(refusal.reason, '\'');
  const bool fix_writes_there = writer.is_in_conda() || scan::python::is_in_site_packages(refusal.path);
  if (refusal.outcome == dyld::Outcome::zero_fill_offset && is_for_a_command(refusal.path)) {
    writer.advise("give the same text to `rpathfix explain` on that Mac, which also finds the other files like it");
    writer.advise(cure::Cure{"clear the offset in this one, which nothing uses",
                             {{"rpathfix", "edit", "--clear-zero-fill", refusal.path}}});
  } else if (refusal.outcome == dyld::Outcome::duplicate_rpath && fix_writes_there) {
    writer.advise("give the same text to `rpathfix explain` on that Mac, which can drop the duplicate");
  } else if (refusal.outcome == dyld::Outcome::duplicate_rpath && quoted.size() == 3 &&
             is_for_a_command(refusal.path)) {
    writer.advise(cure::Cure{"drop the duplicate; run this once, as it removes one copy",
                             {{"rpathfix", "edit", "-delete_rpath", std::string(quoted[1]), refusal.path}}});
  }
  writer.advise(std::string(refusal.advice));
}

void describe_flat_symbol(TextWriter& writer, const std::string& importer) {
  const std::string& symbol = writer.error().symbol;
  writer.blame("nothing in the process defines " + (symbol.empty() ? "a symbol that it needs" : symbol));
  if (!symbol.empty())
    writer.say("{} needs {}, and does not say from which library.", importer, diagnose::symbol_title(symbol));
  writer.say("{}", scan::python::interpreter.is_symbol(symbol)
                       ? "That is part of python, so the file was built for another version of python."
                       : diagnose::why_undefined(symbol));
  writer.advise(cure::rebuilding(writer.asker())
                    .value_or(cure::Cure{"build or install it again in the environment that runs it"}));
}

void describe_symbol(TextWriter& writer) {
  const paste::LoaderError& error = writer.error();
  const std::string importer = writer.asker().empty() ? "The file" : writer.short_name(writer.asker());
  if (!names_provider(error)) {
    describe_flat_symbol(writer, importer);
    return;
  }
  const std::string& provider = error.expected_in;
  const std::string symbol = error.symbol.empty() ? "a symbol" : error.symbol;
  writer.blame(fmt::format("{} lacks {}", path::leaf(provider), symbol));
  writer.say("{} needs {} from {}.", importer, diagnose::symbol_title(symbol), provider);
  const bool is_systems = dyld::is_system_path(provider);
  if (!is_systems) writer.set_file_at_fault(provider);
  if (dyld::is_system_path(error.referenced_from) && !is_systems) {
    writer.evidence().variables = {"DYLD_LIBRARY_PATH"};
    writer.say("A part of macOS was given that file in place of the system's own, which DYLD_LIBRARY_PATH does.");
    writer.advise(
        cure::Cure{"unset it, and take it out of your shell's start-up files", {{"unset", "DYLD_LIBRARY_PATH"}}});
    return;
  }
  const std::optional<package::Provider> known = package::known_provider(path::leaf(provider));
  const bool is_outside = writer.is_in_conda() && is_for_a_command(provider) &&
                          !path::is_within(path::normalize(provider), writer.prefix());
  // A wheel is linked to the system's C++ library, and a missing symbol of it is the mark of an old macOS.
  const bool may_be_old_macos = is_systems && (!known || error.built_for || known->package == "libcxx");
  if (is_outside && !may_be_old_macos) {
    writer.say(
        "That is outside the environment. Either DYLD_LIBRARY_PATH put it first, or the environment lacks its own "
        "copy.");
    writer.advise(
        cure::Cure{"unset it, and take it out of your shell's start-up files", {{"unset", "DYLD_LIBRARY_PATH"}}});
    if (known) writer.advise_conda("install " + known->spec, {known->spec});
  } else if (is_systems) {
    writer.say(
        "That is part of macOS, so the file was built for a later macOS, or against another library of that name.");
    writer.advise("install an older build, build it on that Mac, or upgrade macOS");
  } else {
    writer.say("It was built against another version or build of that library.");
    writer.advise(fmt::format("install versions of {} and {} that were made for each other, from one source",
                              writer.asker().empty() ? "the program" : package_by_shape(writer.asker()),
                              package_by_shape(provider)));
  }
  if (!writer.is_in_conda() && !is_systems && !scan::python::is_in_site_packages(provider))
    writer.advise(cure::rebuilding(writer.asker()));
}

TextOnlyFinding of_later_build(const TextOnlyFinding& error, const std::string& file, Version built_for) {
  TextOnlyFinding found{
      .finding = {.severity = Severity::warning,
                  .paths = {file},
                  .affected = error.finding.affected,
                  .evidence = {.library = error.finding.evidence.library, .requester = file, .built_for = built_for}},
      .prefix = error.prefix};
  found.finding.rule = &diagnose::rule_for(found.finding.evidence);
  found.description.message = fmt::format("{} was built for macOS {}, which is later than the one that ran it",
                                          path::leaf(file), built_for.str());
  found.description.sentences = {"That is the likely reason for the error."};
  found.description.advice = {{"install an older build, build it on that Mac, or upgrade macOS"}};
  return found;
}

}  // namespace

std::vector<TextOnlyFinding> findings_from_text(const paste::LoaderError& error, const scan::Machine& machine) {
  TextWriter writer(error, machine);
  if (error.kind == paste::LoaderError::Kind::symbol_not_found) {
    describe_symbol(writer);
  } else if (const RefusedFile refusal = refusal_in(error); refusal.outcome) {
    describe_refusal(writer, refusal);
  } else {
    describe_absence(writer);
  }
  std::vector<TextOnlyFinding> findings = {std::move(writer).finished()};
  if (error.built_for && !findings.front().finding.evidence.is_for_later_macos()) {
    findings.push_back(of_later_build(findings.front(), error.referenced_from, *error.built_for));
  }
  return findings;
}

}  // namespace rpathfix::explain
