// Where block_transpose puts each vector in shared memory.
#pragma once

#include "tilepose/layout/thread_map.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// A policy whose tile takes half as much shared memory, for GPUs that have little.
template <class Policy>
struct in_two_rounds : Policy {};

template <class Policy>
inline constexpr int least_rounds = 1;
template <class Policy>
inline constexpr int least_rounds<in_two_rounds<Policy>> = 2;

/// Patch (i, j) of the input is patch (j, i) of the output, so thread (i, j) hands all that it holds to thread (j, i).
/// Shared memory has one line per vector of a thread, with one slot per receiving thread. A tile too large for it goes
/// in rounds of a few lines.
template <int ElementBytes, class Policy>
struct exchange_layout {
  static constexpr bool transposing_reads = Policy::exchange == pipeline::transposing_reads;
  /// The elements in one transposing read.
  static constexpr int interleave = transposing_reads ? greater(8 / ElementBytes, 1) : 1;

  using input_map = thread_map<ElementBytes, Policy>;
  using output_map = thread_map<ElementBytes, typename Policy::transposed, interleave>;

  static constexpr int threads = Policy::threads;
  static constexpr int down = input_map::threads_down;
  static constexpr int across = input_map::threads_across;
  static constexpr int slot_bytes = Policy::store_bytes;
  static constexpr int lines = output_map::vectors;
  static constexpr int rounds =
      greater(divide_up(lines, max_shared_bytes / (threads * slot_bytes)), least_rounds<Policy>);
  static constexpr int lines_per_round = divide_up(lines, rounds);
  static constexpr int bytes = lines_per_round * threads * slot_bytes;

  static_assert(!transposing_reads || ElementBytes <= 2,
                "tilepose: transposing reads move 1- and 2-byte elements only; use pipeline::portable");
  static_assert(!transposing_reads || (Policy::load_bytes == 16 && Policy::store_bytes == 16),
                "tilepose: transposing reads need vector_bytes<16, 16>");
  static_assert(!transposing_reads || (threads % 64 == 0 && down % 8 == 0 && across % 8 == 0),
                "tilepose: transposing reads need whole waves; make block_tile / thread_tile a multiple of 8 each way");
  static_assert(!transposing_reads || rounds == 1,
                "tilepose: transposing reads need the whole tile in 48 KiB of shared memory; shrink block_tile");

  TILEPOSE_HOST_DEVICE static constexpr unsigned receiver_of(unsigned sender) {
    return sender % across * down + sender / across;
  }

  /// The input patch that becomes a given output patch.
  TILEPOSE_HOST_DEVICE static constexpr int source_patch(int patch) {
    return patch % input_map::repeats_down * input_map::repeats_across + patch / input_map::repeats_down;
  }

  /// Whose slot fills a vector of a thread: its own, unless the output is interleaved.
  TILEPOSE_HOST_DEVICE static constexpr unsigned receiver_read_by(unsigned thread, int vector) {
    return thread / interleave + vector % interleave * (threads / interleave);
  }

  /// A receiver's place in a line. Neighbouring senders write `down` slots apart, and so would come back to the same
  /// banks every `period` slots. The number of the period therefore flips the place's low bits, skipping those that
  /// already differ when a few rows of senders write together.
  TILEPOSE_HOST_DEVICE static constexpr unsigned swizzled(unsigned receiver) {
    constexpr unsigned side_by_side = lesser(128 / slot_bytes, 32);  // slots in 32 banks, and lanes in one write
    constexpr unsigned flippable = alignment_of(down, side_by_side);
    constexpr unsigned period = down * side_by_side / flippable;
    constexpr unsigned sender_rows = greater(side_by_side / across, 1);
    return receiver ^ (receiver / period * sender_rows % flippable);
  }

  /// The byte offset of a slot. An interleaved output reads several lines at once, so those go to different banks.
  TILEPOSE_HOST_DEVICE static constexpr unsigned slot(unsigned line, unsigned receiver) {
    const unsigned place = swizzled(receiver) ^ (line % interleave * (8 / interleave));
    return (line % lines_per_round * threads + place) * slot_bytes;
  }

  /// For transposing reads, a line holds an untransposed row of each patch. The byte offset of one 8-byte half of it.
  /// Half a wave reads the same half of 32 / interleave neighbouring slots, in `interleave` lines. To fill all 64 banks
  /// with that, odd lines swap their halves and each pair of lines moves to other slots.
  TILEPOSE_HOST_DEVICE static constexpr unsigned half_slot(unsigned line, unsigned receiver, unsigned half) {
    const unsigned place = swizzled(receiver) ^ (line % interleave / 2 * (32 / interleave));
    return (line * threads + place) * slot_bytes + 8 * (half ^ (line % 2));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
