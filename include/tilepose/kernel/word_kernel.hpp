// The word kernel moves matrices of any shape and alignment, in aligned 4-byte words. That takes more accesses than the
// span kernel's vectors do, but next to no set-up, so it is the faster of the two until memory is the limit.
//
// A block stages the words that hold the rows of its tile, just as they are. Then each thread gathers the elements of
// one aligned output word. In each output row, two tiles meet at an aligned address, the seam. So a tile also stages a
// halo: the few rows before its own that its first words may need. With 2-byte elements and a seam at every word:
//
//     staged words             output words
//     |. a|a a|a .|  halo      |a b|c d|      this output row's tile starts inside a word,
//     |b b|b b|. .|            |b c|d e|      and this one's on a boundary
//     |. c|c c|c .|
//
// A thread keeps its place in a row, and steps down by so many rows that its alignment never changes. So it computes
// its addresses once. An element of 4 bytes or more is its own word.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct word_tile {
  int rows, cols;  // the most that a block stages
  int threads;
  int seam_bytes;
};

/// A write to part of a sector is slow, so seams lie on sectors. With 1-byte elements that would take a halo of 31
/// rows, which costs more than it saves, so their seams lie on words.
TILEPOSE_HOST_DEVICE constexpr word_tile word_tile_for(int in_bytes, int out_bytes) {
  constexpr int row_bytes = 256;
  const int cols = lesser(out_bytes < bank_bytes ? 64 : 32, row_bytes / in_bytes);
  if (out_bytes == 1) return {64, cols, 256, bank_bytes};
  const int rows = greater(row_bytes / out_bytes, 32);
  return {rows, cols, 4 * rows, 32};
}

/// A place counts bytes from the input's first whole word, or from a seam before the output.
struct word_plan {
  std::int32_t rows, cols;
  std::int32_t tile_rows, tile_cols;
  std::int32_t halo_rows;
  std::int32_t in_stride, out_stride;  // between the input's rows, and between the output's
  std::int32_t in_begin, in_end;       // the input's first byte, from -3 to 0, and the one after its last
  std::int32_t out_begin;
  short_walk grid;                // first down the matrix, then across it, then through the batch
  std::int32_t in_rows, in_cols;  // the rest is padding. They come last, so that a plain move can do without them
};

/// `Crowd` multiplies the tile's usual threads.
template <class Hook, int Crowd = 1>
struct word_kernel {
  static constexpr int in_bytes = sizeof(typename Hook::input);
  static constexpr int out_bytes = sizeof(typename Hook::output);
  static constexpr int most_rows = word_tile_for(in_bytes, out_bytes).rows;
  static constexpr int most_cols = word_tile_for(in_bytes, out_bytes).cols;
  static constexpr int threads = Crowd * word_tile_for(in_bytes, out_bytes).threads;
  static constexpr int seam_bytes = word_tile_for(in_bytes, out_bytes).seam_bytes;

  /// How the threads lie over one side's `Rows` rows of `Length` elements: `lanes` words of each of `step` rows. They
  /// cover the rows in `passes`, and the length in `stretches`.
  template <int Bytes, int Rows, int Length, int Alignment>
  struct side {
    static constexpr int word = greater(Bytes, bank_bytes);
    static constexpr int per_word = word / Bytes;
    static constexpr int step = greater(threads * per_word / Length, Alignment / Bytes);
    static constexpr int lanes = threads / step;
    static constexpr int passes = Rows / step;
    static constexpr int stretch = lanes * per_word;
    static constexpr int stretches = Length / stretch;
  };
  using loads = side<in_bytes, most_rows, most_cols, bank_bytes>;
  using stores = side<out_bytes, most_cols, most_rows, seam_bytes>;
  static_assert(loads::passes > 0 && stores::passes > 0 && loads::stretches == 1 &&
                loads::step % stores::per_word == 0);

  /// An odd number of words, so that a column's elements lie in different banks.
  static constexpr int pitch = (loads::lanes + 1) * loads::word;
  struct storage {
    alignas(widest_access) unsigned char bytes[most_rows * pitch];
  };
  static_assert(sizeof(storage) <= max_shared_bytes);

