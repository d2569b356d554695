// The CUDA back end. The interface is listed in platform.hpp.
#pragma once

#include "tilepose/platform/access.hpp"

#if defined(TILEPOSE_PLATFORM_CUDA)
#include <cuda_runtime.h>

#define TILEPOSE_DEVICE __device__ __forceinline__
#define TILEPOSE_HOST_DEVICE __host__ __device__ __forceinline__
#if defined(__CUDA_ARCH__)
#define TILEPOSE_DETAIL_UNROLL _Pragma("unroll")
#define TILEPOSE_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define TILEPOSE_DETAIL_UNROLL
#define TILEPOSE_DETAIL_NO_UNROLL
#endif
#define TILEPOSE_DETAIL_SKIP_REST break
#define TILEPOSE_DETAIL_INLINED
#define TILEPOSE_DETAIL_VENDOR(name) cuda##name
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define TILEPOSE_DETAIL_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define TILEPOSE_DETAIL_BOUNDS(threads, blocks) __launch_bounds__(threads)
#endif

// Lets a kernel index arrays in its arguments without first copying them to local memory.
#if CUDART_VERSION >= 11070 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700)
#define TILEPOSE_DETAIL_IN_PLACE __grid_constant__
#else
#define TILEPOSE_DETAIL_IN_PLACE
#endif

TILEPOSE_NAMESPACE_BEGIN

using stream_t = cudaStream_t;

namespace detail {

inline gpu current_gpu() {
  int device = 0;
  if (cudaGetDevice(&device) != cudaSuccess) return gpu::unknown;
  return remembered(device, [device] {
    int major = 0;
    const bool known = cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) == cudaSuccess;
    return known && major == 9 ? gpu::sm_90 : gpu::unknown;
  });
}

inline constexpr bool platform_has_amd_gpus = false;
inline constexpr bool platform_has_nvidia_gpus = true;
TILEPOSE_HOST_DEVICE constexpr bool runs_on_amd() { return false; }

/// Takes the launch's own result: cudaGetLastError would consume an earlier error that belongs to the caller.
template <class... Parameters>
const char* launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                          stream_t stream, const Parameters&... arguments) {
  const void* pointers[] = {&arguments..., nullptr};
  const cudaError_t error = cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block,
                                             const_cast<void**>(pointers), shared_bytes, stream);
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
TILEPOSE_DEVICE void wait_for_earlier_kernels() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
TILEPOSE_DEVICE void signal_later_kernels() { asm volatile("griddepcontrol.launch_dependents;" ::: "memory"); }
#else
TILEPOSE_DEVICE void wait_for_earlier_kernels() {}
TILEPOSE_DEVICE void signal_later_kernels() {}
#endif

/// Whether the code that the current device runs for this kernel has that wait. Code for an older target lacks it, also
/// where the driver has compiled it again for a newer GPU. Before CUDA 12.3, a graph cannot hold such a launch.
inline bool has_the_wait(const void* kernel) {
  cudaFuncAttributes code{};
  int driver = 0;
  return cudaFuncGetAttributes(&code, kernel) == cudaSuccess && code.ptxVersion >= 90 &&
         cudaDriverGetVersion(&driver) == cudaSuccess && driver >= 12030;
}

template <auto Kernel, class... Arguments>
const char* launch_dependent(dim3 grid, dim3 block, std::size_t shared_bytes, stream_t stream,
                             const Arguments&... arguments) {
#if CUDART_VERSION >= 12030
  const auto* const kernel = reinterpret_cast<const void*>(Kernel);
  int device = 0;
  if (cudaGetDevice(&device) == cudaSuccess && remembered(device, [=] { return has_the_wait(kernel); })) {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch{grid, block, shared_bytes, stream, &early, 1};
    const void* pointers[] = {&arguments...};
    const cudaError_t error = cudaLaunchKernelExC(&launch, kernel, const_cast<void**>(pointers));
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
  }
#endif
  return launch_kernel(Kernel, grid, block, shared_bytes, stream, arguments...);
}

/// If this fails, so does the launch. It is not remembered, since a reset of the device forgets it.
inline void allow_dynamic_shared(const void* kernel, std::uint32_t bytes) {
  static_cast<void>(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(bytes)));
}

