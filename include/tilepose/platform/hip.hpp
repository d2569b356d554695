// The HIP back end, written to what ROCm 5.2 to 7 have in common. The interface is listed in platform.hpp.
#pragma once

#include "tilepose/platform/access.hpp"

#if defined(TILEPOSE_PLATFORM_HIP)
#include <hip/hip_runtime.h>

#define TILEPOSE_DEVICE __device__ inline __attribute__((always_inline))
#define TILEPOSE_HOST_DEVICE __host__ __device__ inline __attribute__((always_inline))
#define TILEPOSE_DETAIL_UNROLL _Pragma("unroll")
#define TILEPOSE_DETAIL_SKIP_REST continue  // hipcc 5.2 cannot unroll a loop with a break
#define TILEPOSE_DETAIL_NO_UNROLL _Pragma("unroll 1")
#define TILEPOSE_DETAIL_IN_PLACE
#define TILEPOSE_DETAIL_BOUNDS(threads, blocks) __launch_bounds__(threads)
#define TILEPOSE_DETAIL_INLINED __attribute__((always_inline))
#define TILEPOSE_DETAIL_VENDOR(name) hip##name

TILEPOSE_NAMESPACE_BEGIN

using stream_t = hipStream_t;

namespace detail {

inline gpu current_gpu() {
  int device = 0;
  if (hipGetDevice(&device) != hipSuccess) return gpu::unknown;
  return remembered(device, [device] {
    hipDeviceProp_t properties{};
    if (hipGetDeviceProperties(&properties, device) != hipSuccess) return gpu::unknown;
    return gpu_from_name(properties.gcnArchName);
  });
}

inline constexpr bool platform_has_amd_gpus = true;
inline constexpr bool platform_has_nvidia_gpus = false;
TILEPOSE_HOST_DEVICE constexpr bool runs_on_amd() { return true; }

/// Takes the launch's own result: hipGetLastError would consume an earlier error that belongs to the caller.
template <class... Parameters>
const char* launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                          stream_t stream, const Parameters&... arguments) {
  const void* pointers[] = {&arguments..., nullptr};
  const hipError_t error = hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block,
                                           const_cast<void**>(pointers), shared_bytes, stream);
  return error == hipSuccess ? nullptr : hipGetErrorString(error);
}

// HIP has no dependent launch: a kernel starts when the earlier ones have finished.
TILEPOSE_DEVICE void wait_for_earlier_kernels() {}
TILEPOSE_DEVICE void signal_later_kernels() {}

template <auto Kernel, class... Arguments>
const char* launch_dependent(dim3 grid, dim3 block, std::size_t shared_bytes, stream_t stream,
                             const Arguments&... arguments) {
  return launch_kernel(Kernel, grid, block, shared_bytes, stream, arguments...);
}

inline void allow_dynamic_shared(const void*, std::uint32_t) {}

TILEPOSE_DEVICE std::int64_t pinned(std::int64_t value) { return value; }

TILEPOSE_DEVICE std::uint32_t for_each_lane(std::uint32_t index) { return index; }

/// clang fetches a narrow member of a kernel's arguments with a vector load, which costs a trip to memory.
template <class T>
TILEPOSE_HOST_DEVICE T whole_words(const T& argument) {
  auto all = __builtin_bit_cast(packet<sizeof(T)>, argument);
#if defined(__HIP_DEVICE_COMPILE__)
  TILEPOSE_DETAIL_UNROLL
  for (std::uint32_t& word : all.words) {
    asm("" : "+v"(word));
    word = __builtin_amdgcn_readfirstlane(word);
  }
#endif
  return __builtin_bit_cast(T, all);
}

template <int Bytes>
struct native_vector {
  using type __attribute__((ext_vector_type(Bytes / 4))) = std::uint32_t;
};

/// To save registers, clang would put off some loads until others have arrived. It would also move what uses a vector
/// up into the branch that loads it, and wait there. So nothing may cross this point, and each vector is needed whole.
template <int Bytes, int Count>
TILEPOSE_DEVICE void end_loads(packet<Bytes> (&loaded)[Count]) {
#if __has_builtin(__builtin_amdgcn_sched_barrier)
  __builtin_amdgcn_sched_barrier(0);
#endif
  TILEPOSE_DETAIL_UNROLL
  for (packet<Bytes>& each : loaded) {
    if constexpr (Bytes <= 4) {
      asm("" : "+v"(each.words[0]));
    } else if constexpr (Bytes == 8 || Bytes == 16) {
      auto vector = __builtin_bit_cast(typename native_vector<Bytes>::type, each);
      asm("" : "+v"(vector));
      each = __builtin_bit_cast(packet<Bytes>, vector);
    }
  }
}

