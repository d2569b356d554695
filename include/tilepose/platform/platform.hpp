// HIP, CUDA and the CPU emulator behind one interface. Each back end defines:
//
//   TILEPOSE_DEVICE, TILEPOSE_HOST_DEVICE   inline functions for kernels, and for both sides
//   TILEPOSE_DETAIL_SKIP_REST               leaves an unrolled loop, on a condition that holds for all later passes too
//   TILEPOSE_DETAIL_INLINED                 for a long lambda in a kernel, which clang would otherwise optimise twice
//   TILEPOSE_DETAIL_BOUNDS(threads, blocks)  launch bounds. The blocks count only where they were measured
//   TILEPOSE_DETAIL_VENDOR(name)            on a GPU, a name of the runtime. Both spell most alike after the prefix
//   stream_t
//   detail::current_gpu()                   the calling thread's device
//   detail::platform_has_amd_gpus, platform_has_nvidia_gpus   the emulator has both
//   detail::runs_on_amd()                   whether that device is AMD's, on either side
//   detail::launch_kernel(...)              null, or the reason why the launch failed
//   detail::launch_dependent<Kernel>(...), wait_for_earlier_kernels(), signal_later_kernels()
//                                           the same for a kernel that may start early: see kernel/dependent_launch.hpp
//   detail::allow_dynamic_shared(...)       before a launch whose block has over 48 KiB of shared memory in all
//   detail::pinned(value)                   the value, computed once, here, and not again in each branch that uses it
//   detail::for_each_lane(index)            in a 1-D block, the index, fit to search a long list in the arguments
//   detail::whole_words(argument)           the way to read a small struct of narrow members in the arguments
//   detail::end_loads(packets)              all their loads are under way before the thread waits for the first
//   detail::native_vector<8 or 16>          a type that moves in one instruction
//   detail::platform_can_stream, load_streaming(...), store_streaming(...)   for data that the cache need not keep
//   detail::permute_bytes(a, b, selector)   result byte i is byte (selector >> 4 * i) & 7 of b:a
//   detail::word_across(low, high, place)   the four bytes of high:low from byte place % 4 on
//   detail::bits_across(low, high, shift)   the 32 bits of high:low from bit shift % 32 on
//   detail::larger_halves(a, b)             the larger of each pair of unsigned 16-bit halves
//   detail::read_lane<Width>(offer, lane)   the offer of lane `lane` % Width of this thread's group. For a whole wave
//   detail::dynamic_shared_memory()         the launch's shared memory
//   detail::dynamic_shared_address()        of that memory: a multiple of 128 from 0 to 1024
//   detail::shared_at(address)              a pointer into that memory
//   detail::has_async_copy(), start_async_copy(...), wait_for_async_copies()   16 bytes from global to shared memory
//   detail::prefetch(pointer)               a hint to bring global memory into the cache
//   detail::prefetch_sector(pointer)        the same for only the aligned 32 bytes, which must all be the caller's
//   detail::has_transposing_reads(), detail::transposing_read<ElementBytes>(address)   on the GPU that runs this
//   detail::note_access(...), detail::note_shared_storage(...), detail::expect_in_range(...)
//                                           hooks for the emulator's checks
#pragma once

#include "tilepose/platform/gpu.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include "tilepose/platform/emulator.hpp"
#elif defined(TILEPOSE_PLATFORM_CUDA)
#include "tilepose/platform/cuda.hpp"
#else
#include "tilepose/platform/hip.hpp"
#endif

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// This thread's place in a block of any shape.
TILEPOSE_DEVICE unsigned thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

}  // namespace detail

/// The shared memory that the launch asked for, aligned to 16 bytes. It is `extern __shared__ T name[]` in a form that
/// the emulator can compile too.
template <class T>
TILEPOSE_DEVICE T* dynamic_shared() {
  return reinterpret_cast<T*>(detail::dynamic_shared_memory());
}

TILEPOSE_NAMESPACE_END
