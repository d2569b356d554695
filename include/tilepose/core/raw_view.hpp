// A strided tensor in device memory whose element type is known only at run time.
#pragma once

#include "tilepose/core/index_list.hpp"

TILEPOSE_NAMESPACE_BEGIN

/// Element (i, j, ...) is the `element_bytes` bytes at data + i * strides[0] + j * strides[1] + ... Strides count
/// bytes, and neither they nor `data` need any alignment. `Void` is void or const void.
template <class Void>
struct raw_view {
  static_assert(std::is_void_v<Void>, "tilepose: write raw_view<void> or raw_view<const void>, or use tensor_view");

  raw_view() = default;
  raw_view(Void* first, detail::any_integer bytes, const index_list& axis_extents, const index_list& byte_strides)
      : data(first), element_bytes(bytes.value), extents(axis_extents), strides(byte_strides) {}

  Void* data = nullptr;
  std::int64_t element_bytes = 0;
  index_list extents;
  index_list strides;
};

TILEPOSE_NAMESPACE_END