  const unsigned char* in;
  unsigned char* out;
  word_plan plan;
  Hook hook;
  index_steps_if<Hook::indexed> steps;

  template <class Turn>
  TILEPOSE_DEVICE void operator()(storage& shared, const Turn& turn) const {
    const walk_place corner = place_in(plan.grid, steps, turn.block());
    const tile mine{static_cast<int>(corner.digits[0]) * plan.tile_rows - plan.halo_rows,
                    static_cast<int>(corner.digits[1]) * plan.tile_cols,
                    plan.in_begin + corner.in - plan.halo_rows * plan.in_stride, plan.out_begin + corner.out,
                    corner.index};
    stage(shared, mine, turn);
    __syncthreads();
    write(shared, mine);
  }

 private:
  struct tile {
    int top, left;  // of the staged rows, halo included
    int in;         // the place of that corner
    int out;        // the place of the corner without the halo
    std::int64_t index;
  };

  [[nodiscard]] TILEPOSE_DEVICE int in_rows() const { return Hook::padded ? plan.in_rows : plan.rows; }
  [[nodiscard]] TILEPOSE_DEVICE int in_cols() const { return Hook::padded ? plan.in_cols : plan.cols; }

  /// Where a row starts in shared memory. Neighbouring lanes gather from rows that are per_word apart, so those rows
  /// are staged next to each other.
  TILEPOSE_DEVICE static std::uint32_t staged_row(std::uint32_t row) {
    return (row % stores::per_word * (most_rows / stores::per_word) + row / stores::per_word) * pitch;
  }

  /// The start of the input word that holds a place.
  TILEPOSE_DEVICE static int word_at(int place) { return loads::per_word == 1 ? place : place & -loads::word; }

