// Element operations, padding and blocked layouts, bit for bit.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "support/checks.hpp"
#include "support/fused_calls.hpp"

namespace support {
namespace {

/// Makes one output element from one input element, whose index in the input it is also given.
using element_rule = std::function<void(const void* in, void* out, const indices& index)>;

host_step each_element(std::size_t in_size, std::size_t out_size, const indices& axes, const element_rule& rule) {
  return [=](const view& in, const view& out) {
    for_each_index(in.extents, [&](const indices& index) {
      rule(address_of(in, index, in_size), address_of(out, permuted(index, axes), out_size), index);
    });
  };
}

void fill_u16(const view& out, std::uint16_t fill) {
  for_each_index(out.extents, [&](const indices& index) { std::memcpy(address_of(out, index, 2), &fill, 2); });
}

void copy_u16(const void* in, void* out, const indices& /*index*/) { std::memcpy(out, in, 2); }

/// Scales and biases in memory of their exact size, so that an index past the axis shows.
class channel_values {
 public:
  channel_values(int axis, const indices& extents)
      : axis_(axis),
        position_(axis < 0 ? axis + extents.size() : axis),
        scale_(4 * extents[position_], {0, true}, input),
        bias_(4 * extents[position_], {}, input) {
    for (std::int64_t c = 0; c < extents[position_]; ++c) {
      scale_values_.push_back(1 / (57.375F + c));
      bias_values_.push_back(0.017F * c - 2.118F);
    }
    scale_.write(0, bytes_of(scale_values_));
    bias_.write(0, bytes_of(bias_values_));
  }

  normalization op() const {
    return {axis_, reinterpret_cast<const float*>(scale_.data()), reinterpret_cast<const float*>(bias_.data())};
  }

  element_rule rule() const {
    return [this](const void* in, void* out, const indices& index) {
      const float x = *static_cast<const std::uint8_t*>(in);
      store(number::f16, out, std::fma(x, scale_values_[index[position_]], bias_values_[index[position_]]));
    };
  }

 private:
  static constexpr guarded_buffer::role input = guarded_buffer::role::input;
  static bytes bytes_of(const std::vector<float>& values) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
    return {first, first + 4 * values.size()};
  }

