// batched_transpose_kernel with many policies, both pipelines and every edge mode.
#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <string>

#include "block/tile_checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/kernel/batched_transpose_kernel.hpp"

namespace {

using namespace tilepose;
using tile_checks::on_each_target;
using tile_checks::shape;
using tile_checks::transposes;

struct kernel_case {
  const char* name;
  tile_checks::transposer run;
  std::size_t size, alignment;
  std::int64_t tile_rows, tile_cols;
  edges mode;
};

template <class T, class Policy, edges Edges>
status run_kernel(const void* in, void* out, const shape& size) {
  return launch(batched_transpose_kernel<T, Policy, Edges>(size.input<T>(in), size.output<T>(out), size.batch,
                                                           size.in_batch_stride(), size.out_batch_stride()));
}

template <int Rows, int Cols, int ThreadRows, int ThreadCols, int Load = 16, int Store = 16>
using portable =
    transpose_policy<block_tile<Rows, Cols>, thread_tile<ThreadRows, ThreadCols>, vector_bytes<Load, Store>>;

template <int Rows, int Cols, int ThreadRows, int ThreadCols>
using reading = transpose_policy<block_tile<Rows, Cols>, thread_tile<ThreadRows, ThreadCols>, vector_bytes<16, 16>,
                                 pipeline::transposing_reads>;

template <class T, class Policy, edges Edges = edges::masked>
kernel_case kernel_of(const char* name) {
  return {name, run_kernel<T, Policy, Edges>, sizeof(T), alignof(T), Policy::rows, Policy::cols, Edges};
}

struct two_doubles {
  double real, imaginary;
};

using rounds_policy = portable<128, 256, 4, 8>;

const kernel_case kernels[] = {
    kernel_of<float, portable<64, 64, 4, 4>>("square"),
    kernel_of<std::uint16_t, portable<32, 128, 8, 8>>("wide"),
    kernel_of<std::uint8_t, portable<128, 32, 16, 16>>("tall_bytes"),
    kernel_of<two_doubles, portable<8, 16, 2, 1>>("sixteen_byte_elements"),
    kernel_of<std::complex<float>, portable<12, 20, 2, 4>>("elements_aligned_to_half_their_size"),
    kernel_of<float, portable<24, 60, 8, 12>>("no_power_of_two"),
    kernel_of<double, portable<7, 5, 1, 1, 8, 8>>("prime"),
    kernel_of<std::uint16_t, portable<12, 40, 4, 8, 16, 4>>("narrow_stores"),
    kernel_of<std::uint8_t, portable<48, 6, 8, 2, 1, 8>>("narrow_loads"),
    kernel_of<std::uint8_t, portable<6, 12, 2, 4, 4, 2>>("vectors_under_a_word"),
    kernel_of<float, portable<4, 4, 4, 4>>("one_thread"),
    kernel_of<float, rounds_policy>("three_rounds_the_last_short"),
    kernel_of<std::uint16_t, portable<64, 32, 8, 8>, edges::whole_vectors>("whole_vectors"),
    kernel_of<float, portable<16, 32, 4, 4>, edges::unchecked>("unchecked"),
    kernel_of<std::uint16_t, reading<64, 128, 8, 8>>("transposing_reads_of_halves"),
    kernel_of<std::uint8_t, reading<128, 128, 16, 16>>("transposing_reads_of_bytes"),
    kernel_of<std::uint16_t, reading<128, 192, 16, 8>, edges::whole_vectors>("transposing_reads_of_two_patches"),
    kernel_of<std::uint8_t, reading<256, 128, 16, 16>, edges::unchecked>("transposing_reads_unchecked"),
};

class tile_kernel : public testing::TestWithParam<kernel_case> {
 protected:
  static void expect_transposes(const shape& size) {
    on_each_target([&] { EXPECT_TRUE(transposes(GetParam().run, GetParam().size, size)); });
  }
};
INSTANTIATE_TEST_SUITE_P(, tile_kernel, testing::ValuesIn(kernels), [](const auto& each) { return each.param.name; });

TEST_P(tile_kernel, transposes_every_kind_of_shape_that_its_edge_mode_allows) {
  const std::int64_t rows = GetParam().tile_rows;
  const std::int64_t cols = GetParam().tile_cols;
  const auto vector = static_cast<std::int64_t>(16 / GetParam().size);
  expect_transposes({rows, cols});
  expect_transposes({2 * rows, 3 * cols, vector, 2 * vector, 16, 2});
  if (GetParam().mode == edges::unchecked) return;

  expect_transposes({vector, vector});
  expect_transposes({rows + vector, 2 * cols + vector, vector, 0, 0, 2});
  if (GetParam().mode == edges::whole_vectors) return;

  expect_transposes({1, 1});
  expect_transposes({1, cols + 1});
  expect_transposes({rows + 1, cols - 1, 0, 0, 0, 3});
  expect_transposes({131, 67, 3, 5});
  expect_transposes({rows, cols, 0, 0, GetParam().alignment});
  expect_transposes({rows + 1, cols + 1, vector - 1, vector - 1, 16});  // aligned rows that end inside a vector
}

TEST(tile_kernel_rounds, fp32_800_by_400_in_tiles_of_128_kib) {
  EXPECT_LE((batched_transpose_kernel<float, rounds_policy>::shared_bytes), 48 << 10);
  on_each_target([] { EXPECT_TRUE(transposes(run_kernel<float, rounds_policy, edges::masked>, 4, {800, 400})); });
}

TEST(tile_kernel_batch, without_strides_each_matrix_follows_the_one_before) {
  using kernel = batched_transpose_kernel<float, portable<16, 32, 4, 4>>;
  const auto no_strides = [](const void* in, void* out, const shape& size) {
    return launch(kernel(size.input<float>(in), size.output<float>(out), size.batch));
  };
  const auto one_stride = [](const void* in, void* out, const shape& size) {
    return launch(kernel(size.input<float>(in), size.output<float>(out), size.batch, size.in_batch_stride()));
  };
  EXPECT_TRUE(transposes(no_strides, 4, {37, 19, 0, 0, 0, 3}));
  EXPECT_TRUE(transposes(one_stride, 4, {37, 19, 0, 0, 0, 3}));
}

TEST(tile_kernel_grid, has_one_block_per_tile_and_refuses_too_many) {
  using kernel = batched_transpose_kernel<float, portable<64, 64, 4, 4>>;
  EXPECT_EQ(kernel({nullptr, 65, 129}, {nullptr, 129, 65}, 7).blocks(), 2 * 3 * 7);

  // Either launch would stop the emulator, and fail on a GPU.
  EXPECT_TRUE(launch(kernel({nullptr, 0, 129}, {nullptr, 129, 0})).ok());
  EXPECT_EQ(launch(kernel({nullptr, 1 << 30, 1 << 30}, {nullptr, 1 << 30, 1 << 30})).message(),
            std::string("281474976710656 blocks of 256 threads do not fit in one launch"));
}

}  // namespace
