// Padding and blocked layouts, with and without an operation, bit for bit.
#include <gtest/gtest.h>

#include <cstring>

#include "operation_trials.hpp"

namespace support {
namespace {

void fill_u16(const view& out, std::uint16_t fill) {
  for_each_index(out.extents, [&](const indices& index) { std::memcpy(address_of(out, index, 2), &fill, 2); });
}

void copy_u16(const void* in, void* out, const indices& /*index*/) { std::memcpy(out, in, 2); }

host_step filled_then(std::uint16_t fill, const host_step& elements) {
  return [=](const view& in, const view& out) {
    fill_u16(out, fill);
    elements(in, out);
  };
}

/// Lengthens the trial's axis by a few elements, to a multiple of 8, or not at all.
padding pad_axis(chooser& choose, indices& extents, int axis) {
  std::int64_t& extent = extents[(axis + extents.size()) % extents.size()];
  extent += choose.one_in(2) ? choose.between(0, 5) : 8 - extent % 8;
  return {axis, extent, 0xbeef};
}

TEST(Padding, AnyAxisWithAnyStrides) {
  run_trials(2, 2, [](checker& check, chooser& choose, const trial& t) {
    indices longer = t.in.extents;
    const padding pad = pad_axis(choose, longer, t.axis);
    longer = permuted(longer, t.axes);
    return check.compare(
        t.in, 2, choose.one_in(2) ? dense(longer) : choose.strided(longer, 2, false), 2,
        [&](const view& in, const view& out) { return pad_u16(in, out, t.axes, pad); },
        filled_then(pad.fill, each_element(2, 2, t.axes, copy_u16)));
  });
}

TEST(Padding, WithAnOperationAlongTheSameOrAnotherAxis) {
  run_trials(1, 2, [](checker& check, chooser& choose, const trial& t) {
    indices longer = t.in.extents;
    const padding pad = pad_axis(choose, longer, t.axis);
    const channel_values channels(choose.one_in(2) ? t.axis : -1, t.in.extents);
    const auto call = [&](const view& in, const view& out) {
      return pad_normalized(in.data, out.data, in.extents, t.axes, pad, channels.op());
    };
    return check.compare(dense(t.in.extents, t.in.where), 1, dense(permuted(longer, t.axes), t.out.where), 2, call,
                         filled_then(pad.fill, each_element(1, 2, t.axes, channels.rule())));
  });
}

TEST(Padding, FarLongerThanTheInput) {
  checker check;
  for (std::size_t turn = 0; turn < 12; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const indices extents{2, 3, 37};
    const indices axes = turn < 6 ? indices{0, 2, 1} : indices{2, 0, 1};
    const padding pad{static_cast<int>(turn / 2 % 3), 701, 0xbeef};
    indices longer = extents;
    longer[pad.axis] = pad.extent;
    const auto call = [&](const view& in, const view& out) { return pad_u16(in, out, axes, pad); };
    EXPECT_TRUE(check.compare(dense(extents), 2, dense(permuted(longer, axes)), 2, call,
                              filled_then(pad.fill, each_element(2, 2, axes, copy_u16))));
  }
}

TEST(Padding, ThreeChannelsToEight) {
  const auto call = [](const view& in, const view& out) {
    return pad_u16(in.data, out.data, in.extents, "NCHW", "NHWC", {1, 8, 0});
  };
  EXPECT_TRUE(checker().compare(dense({4, 3, 224, 223}), 2, dense({4, 224, 223, 8}), 2, call,
                                filled_then(0, each_element(2, 2, {0, 2, 3, 1}, copy_u16))));
}

TEST(BlockedLayout, ToAndFromWithAndWithoutAnOperation) {
  checker check;
  chooser choose(1);
  for (std::size_t turn = 0; turn < 100; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const std::int64_t block = choose.among(indices{1, 3, 4, 8, 16, 32});
    indices extents = choose.extents(choose.between(0, 3), 300);
    extents.insert(extents.begin(), {choose.between(1, 2), choose.one_in(3) ? 2 * block : choose.between(1, 70)});
    const auto blocked_index = [&](indices index) {
      index.push_back(index[1] % block);
      index[1] /= block;
      return index;
    };
    indices blocked = extents;
    blocked[1] = (extents[1] + block - 1) / block;
    blocked.push_back(block);

    const channel_values channels(choose.one_in(2) ? 1 : 1 - static_cast<int>(extents.size()), extents);
    const bool normalizes = turn % 4 >= 2;
    const std::size_t in_size = normalizes ? 1 : 2;
    const element_rule rule = normalizes ? channels.rule() : copy_u16;
    for (const bool to_blocked : {true, false}) {
      const auto reference = [&](const view& in, const view& out) {
        fill_u16(out, 0xbeef);
        for_each_index(extents, [&](const indices& index) {
          rule(address_of(in, to_blocked ? index : blocked_index(index), in_size),
               address_of(out, to_blocked ? blocked_index(index) : index, 2), index);
        });
      };
      const auto call = [&](const view& in, const view& out) {
        if (to_blocked && normalizes)
          return to_blocked_normalized(in.data, out.data, extents, block, 0xbeef, channels.op());
        if (to_blocked) return to_blocked_u16(in.data, out.data, extents, block, 0xbeef);
        if (normalizes) return from_blocked_normalized(in.data, out.data, extents, block, channels.op());
        return from_blocked_u16(in.data, out.data, extents, block);
      };
      const tensor in = dense(to_blocked ? extents : blocked, choose.place(in_size));
      const tensor out = dense(to_blocked ? blocked : extents, choose.place(2));
      ASSERT_TRUE(check.compare(in, in_size, out, 2, call, reference)) << "turn " << turn;
    }
  }
}

}  // namespace
}  // namespace support
