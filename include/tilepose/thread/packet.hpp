// One thread's vector accesses, and the elements inside a vector.
#pragma once

#include <type_traits>

#include "tilepose/core/bits.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Stands in for every element type of its size, so that they all share one kernel.
template <int Bytes>
struct alignas(Bytes) unit {
  std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>
      parts[(Bytes + 3) / 4];
};

template <int Bytes>
struct memory_word : native_vector<Bytes> {};
template <>
struct memory_word<1> : same_type<std::uint8_t> {};
template <>
struct memory_word<2> : same_type<std::uint16_t> {};
template <>
struct memory_word<4> : same_type<std::uint32_t> {};

template <int Bytes>
struct __attribute__((may_alias)) aliasing_word {
  typename memory_word<Bytes>::type value;
};

template <class T>
TILEPOSE_DEVICE packet<sizeof(T)> to_packet(const T& value) {
  if constexpr (sizeof(T) < 3) {
    return {{reinterpret_bits<typename memory_word<sizeof(T)>::type>(value)}};
  } else {
    return reinterpret_bits<packet<sizeof(T)>>(value);
  }
}

template <class T>
TILEPOSE_DEVICE T from_packet(const packet<sizeof(T)>& bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return static_cast<std::uint8_t>(bits.words[0]) != 0;  // a mask from elsewhere may hold any byte
  } else if constexpr (sizeof(T) < 3) {
    return reinterpret_bits<T>(static_cast<typename memory_word<sizeof(T)>::type>(bits.words[0]));
  } else {
    return reinterpret_bits<T>(bits);
  }
}

/// One access. `address` is a multiple of Bytes.
template <int Bytes, access Kind = access::global_read>
TILEPOSE_DEVICE packet<Bytes> load_packet(const void* address, [[maybe_unused]] streaming streams = {}) {
  using word_type = typename memory_word<Bytes>::type;
  note_access(Kind, address, Bytes);
  if constexpr (platform_can_stream) {
    if (streams.loads) return to_packet(load_streaming(static_cast<const word_type*>(address)));
  }
  const word_type word = static_cast<const aliasing_word<Bytes>*>(address)->value;
  return to_packet(word);
}

template <int Bytes, access Kind = access::global_write>
TILEPOSE_DEVICE void store_packet(void* address, const packet<Bytes>& bits, [[maybe_unused]] streaming streams = {}) {
  using word_type = typename memory_word<Bytes>::type;
  note_access(Kind, address, Bytes);
  if constexpr (platform_can_stream) {
    if (streams.stores) return store_streaming(static_cast<word_type*>(address), from_packet<word_type>(bits));
  }
  static_cast<aliasing_word<Bytes>*>(address)->value = from_packet<word_type>(bits);
}

/// Calls loads(streams), which fills `loaded`, so that all of them are under way before the first wait. For that,
/// `streams` is a constant there: with a branch round each load, RDNA would wait between them.
template <int Bytes, int Count, class Loads>
TILEPOSE_DEVICE void load_together(packet<Bytes> (&loaded)[Count], [[maybe_unused]] streaming streams, Loads loads) {
  if constexpr (platform_can_stream) {
    if (streams.loads) {
      loads(streaming{true});
      return end_loads(loaded);
    }
  }
  loads(streaming{false});
  end_loads(loaded);
}

template <int Bytes>
TILEPOSE_DEVICE packet<Bytes> load_shared(const void* address) {
  return load_packet<Bytes, access::shared_read>(address);
}

template <int Bytes>
TILEPOSE_DEVICE void store_shared(void* address, const packet<Bytes>& bits) {
  store_packet<Bytes, access::shared_write>(address, bits);
}

