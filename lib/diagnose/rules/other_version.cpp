#include "base/folding.h"
#include "base/path.h"
#include "diagnose/namesakes.h"
#include "diagnose/rule.h"
#include "diagnose/suppliers.h"

namespace rpathfix::diagnose::rules::other_version {
namespace {

std::optional<Cause> claim(const Inquiry& inquiry, const Fault& fault) {
  const std::vector<std::string> others = other_versions(inquiry.scene(), fault);
  if (others.empty()) return std::nullopt;
  return Cause{fault.requester.empty() ? fault.load_path : fault.requester,
               {text::folded(path::leaf(fault.load_path)), inquiry.package_key(others.front())},
               others.front()};
}

/// The ways to bring the provider to the version that is needed.
void advise_on_provider(Narrator& narrator, const conda::Package& provider) {
  const conda::Package* needing = narrator.package();
  const bool is_conda = needing != nullptr && !needing->is_wheel();
  const std::string declared = is_conda ? needing->spec_for(provider.name) : "";
  const std::string channel = is_conda ? needing->channel_argument : "";
  const std::optional<conda::Event> event = narrator.say_history(provider.name);

  if (is_conda && !needing->channel.empty() && !provider.channel.empty() && needing->channel != provider.channel) {
    narrator.say("The two come from different channels, {} and {}, which number this library differently.",
                 needing->channel, provider.channel);
    narrator.advise(fmt::format("take {} from {} too", provider.name, needing->channel),
                    narrator.commands().install(
                        {needing->channel + "::" + (declared.empty() ? provider.name : declared)}, channel));
  } else if (event && !event->change->removed() && event->change->old_version != provider.version) {
    const std::string spec = provider.name + "=" + event->change->old_version;
    narrator.advise("go back to " + spec, narrator.commands().install({spec}, channel));
  } else {
    advise_supplier(narrator);
  }
  if (narrator.finding().advice.empty() && !declared.empty()) {
    narrator.advise("install the version that it declares", narrator.commands().install({declared}, channel));
  }
}

void describe(Narrator& narrator) {
  const std::string& other = narrator.finding().detail;
  narrator.blame(fmt::format("{} is needed, and {} is installed instead", narrator.library(), path::leaf(other)));
  narrator.say("{} was built for {}.", narrator.with_owner(narrator.finding().path()), narrator.library());
  narrator.say(
      "What is there is {}. The number changes when a library stops being compatible, so one cannot stand "
      "in for the other.",
      narrator.with_owner(other));
  narrator.say_other_libraries();
  const conda::Package* provider = narrator.scene().owner(other);
  if (provider != nullptr && !provider->is_wheel()) {
    advise_on_provider(narrator, *provider);
  } else {
    advise_supplier(narrator);
  }
  if (narrator.package() != nullptr && narrator.package()->is_wheel()) narrator.advise_reinstall();
  narrator.advise_update("move to a build for the version that is installed", narrator.requesters());
}

}  // namespace

const Rule rule = {
    .name = "other-version",
    .summary = "The library is there under another version number",
    .explanation = R"(A file was built for libfoo.7, and the environment has libfoo.8. An update moved
one package and not the other, or the two come from different channels. Even equal
package versions from two channels can give the library different numbers.

The repair is to make the two match: take both from one channel, go back to the
older library, or update the package that needs it. rpathfix prints the commands.
If conda itself is the casualty, they do without the part that is broken.

It is tempting to link or copy libfoo.8 to the name libfoo.7. The number changed
because the two are not compatible. It may load, and then crash or corrupt data,
even when every symbol is there. rpathfix never does this, not even with --unsafe.)",
    .claim = claim,
    .describe = describe,
};

}  // namespace rpathfix::diagnose::rules::other_version
