// The host call for matrices of 4-bit elements.
#pragma once

#include "tilepose/device/launch_tiles.hpp"
#include "tilepose/kernel/nibble_kernel.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// It depends on a parameter, so that only a call instantiates the kernels.
template <class Unused>
struct nibble_policy : same_type<transpose_policy<block_tile<128, 128>, thread_tile<8, 8>, vector_bytes<8, 8>>> {
  static_assert(std::is_void_v<Unused>, "tilepose: batched_transpose_4bit takes no template argument");
};

/// Tiles of twice the width read longer rows. That pays on a large tensor, unless much of them stays empty.
template <class Policy>
status launch_aligned_nibbles(const nibble_matrices& all, tile_work tiles, const call_options& options) {
  constexpr int many_tiles = 8;
  const bool fills_wide_tiles = tiles.across % 2 == 0 || tiles.across > many_tiles;
  if (!fills_wide_tiles || size_of(tiles.input_bytes, options.planning.aim) != tensor_size::large) {
    return launch_tiles(nibble_kernel<Policy, edges::whole_vectors>{all, {}}, tiles, options);
  }
  using wide = transpose_policy<block_tile<Policy::rows, 2 * Policy::cols>, thread_tile<8, 8>, vector_bytes<8, 8>>;
  tiles.across = divide_up(tiles.across, 2);
  return launch_tiles(nibble_kernel<wide, edges::whole_vectors>{all, {}}, tiles, options);
}

template <class Unused = void>
status run_transpose_4bit(const void* in, void* out, const index_list& extents, const call_options& options) {
  using policy = typename nibble_policy<Unused>::type;
  if (extents.size() != 3) {
    return failure(status_code::shape_mismatch,
                   "extents has %zu values; batched_transpose_4bit takes {batch, rows, cols}", extents.size());
  }
  if (status shape = check_extents("extents", extents, 1); !shape.ok() || is_empty(extents)) return shape;
  const nibble_matrices all{static_cast<const std::uint8_t*>(in), static_cast<std::uint8_t*>(out), extents[0],
                            extents[1], extents[2]};
  const index_list bytes{all.bytes()};
  const checked_request memory(argument_of(all.in, &bytes), argument_of(all.out), {0});
  if (!memory.has_work()) return memory.verdict();

  using masked = nibble_kernel<policy, edges::masked>;
  const tile_work tiles{all.batch, divide_up(all.rows, masked::side), divide_up(all.cols, masked::side), in, bytes[0]};
  constexpr int least_tile_elements = masked::side * masked::side / 8;
  if (all.rows * all.cols / (tiles.down * tiles.across) < least_tile_elements) {
    using gather = gather_kernel<policy::store_bytes>;
    return launch_tiles(gather{all, {}}, {divide_up(all.elements(), gather::elements), 1, 1, in, bytes[0]}, options);
  }
  const int out_alignment = row_alignment(bytes[0], policy::store_bytes, options);
  if ((2 * address_of(in) | all.cols) % (2 * policy::load_bytes) == 0 &&
      (2 * address_of(out) | all.rows) % (2 * out_alignment) == 0) {
    return launch_aligned_nibbles<policy>(all, tiles, options);
  }
  return launch_tiles(masked{all, {}}, {all.batch, masked::tiles_down(all.rows), tiles.across, in, bytes[0]}, options);
}

}  // namespace detail

/// out[b][c][r] = in[b][r][c], with `extents` {batch, rows, cols} in elements. Two go to a byte, the first in the low
/// half, packed over the whole batch. A last spare half is written as 0.
///
/// It is a template only so that a file which does not call it does not compile its kernels.
template <class Unused = void>
status batched_transpose_4bit(const void* in, void* out, const index_list& extents, stream_t stream = nullptr) {
  return detail::run_transpose_4bit<Unused>(in, out, extents, detail::call_options(stream));
}

TILEPOSE_DETAIL_COMPACT_END