/// Part `i` of a vector. Keep `i` a constant after unrolling, or the vector leaves its registers.
template <int PartBytes, int Bytes>
TILEPOSE_DEVICE packet<PartBytes> get_part(const packet<Bytes>& whole, int i) {
  packet<PartBytes> part{};
  if constexpr (PartBytes < 4) {
    part.words[0] = whole.words[i * PartBytes / 4] >> (i * PartBytes % 4 * 8) & ((1U << PartBytes * 8) - 1);
  } else {
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < PartBytes / 4; ++w) part.words[w] = whole.words[i * PartBytes / 4 + w];
  }
  return part;
}

template <int PartBytes, int Bytes>
TILEPOSE_DEVICE void set_part(packet<Bytes>& whole, int i, const packet<PartBytes>& part) {
  if constexpr (PartBytes < 4) {
    constexpr std::uint32_t field = PartBytes == 1 ? 0xf : 0xff;
    const int shift = i * PartBytes % 4 * 4;
    std::uint32_t& word = whole.words[i * PartBytes / 4];
    word = permute_bytes(word, part.words[0], (0x3210 & ~(field << shift)) | (0x54 & field) << shift);
  } else {
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < PartBytes / 4; ++w) whole.words[i * PartBytes / 4 + w] = part.words[w];
  }
}

/// The vector made of these parts.
template <int PartBytes, int Count>
TILEPOSE_DEVICE packet<PartBytes * Count> join_parts(const packet<PartBytes> (&parts)[Count]) {
  packet<PartBytes * Count> whole{};
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (PartBytes < 4 && i * PartBytes % 4 == 0) {
      whole.words[i * PartBytes / 4] = parts[i].words[0];  // its high bytes are set next
    } else {
      set_part(whole, i, parts[i]);
    }
  }
  return whole;
}

/// The vector with this part in every place.
template <int Count, int PartBytes>
TILEPOSE_DEVICE packet<PartBytes * Count> repeated(const packet<PartBytes>& part) {
  packet<PartBytes> parts[Count];
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < Count; ++i) parts[i] = part;
  return join_parts(parts);
}

/// The vector whose part i is part number source_of(i) of `from`, counted through all its vectors.
template <int PartBytes, int Bytes, int Count, class SourceOf>
TILEPOSE_DEVICE packet<Bytes> pick_parts(const packet<Bytes> (&from)[Count], SourceOf source_of) {
  constexpr int parts = Bytes / PartBytes;
  packet<Bytes> whole{};
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < parts; ++i) {
    const int source = source_of(i);
    if constexpr (PartBytes < 4) {  // one byte permute, straight from the source's word
      constexpr std::uint32_t field = PartBytes == 1 ? 0xf : 0xff;
      const int byte = source % parts * PartBytes;
      const int shift = i * PartBytes % 4 * 4;
      const std::uint32_t picked = ((0x54 + byte % 4 * 0x11) & field) << shift;
      std::uint32_t& word = whole.words[i * PartBytes / 4];
      word = permute_bytes(word, from[source / parts].words[byte / 4], (0x3210 & ~(field << shift)) | picked);
    } else {
      set_part(whole, i, get_part<PartBytes>(from[source / parts], source % parts));
    }
  }
  return whole;
}

/// The `Bytes` bytes from byte `place` % (All - Bytes) on, which is a multiple of `Alignment`. Registers cannot be
/// indexed, so the words move down in steps.
template <int Bytes, int Alignment = 1, int All>
TILEPOSE_DEVICE packet<Bytes> vector_across(packet<All> all, std::uint32_t place) {
  TILEPOSE_DETAIL_UNROLL
  for (std::uint32_t by = (All - Bytes) / 8; by > (Alignment - 1) / 4; by /= 2) {
    TILEPOSE_DETAIL_UNROLL
    for (std::uint32_t w = 0; w < Bytes / 4 + by; ++w) {
      // Given a choice between two places, and not two values, clang would index scratch memory.
      const std::uint32_t here = all.words[w], above = all.words[w + by];
      all.words[w] = (place & 4 * by) != 0 ? above : here;
    }
  }
  packet<Bytes> vector{};
  TILEPOSE_DETAIL_UNROLL
  for (int w = 0; w < Bytes / 4; ++w)
    vector.words[w] = Alignment < 4 ? word_across(all.words[w], all.words[w + 1], place) : all.words[w];
  return vector;
}

