// Launching kernels, on any platform.
#pragma once

#include <type_traits>

#include "tilepose/core/arithmetic.hpp"
#include "tilepose/core/status.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Runs a kernel that is a function object. One without a `storage` type has no static shared memory.
template <class Kernel, class... More>
TILEPOSE_DEVICE void run_with_storage(const Kernel& kernel, const More&... more) {
  if constexpr (std::is_void_v<typename Kernel::storage>) {
    kernel(more...);
  } else {
    __shared__ typename Kernel::storage shared;
    note_shared_storage(&shared, sizeof shared);
    kernel(shared, more...);
  }
}

/// The entry point for tilepose::launch.
template <class Kernel>
__global__ void __launch_bounds__(Kernel::threads) kernel_entry(TILEPOSE_DETAIL_IN_PLACE const Kernel kernel) {
  run_with_storage(kernel);
}

/// A kernel may ask for few enough registers that so many of its largest blocks fit on a multiprocessor.
template <class Kernel, class = void>
inline constexpr int least_resident_blocks = 0;
template <class Kernel>
inline constexpr int least_resident_blocks<Kernel, std::void_t<decltype(Kernel::least_resident_blocks)>> =
    Kernel::least_resident_blocks;

/// The entry point for the host calls, whose kernels wait for their turn.
template <class Kernel>
__global__ void TILEPOSE_DETAIL_BOUNDS(Kernel::threads, least_resident_blocks<Kernel>)
    dependent_entry(const launch_turn argument, TILEPOSE_DETAIL_IN_PLACE const Kernel kernel) {
  const launch_turn& turn = whole_words(argument);
  turn.prefetch_input();
  run_with_storage(kernel, turn);
}

inline status launch_result(const char* error) {
  return error == nullptr ? status() : failure(status_code::launch_failed, "the kernel launch failed: %s", error);
}

template <class Kernel>
const void* entry_of() {
  void (*const entry)(launch_turn, Kernel) = dependent_entry<Kernel>;
  return reinterpret_cast<const void*>(entry);
}

}  // namespace detail

/// `kernel<<<grid, block, 0, stream>>>(arguments...)`, in a form that the emulator can compile too.
template <class... Parameters>
status launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, stream_t stream,
              const detail::same_as<Parameters>&... arguments) {
  return detail::launch_result(detail::launch_kernel(kernel, grid, block, 0, stream, arguments...));
}

/// The same with dynamic shared memory: `kernel<<<grid, block, shared_bytes, stream>>>(arguments...)`.
template <class... Parameters>
status launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes, stream_t stream,
              const detail::same_as<Parameters>&... arguments) {
  return detail::launch_result(detail::launch_kernel(kernel, grid, block, shared_bytes, stream, arguments...));
}

/// Launches a batched_transpose_kernel. Its arguments are not checked.
template <class Kernel, class = typename Kernel::storage>
status launch(const Kernel& kernel, stream_t stream = nullptr) {
  if (kernel.blocks() == 0) return {};
  if (kernel.blocks() < 0 || kernel.blocks() > detail::max_blocks(Kernel::threads)) {
    return detail::failure(status_code::launch_failed, "%lld blocks of %d threads do not fit in one launch",
                           static_cast<long long>(kernel.blocks()), Kernel::threads);
  }
  return launch(detail::kernel_entry<Kernel>, static_cast<unsigned>(kernel.blocks()), Kernel::threads, stream, kernel);
}

TILEPOSE_NAMESPACE_END
