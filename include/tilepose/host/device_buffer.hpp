#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>

#include "tilepose/core/bits.hpp"
#include "tilepose/platform/runtime.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// Owns `count` uninitialised elements of device memory, aligned to 256 bytes. It moves but does not copy.
/// A failure throws std::runtime_error.
template <class T>
class device_buffer {
  static_assert(detail::moves_as_bits<T>, "device_buffer needs a trivially copyable element type");

 public:
  explicit device_buffer(std::size_t count)
      : data_(static_cast<T*>(detail::device_memory::allocate(bytes_of(count)))), size_(count) {}

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }

  /// Copy size() elements from or to the host, in the order of the default stream. `host` is free on return.
  void copy_from(const T* host) { detail::device_memory::copy_to_device(data(), host, size() * sizeof(T)); }
  void copy_to(T* host) const { detail::device_memory::copy_to_host(host, data(), size() * sizeof(T)); }

 private:
  struct releaser {
    void operator()(T* memory) const noexcept { detail::device_memory::release(memory); }
  };

  static std::size_t bytes_of(std::size_t count) {
    if (count > SIZE_MAX / sizeof(T)) {
      throw std::runtime_error("device_buffer: " + std::to_string(count) + " elements do not fit in memory");
    }
    return count * sizeof(T);
  }

  std::unique_ptr<T, releaser> data_;
  std::size_t size_;
};

TILEPOSE_NAMESPACE_END
