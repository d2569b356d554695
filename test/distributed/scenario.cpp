#include "scenario.hpp"

#include <algorithm>
#include <cstring>

#include "common/runtime.hpp"

namespace support {
namespace {

indices extents_of(const distributed::box& box) {
  indices own;
  for (std::size_t k = 0; k < box.begin.size(); ++k) own.push_back(box.end[k] - box.begin[k]);
  return own;
}

/// Four boxes round a fifth, which no series of straight cuts gives.
boxes pinwheel(chooser& choose, const distributed::box& whole) {
  const indices axes = choose.permutation(whole.begin.size());
  std::int64_t at[2][4];
  for (int i = 0; i < 2; ++i) {
    at[i][0] = whole.begin[axes[i]];
    at[i][3] = whole.end[axes[i]];
    at[i][1] = choose.between(at[i][0], at[i][3]);
    at[i][2] = choose.between(at[i][1], at[i][3]);
  }
  boxes parts;
  for (const indices& edges : {indices{0, 2, 0, 1}, {2, 3, 0, 2}, {1, 3, 2, 3}, {0, 1, 1, 3}, {1, 2, 1, 2}}) {
    distributed::box& part = parts.emplace_back(whole);
    for (std::size_t i = 0; i < 2; ++i) {
      part.begin[axes[i]] = at[i][edges[2 * i]];
      part.end[axes[i]] = at[i][edges[(2 * i) + 1]];
    }
  }
  return parts;
}

boxes random_cuts(chooser& choose, const indices& extents, int ranks) {
  const auto last = static_cast<std::int64_t>(extents.size()) - 1;
  if (choose.one_in(2)) {
    indices grid(extents.size(), 1);
    for (int rest = ranks, factor = 2; rest > 1; rest /= factor) {
      while (rest % factor != 0) ++factor;
      grid[choose.between(0, last)] *= factor;
    }
    return pencils(extents, grid);
  }
  boxes parts{{indices(extents.size()), extents}};
  if (ranks >= 5 && last > 0 && choose.one_in(2)) parts = pinwheel(choose, parts[0]);
  while (static_cast<int>(parts.size()) < ranks) {
    distributed::box& lower = parts[choose.between(0, static_cast<std::int64_t>(parts.size()) - 1)];
    distributed::box upper = lower;
    const std::int64_t axis = choose.between(0, last);
    lower.end[axis] = upper.begin[axis] = choose.between(lower.begin[axis], lower.end[axis]);
    parts.push_back(upper);
  }
  boxes shuffled;
  for (const std::int64_t i : choose.permutation(ranks)) shuffled.push_back(parts[i]);
  return shuffled;
}

boxes random_boxes(chooser& choose, const scenario& all, int ranks) {
  boxes parts = random_cuts(choose, all.extents, ranks);
  const indices usual_order = choose.one_in(2) ? indices{} : choose.permutation(all.extents.size());
  const bool are_alike = choose.one_in(2);
  for (distributed::box& part : parts) {
    if (are_alike || choose.one_in(3)) {
      part.order = usual_order;
    } else if (product(extents_of(part)) == 0) {
      part = {};
    } else if (choose.one_in(2)) {
      part.order = choose.permutation(all.extents.size());
    } else {
      const std::int64_t spacing = all.element_bytes + (choose.one_in(4) ? 1 : 0);
      for (const std::int64_t stride : choose.strided(extents_of(part), 1, false).strides)
        part.strides.push_back(stride * spacing);
    }
  }
  return parts;
}

indices strides_of(const distributed::box& box, std::int64_t element_bytes) {
  if (box.strides.size() != 0) return {box.strides.begin(), box.strides.end()};
  const indices own = extents_of(box);
  indices strides(own.size(), element_bytes);
  for (std::size_t slow = 0; slow < own.size(); ++slow) {
    const auto axis = [&](std::size_t i) { return box.order.size() == 0 ? i : box.order[i]; };
    for (std::size_t fast = slow + 1; fast < own.size(); ++fast) strides[axis(slow)] *= own[axis(fast)];
  }
  return strides;
}

}  // namespace

boxes pencils(const indices& extents, const indices& grid, const indices& order) {
  boxes parts;
  for (int rank = 0; rank < product(grid); ++rank) parts.push_back(distributed::pencil(extents, grid, rank, order));
  return parts;
}

scenario random_scenario(chooser& choose, int ranks, std::int64_t most_elements) {
  scenario all{
      choose.extents(choose.between(1, 5), most_elements), choose.among(indices{1, 2, 3, 4, 8, 8, 12, 16}), {}, {}};
  all.held = random_boxes(choose, all, ranks);
  all.wanted = random_boxes(choose, all, ranks);
  return all;
}

box_memory::box_memory(const scenario& all, const distributed::box& box, const bytes& whole, guarded_buffer::role use,
                       placement where) {
  const indices own = extents_of(box), strides = strides_of(box, all.element_bytes);
  if (own.empty() || product(own) == 0) return;
  std::int64_t size = all.element_bytes;
  for (std::size_t k = 0; k < own.size(); ++k) {
    size += (own[k] - 1) * std::abs(strides[k]);
    origin_ += (own[k] - 1) * std::max<std::int64_t>(-strides[k], 0);
  }
  const bytes before = expected_ = random_bytes(size, size);
  for_each_index(own, [&](const indices& index) {
    std::int64_t element = 0, place = origin_;
    for (std::size_t k = 0; k < own.size(); ++k) {
      element = (element * all.extents[k]) + box.begin[k] + index[k];
      place += index[k] * strides[k];
    }
    std::memcpy(&expected_[place], &whole[element * all.element_bytes], all.element_bytes);
  });
  buffer_ = std::make_shared<guarded_buffer>(use == guarded_buffer::role::input ? expected_ : before, where, use);
}

testing::AssertionResult box_memory::is_right() const {
  if (expected_.empty()) return testing::AssertionSuccess();
  if (!buffer_->guards_intact()) return testing::AssertionFailure() << "wrote outside the box";
  return same_bytes(buffer_->read(), expected_);
}

void box_memory::write_late(tilepose::stream_t stream) {
  if (expected_.empty()) return;
  static const guarded_buffer ballast(is_emulated() ? 1 : 1 << 28, {}, guarded_buffer::role::input);
  spare_ = std::make_shared<guarded_buffer>(expected_, placement{}, guarded_buffer::role::input);
  runtime::fill(buffer_->data(), 0, expected_.size());
  runtime::synchronize();
  for (int i = 0; i < 10 && !is_emulated(); ++i) runtime::fill(ballast.data(), i, 1 << 28, stream);
  runtime::copy_async(buffer_->data(), spare_->data(), expected_.size(), stream);
}

testing::AssertionResult failed(const tilepose::status& result, tilepose::status_code code, const std::string& words) {
  if (result.code() == code && std::string(result.message()).find(words) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "code " << static_cast<int>(result.code()) << ": " << result.message();
}

}  // namespace support