  TILEPOSE_DEVICE void stage(storage& shared, const tile& mine, const launch_turn& turn) const {
    const std::uint32_t row = threadIdx.x / loads::lanes;
    const auto along = static_cast<int>(threadIdx.x % loads::lanes * loads::word);
    const int row_start = mine.in + static_cast<int>(row) * plan.in_stride;
    const int last_row = lesser(in_rows() - mine.top, plan.halo_rows + plan.tile_rows) - 1;
    const int to_last_col = (lesser(in_cols() - mine.left, plan.tile_cols) - 1) * in_bytes;
    const int start = lesser(word_at(row_start) + along, word_at(row_start + to_last_col));
    const int step = loads::step * plan.in_stride;
    // `first` and `last` are the tile's outermost words that lie wholly in the input. A thread whose word is not
    // between them loads `last` in its place, which is cheaper than a branch.
    const int last_word = word_at(mine.in + last_row * plan.in_stride + to_last_col);
    const int last = greater(lesser(last_word, word_at(plan.in_end) - loads::word), 0);
    const int first =
        greater(lesser(word_at(mine.in + greater(-mine.top, 0) * plan.in_stride + lesser(to_last_col, 0)), last), 0);
    const unsigned char* const from = in + first;
    unsigned char* const staged = shared.bytes + staged_row(row) + along;
    constexpr int staged_step = loads::step / stores::per_word * pitch;

    wait_for_earlier_kernels();
    packet<loads::word> words[loads::passes];
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < loads::passes; ++pass) {
      words[pass] = load_packet<loads::word>(from + lesser<std::uint32_t>(start - first + pass * step, last - first));
    }
    turn.let_next_kernel_start();  // here, its time passes while the loads are under way
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < loads::passes; ++pass) store_shared(staged + pass * staged_step, words[pass]);

    if constexpr (loads::per_word > 1) {
      if (mine.in >= 0 && last_word == last) return;
      TILEPOSE_DETAIL_NO_UNROLL
      for (int pass = 0; pass < loads::passes; ++pass) stage_clipped(start + pass * step, staged + pass * staged_step);
    }
  }

  /// The input's first and last word may stick out of it. Their elements are staged one by one.
  TILEPOSE_DEVICE void stage_clipped(int word, unsigned char* staged) const {
    if (word != -loads::word && word != word_at(plan.in_end)) return;
    TILEPOSE_DETAIL_UNROLL
    for (int byte = 0; byte < loads::word; byte += in_bytes) {
      if (word + byte < plan.in_begin || word + byte >= plan.in_end) continue;
      store_shared(staged + byte, load_packet<in_bytes>(in + word + byte));
    }
  }

  TILEPOSE_DEVICE void write(const storage& shared, const tile& mine) const {
    const auto first_col = static_cast<int>(threadIdx.x / stores::lanes);
    const auto along = static_cast<int>(threadIdx.x % stores::lanes * stores::per_word);
    const int cols_left = lesser(plan.cols - mine.left, plan.tile_cols) - first_col;
    const int corner = mine.out + first_col * plan.out_stride;
    const std::uint32_t past_seam = corner & (seam_bytes - 1);
    const std::uint32_t start = corner - past_seam + along * out_bytes;
    const std::uint32_t step = stores::step * plan.out_stride;
    const std::uint32_t first_staged = plan.halo_rows + along - past_seam / out_bytes;
    const int first_row = mine.top + static_cast<int>(first_staged);

    const unsigned char* staged[stores::per_word];
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < stores::per_word; ++i) {
      const int row_start = mine.in + static_cast<int>(first_staged + i) * plan.in_stride;
      staged[i] =
          shared.bytes + (staged_row(first_staged + i) + (row_start - word_at(row_start)) + first_col * in_bytes);
    }
    TILEPOSE_DETAIL_UNROLL
    for (int stretch = 0; stretch < stores::stretches; ++stretch) {
      const int row = first_row + stretch * stores::stretch;
      if (along + stretch * stores::stretch >= plan.tile_rows || row >= plan.rows || row + stores::per_word <= 0)
        continue;
      const auto word_of = [&](int pass) {
        return out + (start + stretch * stores::stretch * out_bytes + pass * step);
      };
      const auto element = [&](int pass, int i, const packet<out_bytes>& old) {
        const int col = mine.left + first_col + pass * stores::step;
        if (Hook::padded && (row + i >= in_rows() || col >= in_cols())) return hook.fill;
        const auto value =
            load_shared<in_bytes>(staged[i] + stretch * stores::lanes * pitch + pass * stores::step * in_bytes);
        return hook(value, mine.index + steps.within_matrix(row + i, col), old);
      };
      if (stores::per_word == 1 || (row >= 0 && row + stores::per_word <= plan.rows)) {
        write_words(cols_left, word_of, element);
      } else {
        write_loose_ends(cols_left, row, word_of, element);
      }
    }
  }

  template <class WordOf, class Element>
  TILEPOSE_DEVICE void write_words(int cols_left, WordOf word_of, Element element) const {
    packet<stores::word> words[stores::passes] = {};
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < stores::passes; ++pass) {
      // An operation sees only real elements.
      if (!Hook::keeps_bits && pass * stores::step >= cols_left) TILEPOSE_DETAIL_SKIP_REST;
      const auto old = hook.template old_value<stores::word>(word_of(pass));
      packet<out_bytes> parts[stores::per_word];
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < stores::per_word; ++i) parts[i] = element(pass, i, get_part<out_bytes>(old, i));
      words[pass] = join_parts(parts);
    }
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < stores::passes; ++pass) {
      if (pass * stores::step < cols_left) store_packet(word_of(pass), words[pass]);
    }
  }

  /// For a word in which the output's row starts or ends. Its first element is that of `row`.
  template <class WordOf, class Element>
  TILEPOSE_DEVICE void write_loose_ends(int cols_left, int row, WordOf word_of, Element element) const {
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < stores::per_word; ++i) {
      if (row + i < 0 || row + i >= plan.rows) continue;
      TILEPOSE_DETAIL_UNROLL
      for (int pass = 0; pass < stores::passes; ++pass) {
        if (pass * stores::step >= cols_left) TILEPOSE_DETAIL_SKIP_REST;
        unsigned char* const at = word_of(pass) + i * out_bytes;
        store_packet(at, element(pass, i, hook.template old_value<out_bytes>(at)));
      }
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
