// Element operations, bit for bit.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "operation_trials.hpp"

namespace support {
namespace {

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

}  // namespace
}  // namespace support
