// Any text is a client's plan or a clear error, any spec is read or passed over, and secrets are sought in any.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>

#include "base/secrets.h"
#include "env/records/match_spec.h"
#include "package/client_output.h"
#include "package/client_plan.h"
#include "rpathfix/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rpathfix;
  const std::string text(data, data + size);
  const std::optional<env::MatchSpec> spec = env::MatchSpec::parse(text);
  if (spec && spec->name.empty()) std::abort();
  hide_secrets(package::ClientOutput(text).complaint());
  if (text.find_first_of(":@/=-B") == std::string::npos && hide_secrets(text) != text) std::abort();
  try {
    for (const package::ClientPlan& plan : package::parse_client_plans(text)) {
      for (const env::Package& linked : plan.link) {
        if (linked.name.empty()) std::abort();
      }
    }
  } catch (const Error& error) {
    if (error.code() != "malformed") std::abort();
  }
  return 0;
}
