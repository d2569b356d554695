// Matrices that fit in shared memory, in place: a block loads one or more whole, and then stores them transposed.
//
// The loads are aligned vectors, which keep their order in shared memory but for a swizzle of words. Each store is an
// aligned word, gathered in units. Neighbouring lanes then read at one stride, which the swizzle spreads over all
// banks.
#pragma once

#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Moves words within their line.
struct word_swizzle {
  static constexpr std::uint32_t line_bytes = 128;
  std::uint32_t shift, mask;

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t operator()(std::uint32_t byte) const {
    return byte ^ (byte >> shift & mask);
  }
};

/// A thread's words are `out_step` bytes apart, and their sources `in_step` apart, modulo `modulus` unless that is 0.
/// So only its first word takes divisions. Among several matrices, both steps are one whole number of them. Within one
/// of n elements, output element i is input element i * cols modulo n - 1, but for the last, which stays where it is.
struct gather_walk {
  std::uint32_t out_step, in_step, modulus;

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t after(std::uint32_t source) const {
    return lesser(source + in_step, source + (in_step - modulus));
  }
};

/// Elements have so many `Bytes`, and their addresses are multiples of `Unit`, which is 1, 2 or 4.
template <int Bytes, int Unit>
struct whole_kernel {
  using storage = void;
  static constexpr const char* name = "whole";
  static constexpr int threads = max_block_threads;  // the most
  static constexpr int loads_together = 4;

  unsigned char* data;
  std::int64_t all_bytes;
  std::uint32_t block_bytes;
  fast_divisor rows, cols;
  word_swizzle swizzle;
  gather_walk walk;
  std::uint32_t blocks_ahead;  // unless 0, a block prefetches for the one that starts so much later
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const std::int64_t start = std::int64_t{grid.first + turn.block()} * block_bytes;
    // Places count bytes from the start of the first line.
    const auto begin = static_cast<std::uint32_t>((address_of(data) + start) % line_bytes);
    const std::uint32_t end = begin + static_cast<std::uint32_t>(lesser(all_bytes - start, block_bytes));
    unsigned char* const memory = data + (start - begin);
    turn.await();
    load(memory, begin, end, turn.threads());
    __syncthreads();
    if (blocks_ahead != 0) prefetch_from(start + std::int64_t{blocks_ahead} * block_bytes, turn.threads());
    store(memory, begin, end - Bytes, turn.threads());
  }

 private:
  static constexpr std::uint32_t line_bytes = word_swizzle::line_bytes;

  /// In shared memory.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t address_for(std::uint32_t place) const {
    return swizzle(dynamic_shared_address() + place);
  }

  TILEPOSE_DEVICE void load(const unsigned char* memory, std::uint32_t begin, std::uint32_t end,
                            std::uint32_t block_threads) const {
    constexpr std::uint32_t size = widest_access;
    const std::uint32_t step = block_threads * size, loose = loose_place<size>(begin, end);
    const packet<Unit> loose_unit = load_packet<Unit>(memory + lesser(loose, end - Unit));
    for (std::uint32_t first = first_from(begin, threadIdx.x * size, step); first < end;
         first += loads_together * step) {
      packet<size> vectors[loads_together] = {};
      const auto each_vector = [&](auto body) {
        TILEPOSE_DETAIL_UNROLL
        for (int n = 0; n < loads_together; ++n) {
          if (first + n * step + size > end) TILEPOSE_DETAIL_SKIP_REST;
          body(vectors[n], first + n * step);
        }
      };
      each_vector([&](packet<size>& vector, std::uint32_t place) { vector = load_packet<size>(memory + place); });
      end_loads(vectors);
      each_vector([&](const packet<size>& vector, std::uint32_t place) { stage(address_for(place), vector); });
    }
    if (loose < end) store_shared(shared_at(address_for(loose)), loose_unit);
  }

  /// Keeps memory busy during the gather.
  TILEPOSE_DEVICE void prefetch_from(std::int64_t start, std::uint32_t block_threads) const {
    const std::uint32_t length = clipped(all_bytes - start, static_cast<int>(block_bytes));
    for (std::uint32_t at = threadIdx.x * line_bytes; at < length; at += block_threads * line_bytes)
      prefetch(data + (start + at));
  }

  TILEPOSE_DEVICE void store(unsigned char* memory, std::uint32_t begin, std::uint32_t end,
                             std::uint32_t block_threads) const {
    constexpr std::uint32_t size = bank_bytes, count = size / Unit;
    const auto unit_from = [&](std::uint32_t source) {
      return load_shared<Unit>(shared_at(address_for(begin + source)));
    };
    for (std::uint32_t first = threadIdx.x * size; first < walk.out_step; first += block_threads * size) {
      std::uint32_t place = first_from(begin, first, walk.out_step), sources[count];
      TILEPOSE_DETAIL_UNROLL
      for (std::uint32_t n = 0; n < count; ++n) sources[n] = source_of(place - begin + n * Unit);
      for (; place + size <= end; place += walk.out_step) {
        packet<Unit> units[count];
        TILEPOSE_DETAIL_UNROLL
        for (std::uint32_t n = 0; n < count; ++n) {
          units[n] = unit_from(sources[n]);
          sources[n] = walk.after(sources[n]);
        }
        store_packet(memory + place, join_parts(units));
      }
    }
    const std::uint32_t loose = loose_place<size>(begin, end);
    if (Unit < size && loose < end) store_packet(memory + loose, unit_from(source_of(loose - begin)));
  }

  /// A step is at least a line.
  TILEPOSE_DEVICE static std::uint32_t first_from(std::uint32_t begin, std::uint32_t place, std::uint32_t step) {
    return place < begin ? place + step : place;
  }

  /// The first threads each take one of the units that lie in no aligned piece of `Whole` bytes. The others get a place
  /// past the end.
  template <std::uint32_t Whole>
  TILEPOSE_DEVICE static std::uint32_t loose_place(std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t head_end = lesser(round_up(begin, Whole), end), tail = greater(end - end % Whole, head_end);
    const std::uint32_t among_ends = begin + threadIdx.x * Unit;
    return among_ends < head_end ? among_ends : among_ends - head_end + tail;
  }

  /// `address` is that of the vector's first word. The swizzle keeps the others in the same 16 bytes.
  TILEPOSE_DEVICE static void stage(std::uint32_t address, packet<widest_access> vector) {
    TILEPOSE_DETAIL_UNROLL
    for (int apart = 1; apart <= 2; ++apart) {
      const packet<widest_access> before = vector;
      TILEPOSE_DETAIL_UNROLL
      for (int w = 0; w < 4; ++w) {
        const std::uint32_t own = before.words[w], other = before.words[w ^ apart];
        vector.words[w] = (address & bank_bytes * apart) != 0 ? other : own;
      }
    }
    store_shared(shared_at(address - address % widest_access), vector);
  }

  /// Where a byte of the block's output is in its input.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t source_of(std::uint32_t byte) const {
    std::uint32_t matrix = byte / Bytes;
    const std::uint32_t row = rows.take_digit(matrix), col = cols.take_digit(matrix);
    return ((matrix * rows.value + row) * cols.value + col) * Bytes + (Bytes > Unit ? byte % Bytes : 0);
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
