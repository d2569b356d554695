// Transposes a tile across the threads of a block: registers in, registers out.
#pragma once

#include "tilepose/block/register_tile.hpp"
#include "tilepose/layout/exchange_layout.hpp"
#include "tilepose/thread/transpose_patch.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <int ElementBytes, class Policy>
struct exchange_storage {
  alignas(16) unsigned char bytes[exchange_layout<ElementBytes, Policy>::bytes];
};

}  // namespace detail

template <class T, class Policy>
class block_transpose {
  static constexpr int element_bytes = sizeof(T);
  using layout = detail::exchange_layout<element_bytes, Policy>;
  using input_map = typename layout::input_map;

 public:
  static constexpr int threads = Policy::threads;
  static constexpr int shared_bytes = layout::bytes;  // at most 48 KiB: a larger tile goes through in rounds

  /// Trivial, so it may be `__shared__` and may sit in a union.
  using storage = detail::exchange_storage<element_bytes, Policy>;
  using input_tile = register_tile<T, Policy>;
  /// With the portable pipeline, this is register_tile<T, Policy::transposed>.
  using output_tile = detail::mapped_tile<T, typename layout::output_map>;

  /// All `threads` threads of the block call this together. Put a __syncthreads() between it and any other use of
  /// `shared`, before or after, another run included.
  TILEPOSE_DEVICE static output_tile run(const input_tile& tile, storage& shared) {
    if constexpr (layout::transposing_reads) {
      if (detail::has_transposing_reads()) return transpose_while_reading(tile, shared.bytes);
    }
    return transpose_then_swap(tile, shared.bytes);
  }

 private:
  static constexpr int interleave = layout::interleave;

  TILEPOSE_DEVICE static output_tile transpose_then_swap(const input_tile& tile, unsigned char* shared) {
    const unsigned self = detail::thread_rank();
    const unsigned receiver = layout::receiver_of(self);
    output_tile result{};
    TILEPOSE_DETAIL_UNROLL
    for (int round = 0; round < layout::rounds; ++round) {
      const int first = round * layout::lines_per_round;
      if (round > 0) __syncthreads();
      TILEPOSE_DETAIL_UNROLL
      for (int line = first; line < first + layout::lines_per_round; ++line) {
        if (line >= layout::lines) continue;
        const auto* patch = tile.vectors + layout::source_patch(line / input_map::patch_cols) * input_map::patch_rows;
        detail::store_shared(
            shared + layout::slot(line, receiver),
            detail::patch_column<element_bytes, layout::slot_bytes>(patch, line % input_map::patch_cols));
      }
      __syncthreads();
      TILEPOSE_DETAIL_UNROLL
      for (int line = first; line < first + layout::lines_per_round; ++line) {
        if (line >= layout::lines) continue;
        const unsigned dealt = line - line % interleave + self % interleave;  // `line`, unless interleaved
        result.vectors[line] =
            detail::load_shared<layout::slot_bytes>(shared + layout::slot(dealt, layout::receiver_read_by(self, line)));
      }
    }
    return result;
  }

  /// With E elements to a read, 16 lanes serve 16 / E groups of E lanes. Lane f fetches, for group f % (16 / E), E
  /// columns of row f / (16 / E), and each lane of that group then receives one of the columns.
  TILEPOSE_DEVICE static output_tile transpose_while_reading(const input_tile& tile, unsigned char* shared) {
    constexpr int side = input_map::patch_rows;  // patches are square here
    constexpr unsigned groups = 16 / interleave;
    const unsigned self = detail::thread_rank();
    const unsigned receiver = layout::receiver_of(self);
    TILEPOSE_DETAIL_UNROLL
    for (int line = 0; line < layout::lines; ++line) {
      const detail::packet<16>& row = tile.vectors[layout::source_patch(line / side) * side + line % side];
      detail::packet<16> halves{};
      detail::set_part(halves, line % 2, detail::get_part<8>(row, 0));
      detail::set_part(halves, 1 - line % 2, detail::get_part<8>(row, 1));
      detail::store_shared(shared + layout::half_slot(line, receiver, line % 2), halves);
    }
    __syncthreads();
    const unsigned served = self - self % 16 + self % groups * interleave;  // the first thread of that group
    const unsigned row = self % 16 / groups;
    output_tile result{};
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < layout::lines; ++v) {
      TILEPOSE_DETAIL_UNROLL
      for (int part = 0; part < 2; ++part) {
        const unsigned at = layout::half_slot(v - v % side + part * interleave + row,
                                              layout::receiver_read_by(served, v), v % side / interleave);
        detail::set_part(result.vectors[v], part, detail::transposing_read<element_bytes>(shared + at));
      }
    }
    return result;
  }
};

/// block_transpose::run, with the element type and the policy taken from the tile. A tile that was mapped to a smaller
/// type takes the storage of the type that it was loaded as.
template <class T, int ElementBytes, class Policy>
TILEPOSE_DEVICE auto transpose(const detail::mapped_tile<T, detail::thread_map<ElementBytes, Policy>>& tile,
                               detail::same_as<detail::exchange_storage<ElementBytes, Policy>>& shared) {
  static_assert(sizeof(T) <= ElementBytes, "tilepose: transpose a tile before you map it to a larger type");
  if constexpr (sizeof(T) == ElementBytes) {
    return block_transpose<T, Policy>::run(tile, shared);
  } else if constexpr (sizeof(T) < ElementBytes) {
    using map = detail::thread_map<ElementBytes, Policy>;
    using smaller =
        block_transpose<T, transpose_policy<block_tile<Policy::rows, Policy::cols>,
                                            thread_tile<Policy::rows_per_thread, Policy::cols_per_thread>,
                                            vector_bytes<map::patch_cols * sizeof(T), map::patch_rows * sizeof(T)>>>;
    static_assert(smaller::shared_bytes <= sizeof shared,
                  "tilepose: this tile needs more storage than it did as loaded; transpose it before you map it");
    return detail::same_vectors<detail::mapped_tile<T, detail::thread_map<ElementBytes, typename Policy::transposed>>>(
        smaller::run(detail::same_vectors<typename smaller::input_tile>(tile),
                     *reinterpret_cast<typename smaller::storage*>(shared.bytes)));
  }
}

TILEPOSE_NAMESPACE_END
