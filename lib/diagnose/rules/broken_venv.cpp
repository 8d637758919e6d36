#include "base/path.h"
#include "base/text.h"
#include "diagnose/rule.h"
#include "env/places/other_installers.h"
#include "scan/faults/obstacle.h"
#include "scan/hosts/python.h"
#include "scan/providers/providers.h"

namespace rpathfix::diagnose::rules::broken_venv {
namespace {

bool base_is_gone(const ActivatedEnv& env, const env::Venv& venv) {
  return env.environment().python().empty() || (venv.copied && !venv.home.empty() && !env.disk().resolve(venv.home));
}

/// The version of python that the venv's link now leads to, if that is not the one that made it; else "".
std::string upgraded_to(const ActivatedEnv& env, const env::Venv& venv) {
  constexpr std::string_view name = "python";
  const std::string_view leaf = path::leaf(env.environment().python());
  const std::optional<Version> now = leaf.starts_with(name) ? Version::parse(leaf.substr(name.size())) : std::nullopt;
  const std::optional<Version> then = Version::parse(venv.version);
  if (!now || !then || now->second() == 0 || Version::of(then->first(), then->second()) == *now) return {};
  return env.disk().resolve(path::join(env.prefix(), "lib/python" + now->str())) ? "" : now->str();
}

std::optional<Cause> claim(const RuleContext& context, const Fault& fault) {
  const ActivatedEnv& env = context.env();
  const std::optional<env::Venv>& venv = env.environment().venv();
  if (!venv || fault.is_symbol() || fault.requester.empty() || fault.refusal() != nullptr) return std::nullopt;
  const bool is_pythons_own = venv->copied && path::parent(fault.requester) == path::parent(venv->interpreter) &&
                              path::leaf(fault.requester).starts_with("python");
  const bool into_base = !venv->base_prefix.empty() && path::is_within(fault.load_path, venv->base_prefix);
  // These are found through the program, from where it lies.
  const bool through_python =
      fault.load_path.starts_with("@rpath/") || fault.load_path.starts_with("@executable_path/");
  const std::string in_base = path::join(path::join(venv->base_prefix, "lib"), scan::library_name(fault.load_path));
  const bool left_behind = venv->copied && context.first_root(fault).host == env.environment().python() &&
                           env.disk().resolve(in_base).is_file();
  const bool lost_with_base = base_is_gone(env, *venv) && !scan::obstacle_of(env, fault);
  if (!is_pythons_own && !(through_python && left_behind) && !((through_python || into_base) && lost_with_base)) {
    return std::nullopt;
  }
  return Cause{venv->interpreter, {}, {.venv_is_cut_off = true}};
}

std::vector<Cause> notice(const RuleContext& context) {
  const ActivatedEnv& env = context.env();
  const std::optional<env::Venv>& venv = env.environment().venv();
  if (!venv || !env.machine().setup().host.empty() || env.packaged() != nullptr) return {};
  if (!base_is_gone(env, *venv) && upgraded_to(env, *venv).empty()) return {};
  return {{.path = venv->interpreter,
           .evidence = {.venv_is_cut_off = true},
           .severity = Severity::error,
           .affected = {venv->interpreter}}};
}

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const env::Venv& venv = *env.environment().venv();
  const std::string base = venv.base_prefix.empty() ? "another installation" : venv.base_prefix;
  if (base_is_gone(env, venv)) {
    writer.headline("this venv can't start because the python that it was made from is gone");
    writer.say("A venv has no python of its own. This one was made from {}, and {} is not there.", base,
               venv.copied ? venv.home : venv.target);
    writer.say("That installation was removed, moved, or upgraded to another version of python.");
  } else if (const std::string version = upgraded_to(env, venv); !version.empty()) {
    writer.headline(fmt::format("this venv has lost its packages because its python became {}", version));
    writer.say("It was made with python {} from {}, which has been upgraded since.", venv.version, base);
  } else {
    writer.blame("the venv's python is a copy, cut off from its libraries");
    writer.say("It was copied from {}, and looks for {} from where it now lies.", base, writer.library());
  }
}

bool read(TextWriter& writer) {
  const std::string& program = writer.asker();
  const bool is_python =
      text::lower(path::leaf(program)).starts_with("python") && path::parent(program).ends_with("/bin");
  if (!writer.is_absent() || !is_python || writer.is_in_conda()) return false;
  const bool is_named_so = text::contains(program, "venv") || text::contains(program, "virtualenv");
  const bool may_be_venv =
      env::installer_of(program).kind == env::OtherInstaller::Kind::unknown || text::contains(program, "/envs/");
  const bool is_pythons_own = scan::python::interpreter.is_library(writer.library()) || writer.leaf() == ".Python";
  if (is_pythons_own ? !is_named_so && !may_be_venv : !is_named_so || !writer.library().starts_with('@')) return false;
  writer.not_found();
  writer.headline("this venv can't start because its python is cut off from the one that it was made from");
  writer.say("The venv holds a copy of the interpreter. {}",
             path::is_absolute(writer.library()) || writer.leaf() == ".Python"
                 ? "The python that it was copied from has been upgraded or removed since."
                 : "The copy looks for its library beside itself, and that stayed behind.");
  writer.advise(
      "make the venv anew with `python3 -m venv`, which links and does not copy, and install its packages again");
  return true;
}

}  // namespace

extern const Rule rule = {
    .name = "broken-venv",
    .summary = "A venv's base interpreter is gone, or was copied away from its libraries",
    .explanation = R"(A venv borrows the python of the installation that made it, its base. If the base is
removed, moved or upgraded, the venv's python leads nowhere. If the venv holds a
copy of the interpreter, the copy looks for its libraries beside itself, and they
have stayed in the base.

The cure is to make the venv anew from a python that exists, with links rather
than copies, and to install its packages again.

It is tempting to point the link at another python, or to edit the scripts one by
one. The compiled modules in the venv were built for the python that is gone.)",
    .beyond_repair = "a venv has to be made anew",
    .claim = claim,
    .notice = notice,
    .describe = describe,
    .read = read,
};

}  // namespace rpathfix::diagnose::rules::broken_venv
