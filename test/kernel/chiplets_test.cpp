// Counts, from the emulator's accesses, how many of a GPU's chiplets touch each cache line.
#include "tilepose/kernel/chiplets.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "support/checks.hpp"

namespace support {
namespace {

namespace detail = tilepose::detail;

TEST(ChipletOrder, GivesEachTileToOneBlock) {
  for (const int chiplets : {1, 2, 6, 8, 63, detail::max_chiplets}) {
    for (std::uint32_t blocks = 1; blocks < 200; ++blocks) {
      const auto order = detail::chiplet_order::of(chiplets, blocks);
      std::vector<std::uint32_t> all(blocks), tiles(blocks);
      std::iota(all.begin(), all.end(), 0);
      std::transform(all.begin(), all.end(), tiles.begin(), [&](std::uint32_t block) { return order.tile_of(block); });
      std::sort(tiles.begin(), tiles.end());
      ASSERT_EQ(tiles, all) << chiplets << " chiplets";
    }
  }
}

TEST(ChipletOrder, HoldsUpToTheLargestGrid) {
  constexpr std::uint32_t blocks = 0x7fffffff;
  const auto order = detail::chiplet_order::of(6, blocks);
  EXPECT_EQ(order.tile_of(blocks - 1), blocks - 1);
  EXPECT_EQ(order.tile_of(blocks - 2), blocks - 2);
  EXPECT_EQ(order.tile_of(blocks - 7), blocks / 6 - 1);
}

/// Takes block b to run on chiplet b % 8, whatever the target.
class line_census : detail::launch_observer {
 public:
  line_census() { detail::active_launch_observer = this; }
  line_census(const line_census&) = delete;
  line_census& operator=(const line_census&) = delete;
  ~line_census() override { detail::active_launch_observer = nullptr; }

  /// The mean number of chiplets for each line that was read, and for each that was written.
  [[nodiscard]] std::pair<double, double> means() const { return {mean_of(read_), mean_of(written_)}; }

 private:
  using lines = std::unordered_map<std::uintptr_t, std::bitset<8>>;

  void on_global_access(detail::access kind, const void* address, int /*bytes*/) override {
    (kind == detail::access::global_read ? read_ : written_)[detail::address_of(address) / 128].set(blockIdx.x % 8);
  }

  static double mean_of(const lines& touched) {
    double sum = 0;
    for (const auto& [line, chiplets] : touched) sum += static_cast<double>(chiplets.count());
    return sum / static_cast<double>(touched.size());
  }

  lines read_, written_;
};

struct sharing_case {
  const char* kernel;
  indices extents, axes;
  bool as_large = false;
  bool grouped = false;
  std::size_t bytes = 2;
};

std::pair<double, double> chiplets_per_line(const sharing_case& c, const char* target) {
  conditions chosen{target};
  chosen.small_tiles = c.as_large;
  chosen.variant = c.bytes == 1 ? 2 : 3;
  const scoped_conditions scope(chosen);
  const element_type& type = element_of_size(c.bytes);
  const line_census census;
  checker check;
  EXPECT_TRUE(check.moves(type, dense(c.extents), dense(permuted(c.extents, c.axes)), c.axes,
                          [&](const view& in, const view& out) {
                            return c.grouped ? type.grouped_transpose({{in.data, out.data, c.extents[0], c.extents[1]}})
                                             : type.permute(in, out, c.axes);
                          }));
  EXPECT_EQ(check.last().kernel, c.kernel);
  return census.means();
}

// gfx90a has one chiplet, so its blocks keep their order. That shows what the others would get without theirs.
TEST(Chiplets, NeighbouringTilesShareOne) {
  for (const sharing_case& c :
       {sharing_case{"tile", {424, 2312}, {1, 0}}, sharing_case{"word", {421, 2303}, {1, 0}},
        sharing_case{"span", {421, 4303}, {1, 0}, true}, sharing_case{"span", {421, 4303}, {1, 0}, false, true},
        sharing_case{"plane", {7, 50021}, {1, 0}}, sharing_case{"channel", {3, 200008}, {1, 0}},
        sharing_case{"byte", {29, 50021}, {1, 0}, true, false, 1}, sharing_case{"direct", {97, 211, 24}, {1, 0, 2}}}) {
    const auto [read_in_turn, written_in_turn] = chiplets_per_line(c, "gfx90a");
    for (const char* target : {"gfx942", "gfx950"}) {
      const auto [read, written] = chiplets_per_line(c, target);
      SCOPED_TRACE(testing::Message() << c.kernel << " kernel on " << target);
      EXPECT_LT(read, 1.3);
      EXPECT_LT(written, 1.1);
      EXPECT_LT(read + written - 2, (read_in_turn + written_in_turn - 2) / 2);
    }
  }
}

}  // namespace
}  // namespace support
