#pragma once

#include <memory>
#include <utility>

#include "rpathfix/export.h"

/// What the accessor returns lives as long as its handle. clang then warns of `for (auto& f : check().findings())`.
#if __has_cpp_attribute(clang::lifetimebound)
#define RPATHFIX_LIFETIMEBOUND [[clang::lifetimebound]]
#else
#define RPATHFIX_LIFETIMEBOUND
#endif

/// What the handles are made of. It is no part of the API.
namespace rpathfix::detail {

/// Lets the library make its handles.
struct Access;

/// A pointer that is never null. Moving it copies it, so a handle that was moved from keeps its value.
template <typename Data>
class DataPtr {
 public:
  explicit DataPtr(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  DataPtr(const DataPtr&) noexcept = default;
  DataPtr& operator=(const DataPtr&) noexcept = default;

  const Data& operator*() const { return *data_; }
  const Data* operator->() const { return data_.get(); }

 private:
  std::shared_ptr<const Data> data_;
};

}  // namespace rpathfix::detail