  int axis_;
  std::size_t position_;
  guarded_buffer scale_, bias_;
  std::vector<float> scale_values_, bias_values_;
};

struct trial {
  tensor in, out;
  indices axes;
  int axis;  ///< Any axis of the input, sometimes counted from the end.
};

/// Aligned, odd and narrow transposes, then random orders, strides and views. Together they must reach every kernel,
/// except the channel kernel for an operation that cannot work `in_registers`.
void run_trials(std::size_t in_size, std::size_t out_size,
                const std::function<testing::AssertionResult(checker&, chooser&, trial)>& run,
                bool in_registers = true) {
  const std::vector<indices> transposes{{2, 128, 128}, {1, 131, 67}, {2, 1024, 3}, {2, 3, 1009}, {3, 0, 5}};
  checker check;
  chooser choose(in_size * 16 + out_size);
  for (std::size_t turn = 0; turn < 130; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const bool listed = turn < 6 * transposes.size();
    const indices extents = listed ? transposes[turn / 6] : choose.extents(choose.between(1, 4), 12000);
    const auto rank = static_cast<std::int64_t>(extents.size());
    const indices axes = listed ? indices{0, 2, 1} : choose.permutation(extents.size());
    trial next{dense(extents), dense(permuted(extents, axes)), axes,
               static_cast<int>(listed ? turn / 2 % 3 : choose.between(-rank, rank - 1))};
    if (!listed && !choose.one_in(3)) next.in = choose.strided(extents, in_size, true);
    if (!listed && !choose.one_in(3)) next.out = choose.strided(next.out.extents, out_size, false);
    ASSERT_TRUE(run(check, choose, next)) << "axes " << testing::PrintToString(axes) << ", axis " << next.axis;
  }
  for (std::size_t turn = 0; turn < 60; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
    const indices extents = choose.image_extents(8000);
    const indices axes = choose.permutation(extents.size());
    const tensor in = choose.sliced(extents, in_size);
    const auto axis = static_cast<int>(choose.between(-2, -1));
    ASSERT_TRUE(run(check, choose, {in, dense(permuted(extents, axes), choose.place(out_size)), axes, axis}))
        << "axes " << testing::PrintToString(axes) << ", axis " << axis;
  }
  // Few trials with padding suit the channel kernel, so some seeds need more.
  const auto wants_more = [&] { return in_registers && !check.reached({"channel"}); };
  for (std::size_t turn = 0; turn < 120 || (turn < 2000 && wants_more()); ++turn) {
    const scoped_conditions scope(medium_conditions_for_turn(turn));
    const auto [in, out, axes] = choose.odd_or_narrow_matrices(in_size, out_size);
    const auto axis = static_cast<int>(choose.between(-std::min<std::int64_t>(axes.size(), 3), -1));
    ASSERT_TRUE(run(check, choose, {in, out, axes, axis}))
        << "axes " << testing::PrintToString(axes) << ", axis " << axis;
  }
  EXPECT_TRUE(check.reached({"span", "direct", "word", "plane", "many-block span", "many-block word"}));
  EXPECT_EQ(static_cast<bool>(check.reached({"channel"})), in_registers);
}

/// Replaces NaNs and infinities: the bits of a NaN that arithmetic leaves in a float differ between processors.
void make_finite(number type, const view& values) {
  for_each_index(values.extents, [&](const indices& index) {
    void* element = address_of(values, index, size_of(type));
    const long double value = load(type, element);
    int exponent = 0;
    const long double fraction = std::isfinite(value) ? std::frexp(value, &exponent) : 1;
    store(type, element, std::ldexp(fraction, exponent % 4));
  });
}

TEST(Operation, CastToAWiderType) {
  run_trials(2, 8, [](checker& check, chooser&, const trial& t) {
    const auto rule = [](const void* in, void* out, const indices&) { store(number::f64, out, load(number::f16, in)); };
    return check.compare(
        t.in, 2, t.out, 8, [&](const view& in, const view& out) { return cast_f16_to_f64(in, out, t.axes); },
        each_element(2, 8, t.axes, rule), [](const view& in, const view&) { make_finite(number::f16, in); });
  });
}

element_rule scaled_to_e4m3(float factor) {
  return [=](const void* in, void* out, const indices&) {
    store(number::e4m3, out, static_cast<float>(load(number::bf16, in)) * factor);
  };
}

TEST(Operation, ScaleToANarrowerType) {
  run_trials(2, 1, [](checker& check, chooser&, const trial& t) {
    return check.compare(
        t.in, 2, t.out, 1, [&](const view& in, const view& out) { return scale_bf16_to_e4m3(in, out, t.axes, 3.3); },
        each_element(2, 1, t.axes, scaled_to_e4m3(3.3F)),
        [](const view& in, const view&) { make_finite(number::bf16, in); });
  });
}

TEST(Operation, ScaleOnEveryBfloat16Value) {
  const auto every_value = [](const view& in, const view&) {
    for (unsigned bits = 0; bits < 65536; ++bits) static_cast<std::uint16_t*>(in.data)[bits] = bits;
  };
  checker check;
  for (const float factor : {1.0F, -0.37F, 0x1p126F}) {
    const auto call = [&](const view& in, const view& out) {
      return scale_bf16_to_e4m3(in.data, out.data, 128, 512, factor);
    };
    EXPECT_TRUE(check.compare(dense({128, 512}), 2, dense({512, 128}), 1, call,
                              each_element(2, 1, {1, 0}, scaled_to_e4m3(factor)), every_value));
  }
}

TEST(Operation, NormalizeAlongAnyAxis) {
  run_trials(1, 2, [](checker& check, chooser&, const trial& t) {
    const channel_values channels(t.axis, t.in.extents);
    return check.compare(
        t.in, 1, t.out, 2,
        [&](const view& in, const view& out) { return normalize_u8_to_f16(in, out, t.axes, channels.op()); },
        each_element(1, 2, t.axes, channels.rule()));
  });
}

TEST(Operation, IndicesPast16Bits) {
  const scoped_conditions scope(conditions_for_turn(1));
  for (const int axis : {0, 1}) {
    const indices extents = axis == 0 ? indices{70001, 3} : indices{3, 70001};
    const channel_values channels(axis, extents);
    const auto call = [&](const view& in, const view& out) {
      return normalize_u8_to_f16(in, out, {1, 0}, channels.op());
    };
    EXPECT_TRUE(checker().compare(dense(extents), 1, dense({extents[1], extents[0]}), 2, call,
                                  each_element(1, 2, {1, 0}, channels.rule())));
  }
}

TEST(Operation, IndicesFollowTheirTilesOnABraidedGrid) {
  const scoped_conditions scope(conditions_for_turn(1));
  const indices extents{1009, 1103};
  checker check;
  for (const int axis : {0, 1}) {
    const channel_values channels(axis, extents);
    const auto call = [&](const view& in, const view& out) {
      return normalize_u8_to_f16(in, out, {1, 0}, channels.op());
    };
    EXPECT_TRUE(
        check.compare(dense(extents), 1, dense({1103, 1009}), 2, call, each_element(1, 2, {1, 0}, channels.rule())));
  }
  EXPECT_TRUE(check.reached({"braided span"}));
}

TEST(Operation, FramesToNormalizedPlanes) {
  const indices extents{2, 241, 768, 3};
  const channel_values channels(-1, extents);
  const auto call = [&](const view& in, const view& out) {
    return normalize_u8_to_f16(in.data, out.data, extents, "NHWC", "NCHW", channels.op());
  };
  EXPECT_TRUE(checker().compare(dense(extents), 1, dense({2, 3, 241, 768}), 2, call,
                                each_element(1, 2, {0, 3, 1, 2}, channels.rule())));
}

TEST(Operation, AMirroredBgraFrameToNormalizedRgbPlanes) {
  const tensor frame{{541, 769, 3}, {3076, -4, -1}, {0, true}};
  const channel_values channels(-1, frame.extents);
  const auto call = [&](const view& in, const view& out) {
    return normalize_u8_to_f16(in, out, {2, 0, 1}, channels.op());
  };
  checker check;
  EXPECT_TRUE(check.compare(frame, 1, dense({3, 541, 769}), 2, call, each_element(1, 2, {2, 0, 1}, channels.rule())));
  EXPECT_EQ(check.last().kernel, "span");
  EXPECT_EQ(check.last().launches, 1);
}

// With beta = 0 the output starts as random bytes, NaNs among them, which must not reach the result.
TEST(Operation, AxpbyUpdatesEachOutputOnce) {
  const auto run = [](checker& check, chooser& choose, const trial& t) {
    const float beta = choose.one_in(4) ? 0 : -0.7F;
    const auto rule = [&](const void* in, void* out, const indices&) {
      const float x = *static_cast<const float*>(in);
      float& y = *static_cast<float*>(out);
      y = beta == 0 ? 1.1F * x : std::fma(1.1F, x, beta * y);
    };
    const auto prepare = [&](const view& in, const view& out) {
      make_finite(number::f32, in);
      if (beta != 0) make_finite(number::f32, out);
    };
    return check.compare(
        t.in, 4, t.out, 4, [&](const view& in, const view& out) { return axpby_f32(in, out, t.axes, 1.1, beta); },
        each_element(4, 4, t.axes, rule), prepare);
  };
  run_trials(4, 4, run, false);
}

TEST(Operation, AFunctorSeesEachElementOfTheTensorOnceAndNoOther) {
  run_trials(4, 2, [&](checker& check, chooser&, const trial& t) {
    const guarded_buffer stray(bytes(8), {}, guarded_buffer::role::output);
    const auto tag = [](const view& in, const view&) {
      for_each_index(in.extents, [&](const indices& index) {
        auto& x = *reinterpret_cast<std::uint32_t*>(address_of(in, index, 4));
        x = element_tag | (x & 0xffff);
      });
    };
    const auto rule = [&](const void* in, void* out, const indices& index) {
      *static_cast<std::uint16_t*>(out) =
          *static_cast<const std::uint32_t*>(in) + index_weight * index[(t.axis + index.size()) % index.size()];
    };
    const auto call = [&](const view& in, const view& out) {
      return map_tagged(in, out, t.axes, t.axis, reinterpret_cast<std::int32_t*>(stray.data()));
    };
    const testing::AssertionResult result =
        check.compare(t.in, 4, t.out, 2, call, each_element(4, 2, t.axes, rule), tag);
    std::int32_t seen[2] = {};
    std::memcpy(seen, stray.read().data(), sizeof seen);
    if (!result || (seen[0] == 0 && (!is_emulated() || seen[1] == product(t.in.extents)))) return result;
    return testing::AssertionFailure() << check.last().kernel << " called the functor " << seen[1] << " times, and "
                                       << (seen[0] == 0 ? "never" : "also") << " outside the tensor";
  });
}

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
