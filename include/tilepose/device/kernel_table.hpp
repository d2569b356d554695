// From a list of kernel types to a table that plain functions can use. All that names a kernel is a template, so a
// file compiles only the kernels in the tables that its calls ask for.
#pragma once

#include "tilepose/device/launch.hpp"
#include "tilepose/device/lean_kernels.hpp"
#include "tilepose/kernel/span/span_kernel.hpp"
#include "tilepose/plan/launch_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// All that a plan leaves open.
struct operands {
  const void* in;
  void* out;
  const void* hook;  // of the type that the table's kernels take

  template <class T = unsigned char>
  [[nodiscard]] const T* input(const launch_plan& plan) const {
    return reinterpret_cast<const T*>(base_of(in) + plan.in_start);
  }
  template <class T = unsigned char>
  [[nodiscard]] T* output(const launch_plan& plan) const {
    return reinterpret_cast<T*>(base_of(out) + plan.out_start);
  }
  [[nodiscard]] byte_range readable(const launch_plan& plan) const {
    return {base_of(in) + plan.spans.readable.begin, base_of(in) + plan.spans.readable.end};
  }
  template <class Hook>
  [[nodiscard]] Hook hook_as() const {
    if constexpr (Hook::moves_bits) {
      return {};
    } else {
      return *static_cast<const Hook*>(hook);
    }
  }
};

/// Each kind of kernel says here what the planner should know of it, and how a plan becomes its arguments.
template <class Kernel>
struct kernel_traits;

template <class T, class Policy>
constexpr kernel_spec spec_with_policy(edges edge, bool folds) {
  kernel_spec found{kernel_kind::tile, sizeof(T), Policy::threads};
  found.static_shared_bytes = sizeof(typename block_transpose<T, Policy>::storage);
  found.tile = {Policy::rows,
                Policy::cols,
                Policy::rows_per_thread,
                Policy::cols_per_thread,
                Policy::load_bytes,
                Policy::store_bytes,
                Policy::exchange,
                edge,
                folds};
  return found;
}

template <class T, class Policy, edges Edges>
struct kernel_traits<tile_kernel<T, Policy, Edges>> {
  static constexpr kernel_spec spec() { return spec_with_policy<T, Policy>(Edges, false); }

  static tile_kernel<T, Policy, Edges> bind(const launch_plan& plan, const operands& on) {
    const tile_plan& tiles = plan.tiles;
    const walk_axis<std::int64_t>& batch = tiles.grid.axes[2];
    return {{on.input<T>(plan), tiles.rows, tiles.cols, tiles.in_stride},
            {on.output<T>(plan), tiles.cols, tiles.rows, tiles.out_stride},
            batch.radix.value,
            batch.in_step,
            batch.out_step};
  }
};

template <class T, class Policy>
struct kernel_traits<folded_tile_kernel<T, Policy>> {
  static constexpr kernel_spec spec() { return spec_with_policy<T, Policy>(edges::whole_vectors, true); }

  static folded_tile_kernel<T, Policy> bind(const launch_plan& plan, const operands& on) {
    return {on.input<T>(plan), on.output<T>(plan), plan.tiles};
  }
};

template <class Hook>
constexpr kernel_spec spec_with_hook(kernel_kind kind, int threads) {
  kernel_spec found{kind, sizeof(typename Hook::input), threads};
  found.moves_bits = Hook::moves_bits;
  found.needs_coordinates = Hook::needs_coordinates;
  found.can_rotate = can_rotate<Hook>;
  return found;
}

template <class Hook>
struct kernel_traits<span_kernel<Hook>> {
  static constexpr kernel_spec spec() { return spec_with_hook<Hook>(kernel_kind::span, max_span_threads); }

  static span_kernel<Hook> bind(const launch_plan& plan, const operands& on) {
    const span_launch& spans = plan.spans;
    span_kernel<Hook> kernel{on.hook_as<Hook>(), on.input(plan), on.output(plan), on.readable(plan), spans.plan, {}};
    if constexpr (Hook::needs_coordinates) kernel.extra = spans.coordinates;
    if constexpr (Hook::moves_bits) kernel.extra = spans.shortcuts;
    return kernel;
  }
};

template <class Hook>
struct kernel_traits<byte_kernel<Hook>> {
  static constexpr kernel_spec spec() { return spec_with_hook<Hook>(kernel_kind::byte, byte_kernel<Hook>::threads); }

  static byte_kernel<Hook> bind(const launch_plan& plan, const operands& on) {
    return {on.input(plan), on.output(plan), on.readable(plan), plan.spans.plan, plan.spans.patches};
  }
};

