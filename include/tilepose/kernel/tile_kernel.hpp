// The tile kernel as the host calls run it, and their policies.
#pragma once

#include "tilepose/kernel/batched_transpose_kernel.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// batched_transpose_kernel, fit for a dependent launch.
template <class T, class Policy, edges Edges>
struct tile_kernel : batched_transpose_kernel<T, Policy, Edges> {
  using batched_transpose_kernel<T, Policy, Edges>::batched_transpose_kernel;

  /// Left alone, the masked form takes registers for its shifts that would cost aligned shapes a resident block.
  static constexpr int data_registers = Policy::rows_per_thread * Policy::cols_per_thread * sizeof(T) / 4;
  static constexpr int least_resident_blocks =
      Edges == edges::masked && data_registers >= 32 && data_registers <= 64
          ? lesser(65536 / (Policy::threads * lesser(2 * data_registers + 16, 128)), 8)
          : 0;

  template <class Turn>
  TILEPOSE_DEVICE void operator()(typename block_transpose<T, Policy>::storage& shared, const Turn& turn) const {
    this->move_tile(shared, turn.block(), turn.streams(), [&] { turn.await(); });
  }
};

enum class tile_size {
  small,
  one_wave,  // the smallest that transposing reads allow
  large,
};

struct tile_shape {
  int rows, cols, load_bytes, store_bytes;
};

inline constexpr int large_tile_row_bytes = 256;

/// The large tile has such rows on both sides, and the others about half. Where 16-byte vectors would leave a
/// tile with few threads that have much to do, it has shorter ones.
constexpr tile_shape shipped_shape(int bytes, tile_size size) {
  const int large = greater(large_tile_row_bytes / bytes, 32);
  if (size == tile_size::large) return {large, large, 16, bytes == 1 ? 8 : 16};
  const int side = large / 2;
  return size == tile_size::small && bytes < 4 ? tile_shape{side / 2, side, 8, 8} : tile_shape{side, side, 16, 16};
}

/// A thread holds one patch of vectors, of at least 2 by 2 elements.
template <int Bytes, tile_size Size, pipeline Pipeline = pipeline::portable,
          int Load = shipped_shape(Bytes, Size).load_bytes, int Store = shipped_shape(Bytes, Size).store_bytes>
using shipped_policy = transpose_policy<block_tile<shipped_shape(Bytes, Size).rows, shipped_shape(Bytes, Size).cols>,
                                        thread_tile<greater(Store / Bytes, 2), greater(Load / Bytes, 2)>,
                                        vector_bytes<Load, Store>, Pipeline>;

constexpr bool has_reading_policy(int element_bytes) { return element_bytes <= 2; }

}  // namespace detail
TILEPOSE_NAMESPACE_END
