// quantize_transpose refuses each bad argument, names it, and writes nothing.
#include <gtest/gtest.h>

#include "quantize/recipe_cases.hpp"
#include "support/checks.hpp"

namespace support {
namespace {

/// Good arguments for two 3 x 40 matrices, for a test to spoil.
class QuantizeRefusal : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(memory.read(), before); }

  outcome call(const std::string& recipe = "rows_fnuz") const {
    return recipe_named(recipe).call(in, values, out, out_t);
  }
  std::uint8_t* at(std::size_t offset) const { return memory.data() + offset; }
  float* float_at(std::size_t offset) const { return reinterpret_cast<float*>(at(offset)); }

  bytes before = random_bytes(4096, 1);
  guarded_buffer memory{before, {}, guarded_buffer::role::output};
  view in{at(0), {2, 3, 40}, {}};
  quantize_output out{at(512), at(1024)}, out_t{at(1536), at(2048)};
  recipe_values values{float_at(3072), float_at(3076), float_at(3080)};
};

TEST_F(QuantizeRefusal, Shapes) {
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  const auto with = [&](const indices& extents, const indices& strides = {}) {
    in = {at(0), extents, strides};
    return call();
  };
  EXPECT_TRUE(refused(with({40}), "shape_mismatch", {"extents has 1 values"}));
  EXPECT_TRUE(refused(with({1, 2, 3, 40}), "shape_mismatch", {"extents has 4 values"}));
  EXPECT_TRUE(refused(with({2, -3, 40}), "negative_extent", {"extents[1]"}));
  EXPECT_TRUE(refused(with({2, huge, huge}), "size_overflow", {"extents[2]"}));
  EXPECT_TRUE(refused(with({huge, 1, 1}), "size_overflow", {"tiles", "2^31"}));
  EXPECT_TRUE(refused(with({3, 40}, {40}), "shape_mismatch", {"in.strides has 1 values"}));
  EXPECT_TRUE(refused(with({3, 40}, {80, 2}), "shape_mismatch", {"in.strides[1] is 2"}));
  EXPECT_TRUE(refused(with({3, 40}, {huge << 30, 1}), "size_overflow", {"of in"}));
}

TEST_F(QuantizeRefusal, AnEmptyInputNeedsNoPointers) {
  in = {nullptr, {2, 0, 40}, {}};
  out = out_t = {};
  EXPECT_TRUE(call().ok());
}

TEST_F(QuantizeRefusal, Pointers) {
  const auto with = [&](void*& pointer, void* bad) {
    void* const good = std::exchange(pointer, bad);
    outcome result = call();
    pointer = good;
    return result;
  };
  EXPECT_TRUE(refused(with(in.data, nullptr), "null_pointer", {"in is"}));
  EXPECT_TRUE(refused(with(in.data, at(1)), "misaligned_pointer", {"in is"}));
  EXPECT_TRUE(refused(with(out.data, nullptr), "null_pointer", {"out.data"}));
  EXPECT_TRUE(refused(with(out_t.scales, nullptr), "null_pointer", {"out_t.scales"}));
  EXPECT_TRUE(refused(with(out.scales, at(1026)), "misaligned_pointer", {"out.scales"}));
  EXPECT_TRUE(refused(with(out.data, at(479)), "buffers_overlap", {"in overlaps out.data"}));
  EXPECT_TRUE(refused(with(out_t.data, at(751)), "buffers_overlap", {"out.data overlaps out_t.data"}));
  EXPECT_TRUE(refused(with(out_t.scales, at(1044)), "buffers_overlap", {"out.scales overlaps out_t.scales"}));
  out = out_t = {};
  EXPECT_TRUE(refused(call(), "null_pointer", {"out.data and out_t.data"}));
}

TEST_F(QuantizeRefusal, ScaleLayouts) {
  out.order = scale_order::strided;
  out.strides = {2, 1, 0};
  EXPECT_TRUE(refused(call(), "output_overlaps_itself", {"out.scales"}));
  out.strides = {std::int64_t{1} << 62, 1, 0};
  EXPECT_TRUE(refused(call(), "size_overflow", {"out.scales"}));
  out.order = scale_order::cublas_tiles;  // its padding reaches the next buffer
  EXPECT_TRUE(refused(call("mxfp8"), "buffers_overlap", {"out.scales overlaps out_t.data"}));
}

TEST_F(QuantizeRefusal, TheFloatsOfARecipe) {
  values.inverse = values.given;
  EXPECT_TRUE(refused(call("nvfp4"), "buffers_overlap", {"recipe.amax overlaps recipe.tensor_scale"}));
  out.scales = out_t.scales = nullptr;
  EXPECT_TRUE(refused(call("per_tensor"), "buffers_overlap", {"recipe.scale overlaps recipe.tensor_scale"}));
  values.amax = float_at(476);
  EXPECT_TRUE(refused(call("per_tensor"), "buffers_overlap", {"in overlaps recipe.amax"}));
  values = {};
  EXPECT_TRUE(refused(call("per_tensor"), "null_pointer", {"recipe.scale"}));
  out = {at(512), at(1024)};
  out_t = {};
  EXPECT_TRUE(refused(call("nvfp4"), "null_pointer", {"recipe.amax"}));
}

TEST_F(QuantizeRefusal, ButNotScalesThatOnlyInterleave) {
  in.extents = {3, 3};
  out = {at(512), at(1024), scale_order::strided, {0, 2, 0}};
  out_t = {at(1536), at(1028), scale_order::strided, {0, 2, 0}};
  EXPECT_TRUE(call().ok());
  EXPECT_NE(memory.read(), before);
  before = memory.read();
}

}  // namespace
}  // namespace support
