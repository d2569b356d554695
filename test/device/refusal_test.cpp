// Each bad argument gives its status, a message that names it, and writes nothing.
#include <gtest/gtest.h>

#include <limits>
#include <numeric>

#include "support/checks.hpp"
#include "support/fused_calls.hpp"

namespace support {
namespace {

constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t two_to_31 = std::int64_t{1} << 31;

class Refusal : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_TRUE(same_bytes(memory.read(), before));
    EXPECT_TRUE(memory.guards_intact());
  }

  const bytes before = random_bytes(4096, 1);
  const guarded_buffer memory{before, {}, guarded_buffer::role::output};
  std::uint8_t* const in = memory.data();
  std::uint8_t* const out = memory.data() + 2048;
  const element_type& type = element_of_size(4);
  const view matrix{in, {3, 5}, {5, 1}};
  const view transposed{out, {5, 3}, {3, 1}};
};

TEST_F(Refusal, NullPointer) {
  EXPECT_TRUE(refused(type.batched_transpose(nullptr, out, 2, 3, 5), "null_pointer", {"in"}));
  EXPECT_TRUE(refused(type.batched_transpose(in, nullptr, 2, 3, 5), "null_pointer", {"out"}));
  EXPECT_TRUE(refused(type.convert_layout(nullptr, out, {3, 5}, "HW", "WH"), "null_pointer"));
  EXPECT_TRUE(refused(type.permute_dense(in, nullptr, {}, {}), "null_pointer"));
  EXPECT_TRUE(refused(type.permute({nullptr, {3, 5}, {5, 1}}, transposed, {1, 0}), "null_pointer"));
  EXPECT_TRUE(refused(to_blocked_u16(nullptr, out, {1, 5, 3}, 4, 0), "null_pointer", {"in is"}));
  EXPECT_TRUE(refused(from_blocked_u16(in, nullptr, {1, 5, 3}, 4), "null_pointer", {"out is"}));
}

TEST_F(Refusal, MisalignedPointer) {
  EXPECT_TRUE(refused(type.batched_transpose(in + 2, out, 2, 3, 5), "misaligned_pointer", {"in"}));
  EXPECT_TRUE(refused(type.batched_transpose(in, out + 1, 2, 3, 5), "misaligned_pointer", {"out"}));
}

TEST_F(Refusal, NegativeExtent) {
  EXPECT_TRUE(refused(type.batched_transpose(in, out, -2, 3, 5), "negative_extent", {"-2"}));
  EXPECT_TRUE(refused(type.batched_transpose(in, out, 2, -3, -3), "negative_extent", {"-3"}));
  EXPECT_TRUE(refused(type.batched_transpose(in, out, 0, 3, -5), "negative_extent", {"-5"}));
  EXPECT_TRUE(refused(type.permute_dense(in, out, {3, least}, {1, 0}), "negative_extent", {std::to_string(least)}));
  EXPECT_TRUE(refused(type.convert_layout(in, out, {3, -7}, "HW", "WH"), "negative_extent", {"-7"}));
  EXPECT_TRUE(refused(type.permute({in, {-3, 5}, {5, 1}}, {out, {5, -3}, {3, 1}}, {1, 0}), "negative_extent", {"-3"}));
  EXPECT_TRUE(refused(to_blocked_u16(in, out, {1, -5, 3}, 4, 0), "negative_extent", {"-5"}));
}

TEST_F(Refusal, SizePast64Bits) {
  EXPECT_TRUE(refused(type.batched_transpose(in, out, two_to_31, two_to_31, two_to_31), "size_overflow"));
  EXPECT_TRUE(refused(type.batched_transpose(in, out, 1, two_to_31, two_to_31), "size_overflow"));  // in bytes only
  EXPECT_TRUE(refused(type.permute_dense(in, out, {most, most}, {1, 0}), "size_overflow"));
  for (const std::int64_t stride : {most, most / 4, least, -most / 4}) {
    EXPECT_TRUE(refused(type.permute({in, {3, 5}, {stride, 1}}, transposed, {1, 0}), "size_overflow")) << stride;
    EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 3}, {stride, 1}}, {1, 0}), "size_overflow")) << stride;
  }
  EXPECT_TRUE(refused(pad_u16(in, out, {3, 5}, "CW", "WC", {0, most, 0}), "size_overflow"));
  EXPECT_TRUE(refused(to_blocked_u16(in, out, {2, 5, 3}, most, 0), "size_overflow"));
}