/// The first `kept` bytes of one vector, and the rest of another.
template <int Bytes>
TILEPOSE_DEVICE packet<Bytes> spliced(packet<Bytes> first, int kept, const packet<Bytes>& rest) {
  TILEPOSE_DETAIL_UNROLL
  for (int w = 0; w < Bytes / 4; ++w) {
    const auto replaced = static_cast<std::uint32_t>(~std::uint64_t{0} << 8 * lesser(greater(kept - 4 * w, 0), 4));
    first.words[w] = (first.words[w] & ~replaced) | (rest.words[w] & replaced);
  }
  return first;
}

/// The widest access that every legal pointer to T allows.
template <class T>
inline constexpr int piece_bytes = alignment_of(alignof(T), widest_access);

/// An element of any size, through a pointer with only its type's alignment.
template <class T>
TILEPOSE_DEVICE packet<sizeof(T)> load_element(const unsigned char* address, streaming streams = {}) {
  constexpr int piece = piece_bytes<T>;
  constexpr int pieces = sizeof(T) / piece;
  packet<piece> parts[pieces];
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < pieces; ++i) parts[i] = load_packet<piece>(address + i * piece, streams);
  return join_parts(parts);
}

template <class T>
TILEPOSE_DEVICE void store_element(unsigned char* address, const packet<sizeof(T)>& bits, streaming streams = {}) {
  constexpr int piece = piece_bytes<T>;
  constexpr int pieces = sizeof(T) / piece;
  TILEPOSE_DETAIL_UNROLL
  for (int i = 0; i < pieces; ++i) store_packet(address + i * piece, get_part<piece>(bits, i), streams);
}

/// The parts of a vector from `first` up to `count`, one access each. The rest are zero.
template <int Bytes, int PartBytes>
TILEPOSE_DEVICE packet<Bytes> load_parts(const unsigned char* address, int count, int first = 0) {
  packet<Bytes> whole{};
  // A rolled loop keeps this rare path short. It shifts the vector along, since it may not index registers.
  TILEPOSE_DETAIL_NO_UNROLL
  for (int i = count - 1; i >= 0; --i) {
    if constexpr (PartBytes < 4) {
      TILEPOSE_DETAIL_UNROLL
      for (int w = (Bytes - 1) / 4; w > 0; --w) {
        whole.words[w] = whole.words[w] << PartBytes * 8 | whole.words[w - 1] >> (32 - PartBytes * 8);
      }
      whole.words[0] <<= PartBytes * 8;
    } else {
      TILEPOSE_DETAIL_UNROLL
      for (int w = Bytes / 4 - 1; w >= PartBytes / 4; --w) whole.words[w] = whole.words[w - PartBytes / 4];
    }
    set_part(whole, 0, i >= first ? load_packet<PartBytes>(address + i * PartBytes) : packet<PartBytes>{});
  }
  return whole;
}

template <int PartBytes, int Bytes>
TILEPOSE_DEVICE void store_parts(unsigned char* address, packet<Bytes> whole, int count) {
  constexpr int words = (Bytes + 3) / 4;
  TILEPOSE_DETAIL_NO_UNROLL
  for (int i = 0; i < count; ++i) {
    store_packet(address + i * PartBytes, get_part<PartBytes>(whole, 0));
    TILEPOSE_DETAIL_UNROLL
    for (int w = 0; w < words; ++w) {
      const int next = w + (PartBytes + 3) / 4;
      const std::uint32_t above = next < words ? whole.words[lesser(next, words - 1)] : 0;
      if constexpr (PartBytes < 4) {
        whole.words[w] = whole.words[w] >> PartBytes * 8 | above << (32 - PartBytes * 8);
      } else {
        whole.words[w] = above;
      }
    }
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
