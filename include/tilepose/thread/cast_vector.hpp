// One thread's results, converted and packed into a vector.
#pragma once

#include "tilepose/numeric/convert_number.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// For a pair of floats that becomes a pair of T.
template <class T>
struct paired_cast {
  static constexpr bool exists = false;
};
template <number_format Format, class Bits>
struct paired_cast<small_float<Format, Bits>> : encoded_as<Format> {};

/// The vector of value_of(0) to value_of(Count - 1), each converted to T.
template <class T, int Count, class ValueOf>
TILEPOSE_DEVICE packet<sizeof(T) * Count> cast_vector(ValueOf value_of) {
  packet<sizeof(T) * Count> vector{};
  if constexpr (paired_cast<T>::exists && Count % 2 == 0 && std::is_same_v<decltype(value_of(0)), float>) {
    packet<2 * sizeof(T)> pairs[Count / 2];
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < Count / 2; ++i) {
      const float low = value_of(2 * i);
      const float high = value_of(2 * i + 1);
      if (narrow_pair_in_hardware<paired_cast<T>::format>(low, high, pairs[i].words[0])) continue;
      pairs[i].words[0] = cast_result<T>(low).bits | std::uint32_t{cast_result<T>(high).bits} << 8 * sizeof(T);
    }
    constexpr int pairs_in_word = 2 / sizeof(T);
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < Count / 2; ++i) {  // unlike a byte permute, this merges with the conversion
      vector.words[i / pairs_in_word] |= pairs[i].words[0] << i % pairs_in_word * 16;
    }
  } else {
    TILEPOSE_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) set_part(vector, i, to_packet(cast_result<T>(value_of(i))));
  }
  return vector;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
