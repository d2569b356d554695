// What a call does to its elements, and the kernels that it needs for that.
#pragma once

#include "tilepose/core/request.hpp"
#include "tilepose/device/kernel_table.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Bits move in units. Where rows stay rows, a unit can be wider than the element, which takes more kernels.
enum class units { of_the_element, wider_too };

template <class T>
inline constexpr bool is_vector_sized = is_power_of_two(sizeof(T)) && sizeof(T) <= widest_access;

template <int Bytes, tile_size Size, pipeline Pipeline = pipeline::portable>
using shipped_tile_kernel = folded_tile_kernel<unit<Bytes>, shipped_policy<Bytes, Size, Pipeline>>;

/// Small tiles in the cache are up to a seventh faster in the kernel that takes only a plain batch.
template <int Bytes, bool AnyAxes>
constexpr auto tile_kernels() {
  if constexpr (!is_power_of_two(Bytes) || Bytes > widest_access) {
    return kernel_set<>{};
  } else {
    return kernel_set<tile_kernel<unit<Bytes>, shipped_policy<Bytes, tile_size::small>, edges::whole_vectors>>{} +
           kernels_if<AnyAxes, shipped_tile_kernel<Bytes, tile_size::small>>{} +
           kernel_set<shipped_tile_kernel<Bytes, tile_size::large>>{} +
           kernels_if<platform_has_amd_gpus && has_reading_policy(Bytes),
                      shipped_tile_kernel<Bytes, tile_size::one_wave, pipeline::transposing_reads>>{};
  }
}

/// The kernels for elements that can be parts of a vector. The two for few channels have nothing to gain on the widest.
template <bool Wanted, class Hook>
constexpr auto vector_kernels_if() {
  if constexpr (Wanted) {
    constexpr bool narrow = greater(sizeof(typename Hook::input), sizeof(typename Hook::output)) < widest_access;
    return kernel_set<span_kernel<Hook>, word_kernel<Hook>>{} + kernels_if<narrow, plane_kernel<Hook>>{} +
           kernels_if<(narrow && !Hook::may_read_output), channel_kernel<Hook>>{} +
           kernels_if<Hook::moves_bits && sizeof(typename Hook::input) == 1, byte_kernel<Hook>>{};
  } else {
    return kernel_set<>{};
  }
}

/// For each unit from `Bytes` up that an element of this size needs. An aligned copy always moves the widest.
template <int Bytes, int ElementBytes, int Narrowest, units Units>
constexpr auto unit_kernels() {
  constexpr bool needed =
      Units == units::wider_too || Bytes == Narrowest || Bytes == alignment_of(ElementBytes, widest_access);
  constexpr auto own = vector_kernels_if<needed, move_bits<Bytes>>() +
                       kernels_if<needed || Bytes == widest_access, direct_kernel<move_bits<Bytes>>>{};
  if constexpr (Bytes == widest_access) {
    return own;
  } else {
    return own + unit_kernels<2 * Bytes, ElementBytes, Narrowest, Units>();
  }
}

/// With its types erased.
struct element_work {
  const kernel_table& kernels;
  operation_axes axes = {};
  const void* hook = nullptr;
  status (*check)(const void* hook) = nullptr;  // the operation's own, if it has one
};

template <class Op>
operation_axes axes_of([[maybe_unused]] const Op& op) {
  operation_axes axes;
  if constexpr (is_padding<Op>) {
    axes = {axes_of(op.op).indexed, {true, op.padded_axis}, op.extent};
  } else if constexpr (takes_index<Op>) {
    axes.indexed = {true, op.axis};
  }
  return axes;
}

/// Holds the hook that its element_work points to.
template <class Hook>
class hooked_work : public element_work {
  static_assert(sizeof(launch_turn) + sizeof(span_kernel<Hook>) <= max_argument_bytes,
                "tilepose: this operation is too large for a kernel argument; keep its tables in device memory");
  static constexpr bool can_stage = is_vector_sized<typename Hook::input> && is_vector_sized<typename Hook::output>;
  using set = decltype(vector_kernels_if<can_stage, Hook>() + kernel_set<direct_kernel<Hook>>{});

 public:
  hooked_work(const Hook& own, const operation_axes& named) : element_work{set::table(), named}, hook_(own) {
    hook = &hook_;
    if constexpr (has_check<decltype(hook_.op)>) {
      check = [](const void* erased) -> status { return static_cast<const Hook*>(erased)->op.check(); };
    }
  }
  hooked_work(const hooked_work&) = delete;
  hooked_work& operator=(const hooked_work&) = delete;

 private:
  Hook hook_;
};

template <class In, class Out, units Units, class Op>
auto work_for(const Op& op) {
  static_assert(!std::is_const_v<Out>, "tilepose: the output must not be const");
  [[maybe_unused]] const auto hook = make_hook<In, Out>(op);
  if constexpr (decltype(hook)::moves_bits) {
    constexpr int narrowest = piece_bytes<In>;
    constexpr auto tiles = tile_kernels<sizeof(In), Units == units::wider_too>();
    return element_work{(unit_kernels<narrowest, sizeof(In), narrowest, Units>() + tiles).table()};
  } else {
    return hooked_work(hook, axes_of(op));
  }
}

/// For elements of any size and alignment. The parameter only keeps files that have no such call from compiling it.
template <class Void, int Byte = std::is_void_v<Void> ? 1 : 0>
element_work work_for_raw() {
  return {(unit_kernels<Byte, Byte, Byte, units::wider_too>() + tile_kernels<Byte, true>() +
           tile_kernels<2 * Byte, true>() + tile_kernels<4 * Byte, true>() + tile_kernels<8 * Byte, true>() +
           tile_kernels<16 * Byte, true>())
              .table()};
}

/// Only the tile kernel, with this policy.
template <class T, class Policy>
element_work work_for_policy() {
  return {kernel_set<tile_kernel<T, Policy, edges::masked>>::table()};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
