#pragma once

#include <memory>
#include <utility>

#include "rpathfix/handle.h"

namespace rpathfix::detail {

/// The way into the public handles, whose Data is private to the library.
struct Access {
  /// Before release 19, clang checks an alias's access where it is used, and a member class's where it is declared.
  template <typename Handle>
  struct Private {
    using Data = typename Handle::Data;
  };

  /// The fields of a handle: `DataOf<Finding> data{.rule = ...}`.
  template <typename Handle>
  using DataOf = typename Private<Handle>::Data;

  template <typename Handle>
  static Handle make(DataOf<Handle> data) {
    return Handle(std::make_shared<const DataOf<Handle>>(std::move(data)));
  }

  template <typename Handle>
  static const DataOf<Handle>& data(const Handle& handle) {
    return *handle.data_;
  }
};

}  // namespace rpathfix::detail