template <class Hook>
struct kernel_traits<direct_kernel<Hook>> {
  static constexpr kernel_spec spec(int items = direct_kernel<Hook>::items) {
    kernel_spec found = spec_with_hook<Hook>(kernel_kind::direct, direct_threads);
    found.items = items;
    return found;
  }

  static direct_kernel<Hook> bind(const launch_plan& plan, const operands& on) {
    direct_kernel<Hook> kernel{on.input(plan), on.output(plan), plan.direct.plan, on.hook_as<Hook>(), {}};
    if constexpr (Hook::needs_coordinates) kernel.coordinates = plan.direct.coordinates;
    return kernel;
  }
};

/// For the kernels that move a batch of matrices through a hook. `Launch` is their member of a launch_plan.
template <class Kernel, class Hook, kernel_kind Kind, auto Launch>
struct matrix_kernel_traits {
  static constexpr kernel_spec spec() {
    kernel_spec found = spec_with_hook<Hook>(Kind, Kernel::threads);
    if constexpr (!std::is_void_v<typename Kernel::storage>)
      found.static_shared_bytes = sizeof(typename Kernel::storage);
    return found;
  }

  static Kernel bind(const launch_plan& plan, const operands& on) {
    Kernel kernel{on.input(plan), on.output(plan), (plan.*Launch).plan, on.hook_as<Hook>(), {}};
    if constexpr (Hook::indexed) kernel.steps = (plan.*Launch).steps;
    return kernel;
  }
};

template <class Hook, int Crowd>
struct kernel_traits<word_kernel<Hook, Crowd>>
    : matrix_kernel_traits<word_kernel<Hook, Crowd>, Hook, kernel_kind::word, &launch_plan::words> {};
template <class Hook>
struct kernel_traits<channel_kernel<Hook>>
    : matrix_kernel_traits<channel_kernel<Hook>, Hook, kernel_kind::channel, &launch_plan::channels> {};
template <class Hook>
struct kernel_traits<plane_kernel<Hook>>
    : matrix_kernel_traits<plane_kernel<Hook>, Hook, kernel_kind::plane, &launch_plan::planes> {};

/// Runs a plan that was made for this kernel.
template <class Kernel>
status run_plan(const launch_plan& plan, const operands& on, stream_t stream) {
  constexpr int static_bytes = kernel_traits<Kernel>::spec().static_shared_bytes;
  if (static_bytes > 0 && static_bytes + plan.dynamic_shared_bytes > max_shared_bytes) {
    allow_dynamic_shared(entry_of<Kernel>(), plan.dynamic_shared_bytes);
  }
  const early_start early{reinterpret_cast<const unsigned char*>(base_of(on.in) + plan.overlap.input_start),
                          plan.overlap.early_lines, plan.overlap.first_signalling_block};
  const launch_turn turn = launch_turn::of(early, plan.deal);
  return launch_result(launch_dependent<dependent_entry<Kernel>>(static_cast<unsigned>(plan.blocks), plan.threads,
                                                                 plan.dynamic_shared_bytes, stream, turn,
                                                                 kernel_traits<Kernel>::bind(plan, on)));
}

struct kernel_functions {
  status (*run)(const launch_plan& plan, const operands& on, stream_t stream);
  const void* (*entry)();  // for asking the runtime about the kernel

  template <class Kernel>
  static constexpr kernel_functions of() {
    return {run_plan<Kernel>, entry_of<Kernel>};
  }
};

template <class Functions>
struct table_with : kernel_list {
  const Functions* functions;
};
using kernel_table = table_with<kernel_functions>;

template <class Functions, class... Kernels>
const table_with<Functions>& table_of() {
  static constexpr kernel_spec specs[] = {kernel_traits<Kernels>::spec()...};
  static const Functions functions[] = {Functions::template of<Kernels>()...};
  static const table_with<Functions> all{{specs, sizeof...(Kernels)}, functions};
  return all;
}

template <class... Kernels>
struct kernel_set {
  template <class... More>
  constexpr kernel_set<Kernels..., More...> operator+(kernel_set<More...>) const {
    return {};
  }

  /// For the calling thread's device. Only the emulator compiles both vendors' forms.
  template <class Functions = kernel_functions>
  static const table_with<Functions>& table() {
    if constexpr (!platform_has_nvidia_gpus) {
      return table_of<Functions, lean_form<Kernels>...>();
    } else if constexpr (!platform_has_amd_gpus) {
      return table_of<Functions, Kernels...>();
    } else {
      return runs_on_amd() ? table_of<Functions, lean_form<Kernels>...>() : table_of<Functions, Kernels...>();
    }
  }
};

template <bool Wanted, class... Kernels>
using kernels_if = std::conditional_t<Wanted, kernel_set<Kernels...>, kernel_set<>>;

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
