// Whether boxes cover a tensor exactly once, in time that is linear in their number.
//
// Each boundary on each axis has a scrambled number, and a box weighs the product, over the axes, of the number at its
// end less that at its begin. Cutting a box in two keeps the sum of the weights. So boxes that cover a region once
// weigh as much as it does, and any others differ, but for a chance of about one in 2^55. Halving the region that
// differs then leads to an element that shows the fault.
#pragma once

#include <string>

#include "tilepose/distributed/partition.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Weights are taken modulo this prime.
inline constexpr std::uint64_t weight_modulus = (std::uint64_t{1} << 61) - 1;

inline std::uint64_t boundary_number(std::size_t axis, std::int64_t place) {
  std::uint64_t bits = axis;
  for (int round = 0; round < 4; ++round) {
    bits = (bits + place + 1) * 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio
    bits ^= bits >> 29;
  }
  return bits % weight_modulus;
}

/// Of the part of `box` that lies in `region`.
inline std::uint64_t weight_within(const box_axis* box, const std::vector<box_axis>& region) {
  __extension__ using wide = unsigned __int128;
  std::uint64_t weight = 1;
  for (std::size_t k = 0; k < region.size(); ++k) {
    const std::int64_t begin = greater(box[k].begin, region[k].begin), end = lesser(box[k].end, region[k].end);
    if (begin >= end) return 0;
    const std::uint64_t factor = weight_modulus + boundary_number(k, end) - boundary_number(k, begin);
    weight = static_cast<std::uint64_t>(wide{weight} * factor % weight_modulus);
  }
  return weight;
}

inline bool covers_once(const partition& boxes, const std::vector<box_axis>& region) {
  std::uint64_t sum = 0;
  for (int rank = 0; rank < boxes.ranks(); ++rank)
    sum = (sum + weight_within(boxes.axes_of(rank), region)) % weight_modulus;
  return sum == weight_within(region.data(), region);
}

/// The message names the first element that no box has, or that several have.
inline status check_cover(const partition& boxes) {
  std::vector<box_axis> region;
  for (const std::int64_t extent : boxes.extents) region.push_back({0, extent, 0});
  if (covers_once(boxes, region)) return {};

  std::string element;
  for (box_axis& axis : region) {
    while (axis.extent() > 1) {
      const box_axis whole = axis;
      axis.end = whole.begin + whole.extent() / 2;
      if (covers_once(boxes, region)) axis = {axis.end, whole.end, 0};
    }
    element += (element.empty() ? "" : ", ") + std::to_string(axis.begin);
  }
  const bool held = boxes.role == box_role::held;
  for (int rank = 0, first = -1; rank < boxes.ranks(); ++rank) {
    if (weight_within(boxes.axes_of(rank), region) == 0) continue;
    if (first >= 0) {
      return failure(status_code::buffers_overlap, "the boxes overlap: ranks %d and %d both %s element (%s)", first,
                     rank, held ? "hold" : "want", element.c_str());
    }
    first = rank;
  }
  return failure(status_code::shape_mismatch, "the boxes leave a gap: no rank %s element (%s)",
                 held ? "holds" : "wants", element.c_str());
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
