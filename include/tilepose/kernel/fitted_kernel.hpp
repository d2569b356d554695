// The fitted kernel transposes through a tile whose sides are run-time data, so that a matrix of any small or thin
// shape fills its tiles. It is the word kernel's scheme by element, and without seams: a thread keeps its place in a
// row, and steps down by as many rows as the block covers at once. With 8 threads and a tile of 4 rows of 3:
//
//     loads   0 1 2        stores   0 1 2 3
//             3 4 5                 4 5 6 7
//             0 1 2                 0 1 2 3
//             3 4 5
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int fitted_threads = 128;

/// The most elements of one thread.
constexpr int fitted_passes(int bytes) { return bytes == widest_access ? 8 : bytes >= bank_bytes ? 16 : 32; }

/// The matrix as one side has it.
struct fitted_side {
  short_divisor lanes;            // the length of a tile's rows
  std::uint32_t step_multiplier;  // that of a short_divisor for the rows of a pass
  std::uint32_t length;
  std::int32_t stride;
};

struct fitted_plan {
  fitted_side loads, stores;
  short_walk grid;  // first down the matrix, then across it, then through the batch
};

template <int Bytes>
struct fitted_kernel {
  static constexpr int threads = fitted_threads;
  static constexpr int passes = fitted_passes(Bytes);

  /// A staged row has an odd number of elements, which spreads a column over the banks.
  struct storage {
    alignas(widest_access) unsigned char bytes[(passes + 1) * threads * Bytes];
  };

  const unsigned char* in;
  unsigned char* out;
  fitted_plan plan;

  template <class Turn>
  TILEPOSE_DEVICE void operator()(storage& shared, const Turn& turn) const {
    const walk_place corner = place_in(plan.grid, no_index_steps{}, turn.block());
    const std::uint32_t rows = within_tile(plan.stores, corner.digits[0]);
    const std::uint32_t cols = within_tile(plan.loads, corner.digits[1]);
    const std::uint32_t pitch = (plan.loads.lanes.value | 1) * Bytes;
    const share reads = share_of(plan.loads, rows, cols);

    const unsigned char* const from = in + pinned(corner.in + reads.offset);
    packet<Bytes> loaded[passes];
    turn.await();
    reads.each([&](int pass) { loaded[pass] = load_packet<Bytes>(from + std::int64_t{pass} * reads.step); });
    unsigned char* const row = shared.bytes + (reads.row * pitch + reads.lane * Bytes);
    const std::uint32_t row_step = reads.rows_at_once * pitch;
    reads.each([&](int pass) { store_shared(row + pass * row_step, loaded[pass]); });
    __syncthreads();

    const share writes = share_of(plan.stores, cols, rows);
    const unsigned char* const column = shared.bytes + (writes.lane * pitch + writes.row * Bytes);
    const std::uint32_t column_step = writes.rows_at_once * Bytes;
    unsigned char* const to = out + pinned(corner.out + writes.offset);
    for (int pass = 0; pass < writes.count; ++pass)
      store_packet(to + std::int64_t{pass} * writes.step, load_shared<Bytes>(column + pass * column_step));
  }

 private:
  /// A thread's elements on one side.
  struct share {
    std::uint32_t row, lane;  // of the first
    std::uint32_t rows_at_once;
    int count;
    std::int32_t offset, step;  // bytes

    template <class Visit>
    TILEPOSE_DEVICE void each(Visit visit) const {
      TILEPOSE_DETAIL_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        if (pass >= count) TILEPOSE_DETAIL_SKIP_REST;
        visit(pass);
      }
    }
  };

  TILEPOSE_DEVICE static std::uint32_t within_tile(const fitted_side& side, std::uint32_t tile) {
    return lesser(side.length - tile * side.lanes.value, side.lanes.value);
  }

  TILEPOSE_DEVICE static share share_of(const fitted_side& side, std::uint32_t rows, std::uint32_t length) {
    std::uint32_t row = threadIdx.x, rows_at_once = threads;
    const std::uint32_t lane = side.lanes.take_digit(row);
    side.lanes.take_digit(rows_at_once);
    std::uint32_t count = row < rows_at_once && lane < length ? rows + rows_at_once - 1 - row : 0;
    short_divisor{rows_at_once, side.step_multiplier}.take_digit(count);
    return {row,
            lane,
            rows_at_once,
            static_cast<int>(count),
            static_cast<std::int32_t>(row) * side.stride + static_cast<std::int32_t>(lane * Bytes),
            static_cast<std::int32_t>(rows_at_once) * side.stride};
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
