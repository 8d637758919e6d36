#pragma once

#include <boost/json/parse_options.hpp>
#include <boost/system/error_code.hpp>

#include "base/fail.h"
#include "base/limits.h"

/// What the two parsers of JSON share.
namespace rpathfix::env {

inline boost::json::parse_options json_options() {
  boost::json::parse_options options;
  options.max_depth = limits::nesting_depth;
  options.allow_invalid_utf8 = true;
  return options;
}

inline void fail_if_invalid(const boost::system::error_code& error) {
  if (error) fail(errc::malformed, "it is not valid JSON ({})", error.message());
}

}  // namespace rpathfix::env