TILEPOSE_DEVICE std::int64_t pinned(std::int64_t value) {
  asm volatile("" : "+l"(value));
  return value;
}

/// With an index that it knows all lanes share, nvcc reads arguments through a small cache that stalls at each miss.
TILEPOSE_DEVICE std::uint32_t for_each_lane(std::uint32_t index) { return index + threadIdx.y; }

template <class T>
TILEPOSE_HOST_DEVICE const T& whole_words(const T& argument) {
  return argument;
}

template <int Bytes>
struct native_vector;
template <>
struct native_vector<8> {
  using type = uint2;
};
template <>
struct native_vector<16> {
  using type = uint4;
};

template <int Bytes, int Count>
TILEPOSE_DEVICE void end_loads(packet<Bytes> (&)[Count]) {}

inline constexpr bool platform_can_stream = false;
template <class Word>
TILEPOSE_DEVICE Word load_streaming(const Word* address);
template <class Word>
TILEPOSE_DEVICE void store_streaming(Word* address, Word word);

TILEPOSE_DEVICE std::uint32_t permute_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t selector) {
  return __byte_perm(a, b, selector);
}

TILEPOSE_DEVICE std::uint32_t word_across(std::uint32_t low, std::uint32_t high, std::uint32_t place) {
  std::uint32_t word;
  asm("prmt.b32.f4e %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(place));
  return word;
}

TILEPOSE_DEVICE std::uint32_t bits_across(std::uint32_t low, std::uint32_t high, std::uint32_t shift) {
  return __funnelshift_r(low, high, shift);
}

TILEPOSE_DEVICE std::uint32_t larger_halves(std::uint32_t a, std::uint32_t b) { return __vmaxu2(a, b); }

template <int Width, int Bytes>
TILEPOSE_DEVICE packet<Bytes> read_lane(packet<Bytes> offer, unsigned lane) {
  TILEPOSE_DETAIL_UNROLL
  for (std::uint32_t& word : offer.words) word = __shfl_sync(0xffffffffU, word, static_cast<int>(lane), Width);
  return offer;
}

TILEPOSE_DEVICE unsigned char* dynamic_shared_memory() {
  extern __shared__ __align__(128) unsigned char tilepose_dynamic_shared[];
  return tilepose_dynamic_shared;
}
TILEPOSE_DEVICE std::uint32_t dynamic_shared_address() {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(dynamic_shared_memory()));
}
/// The base cancels out. __cvta_shared_to_generic would say the same, but it can send nvcc 13 into an endless loop.
TILEPOSE_DEVICE unsigned char* shared_at(std::uint32_t address) {
  return dynamic_shared_memory() + (address - dynamic_shared_address());
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
TILEPOSE_DEVICE constexpr bool has_async_copy() { return true; }
/// No eviction hint: evict_last gains about 2 points, but leaves lines in the cache that slow the next kernels.
TILEPOSE_DEVICE void start_async_copy(std::uint32_t shared, const void* global, fetch how) {
  const std::size_t from = __cvta_generic_to_global(global);
  if (how == fetch::whole_lines) {
    asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(shared), "l"(from));
  } else {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from));
  }
}
TILEPOSE_DEVICE void wait_for_async_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }
#else
TILEPOSE_DEVICE constexpr bool has_async_copy() { return false; }
TILEPOSE_DEVICE void start_async_copy(std::uint32_t, const void*, fetch) {}
TILEPOSE_DEVICE void wait_for_async_copies() {}
#endif

TILEPOSE_DEVICE bool has_transposing_reads() { return false; }
template <int ElementBytes>
TILEPOSE_DEVICE packet<8> transposing_read(const void*) {
  __trap();
  return {};
}

TILEPOSE_DEVICE void prefetch(const void* global) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(global)));
}

/// A plain prefetch brings a whole line.
TILEPOSE_DEVICE void prefetch_sector(const void* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], 32;" ::"l"(__cvta_generic_to_global(global) & ~std::size_t{31}));
#else
  prefetch(global);
#endif
}

TILEPOSE_DEVICE void note_access(access, const void*, int) {}
TILEPOSE_DEVICE void note_shared_storage(void*, std::size_t) {}
TILEPOSE_HOST_DEVICE void expect_in_range(bool, const char*) {}

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
