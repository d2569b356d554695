// Vectors that start off a boundary, moved in aligned accesses. Their addresses are multiples of `Alignment`.
#pragma once

#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// How far `address` is past a multiple of `Bytes`.
template <int Bytes, int Alignment>
TILEPOSE_DEVICE int past_boundary(std::uintptr_t address) {
  return static_cast<int>(address & greater(Bytes - Alignment, 0));
}

/// The aligned words that hold a vector. Words of half a vector take fewer registers than two whole ones would.
template <int Bytes, int Alignment>
struct covering_words {
  static constexpr int word_bytes = greater(Bytes / 2, 4);
  static constexpr int count = Bytes / word_bytes + 1;

  /// Loads the words that hold any of the first `wanted` bytes.
  TILEPOSE_DEVICE static void load(packet<word_bytes>* words, const unsigned char* vector, int wanted) {
    const int lead = past_boundary<word_bytes, Alignment>(address_of(vector));
    const int end = wanted > 0 ? lead + wanted : 0;
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < count; ++w) {
      if (w * word_bytes < end) words[w] = load_packet<word_bytes>(vector - lead + w * word_bytes);
    }
  }

  /// The same, but it reads nothing besides the wanted bytes.
  TILEPOSE_DEVICE static void load_by_bytes(packet<word_bytes>* words, const unsigned char* vector, int wanted) {
    const int lead = past_boundary<word_bytes, Alignment>(address_of(vector));
    const auto all = load_parts<count * word_bytes, 1>(vector - lead, wanted > 0 ? lead + wanted : 0, lead);
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < count; ++w) words[w] = get_part<word_bytes>(all, w);
  }

  TILEPOSE_DEVICE static packet<Bytes> vector_in(const packet<word_bytes>* words, std::uint32_t start) {
    packet<Bytes + word_bytes> all{};
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < count; ++w) set_part(all, w, words[w]);
    return vector_across<Bytes, Alignment>(all, start);
  }
};

/// `Lanes` neighbouring lanes hold a stretch of a row, and pass its bytes back until each has an aligned vector. What
/// is left at the two ends goes in pieces, one to a lane. Memory is slow to write a part of a sector, so the vectors
/// leave in aligned pairs, and an end is one request. Only a stretch that is cut short has too few lanes for that.
///
///     held           a a a a b b b b c c c c d d d d
///     vectors  |. . . .|. . . .|b b c c|c c d d|. . . .|
///     pieces         a a a a b b               d d
template <int Bytes, int Alignment, int Lanes>
struct shifted_store {
  static constexpr int turns = divide_up(2 * Bytes / Alignment, Lanes);
  static constexpr bool beats_pieces = Bytes >= 4 && turns + 1 < Bytes / Alignment;

  /// A whole wave calls this. Where `has_row`, the stretch's first `length` bytes are stored.
  TILEPOSE_DEVICE static void run(unsigned char* address, const packet<Bytes>& own, int lane, int length,
                                  bool has_row) {
    const int unit = length == Lanes * Bytes ? 2 * Bytes : Bytes;
    const int head = past_boundary<2 * Bytes, Alignment>(lane * Bytes - address_of(address)) & (unit - 1);
    const int whole = greater(length - head, 0) & -unit;

    const packet<Bytes> both[2] = {own, read_lane<Lanes>(own, lane + 1)};
    const int shift = head & (Bytes - 1);
    const packet<Bytes> aligned = vector_across<Bytes, Alignment>(join_parts(both), shift);
    const auto past_head = static_cast<unsigned>(lane * Bytes + shift - head);
    if (has_row && past_head < static_cast<unsigned>(whole)) store_packet(address + shift, aligned);

    TILEPOSE_DETAIL_UNROLL
    for (int turn = 0; turn < turns; ++turn) {
      const int among_ends = (turn * Lanes + lane) * Alignment;
      const int at = among_ends < head ? among_ends : among_ends + whole;
      packet<Bytes + 4> holder{};
      set_part(holder, 0, read_lane<Lanes>(own, static_cast<unsigned>(at) / Bytes));
      const packet<Alignment> piece = get_part<Alignment>(vector_across<4, Alignment>(holder, among_ends), 0);
      if (has_row && at < length) store_packet(address + (at - lane * Bytes), piece);
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
