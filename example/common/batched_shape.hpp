#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

namespace common {

struct batched_shape {
  std::int64_t batch, rows, cols;
};

/// An axis order as the transpose of a batch of matrices, if it is one. One that changes nothing has a single row.
inline std::optional<batched_shape> as_batched_transpose(const std::vector<std::int64_t>& shape,
                                                         const std::vector<std::int64_t>& perm) {
  // Leading axes stay, and the others are rotated: the columns come before the rows.
  const auto rank = static_cast<std::int64_t>(perm.size());
  std::int64_t first_row_axis = 0;
  while (first_row_axis < rank && perm[first_row_axis] == first_row_axis) ++first_row_axis;
  const std::int64_t first_col_axis = first_row_axis < rank ? perm[first_row_axis] : rank;
  std::vector<std::int64_t> rotated(perm.size());
  std::iota(rotated.begin(), rotated.end(), 0);
  std::rotate(rotated.begin() + first_row_axis, rotated.begin() + first_col_axis, rotated.end());
  if (rotated != perm) return std::nullopt;
  const auto product = [&](std::int64_t from, std::int64_t to) {
    return std::accumulate(shape.begin() + from, shape.begin() + to, std::int64_t{1}, std::multiplies<>());
  };
  return batched_shape{product(0, first_row_axis), product(first_row_axis, first_col_axis),
                       product(first_col_axis, rank)};
}

}  // namespace common
