// Each packed value of the span kernel, at the ends of its range and one step past them.
#include <gtest/gtest.h>

#include <set>

#include "tilepose/kernel/span/encodings.hpp"

namespace {

using namespace tilepose::detail;

constexpr const char* out_of_range = "tilepose emulator: .* is outside the range";

TEST(OffsetPairDeathTest, TheHalvesAddWithoutCarrying) {
  const offset_pair pair = offset_pair::of(65000, 3).plus(535);
  EXPECT_EQ(pair.first(), 65535U);
  EXPECT_EQ(pair.second(), 538U);
  EXPECT_DEATH(static_cast<void>(pair.plus(1)), out_of_range);
  EXPECT_DEATH(static_cast<void>(offset_pair::of(3, 65535).plus(1)), out_of_range);
  EXPECT_DEATH(offset_pair::of(65536, 0), out_of_range);
}

TEST(TileOffsetDeathTest, BothPartsAddAndMultiply) {
  const tile_offset sum = tile_offset::of(-1000003, 21000) * 3 + tile_offset::of(7, 2535);
  EXPECT_EQ(sum.global(), -3000002);
  EXPECT_EQ(sum.staged(), 65535U);
  for (const std::int64_t furthest : {tile_offset::global_limit - 1, 1 - tile_offset::global_limit}) {
    EXPECT_EQ(tile_offset::of(furthest, 65535).global(), furthest);
  }
  EXPECT_DEATH(sum + tile_offset::of(0, 1), out_of_range);
  EXPECT_DEATH(tile_offset::of(0, 32768) * 2, out_of_range);
  EXPECT_DEATH(tile_offset::of(tile_offset::global_limit, 0), out_of_range);
}

TEST(TableEntryDeathTest, ARunComesBackAsItWasPacked) {
  const run_entry run = run_entry::unpack(run_entry{-(std::int64_t{1} << 46), 65520, 15}.pack());
  EXPECT_EQ(run.global, -(std::int64_t{1} << 46));
  EXPECT_EQ(run.staged, 65520U);
  EXPECT_EQ(run.missing, 15U);
  EXPECT_DEATH(static_cast<void>(run_entry{0, 8, 0}.pack()), out_of_range);
  EXPECT_DEATH(static_cast<void>(run_entry{0, 0, 16}.pack()), out_of_range);
}

TEST(TableEntryDeathTest, ASpanComesBackAsItWasPacked) {
  const span_entry span = span_entry::unpack(span_entry{INT64_MIN, 65535, 65534, 255, (1 << 24) - 3}.pack());
  EXPECT_EQ(span.global, INT64_MIN);
  EXPECT_EQ(span.staged, 65535U);
  EXPECT_EQ(span.start, 65534U);
  EXPECT_EQ(span.head_bytes, 255U);
  EXPECT_EQ(span.vectors(), (1U << 20) - 1);
  EXPECT_EQ(span.tail_bytes(), 13U);
  EXPECT_DEATH(static_cast<void>(span_entry{0, 65536, 0, 0, 0}.pack()), out_of_range);
  EXPECT_DEATH(static_cast<void>(span_entry{0, 0, 0, 256, 0}.pack()), out_of_range);
  EXPECT_DEATH(static_cast<void>(span_entry{0, 0, 0, 0, 1 << 24}.pack()), out_of_range);
}

TEST(ChunkSwizzle, EightLanesMeetEightChunksAndAPairIsSwizzledAsItsHalves) {
  for (std::uint32_t stride = 16; stride <= 8192; stride += 16) {
    const chunk_swizzle swizzle = chunk_swizzle::for_stride(stride);
    std::set<std::uint32_t> chunks;
    for (std::uint32_t lane = 0; lane < 8; ++lane) {
      const std::uint32_t offset = lane * stride + 5;
      EXPECT_EQ(swizzle(offset) & ~0x70U, offset & ~0x70U) << "only the chunk's bits may change";
      EXPECT_EQ(swizzle(offset_pair::of(offset, 65535 - offset)).bits,
                offset_pair::of(swizzle(offset), swizzle(65535 - offset)).bits);
      chunks.insert(swizzle(offset) / 16 % 8);
    }
    if (is_power_of_two(stride) || stride % 128 == 0) {
      EXPECT_EQ(chunks.size(), 8U) << "stride " << stride;
    }
  }
}

}  // namespace
