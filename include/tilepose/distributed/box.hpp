// One rank's part of a global tensor, and the usual ways to cut one.
#pragma once

#include "tilepose/core/checks.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace distributed {

/// The elements from `begin` up to, but without, `end` on each axis. `box{}` has none. The pointer to a box's memory
/// is that of element `begin`.
struct box {
  index_list begin = {}, end = {};
  /// The memory is dense, with the axes in this order, slowest first. Empty means 0, 1, 2, ...
  index_list order = {};
  /// In place of `order`: the bytes between neighbours on each axis, of any sign.
  index_list strides = {};
};

}  // namespace distributed

namespace detail {

/// What the helpers return for arguments that make no box, so that set_up can say so on every rank.
inline distributed::box failed_cut() { return {{-1}}; }
inline bool is_failed_cut(const distributed::box& given) {
  return given.begin.size() == 1 && given.begin[0] == -1 && given.end.size() == 0;
}

}  // namespace detail

namespace distributed {

/// Cuts axis k into grid[k] parts, of which the first ones are longer by one if they cannot be equal. Ranks count
/// through the grid with its last axis fastest, and those past it get nothing.
inline box pencil(const index_list& extents, const index_list& grid, int rank, const index_list& order = {}) {
  if (grid.size() != extents.size() || grid.size() > max_rank || rank < 0) return detail::failed_cut();
  box part{extents, extents, order};
  std::int64_t rest = rank;
  for (std::size_t k = grid.size(); k-- > 0; rest /= grid[k]) {
    if (grid[k] < 1) return detail::failed_cut();
    const std::int64_t place = rest % grid[k], least = extents[k] / grid[k], longer = extents[k] % grid[k];
    part.begin[k] = place * least + detail::lesser(place, longer);
    part.end[k] = part.begin[k] + least + (place < longer ? 1 : 0);
  }
  if (rest > 0) part.end = part.begin;
  return part;
}

/// The same with one axis cut, into as many parts as there are ranks. A negative axis counts from the end.
inline box slab(const index_list& extents, std::int64_t axis, int ranks, int rank, const index_list& order = {}) {
  if (!detail::resolve_axis("axis", axis, extents.size()).ok()) return detail::failed_cut();
  index_list grid;
  for (std::size_t k = 0; k < extents.size(); ++k) grid.push_back(k == static_cast<std::size_t>(axis) ? ranks : 1);
  return pencil(extents, grid, rank, order);
}

}  // namespace distributed
TILEPOSE_DETAIL_COMPACT_END