TEST_F(Refusal, RankPast64) {
  for (const std::size_t rank : {65, 1000}) {
    const indices ones(rank, 1);
    indices axes(rank);
    std::iota(axes.begin(), axes.end(), 0);
    EXPECT_TRUE(refused(type.permute_dense(in, out, ones, axes), "rank_too_large", {std::to_string(rank)}));
    EXPECT_TRUE(refused(type.permute({in, ones, ones}, {out, ones, ones}, axes), "rank_too_large"));
    EXPECT_TRUE(refused(to_blocked_u16(in, out, ones, 4, 0), "rank_too_large"));
  }
}

TEST_F(Refusal, ShapesThatDisagree) {
  EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 4}, {4, 1}}, {1, 0}), "shape_mismatch", {"4", "3"}));
  EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 2}, {2, 1}}, {1, 0}), "shape_mismatch"));
  EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 0}, {3, 1}}, {1, 0}), "shape_mismatch"));
  EXPECT_TRUE(refused(type.permute(matrix, {out, {15}, {1}}, {1, 0}), "shape_mismatch"));
  EXPECT_TRUE(refused(type.permute({in, {3, 5}, {5}}, transposed, {1, 0}), "shape_mismatch", {"strides"}));
  EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 3}, {3, 1, 1}}, {1, 0}), "shape_mismatch", {"strides"}));
  EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3, 5}, "NCHW", "NHWC"), "shape_mismatch", {"NCHW"}));
}

TEST_F(Refusal, AxesThatAreNoPermutation) {
  for (const indices& axes : std::vector<indices>{
           {0, 0}, {1, -1}, {0, 2}, {-3, 1}, {0}, {1, 0, 2}, {}, {least, 0}, {most, 0}, {2 * two_to_31 + 1, 0}}) {
    SCOPED_TRACE(testing::PrintToString(axes));
    EXPECT_TRUE(refused(type.permute_dense(in, out, {3, 5}, axes), "invalid_axes", {"axes"}));
    EXPECT_TRUE(refused(type.permute_dense(in, out, {3, 0}, axes), "invalid_axes"));
    EXPECT_TRUE(refused(type.permute(matrix, transposed, axes), "invalid_axes"));
  }
  EXPECT_TRUE(refused(type.permute_dense(in, out, {3, 5}, {0, 77}), "invalid_axes", {"77"}));
}

TEST_F(Refusal, UnknownLayout) {
  for (const std::string bad : {"NHWX", "NHW", "NHWCC", "NHWW", "NHWn", "NH1C", "N WC", "NHW\xc3"}) {
    EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3, 5, 7}, "NCHW", bad), "unknown_layout", {bad}));
  }
  EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3, 5, 7}, "NCHW", {}), "unknown_layout"));
  EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3, 5, 7}, "NCHH", "NHHC"), "unknown_layout", {"NCHH"}));
  EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3}, "1%", "%1"), "unknown_layout", {"1%"}));
  EXPECT_TRUE(refused(type.convert_layout(in, out, {2, 3}, "HW", std::string(5000, 'W')), "unknown_layout"));
}

TEST_F(Refusal, InputAndOutputThatOverlap) {
  EXPECT_TRUE(refused(type.batched_transpose(in, in, 2, 3, 5), "buffers_overlap"));
  EXPECT_TRUE(refused(type.batched_transpose(in, in + 116, 2, 3, 5), "buffers_overlap"));
  EXPECT_TRUE(refused(type.batched_transpose(in + 116, in, 2, 3, 5), "buffers_overlap"));
  EXPECT_TRUE(refused(type.permute(matrix, {in + 104, {5, 3}, {-3, 1}}, {1, 0}), "buffers_overlap"));
  EXPECT_TRUE(refused(pad_u16(in + 78, in, {3, 5}, "CW", "WC", {0, 8, 0}), "buffers_overlap"));  // only the padding
  EXPECT_TRUE(refused(cast_f16_to_f64({in + 118, {3, 5}, {5, 1}}, {in, {5, 3}, {3, 1}}, {1, 0}), "buffers_overlap"));
  EXPECT_TRUE(refused(to_blocked_u16(in + 46, in, {1, 5, 3}, 4, 0), "buffers_overlap"));
}

