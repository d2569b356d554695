// Where a checked tensor lies, and whether two of any shapes share a byte. Neither is empty.
#pragma once

#include "tilepose/core/group_overlap.hpp"
#include "tilepose/core/request.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Calls visit(extent, stride in bytes) for each axis of more than one element.
template <class Visit>
void each_long_axis(const tensor_argument& view, Visit visit) {
  for (std::size_t k = 0; k < view.extents->size(); ++k) {
    if ((*view.extents)[k] > 1) visit((*view.extents)[k], (*view.strides)[k] * view.stride_bytes);
  }
}

inline byte_range range_of(const tensor_argument& view) {
  byte_range all{address_of(view.data), address_of(view.data) + view.element_bytes};
  each_long_axis(view, [&](std::int64_t extent, std::int64_t stride) {
    (stride < 0 ? all.begin : all.end) += (extent - 1) * stride;
  });
  return all;
}

/// Of the stripes that each stride makes, the thinnest for their pitch.
inline stripes stripes_of(const tensor_argument& view) {
  stripes best{0, 0, 0};
  each_long_axis(view, [&](std::int64_t, std::int64_t least) {
    stripes tried{0, 0, view.element_bytes};
    each_long_axis(view, [&](std::int64_t extent, std::int64_t stride) {
      if (magnitude(stride) < magnitude(least)) {
        tried.width += (extent - 1) * magnitude(stride);
      } else {
        tried.pitch = greatest_common_divisor(magnitude(stride), tried.pitch);
      }
    });
    if (tried.width < tried.pitch && (best.pitch == 0 || tried.pitch / tried.width > best.pitch / best.width))
      best = tried;
  });
  if (best.pitch != 0) best.phase = static_cast<std::int64_t>(range_of(view).begin % best.pitch);
  return best;
}

/// Null if they share none, or else the words for a message.
inline const char* clash_between(const tensor_argument& a, const tensor_argument& b) {
  step_sums sums;
  for (const tensor_argument* view : {&a, &b}) {
    each_long_axis(*view, [&](std::int64_t extent, std::int64_t stride) { sums.allow(stride, extent - 1); });
  }
  return clash_within(sums, range_of(a), a.element_bytes, range_of(b), b.element_bytes);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
