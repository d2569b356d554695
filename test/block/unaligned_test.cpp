// Masked tile views on matrices whose rows start and end anywhere.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "block/tile_checks.hpp"
#include "support/checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/tile.hpp"

namespace {

using namespace tilepose;
using support::bytes;
using support::guarded_buffer;

template <class T, class Policy>
__global__ void copy_tiles(matrix_view<const T> in, matrix_view<T> out) {
  const auto [i, j] = tiled<Policy>(out).this_block();
  tiled<Policy>(out).store(i, j, tiled<Policy>(in).load(i, j));
}

/// A matrix in random bytes, which end with its last element.
struct matrix {
  std::int64_t rows, cols, stride, size;
  support::placement where;

  [[nodiscard]] std::int64_t start_of(std::int64_t row) const {
    return (stride < 0 ? row - rows + 1 : row) * stride * size;
  }
  [[nodiscard]] bytes contents(int seed) const {
    return support::random_bytes(((rows - 1) * std::abs(stride) + cols) * size, seed);
  }
  template <class T>
  [[nodiscard]] matrix_view<T> in(const guarded_buffer& buffer) const {
    return {reinterpret_cast<T*>(buffer.data() + start_of(0)), rows, cols, stride};
  }
};

/// Copies between matrices of two shapes, so loads must give zeros in some places and stores must stop in others.
template <class T, class Policy>
void expect_copies() {
  support::chooser choose(Policy::cols);
  const auto any_matrix = [&] {
    const std::int64_t cols = choose.one_in(4) ? choose.between(1, 20) : choose.between(1, 3 * Policy::cols);
    const std::int64_t stride = (cols + choose.between(0, 3)) * (choose.one_in(3) ? -1 : 1);
    return matrix{choose.between(1, 3 * Policy::rows), cols, stride, sizeof(T), choose.place(alignof(T))};
  };
  tile_checks::on_each_target([&] {
    for (int turn = 0; turn < 25; ++turn) {
      const matrix from = any_matrix(), to = any_matrix();
      const bytes input = from.contents(1);
      bytes expected = to.contents(2);
      const guarded_buffer in(input, from.where, guarded_buffer::role::input);
      const guarded_buffer out(expected, to.where, guarded_buffer::role::output);
      for (std::int64_t row = 0; row < to.rows; ++row) {
        std::uint8_t* target = &expected[to.start_of(row)];
        std::memset(target, 0, to.cols * sizeof(T));
        if (row < from.rows) std::memcpy(target, &input[from.start_of(row)], std::min(from.cols, to.cols) * sizeof(T));
      }
      const auto tiles = static_cast<unsigned>(tiled<Policy>(to.in<T>(out)).tile_count());
      ASSERT_TRUE(
          launch(copy_tiles<T, Policy>, tiles, Policy::threads, nullptr, from.in<const T>(in), to.in<T>(out)).ok());
      ASSERT_TRUE(support::same_bytes(out.read(), expected))
          << from.rows << " x " << from.cols << " by " << from.stride << " to " << to.rows << " x " << to.cols << " by "
          << to.stride;
      ASSERT_TRUE(out.guards_intact());
    }
  });
}

template <int Rows, int Cols, int ThreadRows, int ThreadCols, int Bytes = 16>
using policy = transpose_policy<block_tile<Rows, Cols>, thread_tile<ThreadRows, ThreadCols>, vector_bytes<Bytes, 4>>;

TEST(unaligned_view, copies_bytes_in_vectors_of_each_width) {
  expect_copies<std::uint8_t, policy<16, 128, 4, 16>>();
  expect_copies<std::uint8_t, policy<16, 128, 4, 8, 8>>();
  expect_copies<std::uint8_t, policy<8, 256, 4, 4, 4>>();  // a row of threads is longer than some waves
}

TEST(unaligned_view, copies_halves_and_words) {
  expect_copies<std::uint16_t, policy<16, 128, 4, 16>>();
  expect_copies<float, policy<8, 64, 2, 4>>();
}

TEST(unaligned_view, copies_with_more_vectors_to_a_thread_than_one_batch) {
  expect_copies<std::uint8_t, policy<16, 256, 8, 32>>();
  expect_copies<std::uint16_t, policy<12, 64, 12, 8>>();
}

TEST(unaligned_view, copies_in_a_block_too_large_for_shifts) { expect_copies<std::uint16_t, policy<66, 128, 2, 8>>(); }

TEST(unaligned_view, copies_with_rows_of_threads_that_are_no_power_of_two) {
  expect_copies<std::uint16_t, policy<6, 96, 2, 8>>();  // 36 threads, in fours
  expect_copies<float, policy<5, 28, 1, 4>>();
}

}  // namespace