TEST_F(Refusal, OutputThatOverlapsItself) {
  for (const indices& strides : std::vector<indices>{{0, 1}, {3, 0}, {2, 1}, {1, 1}, {-2, 1}, {1, 4}, {4, 8}}) {
    EXPECT_TRUE(refused(type.permute(matrix, {out, {5, 3}, strides}, {1, 0}), "output_overlaps_itself"))
        << testing::PrintToString(strides);
  }
}

TEST_F(Refusal, ExplicitPolicyChecksTheSame) {
  const auto call = policy_calls().front().batched_transpose;
  EXPECT_TRUE(refused(call(nullptr, out, 2, 3, 5), "null_pointer"));
  EXPECT_TRUE(refused(call(in, out, 2, -3, 5), "negative_extent", {"-3"}));
  EXPECT_TRUE(refused(call(in, out, most, 3, 5), "size_overflow"));
  EXPECT_TRUE(refused(call(in, in + 16, 2, 3, 5), "buffers_overlap"));
}

TEST_F(Refusal, RawViewsCheckTheSameAndTheirElementSizes) {
  const view from = in_bytes(matrix, 3);
  const view to = in_bytes(transposed, 3);
  EXPECT_TRUE(refused(permute_raw(from, 3, to, 2, {1, 0}), "shape_mismatch", {"out.element_bytes is 2"}));
  EXPECT_TRUE(refused(permute_raw(from, 0, to, 0, {1, 0}), "shape_mismatch", {"in.element_bytes is 0"}));
  EXPECT_TRUE(refused(permute_raw(from, -3, to, -3, {1, 0}), "negative_extent", {"in.element_bytes is -3"}));
  EXPECT_TRUE(refused(permute_raw(from, two_to_31, to, two_to_31, {1, 0}), "size_overflow", {"element_bytes"}));
  EXPECT_TRUE(refused(permute_raw({nullptr, {3, 5}, {15, 3}}, 3, to, 3, {1, 0}), "null_pointer", {"in"}));
  EXPECT_TRUE(refused(permute_raw({in, {3, 5}, {most, 3}}, 3, to, 3, {1, 0}), "size_overflow"));
  EXPECT_TRUE(refused(permute_raw(from, 3, {in + 44, {5, 3}, {9, 3}}, 3, {1, 0}), "buffers_overlap"));
  // Elements that share only a part of their bytes.
  EXPECT_TRUE(refused(permute_raw(from, 3, {out, {5, 3}, {9, 2}}, 3, {1, 0}), "output_overlaps_itself", {"stride 2"}));
  EXPECT_TRUE(refused(permute_raw(from, 3, {out, {5, 3}, {8, 3}}, 3, {1, 0}), "output_overlaps_itself", {"stride 8"}));
}

TEST_F(Refusal, BadOperation) {
  const auto* values = reinterpret_cast<const float*>(in + 1024);
  const auto normalize = [&](const normalization& op) { return normalize_u8_to_f16(matrix, transposed, {1, 0}, op); };
  EXPECT_TRUE(refused(normalize({0, nullptr, values}), "null_pointer", {"scale"}));
  EXPECT_TRUE(refused(normalize({0, values, nullptr}), "null_pointer", {"bias"}));
  EXPECT_TRUE(refused(normalize({2, values, values}), "invalid_axes", {"2"}));
  EXPECT_TRUE(refused(normalize({-3, values, values}), "invalid_axes", {"-3"}));
  EXPECT_TRUE(refused(pad_normalized(in, out, {3, 5}, {1, 0}, {0, 8, 0}, {0, nullptr, values}), "null_pointer"));
  EXPECT_TRUE(refused(to_blocked_normalized(in, out, {1, 5, 3}, 4, 0, {1, nullptr, values}), "null_pointer"));
  EXPECT_TRUE(refused(to_blocked_normalized(in, out, {1, 5, 3}, 4, 0, {2, values, values}), "invalid_axes"));
  EXPECT_TRUE(refused(from_blocked_normalized(in, out, {1, 5, 3}, 4, {0, values, values}), "invalid_axes"));
}

