// The reduction that docs/tiles.md quotes.
#include <gtest/gtest.h>

#include <vector>

#include "block/tile_checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tile.hpp"

namespace {

using namespace tilepose;

// [snippet reduce]
using policy = transpose_policy<block_tile<32, 64>, thread_tile<4, 4>>;

/// Divides each run of 16 numbers by its sum, and stores the shares as fp16.
__global__ void shares_of_runs(matrix_view<const float> in, matrix_view<float16> out) {
  __shared__ reduce_storage<float, register_tile<float, policy>, 1, 16> smem;
  auto [i, j] = tiled<policy>(in).this_block();
  auto x = tiled<policy>(in).load(i, j);
  auto sums = x.reduce([](float a, float b) { return a + b; }, smem);
  auto factors = sums.map([](float sum, int, int) { return 1 / sum; });
  tiled<policy>(out).store(i, j, x.zip<float16>(factors.broadcast(smem), [](float a, float f) { return a * f; }));
}
// [end]

TEST(documented_tiles, reduce) {
  constexpr int rows = 3, cols = 20;
  device_buffer<float> in(rows * cols);
  in.copy_from(std::vector<float>(in.size(), 2).data());
  const std::vector<float16> shares = tile_checks::after_kernel(std::vector<float16>(in.size()), [&](float16* out) {
    return launch(shares_of_runs, 1, policy::threads, nullptr, {in.data(), rows, cols}, {out, rows, cols});
  });
  for (int n = 0; n < rows * cols; ++n) EXPECT_EQ(static_cast<float>(shares[n]), n % cols < 16 ? 0.0625F : 0.25F) << n;
}

}  // namespace
