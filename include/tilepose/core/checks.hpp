// Checks of single arguments. `name` is the argument as the caller knows it.
#pragma once

#include "tilepose/core/arithmetic.hpp"
#include "tilepose/core/index_list.hpp"
#include "tilepose/core/status.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// For printf's %lld.
constexpr long long printable(std::int64_t value) { return value; }

inline bool is_empty(const index_list& extents) {
  for (const std::int64_t extent : extents) {
    if (extent == 0) return true;
  }
  return false;
}

inline status check_element_bytes(const char* name, std::int64_t bytes) {
  if (bytes >= 1 && bytes <= INT32_MAX) return {};
  const status_code code = bytes < 0    ? status_code::negative_extent
                           : bytes == 0 ? status_code::shape_mismatch
                                        : status_code::size_overflow;
  return failure(code, "%s is %lld; an element has 1 to 2^31 - 1 bytes", name, printable(bytes));
}

inline status check_element_sizes(std::int64_t in, std::int64_t out) {
  if (status size = check_element_bytes("in.element_bytes", in); !size.ok() || out == in) return size;
  return failure(status_code::shape_mismatch, "out.element_bytes is %lld, but in.element_bytes is %lld", printable(out),
                 printable(in));
}

inline status check_extents(const char* name, const index_list& extents, std::int64_t element_bytes) {
  if (extents.size() > max_rank) {
    return failure(status_code::rank_too_large, "%s has rank %zu; the limit is %d", name, extents.size(), max_rank);
  }
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (extents[i] >= 0) continue;
    return failure(status_code::negative_extent, "%s[%zu] is %lld; an extent cannot be negative", name, i,
                   printable(extents[i]));
  }
  if (is_empty(extents)) return {};
  std::int64_t bytes = element_bytes;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (!__builtin_mul_overflow(bytes, extents[i], &bytes)) continue;
    return failure(status_code::size_overflow, "%s[%zu] is %lld, which takes the size in bytes past 64 bits", name, i,
                   printable(extents[i]));
  }
  return {};
}

/// Turns a negative axis into its positive twin.
inline status resolve_axis(const char* name, std::int64_t& axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    return failure(status_code::invalid_axes, "%s is %lld, but the tensor has rank %zu", name, printable(axis), rank);
  }
  if (axis < 0) axis += count;
  return {};
}

/// Appends `axes` to `resolved` without negative values, if it is a permutation of `rank` axes.
inline status resolve_axes(const index_list& axes, std::size_t rank, index_list& resolved) {
  if (axes.size() != rank) {
    return failure(status_code::invalid_axes, "axes has %zu values, but the tensor has rank %zu", axes.size(), rank);
  }
  const auto count = static_cast<std::int64_t>(rank);
  std::uint64_t seen = 0;
  for (std::size_t i = 0; i < rank; ++i) {
    const std::int64_t axis = axes[i] < 0 ? axes[i] + count : axes[i];
    const bool exists = axis >= 0 && axis < count;
    if (!exists || (seen >> axis & 1) != 0) {
      return failure(status_code::invalid_axes, "axes[%zu] is %lld, which %s of this tensor of rank %zu", i,
                     printable(axes[i]), exists ? "repeats an axis" : "is no axis", rank);
    }
    seen |= std::uint64_t{1} << axis;
    resolved.push_back(axis);
  }
  return {};
}

inline status check_pointer(const char* name, const void* pointer, std::size_t alignment) {
  if (pointer == nullptr) return failure(status_code::null_pointer, "%s is a null pointer", name);
  if ((address_of(pointer) & (alignment - 1)) == 0) return {};
  return failure(status_code::misaligned_pointer, "%s is %p, but its element type needs an alignment of %zu bytes",
                 name, pointer, alignment);
}

/// Checks that the byte distance between any two elements of a tensor that is not empty is at most 2^61, which leaves
/// room to add such distances. A stride counts units of `stride_bytes`.
inline status check_reach(const char* name, const index_list& extents, const index_list& strides,
                          std::int64_t element_bytes, std::int64_t stride_bytes) {
  constexpr std::int64_t limit = std::int64_t{1} << 61;
  std::int64_t reach = element_bytes;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    std::int64_t step = 0;
    if (__builtin_mul_overflow(strides[i], (extents[i] - 1) * stride_bytes, &step) || step < reach - limit ||
        step > limit - reach) {
      return failure(status_code::size_overflow,
                     "axis %zu of %s, with extent %lld and stride %lld, reaches past what 64-bit addresses hold", i,
                     name, printable(extents[i]), printable(strides[i]));
    }
    reach += magnitude(step);
  }
  return {};
}

/// For a grid with one block to a tile. The counts are at least 1.
inline status check_tile_count(std::int64_t matrices, std::int64_t down, std::int64_t across) {
  if (across <= max_grid_x / down / matrices) return {};
  return failure(status_code::size_overflow, "these extents make %lld x %lld x %lld tiles; the limit is 2^31 - 1",
                 printable(matrices), printable(down), printable(across));
}

/// Fills an empty list with the strides of a row-major tensor whose extents have passed check_extents.
inline const index_list& dense_strides(const index_list& extents, index_list& strides) {
  for (std::size_t i = 0; i < extents.size(); ++i) strides.push_back(0);
  std::int64_t stride = is_empty(extents) ? 0 : 1;
  for (std::size_t i = extents.size(); i-- > 0;) {
    strides[i] = stride;
    stride *= extents[i];
  }
  return strides;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