TEST_F(Refusal, BadPaddingOrBlock) {
  EXPECT_TRUE(refused(pad_u16(in, out, {3, 5}, "CW", "WC", {0, 2, 0}), "shape_mismatch", {"2", "3"}));
  EXPECT_TRUE(refused(pad_u16(in, out, {3, 5}, "CW", "WC", {2, 8, 0}), "invalid_axes", {"2"}));
  EXPECT_TRUE(refused(pad_u16(matrix, transposed, {1, 0}, {0, 8, 0}), "shape_mismatch"));
  EXPECT_FALSE(pad_u16(in, out, {3, 5}, "CW", "WC", {0, -8, 0}).ok());
  EXPECT_TRUE(refused(to_blocked_u16(in, out, {5}, 4, 0), "shape_mismatch"));
  for (const std::int64_t block : {0, -4}) {
    EXPECT_FALSE(to_blocked_u16(in, out, {1, 5, 3}, block, 0).ok());
    EXPECT_FALSE(from_blocked_u16(in, out, {1, 5, 3}, block).ok());
  }
}

TEST_F(Refusal, OneBadEntryStopsAWholeGroup) {
  const auto after_good_jobs = [&](const job& bad) {
    std::vector<job> jobs;
    jobs.reserve(218);
    for (std::size_t i = 0; i < 217; ++i) jobs.push_back({in, out + 8 * i, 1, 2});
    jobs.push_back(bad);
    return type.grouped_transpose(jobs);
  };
  std::uint8_t* const spare = in + 1024;
  EXPECT_TRUE(refused(after_good_jobs({nullptr, spare, 3, 5}), "null_pointer", {"217"}));
  EXPECT_TRUE(refused(after_good_jobs({in, nullptr, 3, 5}), "null_pointer", {"217"}));
  EXPECT_TRUE(refused(after_good_jobs({in, spare + 1, 3, 5}), "misaligned_pointer", {"217"}));
  EXPECT_TRUE(refused(after_good_jobs({in, spare, -3, 5}), "negative_extent", {"217", "-3"}));
  EXPECT_TRUE(refused(after_good_jobs({in, spare, most, 5}), "size_overflow", {"217"}));
  EXPECT_TRUE(refused(after_good_jobs({spare, spare + 56, 3, 5}), "buffers_overlap", {"217"}));
}

TEST_F(Refusal, EntriesOfAGroupThatOverlapEachOther) {
  EXPECT_TRUE(refused(type.grouped_transpose({{in, out, 3, 5}, {in + 64, out + 56, 3, 5}}), "buffers_overlap"));
  EXPECT_TRUE(refused(type.grouped_transpose({{in, out, 3, 5}, {out, in + 64, 5, 3}}), "buffers_overlap"));
}

TEST_F(Refusal, AnEmptyTensorIsNoErrorAndNeedsNoPointers) {
  for (const outcome& result :
       {type.batched_transpose(nullptr, nullptr, 0, 3, 5), type.batched_transpose(in, in, most, most, 0),
        type.permute_dense(nullptr, nullptr, {0, most, most}, {2, 1, 0}),
        type.permute({nullptr, {0, 5}, {5, 1}}, {nullptr, {5, 0}, {0, 0}}, {1, 0}), type.grouped_transpose({}),
        type.grouped_transpose({{nullptr, nullptr, 0, 5}, {in, in, 3, 0}}),
        to_blocked_u16(nullptr, nullptr, {2, 0, 3}, 4, 0), from_blocked_u16(nullptr, nullptr, {0, 5, 3}, 4)}) {
    EXPECT_TRUE(result.ok()) << result.message;
    EXPECT_EQ(result.launches, 0);
  }
}

TEST(Neighbours, InputAndOutputMayTouch) {
  const element_type& type = element_of_size(4);
  for (const std::size_t in : {0, 120}) {
    bytes expected = random_bytes(240, 1);
    const guarded_buffer memory(expected, {}, guarded_buffer::role::output);
    type.reference_permute({&expected[in], {6, 5}, {5, 1}}, {&expected[120 - in], {5, 6}, {6, 1}}, {1, 0});
    EXPECT_TRUE(type.batched_transpose(memory.data() + in, memory.data() + 120 - in, 1, 6, 5).ok());
    EXPECT_TRUE(same_bytes(memory.read(), expected));
  }
}

}  // namespace
}  // namespace support
