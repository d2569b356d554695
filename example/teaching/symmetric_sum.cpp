// A plus its transpose, in one pass.
#include <cstdio>
#include <numeric>
#include <tilepose/device/launch.hpp>
#include <tilepose/host/device_buffer.hpp>
#include <tilepose/tile.hpp>
#include <vector>

using namespace tilepose;

// [snippet kernel]
using policy = transpose_policy<block_tile<64, 64>, thread_tile<4, 4>>;

/// out = a + transpose(a), with one block per tile.
__global__ void symmetric_sum(matrix_view<const float> a, matrix_view<float> out) {
  __shared__ block_transpose<float, policy>::storage smem;
  auto src = tiled<policy>(a);
  auto [i, j] = src.this_block();
  auto here = src.load(i, j), mirrored = transpose(src.load(j, i), smem);
  tiled<policy>(out).store(i, j, here.zip(mirrored, [](float x, float y) { return x + y; }));
}
// [end]

int main() {
  constexpr int side = 211;
  std::vector<float> a(side * side), sum(a.size());
  std::iota(a.begin(), a.end(), 0.0F);

  device_buffer<float> in(a.size()), out(a.size());
  in.copy_from(a.data());
  const matrix_view<const float> source{in.data(), side, side};
  const auto blocks = static_cast<unsigned>(tiled<policy>(source).tile_count());
  const status s = launch(symmetric_sum, blocks, policy::threads, nullptr, source, {out.data(), side, side});
  if (!s.ok()) std::fprintf(stderr, "%s\n", s.message());
  out.copy_to(sum.data());

  int wrong = 0;
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) wrong += sum[row * side + col] != a[row * side + col] + a[col * side + row];
  }
  std::printf("%d of %zu elements are wrong\n", wrong, a.size());
  return s.ok() && wrong == 0 ? 0 : 1;
}
