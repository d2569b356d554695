// Tiles inside an author's own kernels.
#include "tilepose/tile.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <type_traits>
#include <vector>

#include "block/tile_checks.hpp"
#include "common/runtime.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/host/device_buffer.hpp"

namespace {

/// Only the library can ask for non-temporal accesses.
template <class View, class = void>
constexpr bool loads_with_braces = false;
template <class View>
constexpr bool loads_with_braces<View, std::void_t<decltype(std::declval<View>().load(0, 0, {true, true}))>> = true;
static_assert(!loads_with_braces<tilepose::tile_view<
                  float, tilepose::transpose_policy<tilepose::block_tile<32, 32>, tilepose::thread_tile<4, 4>>>>);

using namespace tilepose;
using tile_checks::on_each_target;
using tile_checks::shape;

using element = std::uint16_t;
using portable = transpose_policy<block_tile<32, 64>, thread_tile<4, 8>, vector_bytes<16, 8>>;
using reading =
    transpose_policy<block_tile<64, 128>, thread_tile<8, 8>, vector_bytes<16, 16>, pipeline::transposing_reads>;
using exchange = block_transpose<element, portable>;

static_assert(std::is_trivial_v<exchange::storage> && sizeof(exchange::storage) == exchange::shared_bytes);
static_assert(std::is_same_v<exchange::output_tile, register_tile<element, portable::transposed>>);

template <class Policy>
__global__ void transpose_tiles(matrix_view<const element> in, matrix_view<element> out) {
  __shared__ typename block_transpose<element, Policy>::storage shared;
  const auto source = tiled<Policy>(in);
  const auto [i, j] = source.this_block();
  tiled<typename Policy::transposed>(out).store(j, i, transpose(source.load(i, j), shared));
}

template <class Policy, unsigned X, unsigned Y = 1, unsigned Z = 1>
status run_in_blocks_of(const void* in, void* out, const shape& size) {
  const auto tiles = static_cast<unsigned>(tiled<Policy>(size.input<element>(in)).tile_count());
  return launch(transpose_tiles<Policy>, tiles, dim3(X, Y, Z), nullptr, size.input<element>(in),
                size.output<element>(out));
}

/// One block walks over all tiles and a ring outside the matrix, and transposes each three times in the same storage.
__global__ void transpose_thrice(matrix_view<const element> in, matrix_view<element> out) {
  __shared__ union {
    exchange::storage there;
    block_transpose<element, portable::transposed>::storage back;
    int own[portable::threads];
  } shared;
  const auto source = tiled<portable>(in);
  for (std::int64_t i = -1; i <= source.tile_rows(); ++i) {
    for (std::int64_t j = -1; j <= source.tile_cols(); ++j) {
      const exchange::output_tile once = exchange::run(source.load(i, j), shared.there);
      __syncthreads();
      const exchange::input_tile twice = transpose(once, shared.back);
      __syncthreads();
      shared.own[threadIdx.x] = -1;
      __syncthreads();
      tiled<portable::transposed>(out).store(j, i, transpose(twice, shared.there));
      __syncthreads();
    }
  }
}

status run_thrice(const void* in, void* out, const shape& size) {
  return launch(transpose_thrice, 1, portable::threads, nullptr, size.input<element>(in), size.output<element>(out));
}

void expect_transposes(tile_checks::transposer run) {
  on_each_target([&] {
    EXPECT_TRUE(tile_checks::transposes(run, sizeof(element), {136, 200, 8, 16}));
    EXPECT_TRUE(tile_checks::transposes(run, sizeof(element), {67, 131, 2, 1, 2}));
  });
}

TEST(own_kernel, works_in_blocks_of_one_two_and_three_dimensions) {
  expect_transposes(run_in_blocks_of<portable, 64>);
  expect_transposes(run_in_blocks_of<portable, 16, 4>);
  expect_transposes(run_in_blocks_of<portable, 2, 8, 4>);
  expect_transposes(run_in_blocks_of<reading, 128>);
  expect_transposes(run_in_blocks_of<reading, 4, 32>);
}

TEST(own_kernel, may_reuse_storage_in_a_union_and_name_tiles_outside_the_matrix) { expect_transposes(run_thrice); }

TILEPOSE_HOST_DEVICE element label(int row, int col) { return static_cast<element>(1 + row * 256 + col); }

/// Generates a tile, transposes it, and adds each element's new row to it.
template <class Policy>
__global__ void generate_and_map(element* out) {
  __shared__ typename block_transpose<element, Policy>::storage shared;
  const auto tile = register_tile<element, Policy>::generate([](int row, int col) { return label(row, col); });
  const auto mapped = transpose(tile, shared).map([](element value, int row, int) { return value + row; });
  mapped.visit([&](element value, int row, int col) { out[row * Policy::rows + col] = value; });
}

std::vector<element> contents_of(const device_buffer<element>& buffer) {
  std::vector<element> found(buffer.size());
  buffer.copy_to(found.data());
  return found;
}

template <class Policy>
void expect_true_coordinates() {
  std::vector<element> expected;
  for (int row = 0; row < Policy::cols; ++row) {
    for (int col = 0; col < Policy::rows; ++col) expected.push_back(label(col, row) + row);
  }
  on_each_target([&] {
    device_buffer<element> out(expected.size());
    runtime::fill(out.data(), 0, out.size() * sizeof(element));
    ASSERT_TRUE(launch(generate_and_map<Policy>, 1, Policy::threads, nullptr, out.data()).ok());
    EXPECT_EQ(contents_of(out), expected);
  });
}

TEST(register_tile, generate_map_and_visit_give_true_coordinates_in_both_pipelines) {
  expect_true_coordinates<portable>();
  expect_true_coordinates<reading>();
}

__global__ void copy_one_tile(matrix_view<const element> in, element* out) {
  const matrix_view<element> whole{out, portable::rows, portable::cols};
  tiled<portable, edges::unchecked>(whole).store(0, 0, tiled<portable>(in).load(0, 0));
}

TEST(tile_view, loads_zero_outside_the_matrix_and_takes_any_row_stride) {
  constexpr int pitch = 80;
  std::vector<element> source(40 * pitch);
  for (int i = 0; i < 40 * pitch; ++i) source[i] = label(i / pitch, i % pitch);
  device_buffer<element> in(source.size());
  device_buffer<element> out(portable::rows * portable::cols);
  in.copy_from(source.data());

  constexpr int first_row = 20, rows = 19;
  for (const int cols : {24, 29}) {
    for (const int step : {1, 0, -1}) {
      std::vector<element> expected(out.size());
      for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < cols; ++col) expected[row * portable::cols + col] = label(first_row + row * step, col);
      }
      const matrix_view<const element> view{in.data() + first_row * pitch, rows, cols, step * pitch};
      ASSERT_TRUE(launch(copy_one_tile, 1, portable::threads, nullptr, view, out.data()).ok());
      EXPECT_EQ(contents_of(out), expected) << cols << " columns, row step " << step;
    }
  }
}

}  // namespace
