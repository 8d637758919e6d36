#include "diagnose/rule.h"
#include "env/settings/kernels.h"

namespace rpathfix::diagnose::rules::other_env {
namespace {

bool accounts_for(const Evidence& evidence) { return !evidence.active_prefix.empty(); }

void describe(FindingWriter& writer) {
  const ActivatedEnv& env = writer.env();
  const env::Environment& active = env.machine().environment(writer.evidence().active_prefix);
  writer.headline(fmt::format("the error came from the environment {}, but the active one is {}",
                              env.environment().name(), active.name()));
  writer.say("The files in the error lie in {}, so installing into {} will not help.", env.prefix(), active.prefix());
  const std::vector<env::Kernel> kernels = env::kernels_running(env.disk(), env.machine().variables(), env.prefix());
  for (const env::Kernel& kernel : kernels) {
    writer.say("The Jupyter kernel {}{} runs {}, whichever environment Jupyter was started from.", kernel.name,
               kernel.display_name.empty() ? "" : " (\"" + kernel.display_name + "\")", env.environment().name());
  }
  writer.advise(kernels.empty()
                    ? fmt::format("if you meant {}, see which python your editor or script starts", active.name())
                    : fmt::format("if you meant {}, pick its kernel in the notebook", active.name()));
}

}  // namespace

extern const Rule rule = {
    .name = "other-env",
    .summary = "The pasted error came from another environment than the active one",
    .explanation = R"(The paths in the error lie in one environment, and your shell has another active. A
Jupyter kernel, an editor's interpreter setting or a script's first line names its
python by a full path, whatever is active. rpathfix names any kernel that runs the
environment of the error.

The cure is to choose the kernel or interpreter that you meant, or else to cure the
environment that really ran.

It is tempting to keep reinstalling in the active environment. The program that
fails never looks there.)",
    .beyond_repair = "no file is at fault",
    .accounts_for = accounts_for,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::other_env
