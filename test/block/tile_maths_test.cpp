// Maps to other types, zips and reductions, against loops on the host.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "block/tile_checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tile.hpp"

namespace {

using namespace tilepose;
using tile_checks::after_kernel;
using tile_checks::on_each_target;

using element = std::uint16_t;
using square = transpose_policy<block_tile<64, 64>, thread_tile<8, 8>>;
using repeating = transpose_policy<block_tile<24, 96>, thread_tile<8, 16>, vector_bytes<16, 8>>;  // 18 threads
using reading =
    transpose_policy<block_tile<64, 128>, thread_tile<8, 8>, vector_bytes<16, 16>, pipeline::transposing_reads>;

TILEPOSE_HOST_DEVICE element label(int row, int col) { return static_cast<element>((row * 131 + col * 17) % 1009); }

template <class Policy>
TILEPOSE_DEVICE auto labels() {
  return register_tile<element, Policy>::generate([](int row, int col) { return label(row, col); });
}

template <class T, class Function>
std::vector<T> matrix_of(int rows, int cols, Function function) {
  std::vector<T> values(static_cast<std::size_t>(rows) * cols);
  for (int i = 0; i < rows * cols; ++i) values[i] = static_cast<T>(function(i / cols, i % cols));
  return values;
}

template <class T>
void expect_writes(void (*kernel)(T*), int threads, const std::vector<T>& expected) {
  on_each_target([&] {
    const auto run = [&](T* out) { return launch(kernel, 1, threads, nullptr, out); };
    EXPECT_EQ(after_kernel(std::vector<T>(expected.size()), run), expected);
  });
}

/// The output's rows are one element short of the tile's, so they start anywhere.
template <class To>
__global__ void map_and_store(To* out) {
  const auto mapped = labels<square>().template map<To>([](element x, int, int col) { return (x + col) % 251; });
  tiled<square>(matrix_view<To>{out, square::rows, square::cols - 1}).store(0, 0, mapped);
}

template <class To>
void expect_maps_to() {
  const auto expected = [](int row, int col) { return (label(row, col) + col) % 251; };
  expect_writes(map_and_store<To>, square::threads, matrix_of<To>(square::rows, square::cols - 1, expected));
}

TEST(tile_map, changes_the_element_type) {
  expect_maps_to<std::uint8_t>();
  expect_maps_to<float>();
  expect_maps_to<double>();
}

template <class Policy>
__global__ void narrow_and_transpose(std::uint8_t* out) {
  __shared__ typename block_transpose<element, Policy>::storage shared;
  const auto eighths = labels<Policy>().template map<float8_e4m3>([](element x, int, int) { return x / 8.0F; });
  transpose(eighths, shared).visit([&](float8_e4m3 x, int row, int col) { out[row * Policy::rows + col] = x.bits; });
}

template <class Policy>
void expect_transposes_narrowed() {
  const auto expected = [](int row, int col) { return float8_e4m3(static_cast<float>(label(col, row)) / 8).bits; };
  expect_writes(narrow_and_transpose<Policy>, Policy::threads,
                matrix_of<std::uint8_t>(Policy::cols, Policy::rows, expected));
}

TEST(tile_map, a_narrowed_tile_transposes_in_the_storage_of_its_source) {
  expect_transposes_narrowed<repeating>();
  expect_transposes_narrowed<reading>();
}

__global__ void zip_with_transpose(int* out) {
  __shared__ block_transpose<element, square>::storage shared;
  const auto halves = transpose(labels<square>(), shared).map<float>([](element x, int, int) { return x / 2.0F; });
  const auto zipped = labels<square>().zip<int>(halves, [](element a, float b) { return a - 4 * b; });
  tiled<square>(matrix_view<int>{out, square::rows, square::cols}).store(0, 0, zipped);
}

TEST(tile_zip, pairs_the_elements_of_tiles_of_two_types) {
  const auto expected = [](int row, int col) { return label(row, col) - 2 * label(col, row); };
  expect_writes(zip_with_transpose, square::threads, matrix_of<int>(square::rows, square::cols, expected));
}

/// Writes the transposed tile less the sums of its blocks, and after it the largest of those in each block.
template <class Policy, class Value, int Rows, int Cols>
__global__ void reduce_twice(Value* out) {
  using exchange = block_transpose<element, Policy>;
  using tile = typename exchange::output_tile;
  __shared__ typename exchange::storage transposing;
  __shared__ reduce_storage<Value, tile, Rows, Cols> shared;
  const tile x = transpose(labels<Policy>(), transposing);
  const auto sums = x.reduce([](Value a, Value b) { return a + b; }, shared);
  const auto marked = sums.map([](Value sum, int row, int col) { return sum + 3 * row + col; });
  const auto rest = x.template zip<Value>(marked.broadcast(shared), [](element a, Value b) { return a - b; });
  rest.visit([&](Value value, int row, int col) { out[row * tile::cols + col] = value; });
  rest.reduce([](Value a, Value b) { return a < b ? b : a; }, shared).visit([&](Value most, int row, int col) {
    out[tile::rows * tile::cols + row * (tile::cols / Cols) + col] += most;  // a second owner would add again
  });
}

template <class Policy, int Rows, int Cols, class Value = int>
void expect_reduces() {
  SCOPED_TRACE(testing::Message() << "blocks of " << Rows << " x " << Cols);
  constexpr int rows = Policy::cols, cols = Policy::rows;
  const auto block_of = [](int row, int col) {
    return matrix_of<Value>(Rows, Cols, [&](int r, int c) { return label(col * Cols + c, row * Rows + r); });
  };
  const std::vector<Value> marked = matrix_of<Value>(rows / Rows, cols / Cols, [&](int row, int col) {
    Value sum = 3 * row + col;
    for (const Value value : block_of(row, col)) sum += value;
    return sum;
  });
  std::vector<Value> expected = matrix_of<Value>(
      rows, cols, [&](int row, int col) { return label(col, row) - marked[row / Rows * (cols / Cols) + col / Cols]; });
  for (int n = 0; n < rows / Rows * (cols / Cols); ++n) {
    const std::vector<Value> block = block_of(n / (cols / Cols), n % (cols / Cols));
    expected.push_back(*std::max_element(block.begin(), block.end()) - marked[n]);
  }
  expect_writes(reduce_twice<Policy, Value, Rows, Cols>, Policy::threads, expected);
}

TEST(tile_reduce, along_rows_along_columns_over_runs_and_over_the_tile) {
  expect_reduces<square, 1, 64>();
  expect_reduces<square, 64, 1, double>();
  expect_reduces<square, 1, 16>();
  expect_reduces<square, 2, 4>();  // several to a vector
  expect_reduces<square, 64, 64>();
}

TEST(tile_reduce, with_sides_that_are_no_power_of_two) {
  expect_reduces<repeating, 1, 6>();
  expect_reduces<repeating, 96, 24>();
}

TEST(tile_reduce, after_transposing_reads) { expect_reduces<reading, 32, 8>(); }

}  // namespace
