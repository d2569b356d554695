// The kernels that pieces can share, and how a plan for one becomes a record of a piece_list.
#pragma once

#include "tilepose/device/launch_tiles.hpp"
#include "tilepose/kernel/piece_kernel.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// With 32-bit places, a record of up to three axes leaves room for 32 pieces.
template <class Hook, int Items>
struct kernel_traits<direct_kernel<Hook, short_walk, Items>> {
  static constexpr kernel_spec spec() { return kernel_traits<direct_kernel<Hook>>::spec(Items); }

  static direct_kernel<Hook, short_walk, Items> bind(const launch_plan& plan, const operands& on) {
    const auto narrow = [](std::int64_t step) { return static_cast<std::int32_t>(step); };
    const auto& [threads, prefetches_output, items, walk] = plan.direct.plan;
    direct_kernel<Hook, short_walk, Items> kernel;
    kernel.in = on.input(plan);
    kernel.out = on.output(plan);
    kernel.plan.threads = threads;
    kernel.plan.prefetches_output = prefetches_output;
    kernel.plan.items = {items.axis,  items.extent,          items.per_digit,
                         items.apart, narrow(items.in_step), narrow(items.out_step)};
    kernel.plan.walk.resize(walk.count);
    for (int k = 0; k < walk.count; ++k) {
      const walk_axis<std::int64_t>& axis = walk.axes[k];
      kernel.plan.walk.axes[k] = {fast_divisor::of(axis.radix.value), narrow(axis.in_step), narrow(axis.out_step)};
    }
    return kernel;
  }
};

template <int Bytes>
struct kernel_traits<fitted_kernel<Bytes>> {
  static constexpr kernel_spec spec() { return spec_with_hook<move_bits<Bytes>>(kernel_kind::fitted, fitted_threads); }

  static fitted_kernel<Bytes> bind(const launch_plan& plan, const operands& on) {
    return {on.input(plan), on.output(plan), plan.fitted.plan};
  }
};

/// Where the part of a kernel object ends that a block reads.
inline const void* end_of_use(const short_walk& walk) { return walk.axes + greater(walk.count, short_walk::unrolled); }
template <class Hook, int Items>
const void* end_of_use(const direct_kernel<Hook, short_walk, Items>& kernel) {
  return end_of_use(kernel.plan.walk);
}
template <class Hook, int Crowd>
const void* end_of_use(const word_kernel<Hook, Crowd>& kernel) {
  return end_of_use(kernel.plan.grid);
}
template <int Bytes>
const void* end_of_use(const fitted_kernel<Bytes>& kernel) {
  return end_of_use(kernel.plan.grid);
}
template <class T, class Policy>
const void* end_of_use(const tile_kernel<T, Policy, edges::whole_vectors>& kernel) {
  return &kernel + 1;
}

struct piece_record {
  std::uint32_t size;  // in words
  std::uint64_t words[64];
};

struct piece_functions {
  void (*record)(const launch_plan& plan, const operands& on, piece_record& record);
  std::uint32_t room;
  status (*launch)(const piece_list& pieces, const std::uint64_t* records, const tile_work& work,
                   const call_options& options);

  template <class Kernel>
  static constexpr piece_functions of() {
    static_assert(sizeof(Kernel) <= sizeof piece_record::words && alignof(Kernel) <= alignof(std::uint64_t));
    static_assert(sizeof(launch_turn) + sizeof(piece_kernel<Kernel>) <= max_argument_bytes);
    return {record_of<Kernel>, room_for_records<Kernel>, launch_all<Kernel>};
  }

 private:
  template <class Kernel>
  static void record_of(const launch_plan& plan, const operands& on, piece_record& record) {
    const Kernel kernel = kernel_traits<Kernel>::bind(plan, on);
    const std::size_t bytes = address_of(end_of_use(kernel)) - address_of(&kernel);
    record.size = static_cast<std::uint32_t>(divide_up(bytes, sizeof record.words[0]));
    __builtin_memcpy(record.words, &kernel, bytes);
  }

  template <class Kernel>
  static status launch_all(const piece_list& pieces, const std::uint64_t* records, const tile_work& work,
                           const call_options& options) {
    piece_kernel<Kernel> kernel;
    kernel.pieces = pieces;
    __builtin_memcpy(kernel.records, records, sizeof *records * pieces.count * pieces.record_words);
    return launch_tiles(kernel, work, options);
  }
};

struct piece_tables {
  static constexpr int tile_kernels = 10;  // they come last
  const table_with<piece_functions>& shared;
  const kernel_table& alone;
};

/// Pieces that share a launch, with their slots dealt.
struct piece_launch {
  int kernel;  // its number among the shared ones
  std::uint32_t rounds, slots;
  std::int64_t bytes;
  byte_range input;
  piece_list pieces;
  std::uint64_t records[piece_list::most_words];

  [[nodiscard]] status run(const piece_tables& tables, const call_options& options) const {
    const bool is_dense = input.end - input.begin < static_cast<std::uintptr_t>(2 * bytes);
    const tile_work work{rounds, slots, 1, reinterpret_cast<const void*>(input.begin), bytes, is_dense};
    const status launched = tables.shared.functions[kernel].launch(pieces, records, work, options);
    if (options.description != nullptr) append(options.description->last, name_of(tables.shared.specs[kernel].kind));
    return launched;
  }
};

/// A thread pays for finding its piece and reading the record, so it gets more narrow elements than usual.
constexpr int piece_items(int bytes) { return bytes > bank_bytes ? direct_items(bytes) : 16; }

template <int Bytes, tile_size Size>
using plain_tile_kernel = tile_kernel<unit<Bytes>, shipped_policy<Bytes, Size>, edges::whole_vectors>;

template <int... Bytes>
using shared_kernels =
    kernel_set<direct_kernel<move_bits<Bytes>, short_walk, piece_items(Bytes)>..., fitted_kernel<Bytes>...,
               word_kernel<move_bits<Bytes>>..., plain_tile_kernel<Bytes, tile_size::small>...,
               plain_tile_kernel<Bytes, tile_size::large>...>;

/// For elements of any size and alignment. The parameter is void, and keeps files without such a call from compiling
/// it.
template <class Void>
piece_tables tables_for_pieces() {
  constexpr int byte = std::is_void_v<Void> ? 1 : 0;
  using shared = shared_kernels<byte, 2 * byte, 4 * byte, 8 * byte, 16 * byte>;
  return {shared::template table<piece_functions>(), work_for_raw<Void>().kernels};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
