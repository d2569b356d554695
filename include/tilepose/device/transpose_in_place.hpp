// The host call that transposes a batch of matrices where it lies.
#pragma once

#include "tilepose/device/permute.hpp"
#include "tilepose/device/tiled_in_place.hpp"
#include "tilepose/kernel/in_place/ragged_square_kernel.hpp"
#include "tilepose/kernel/in_place/square_kernel.hpp"
#include "tilepose/plan/in_place_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

template <class Kernel>
status launch_squares(void* data, const matrix_batch& all, const call_options& options) {
  constexpr int side = Kernel::tile_side;
  const std::int64_t blocks_ahead = options.planning.aim.square_ahead_bytes / (2 * side * side * all.element_bytes);
  const tile_pairs pairs{static_cast<unsigned char*>(data), all.count, all.rows,
                         static_cast<std::uint32_t>(divide_up(all.rows, side)),
                         static_cast<std::uint32_t>(blocks_ahead)};
  return launch_tiles(Kernel{pairs, {}}, {all.count, pairs.grid_rows(), pairs.grid_cols(), data, all.bytes(), false},
                      options);
}

template <int Bytes, int Unit>
status run_squares(void* data, const matrix_batch& all, const call_options& options) {
  if constexpr (is_power_of_two(Bytes)) {
    if ((address_of(data) | all.cols * Bytes) % widest_access == 0)
      return launch_squares<square_kernel<Bytes>>(data, all, options);
  }
  return launch_squares<ragged_square_kernel<Bytes, Unit>>(data, all, options);
}

template <int Bytes, int Unit>
status run_whole(void* data, const matrix_batch& all, const call_options& options) {
  const whole_plan plan = plan_whole(all, options.planning);
  const whole_kernel<Bytes, Unit> kernel{static_cast<unsigned char*>(data),
                                         all.bytes(),
                                         static_cast<std::uint32_t>(plan.block_bytes),
                                         fast_divisor::of(all.rows),
                                         fast_divisor::of(all.cols),
                                         swizzle_for(all),
                                         plan.walk,
                                         static_cast<std::uint32_t>(plan.blocks_ahead),
                                         {}};
  return launch_tiles(kernel, {divide_up(all.bytes(), plan.block_bytes), 1, 1, data, all.bytes()}, options,
                      plan.threads, static_cast<std::uint32_t>(whole_shared_bytes(plan.block_bytes)));
}

/// A few matrices at a time are copied to the workspace, and transposed back while the cache still has them.
inline status run_staged(const matrix_batch& all, unsigned char* data, unsigned char* workspace, std::int64_t room,
                         const kernel_table& kernels, call_options options) {
  tuning& aim = options.planning.aim;
  const std::int64_t elements = all.rows * all.cols, one = all.matrix_bytes();
  const std::int64_t together = lesser(greater((aim.staged_bytes + one / 2) / one, 1), room / one);
  // Out of the cache, aligned rows are fastest in the tiles of a large tensor.
  if ((all.rows | all.cols) * all.element_bytes % written_sector == 0)
    aim.medium_bytes = lesser(aim.medium_bytes, aim.staged_bytes / 2);
  part_mover move{kernels, static_cast<int>(all.element_bytes), options};
  for (std::int64_t first = 0; first < all.count && move.result.ok(); first += together) {
    const std::int64_t count = lesser(together, all.count - first);
    const std::int64_t begin = first * one;
    // A copy of whole sectors is the fastest, so it takes a few bytes of the neighbours along.
    const std::int64_t lead = lesser(begin, start_of(data + begin) % written_sector);
    const std::int64_t length = lesser(round_up(lead + count * one, written_sector), all.bytes() - (begin - lead));
    move.copy(data + (begin - lead), workspace, length);
    move(workspace + lead, data + begin,
         {{count, elements, elements}, {all.rows, all.cols, 1}, {all.cols, 1, all.rows}});
  }
  return move.result;
}

/// The kernels for one element type, with that type erased.
struct in_place_kernels {
  int element_bytes, alignment;
  status (*squares)(void*, const matrix_batch&, const call_options&);
  status (*whole)(void*, const matrix_batch&, const call_options&);
  relay_launcher relay;
  const kernel_table& moves;
};

