// The ways in which a thread finds the staged elements of one output vector.
#pragma once

#include "tilepose/kernel/span/tables.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The place of an element in a tile: element `cycle` * period + `phase` of a span.
struct span_place {
  std::uint32_t span;
  std::uint32_t cycle;
  std::uint32_t phase;
};

/// For a span along one axis. Its elements are staged period_step apart, so no table is needed.
struct linear_gather {
  static constexpr bool can_spread = false;

  TILEPOSE_DEVICE static span_place place(const span_layout&, std::uint32_t span, std::uint32_t element) {
    return {span, element, 0};
  }

  /// Where the element at a place is staged, if its cycle is staged from `start` on.
  TILEPOSE_DEVICE static std::uint32_t element(const span_tables&, span_place, std::uint32_t start) { return start; }

  /// The same for elements `i` and `i` + 1 after the place.
  TILEPOSE_DEVICE static offset_pair pair(const span_tables& tables, span_place, std::uint32_t start, std::uint32_t i) {
    return offset_pair::of(start, start + tables.layout.period_step).plus(i * tables.layout.period_step);
  }
};

/// For a span along any axes. It looks its offsets up.
struct tabled_gather {
  static constexpr bool can_spread = true;

  TILEPOSE_DEVICE static span_place place(const span_layout& layout, std::uint32_t span, std::uint32_t element) {
    const std::uint32_t phase = layout.period.take_digit(element);
    return {span, element, phase};
  }

  TILEPOSE_DEVICE static std::uint32_t element(const span_tables& tables, span_place at, std::uint32_t start) {
    return tables.offset(at.phase) + (start - tables.layout.origin);
  }
  TILEPOSE_DEVICE static offset_pair pair(const span_tables& tables, span_place from, std::uint32_t start,
                                          std::uint32_t i) {
    return tables.offsets(from.phase, i).plus(start - tables.layout.origin);
  }
};

/// For bytes whose cycles are each staged in one piece, which goes on with the start of the next cycle.
struct column_gather {
  static constexpr bool can_spread = false;

  TILEPOSE_DEVICE static span_place place(const span_layout& layout, std::uint32_t span, std::uint32_t element) {
    return tabled_gather::place(layout, span, element);
  }

  TILEPOSE_DEVICE static std::uint32_t element(const span_tables&, span_place at, std::uint32_t start) {
    return start + at.phase;
  }

  template <int Bytes>
  TILEPOSE_DEVICE static packet<chunk_bytes> vector(const span_tables& tables, span_place from, std::uint32_t start) {
    const std::uint32_t skipped = from.phase % chunk_bytes;
    const std::uint32_t first = start + from.phase - skipped;
    const packet<chunk_bytes> chunks[] = {
        load_shared<chunk_bytes>(shared_at(tables.layout.swizzle(first))),
        load_shared<chunk_bytes>(shared_at(tables.layout.swizzle(first + chunk_bytes)))};
    return vector_across<widest_access>(join_parts(chunks), from.phase);
  }
};

/// Neighbouring vectors of small elements are often staged a whole number of chunks apart. A warp that read their
/// first words together would then use only one of each chunk's four banks. In a rotated gather, every eight lanes
/// start at another word of their vector, and turn the words back afterwards:
///
///     lanes 0-7 read words 0 1 2 3,  lanes 8-15 read 1 2 3 0,  lanes 16-23 read 2 3 0 1,  lanes 24-31 read 3 0 1 2
template <class Gather>
struct rotated_gather : Gather {
  static constexpr std::uint32_t words = chunk_bytes / bank_bytes;
  static constexpr std::uint32_t lanes_per_turn = chunk_swizzle::window_bytes / chunk_bytes;

  /// The whole vector at `from`. `staged` is the start of its cycle.
  template <int Bytes>
  TILEPOSE_DEVICE static packet<chunk_bytes> vector(const span_tables& tables, span_place from, std::uint32_t staged) {
    constexpr bool linear = std::is_same_v<Gather, linear_gather>;
    constexpr int per_word = bank_bytes / Bytes;
    const std::uint32_t step = tables.layout.period_step;
    const std::uint32_t turn = threadIdx.x / lanes_per_turn;
    // A linear gather can aim at a bank: word w starts w * n banks after the vector, where n = step / Bytes is odd.
    // Since n * n is 1 modulo 4, starting at word (turn - the vector's bank) * n hits bank `turn` of a chunk.
    const std::uint32_t rotation = linear ? (turn - staged / bank_bytes) * (step / Bytes) : turn;
    packet<Bytes> values[words * per_word];
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < chunk_bytes / Bytes; i += 2) {
      const std::uint32_t word_start = (i / per_word + rotation) % words * per_word;
      if constexpr (linear) {  // an odd step needs no swizzle
        values[i] = load_shared<Bytes>(shared_at(staged + word_start * step + i % per_word * step));
        values[i + 1] = load_shared<Bytes>(shared_at(staged + word_start * step + (i % per_word + 1) * step));
      } else {
        const offset_pair swizzled =
            tables.layout.swizzle(Gather::pair(tables, from, staged, word_start + i % per_word));
        values[i] = load_shared<Bytes>(shared_at(swizzled.first()));
        values[i + 1] = load_shared<Bytes>(shared_at(swizzled.second()));
      }
    }
    return rotate_words(join_parts(values), rotation);
  }

 private:
  /// Word i of the result is word (i - turns) mod 4.
  TILEPOSE_DEVICE static packet<chunk_bytes> rotate_words(packet<chunk_bytes> bits, std::uint32_t turns) {
    TILEPOSE_DETAIL_UNROLL
    for (std::uint32_t by = 1; by < words; by *= 2) {
      const packet<chunk_bytes> before = bits;
      TILEPOSE_DETAIL_UNROLL
      for (std::uint32_t i = 0; i < words; ++i) {
        bits.words[i] = (turns & by) != 0 ? before.words[(i + words - by) % words] : before.words[i];
      }
    }
    return bits;
  }
};

/// Such a gather gives whole vectors, where the others give places.
template <class Gather>
inline constexpr bool gives_vectors = std::is_same_v<Gather, column_gather>;
template <class Gather>
inline constexpr bool gives_vectors<rotated_gather<Gather>> = true;

/// Which kernels have rotated gathers. An element must be smaller than a bank, and pass through unchanged, since a
/// rotated gather does not know which element it holds.
template <class Hook>
inline constexpr bool can_rotate = Hook::moves_bits && sizeof(typename Hook::input) < bank_bytes;

/// Whether a linear gather can be rotated, which frees it of all bank conflicts.
TILEPOSE_HOST_DEVICE constexpr bool step_suits_rotation(std::uint32_t period_step, std::uint32_t element_bytes) {
  return (period_step & element_bytes) != 0;  // an odd number of elements
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
