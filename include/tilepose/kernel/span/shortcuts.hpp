// Two ways to gather less, which are open to a plain move of bits.
#pragma once

#include "tilepose/kernel/span/gathers.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// `{}` takes neither.
struct span_shortcuts {
  /// Where an axis repeats the input, the tiles cover only half of it, and write all again so many bytes further on.
  std::int64_t echo;

  /// For row_gather: the length of a span's first axis, and its staged stride, which is 1, 0 or -1.
  short_divisor row;
  std::int32_t row_step;

  [[nodiscard]] TILEPOSE_DEVICE bool is_taken() const { return echo != 0 || row.value != 0; }
};

/// For bytes in rows of at least a vector. A vector is then the end of one row and the start of the next, and each of
/// those is read in one piece.
struct row_gather : tabled_gather {
  static constexpr bool can_spread = false;

  TILEPOSE_DEVICE static packet<chunk_bytes> vector(const span_tables& tables, const span_shortcuts& rows,
                                                    span_place from, std::uint32_t start) {
    constexpr int others = chunk_bytes - 1;
    const std::uint32_t first = element(tables, from, start);
    const std::uint32_t last = element(tables, {from.span, from.cycle, from.phase + others}, start);
    const std::uint32_t first_of_next = last - others * rows.row_step;
    const packet<chunk_bytes> bytes = piece(tables, first, rows.row_step);
    if (first_of_next == first) return bytes;
    const auto kept = static_cast<int>(rows.row.value - rows.row.take_digit(from.phase));
    return spliced(bytes, kept, piece(tables, first_of_next, rows.row_step));
  }

 private:
  /// The bytes from `first` on, as if their row had no ends. Those that are not in it may lie before shared memory.
  TILEPOSE_DEVICE static packet<chunk_bytes> piece(const span_tables& tables, std::uint32_t first, std::int32_t step) {
    if (step == 0) return repeated<chunk_bytes>(load_shared<1>(shared_at(tables.layout.swizzle(first))));
    const auto lowest = static_cast<std::int32_t>(step > 0 ? first : first - (chunk_bytes - 1));
    const auto chunk_with = [&](std::int32_t place) {
      const std::uint32_t inside = greater(place, static_cast<std::int32_t>(dynamic_shared_address()));
      return load_shared<chunk_bytes>(shared_at(tables.layout.swizzle(inside - inside % chunk_bytes)));
    };
    const packet<chunk_bytes> chunks[] = {chunk_with(lowest), chunk_with(lowest + chunk_bytes - 1)};
    const packet<chunk_bytes> rising = vector_across<widest_access>(join_parts(chunks), lowest);
    if (step > 0) return rising;
    const auto turned = [&](int w) { return permute_bytes(rising.words[w], 0, 0x0123); };
    return {{turned(3), turned(2), turned(1), turned(0)}};
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
