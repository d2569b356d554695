// The values that the span kernel packs several to a word. Each states its range, and the emulator checks that range
// at the place where the value is packed.
#pragma once

#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The aligned piece in which data is staged, and also the vector in which it is written.
inline constexpr int chunk_bytes = widest_access;

/// A place in shared memory takes 16 bits. A tile has at most max_shared_bytes, and starts at most 1 KiB in.
inline constexpr int staged_bits = 16;
inline constexpr std::uint32_t max_staged = (1U << staged_bits) - 1;

/// Two staged offsets in one word, so that one addition and one swizzle serve two elements.
///
///     31        16 15         0
///     |   second  |   first   |      each from 0 to max_staged
struct offset_pair {
  std::uint32_t bits;

  TILEPOSE_HOST_DEVICE static offset_pair of(std::uint32_t first, std::uint32_t second) {
    expect_in_range(first <= max_staged && second <= max_staged, "an offset of a pair");
    return {first + second * (max_staged + 1)};
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t first() const { return bits & max_staged; }
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::uint32_t second() const { return bits >> staged_bits; }

  /// Both offsets, `distance` further on or back. A first one outside the range would spill into the second.
  [[nodiscard]] TILEPOSE_HOST_DEVICE offset_pair plus(std::uint32_t distance) const {
    expect_in_range(first() + distance <= max_staged && second() + distance <= max_staged, "the sum of an offset pair");
    return {bits + distance * of(1, 1).bits};
  }
};

/// A step through a tile, as it shows in global memory and in shared memory. One 64-bit sum adds up both.
///
///     63                       17 16         0
///     |  global, within ±2^46    |  staged   |      staged is within ±max_staged
struct tile_offset {
  static constexpr std::int64_t global_unit = std::int64_t{1} << (staged_bits + 1);
  static constexpr std::int64_t global_limit = std::int64_t{1} << (62 - staged_bits);

  std::int64_t bits;

  TILEPOSE_HOST_DEVICE static tile_offset of(std::int64_t global, std::int32_t staged) {
    expect_in_range(magnitude(global) < global_limit && fits(staged), "a tile offset");
    return {global * global_unit + staged};
  }

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t global() const { return (bits - staged()) >> (staged_bits + 1); }
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int32_t staged() const {
    constexpr int spare = 31 - staged_bits;
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(bits) << spare) >> spare;
  }

  TILEPOSE_HOST_DEVICE tile_offset operator+(tile_offset other) const {
    expect_in_range(fits(staged() + other.staged()), "the sum of two tile offsets");
    return {bits + other.bits};
  }
  TILEPOSE_HOST_DEVICE tile_offset operator*(std::uint32_t count) const {
    expect_in_range(fits(std::int64_t{staged()} * count), "the multiple of a tile offset");
    return {bits * count};
  }

 private:
  TILEPOSE_HOST_DEVICE static bool fits(std::int64_t staged) { return magnitude(staged) <= max_staged; }
};

/// The whole chunks of one run, as the run table holds them in 8 bytes.
struct run_entry {
  static constexpr std::uint32_t bytes = 8;

  std::int64_t global;    // of the first chunk, from the tile's first element
  std::uint32_t staged;   // of the first chunk, and so a multiple of chunk_bytes
  std::uint32_t missing;  // how many chunks it has fewer than the longest possible run: 0 to chunk_bytes - 1

  ///     63            16 15     4 3       0
  ///     |  global       | staged | missing |      the alignment of `staged` leaves its low bits free
  [[nodiscard]] TILEPOSE_DEVICE packet<bytes> pack() const {
    expect_in_range(magnitude(global) <= tile_offset::global_limit && staged <= max_staged &&
                        staged % chunk_bytes == 0 && missing < chunk_bytes,
                    "a run's entry");
    return to_packet(global * (max_staged + 1) + staged + missing);
  }

  TILEPOSE_DEVICE static run_entry unpack(const packet<bytes>& packed) {
    const std::uint32_t low = packed.words[0] & max_staged;
    return {from_packet<std::int64_t>(packed) >> staged_bits, low - low % chunk_bytes, low % chunk_bytes};
  }
};

/// What a tile writes of one span, as the span table holds it in 16 bytes: a head that ends on a vector boundary, then
/// a body of whole vectors and a tail. All zeros is a span with nothing to write.
///
///     words 0, 1     word 2              word 3
///     | global |     | start | staged |  | body_bytes | head_bytes |
///        64             16       16           24            8
struct span_entry {
  static constexpr std::uint32_t bytes = 16;
  static constexpr int head_bits = 8;

  std::int64_t global;   // of the body, from the tile's first element
  std::uint32_t staged;  // of the span's first element
  std::uint32_t start;   // of the body, in bytes from the span's first element
  std::uint32_t head_bytes;
  std::uint32_t body_bytes;

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t vectors() const { return body_bytes / chunk_bytes; }
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t tail_bytes() const { return body_bytes % chunk_bytes; }

  [[nodiscard]] TILEPOSE_DEVICE packet<bytes> pack() const {
    expect_in_range(head_bytes >> head_bits == 0 && body_bytes >> (32 - head_bits) == 0, "a span's entry");
    packet<bytes> packed{{0, 0, offset_pair::of(staged, start).bits, body_bytes << head_bits | head_bytes}};
    set_part(packed, 0, to_packet(global));
    return packed;
  }

  TILEPOSE_DEVICE static span_entry unpack(const packet<bytes>& packed) {
    const offset_pair places{packed.words[2]};
    return {from_packet<std::int64_t>(get_part<8>(packed, 0)), places.first(), places.second(),
            packed.words[3] & ((1U << head_bits) - 1), packed.words[3] >> head_bits};
  }
};

/// Reorders the eight chunks of each 128 bytes of shared memory, so that eight lanes which read a fixed stride apart
/// meet eight different chunks, and so different banks. Higher bits of an offset flip those that number its chunk:
///
///     bit      ... 9  8  7 | 6  5  4 | 3 2 1 0
///                  a  b  c |  chunk  |  byte         for a stride of 128, chunk ^= abc
struct chunk_swizzle {
  static constexpr std::uint32_t byte_bits = 4;
  static constexpr std::uint32_t chunk_bits = 3;
  static constexpr std::uint32_t window_bytes = 1U << (byte_bits + chunk_bits);
  /// With a longer one, the shift would bring bits of a pair's second offset down into the chunk of the first.
  static constexpr int longest_stride = 1 << (staged_bits - chunk_bits);

  std::uint32_t shift;
  offset_pair mask;

  /// With a stride of 2^t times an odd number, the three bits from bit t on tell eight lanes apart. Those of them that
  /// lie above the chunk's bits flip as many of the chunk's bits, which would otherwise be the same for all lanes.
  TILEPOSE_HOST_DEVICE static chunk_swizzle for_stride(std::uint32_t lane_stride) {
    const auto t = static_cast<std::uint32_t>(__builtin_popcount(alignment_of(lane_stride, longest_stride) - 1));
    const std::uint32_t flipped = lesser(greater(t, byte_bits) - byte_bits, chunk_bits);
    const std::uint32_t one_mask = ((1U << flipped) - 1) << byte_bits;
    return {greater(t, byte_bits + chunk_bits) - byte_bits, offset_pair::of(one_mask, one_mask)};
  }

  TILEPOSE_HOST_DEVICE std::uint32_t operator()(std::uint32_t offset) const {
    return offset ^ (offset >> shift & mask.bits);
  }
  TILEPOSE_HOST_DEVICE offset_pair operator()(offset_pair offsets) const { return {(*this)(offsets.bits)}; }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
