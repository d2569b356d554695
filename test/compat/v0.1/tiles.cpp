// Every name of 0.1's page on tiles, and of the kernel language that its emulator had.
#include <tilepose/device/launch.hpp>
#include <tilepose/kernel/batched_transpose_kernel.hpp>
#include <tilepose/tile.hpp>

#include "expect.hpp"

using namespace tilepose;
using policy = transpose_policy<block_tile<16, 32>, thread_tile<4, 4>, vector_bytes<16, 16>, pipeline::portable>;
using reading =
    transpose_policy<block_tile<64, 64>, thread_tile<8, 8>, vector_bytes<16, 16>, pipeline::transposing_reads>;
using exchange = block_transpose<float, policy>;

static_assert(policy::threads == 32 && policy::rows == 16 && policy::cols == 32 && policy::transposed::rows == 32);
static_assert(policy::rows_per_thread == 4 && policy::cols_per_thread == 4 && policy::exchange == pipeline::portable);
static_assert(policy::load_bytes == 16 && policy::store_bytes == 16);
static_assert(exchange::threads == 32 && exchange::shared_bytes == sizeof(exchange::storage));
static_assert(std::is_same_v<exchange::input_tile, register_tile<float, policy>>);
static_assert(std::is_same_v<exchange::output_tile, register_tile<float, policy::transposed>>);
static_assert(block_transpose<short, reading>::shared_bytes <= 48 << 10);

template <edges Edges>
__global__ void __launch_bounds__(policy::threads) five_lines(matrix_view<const float> in, matrix_view<float> out) {
  __shared__ exchange::storage smem;
  const tile_view<const float, policy, Edges> src = tiled<policy, Edges>(in);
  const auto dst = tiled<policy::transposed, Edges>(out);
  const auto [i, j] = src.this_block();
  dst.store(j, i, transpose(src.load(i, j), smem));
}

__host__ __device__ __forceinline__ float twice(float x) { return 2 * x; }
TILEPOSE_DEVICE bool is_launched_as_asked() { return blockDim.x == 8 && gridDim.x == 1 && threadIdx.y < 4; }

/// Doubles one tile by way of shared memory, and transposes it.
__global__ void through_registers(matrix_view<const float> in, matrix_view<float> out) {
  __shared__ union {
    float values[16][32];
    exchange::storage transposing;
  } smem;
  if (!is_launched_as_asked()) return;
  const tile_coordinate at{blockIdx.y, blockIdx.x};
  tiled<policy>(in).load(at.row, at.col).visit([&](float x, int row, int col) { smem.values[row][col] = x; });
  __syncthreads();
  const auto tile = exchange::input_tile::generate([&](int row, int col) { return smem.values[row][col]; });
  __syncthreads();
  const auto doubled = tile.map([](float x, int, int) { return twice(x); });
  tiled<policy::transposed>(out).store(at.col, at.row, exchange::run(doubled, smem.transposing));
}

using shipped = batched_transpose_kernel<float, policy, edges::whole_vectors>;
static_assert(shipped::shared_bytes == sizeof(shipped::storage));

__global__ void wrap_shipped(shipped kernel) {
  __shared__ shipped::storage smem;
  kernel(smem);
}

int main() {
  constexpr int rows = 16, cols = 32;
  const std::vector<float> values = counting(rows * cols);
  const std::vector<float> expected = transposed(values, rows, cols);
  const device_buffer<float> source = upload(values);
  const matrix_view<const float> in{source.data(), rows, cols};
  const auto target = [](float* out) { return matrix_view<float>{out, cols, rows, rows}; };
  EXPECT(in.data == source.data() && in.rows == rows && in.cols == cols && in.row_stride == cols);
  EXPECT(tiled<policy>(in).tile_rows() == 1 && tiled<policy>(in).tile_cols() == 1 &&
         tiled<policy>(in).tile_count() == 1);

  for (const auto kernel :
       {five_lines<edges::masked>, five_lines<edges::whole_vectors>, five_lines<edges::unchecked>}) {
    EXPECT(gives(expected, [&](float* out) { return launch(kernel, 1, policy::threads, nullptr, in, target(out)); }));
  }
  std::vector<float> doubled = expected;
  for (float& x : doubled) x *= 2;
  EXPECT(
      gives(doubled, [&](float* out) { return launch(through_registers, 1, dim3(8, 4), nullptr, in, target(out)); }));

  EXPECT(gives(expected, [&](float* out) { return launch(shipped(in, target(out))); }));
  EXPECT(gives(expected, [&](float* out) {
    const shipped kernel(in, target(out));
    return launch(wrap_shipped, static_cast<unsigned>(kernel.blocks()), shipped::threads, nullptr, kernel);
  }));

  // A batch stride of 0 repeats the input.
  std::vector<float> repeated = expected;
  repeated.insert(repeated.end(), expected.begin(), expected.end());
  EXPECT(gives(repeated, [&](float* out) { return launch(shipped(in, target(out), 2, 0, rows * cols)); }));
  return failures == 0 ? 0 : 1;
}
