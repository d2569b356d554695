// Reads 4-bit elements from any place in their buffer.
#pragma once

#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Packed over the whole batch, with the first element in a byte's low half.
struct nibble_matrices {
  const std::uint8_t* in;
  std::uint8_t* out;
  std::int64_t batch, rows, cols;

  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t elements() const { return batch * rows * cols; }
  [[nodiscard]] TILEPOSE_HOST_DEVICE std::int64_t bytes() const { return ((elements() - 1) >> 1) + 1; }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t element(std::int64_t n) const {
    return load_packet<1>(in + (n >> 1)).words[0] >> (static_cast<int>(n) & 1) * 4 & 0xf;
  }
};

/// Loads the aligned words round a vector of elements, and shifts them into place.
template <int Bytes>
class nibble_rows {
  static constexpr int words = Bytes / 4 + 1;

 public:
  TILEPOSE_DEVICE explicit nibble_rows(const nibble_matrices& all)
      : all_(all), lead_(static_cast<int>(address_of(all.in) % 4)) {}

  /// The vectors from element `first` on and in the rows under it. Only so many rows are wanted, and the others get
  /// zeros. So does what lies past the buffer.
  template <int Count>
  TILEPOSE_DEVICE void load(packet<Bytes> (&vectors)[Count], std::int64_t first, int wanted, streaming streams) const {
    const std::int64_t last = first + (wanted - 1) * all_.cols;
    if (wanted > 0 && (word_with(first) < 0 || word_with(last) + 4 * words > all_.bytes())) {
      return load_by_element(vectors, first, wanted);
    }
    packet<4> loaded[Count * words] = {};
    load_together(loaded, streams, [&](streaming how) TILEPOSE_DETAIL_INLINED {
      std::int64_t n = first;
      TILEPOSE_DETAIL_UNROLL
      for (int row = 0; row < Count; ++row, n += all_.cols) {
        TILEPOSE_DETAIL_UNROLL
        for (int w = 0; w < words; ++w) {
          if (row < wanted) loaded[row * words + w] = load_packet<4>(all_.in + word_with(n) + 4 * w, how);
        }
      }
    });
    TILEPOSE_DETAIL_UNROLL
    for (int row = 0; row < Count; ++row) {
      const auto shift =
          (static_cast<std::uint32_t>(first) + 2 * lead_ + row * static_cast<std::uint32_t>(all_.cols)) * 4;
      TILEPOSE_DETAIL_UNROLL
      for (int w = 0; w + 1 < words; ++w) {
        vectors[row].words[w] =
            bits_across(loaded[row * words + w].words[0], loaded[row * words + w + 1].words[0], shift);
      }
    }
  }

 private:
  /// Where the aligned word that holds element `n` starts, in bytes from the buffer's first.
  [[nodiscard]] TILEPOSE_DEVICE std::int64_t word_with(std::int64_t n) const {
    return ((n + 2 * lead_) >> 1 & -4) - lead_;
  }

  /// For the few threads at the buffer's ends. Registers cannot be indexed, so the vectors move past the loop.
  template <int Count>
  TILEPOSE_DEVICE void load_by_element(packet<Bytes> (&vectors)[Count], std::int64_t first, int wanted) const {
    TILEPOSE_DETAIL_NO_UNROLL
    for (int row = 0; row < Count; ++row, first += all_.cols) {
      const int count = row < wanted ? clipped(all_.elements() - first, 2 * Bytes) : 0;
      std::uint64_t bits = 0;
      TILEPOSE_DETAIL_NO_UNROLL
      for (int n = 0; n < count; ++n) bits |= std::uint64_t{all_.element(first + n)} << 4 * n;
      TILEPOSE_DETAIL_UNROLL
      for (int v = 1; v < Count; ++v) vectors[v - 1] = vectors[v];
      vectors[Count - 1] = to_packet(bits);
    }
  }

  const nibble_matrices& all_;
  int lead_;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