// The empty statements keep clang from merging these with the plain accesses in the other branch of a choice.
template <class Word>
TILEPOSE_DEVICE Word load_streaming(const Word* address) {
  asm volatile("");
  const Word word = __builtin_nontemporal_load(address);
  asm volatile("");
  return word;
}
template <class Word>
TILEPOSE_DEVICE void store_streaming(Word* address, Word word) {
  asm volatile("");
  __builtin_nontemporal_store(word, address);
  asm volatile("");
}
inline constexpr bool platform_can_stream = true;

TILEPOSE_DEVICE std::uint32_t permute_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t selector) {
  // v_perm_b32 takes a byte, not a nibble, per choice, and its second operand is the low word.
  const std::uint32_t spread =
      (selector & 0x7) | (selector & 0x70) << 4 | (selector & 0x700) << 8 | (selector & 0x7000) << 12;
  return __builtin_amdgcn_perm(b, a, spread);
}

TILEPOSE_DEVICE std::uint32_t word_across(std::uint32_t low, std::uint32_t high, std::uint32_t place) {
  return __builtin_amdgcn_alignbyte(high, low, place % 4);
}

TILEPOSE_DEVICE std::uint32_t bits_across(std::uint32_t low, std::uint32_t high, std::uint32_t shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}

TILEPOSE_DEVICE std::uint32_t larger_halves(std::uint32_t a, std::uint32_t b) {
  using halves = std::uint16_t __attribute__((ext_vector_type(2)));
  return __builtin_bit_cast(std::uint32_t,
                            __builtin_elementwise_max(__builtin_bit_cast(halves, a), __builtin_bit_cast(halves, b)));
}

template <int Width, int Bytes>
TILEPOSE_DEVICE packet<Bytes> read_lane(packet<Bytes> offer, unsigned lane) {
  TILEPOSE_DETAIL_UNROLL
  for (std::uint32_t& word : offer.words) word = __shfl(word, static_cast<int>(lane % Width), Width);
  return offer;
}

TILEPOSE_DEVICE unsigned char* dynamic_shared_memory() {
  extern __shared__ __attribute__((aligned(128))) unsigned char tilepose_dynamic_shared[];
  return tilepose_dynamic_shared;
}
TILEPOSE_DEVICE std::uint32_t dynamic_shared_address() { return 0; }
TILEPOSE_DEVICE unsigned char* shared_at(std::uint32_t address) { return dynamic_shared_memory() + address; }

TILEPOSE_DEVICE constexpr bool has_async_copy() { return false; }
TILEPOSE_DEVICE void start_async_copy(std::uint32_t, const void*, fetch) {}
TILEPOSE_DEVICE void wait_for_async_copies() {}

#if defined(__gfx950__)
TILEPOSE_DEVICE bool has_transposing_reads() { return true; }

template <int ElementBytes>
TILEPOSE_DEVICE packet<8> transposing_read(const void* address) {
  using shorts = short __attribute__((ext_vector_type(4)));
  using ints = int __attribute__((ext_vector_type(2)));
  // Only a C-style cast may change a pointer's address space.
  if constexpr (ElementBytes == 2) {
    const shorts read = __builtin_amdgcn_ds_read_tr16_b64_v4i16((__attribute__((address_space(3))) shorts*)address);
    return __builtin_bit_cast(packet<8>, read);
  } else {
    const ints read = __builtin_amdgcn_ds_read_tr8_b64_v2i32((__attribute__((address_space(3))) ints*)address);
    return __builtin_bit_cast(packet<8>, read);
  }
}
#else
TILEPOSE_DEVICE bool has_transposing_reads() { return false; }

template <int ElementBytes>
TILEPOSE_DEVICE packet<8> transposing_read(const void*) {
  __builtin_trap();
}
#endif

TILEPOSE_DEVICE void prefetch(const void*) {}
TILEPOSE_DEVICE void prefetch_sector(const void*) {}

TILEPOSE_DEVICE void note_access(access, const void*, int) {}
TILEPOSE_DEVICE void note_shared_storage(void*, std::size_t) {}
TILEPOSE_HOST_DEVICE void expect_in_range(bool, const char*) {}

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