template <class T>
in_place_kernels in_place_kernels_for() {
  static_assert(!std::is_const_v<T>, "tilepose: a tensor that is transposed in place must not be const");
  static_assert(moves_as_bits<T>, "tilepose: the element type must be trivially copyable");
  static_assert(sizeof(T) <= widest_access, "tilepose: transpose_in_place takes elements of 1 to 16 bytes");
  constexpr int unit = alignment_of(alignof(T), bank_bytes);
  return {sizeof(T),
          alignof(T),
          run_squares<sizeof(T), unit>,
          run_whole<sizeof(T), unit>,
          launch_relay<unit>,
          permute_work<T, T>().kernels};
}

inline status check_workspace(const void* data, const matrix_batch& all, const void* workspace, std::size_t bytes,
                              std::int64_t needed) {
  if (bytes < static_cast<std::size_t>(needed)) {
    return failure(status_code::shape_mismatch, "workspace_bytes is %zu, but these extents need %lld bytes", bytes,
                   printable(needed));
  }
  if (workspace == nullptr) {
    if (needed == 0) return {};
    return failure(status_code::null_pointer, "workspace is a null pointer, but these extents need %lld bytes",
                   printable(needed));
  }
  const byte_range given{address_of(workspace), address_of(workspace) + lesser(bytes, ~address_of(workspace))};
  if (!given.meets({address_of(data), address_of(data) + all.bytes()})) return {};
  return failure(status_code::buffers_overlap,
                 "workspace overlaps data (they are at %p and %p); these extents need %lld bytes apart from it",
                 workspace, data, printable(needed));
}

inline status run_in_place(void* data, const index_list& extents, void* workspace, std::size_t workspace_bytes,
                           const in_place_kernels& kernels, const call_options& options) {
  if (status shape = check_in_place_extents(extents, kernels.element_bytes); !shape.ok() || is_empty(extents))
    return shape;
  if (status pointer = check_pointer("data", data, kernels.alignment); !pointer.ok()) return pointer;
  const matrix_batch all{extents[0], extents[1], extents[2], kernels.element_bytes};
  const plan_options& planning = options.planning;
  const std::int64_t needed = needed_workspace(all, planning.small_workspace_bytes);
  if (status given = check_workspace(data, all, workspace, workspace_bytes, needed); !given.ok()) return given;

  if (all.moves_nothing()) return {};
  const std::int64_t shared_bytes = lesser(planning.small_workspace_bytes, largest_shared_bytes(planning.target));
  if (whole_shared_bytes(all.matrix_bytes()) <= shared_bytes) return kernels.whole(data, all, options);
  if (all.rows == all.cols) return kernels.squares(data, all, options);

  constexpr std::size_t most_room = std::size_t{1} << 40;
  const std::int64_t room = static_cast<std::int64_t>(lesser(workspace_bytes, most_room)) - workspace_slack;
  auto* const aligned = static_cast<unsigned char*>(workspace) + (0 - address_of(workspace)) % workspace_alignment;
  auto* const first = static_cast<unsigned char*>(data);
  if (all.matrix_bytes() <= room) return run_staged(all, first, aligned, room, kernels.moves, options);

  const in_place_tiling tiling = tiling_for(all, room);
  part_mover move{kernels.moves, kernels.element_bytes, options, all.rows > all.cols};
  for (std::int64_t i = 0; i < all.count && move.result.ok(); ++i)
    run_tiled(tiling, first + i * all.matrix_bytes(), aligned, move, kernels.relay);
  return move.result;
}

}  // namespace detail

/// The workspace that transpose_in_place needs on any device: none for squares, and otherwise at most the larger of
/// 32 MiB and 2% of the tensor. It is 0 for extents that the call refuses.
template <class T>
std::size_t in_place_workspace_bytes(const index_list& extents) {
  if (!detail::check_in_place_extents(extents, sizeof(T)).ok()) return 0;
  return detail::needed_workspace({extents[0], extents[1], extents[2], sizeof(T)}, detail::small_workspace_bytes);
}

/// Makes `data`, which is dense with `extents` {batch, rows, cols}, the batch of its matrices' transposes. `workspace`
/// is device memory of any alignment, which the call uses until its work on the stream has ended. More than it needs
/// can make a large matrix faster.
template <class T>
status transpose_in_place(T* data, const index_list& extents, void* workspace, std::size_t workspace_bytes,
                          stream_t stream = nullptr) {
  return detail::run_in_place(data, extents, workspace, workspace_bytes, detail::in_place_kernels_for<T>(),
                              detail::call_options(stream));
}

TILEPOSE_DETAIL_COMPACT_END
