// std::optional for the planner's plain values. The real one would add a twentieth to the build of a file with one
// call.
#pragma once

#include <new>
#include <type_traits>

#include "tilepose/platform/gpu.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

template <class T>
class maybe {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  maybe() : nothing_() {}
  maybe(const T& value) : value_(value), has_value_(true) {}

  template <class... Arguments>
  void emplace(const Arguments&... arguments) {
    new (&value_) T(arguments...);
    has_value_ = true;
  }

  explicit operator bool() const { return has_value_; }
  const T& operator*() const { return value_; }
  const T* operator->() const { return &value_; }

 private:
  union {
    char nothing_;
    T value_;
  };
  bool has_value_ = false;
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
