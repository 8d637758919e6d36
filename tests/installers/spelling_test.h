#pragma once

#include "base/escape.h"
#include "env/fixture.h"
#include "installers/spelling.h"

namespace rpathfix::installers {

using env::base;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class SpellingTest : public env::CondaTest {
 protected:
  Spelling spelt(const Actions& actions) { return spell(Site(environment(prefix), variables, damage), actions); }

  Words lines(const Action& action) {
    Words all;
    for (const Words& step : spelt({action}).steps) all.push_back(escape::command(step));
    return all;
  }

  Refetch again(const Words& names, Refetch::Goal goal = Refetch::Goal::same_files) {
    Refetch refetch{.goal = goal, .is_cached = true};
    for (const std::string& name : names) refetch.packages.push_back(*environment(prefix).packages().find(name));
    return refetch;
  }

  std::string prefix = base;
  ClientDamage damage = ClientDamage::none;
};

}  // namespace rpathfix::installers
