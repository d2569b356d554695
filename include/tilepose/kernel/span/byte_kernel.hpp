// The byte kernel moves the span kernel's tiles of 1-byte elements a word at a time. It takes those that are a matrix
// with short columns, whose bytes would meet in the same banks of shared memory if they were gathered one by one.
//
// It stages the rows as the span kernel does. A thread reads a patch of 16 rows by one word and transposes it in its
// registers, which gives it 16 successive bytes for four columns. Once all threads have theirs, the columns take the
// place of the rows. An output vector is then 16 successive bytes of one column.
//
//     staged rows               patch           staged columns
//     |. a b c|d . . .|         a b c d         |a e i ...|
//     |e f g h|            ->   e f g h    ->   |b f j ...|
//     |. . . i|j k l .|         i j k l         |c g k ...|
//
// A span goes through many columns, so each ends with an overhang: as many of the next one's bytes as a vector can
// need. Neighbouring threads take neighbouring words of the same rows, and each takes two such patches.
#pragma once

#include "tilepose/kernel/span/block_tile.hpp"
#include "tilepose/kernel/span/mover.hpp"
#include "tilepose/thread/transpose_patch.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// What the byte kernel needs besides a span_plan, whose offset table then has a word for each row.
struct patch_plan {
  static constexpr int rows = chunk_bytes;
  static constexpr int cols = bank_bytes;
  static constexpr int per_thread = 2;

  short_divisor lanes;  // the threads that share a row
  std::uint32_t pitch;  // between staged columns: the rows with the overhang, in whole patches

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t threads() const { return pitch / rows * lanes.value; }
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t columns() const { return lanes.value * per_thread * cols; }
};

template <class Hook>
struct byte_kernel {
  using storage = void;
  /// Two such blocks leave a thread 48 registers. With more, too few tiles are under way.
  static constexpr int threads = 640;
  static constexpr int least_resident_blocks = 2;

  const unsigned char* in;
  unsigned char* out;
  byte_range readable;
  span_plan plan;
  patch_plan patches;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const span_tile tile = tile_of_block(plan, turn.block(), in, out);
    span_layout run_layout = plan.layout;
    span_layout column_layout = plan.layout;
    run_layout.swizzle = {};
    column_layout.origin = 0;
    const span_tables runs(run_layout, tile, tile.in);
    const span_tables columns(column_layout, tile, nullptr);
    fill_run_table(plan, runs, readable, turn.threads());
    fill_span_table(plan, columns, turn.threads());
    fill_row_table(runs.first_staged, turn.threads());
    stage_tile(runs, turn);
    transpose_in_place(columns.first_staged);
    span_mover<Hook>(columns, {}, {}, turn).write_columns();
  }

 private:
  using thread_patches = packet<patch_plan::rows>[patch_plan::per_thread][patch_plan::cols];

  [[nodiscard]] TILEPOSE_DEVICE unsigned char* row_entry(std::uint32_t row) const {
    return span_tables::table(plan.layout.offset_table + row * bank_bytes);
  }

  TILEPOSE_DEVICE void fill_row_table(std::uint32_t first_staged, std::uint32_t block_threads) const {
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t row = block_threads - 1 - threadIdx.x; row < patches.pitch; row += block_threads) {
      store_shared(row_entry(row), to_packet(first_staged + plan.offset_in_span(row)));
    }
  }

  /// A tile at the tensor's edge transposes whatever lies where its missing elements would be.
  TILEPOSE_DEVICE void transpose_in_place(std::uint32_t first_staged) const {
    std::uint32_t down = threadIdx.x;
    const std::uint32_t left = patches.lanes.take_digit(down) * patch_plan::cols;
    const std::uint32_t top = down * patch_plan::rows;
    thread_patches held;
    if (top < patches.pitch) read_patches(held, top, left);
    __syncthreads();
    if (top < patches.pitch) stage_columns(held, first_staged + left * patches.pitch + top);
    __syncthreads();
  }

  /// From a thread's first patch to its patch `i`, in columns.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t distance_to(int i) const {
    return i * patches.lanes.value * patch_plan::cols;
  }

  TILEPOSE_DEVICE void read_patches(thread_patches& held, std::uint32_t top, std::uint32_t left) const {
    constexpr int together = chunk_bytes / bank_bytes;
    TILEPOSE_DETAIL_UNROLL
    for (int word = 0; word < patch_plan::rows / together; ++word) {
      const packet<chunk_bytes> starts = load_shared<chunk_bytes>(row_entry(top + word * together));
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < patch_plan::per_thread; ++i) {
        packet<bank_bytes> rows[together];
        TILEPOSE_DETAIL_UNROLL
        for (int row = 0; row < together; ++row) rows[row] = unaligned_word(starts.words[row], left + distance_to(i));
        TILEPOSE_DETAIL_UNROLL
        for (int col = 0; col < patch_plan::cols; ++col)
          set_part(held[i][col], word, patch_column<1, bank_bytes>(rows, col));
      }
    }
  }

  /// The four bytes at `start` + `along`, which is a multiple of four.
  TILEPOSE_DEVICE static packet<bank_bytes> unaligned_word(std::uint32_t start, std::uint32_t along) {
    const unsigned char* const low = shared_at(start - start % bank_bytes + along);
    return {{word_across(load_shared<bank_bytes>(low).words[0], load_shared<bank_bytes>(low + bank_bytes).words[0],
                         start)}};
  }

  TILEPOSE_DEVICE void stage_columns(const thread_patches& held, std::uint32_t first) const {
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < patch_plan::per_thread; ++i) {
      TILEPOSE_DETAIL_UNROLL
      for (int col = 0; col < patch_plan::cols; ++col) {
        store_shared(shared_at(plan.layout.swizzle(first + (distance_to(i) + col) * patches.pitch)), held[i][col]);
      }
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
