// An array that reports a lack of memory where std::vector would throw, which a launch must not.
#pragma once

#include "tilepose/platform/gpu.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <memory>
#include <new>

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Of the exact size, so that AddressSanitizer guards it.
template <class T>
class heap_array {
 public:
  /// The elements have no known values afterwards. False if there is no memory.
  [[nodiscard]] bool resize(std::size_t size) {
    if (size == size_) return true;
    items_.reset(new (std::nothrow) T[size]);
    size_ = items_ ? size : 0;
    return size_ == size;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return items_.get(); }
  [[nodiscard]] T* end() const { return items_.get() + size_; }
  T& operator[](std::size_t i) const { return items_[i]; }

 private:
  std::unique_ptr<T[]> items_;
  std::size_t size_ = 0;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
