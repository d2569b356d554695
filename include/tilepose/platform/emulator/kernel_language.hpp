// The names of HIP's and CUDA's kernel language that the emulator stands in for. The functions are templates, so that
// a program's own stand-in of the same name is preferred, and is no second definition.
#pragma once

#include "tilepose/platform/emulator/block_runner.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <type_traits>

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class To, class From>
To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// The value of lane source_of(lane, the first of its `width` lanes). One that did not come gives poison.
template <class T, class SourceOf>
T shuffled(const meeting& asked, T value, int width, SourceOf source_of) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= widest_access);
  if (width < 1 || width > wave_lanes || (width & (width - 1)) != 0) {
    emulator_stop("a shuffle's width is %d, which is no power of two up to %d", width, wave_lanes);
  }
  block_runner& runner = block_runner::instance();
  packet<widest_access> offer{};
  std::memcpy(&offer, &value, sizeof value);
  const lane_set met = runner.meet(asked, offer);
  const unsigned source = source_of(runner.lane(), runner.lane() / width * width);
  if ((met & only_lane(source)) != 0) {
    offer = runner.offer_of(source);
  } else {
    std::memset(&offer, shared_poison, sizeof offer);
  }
  std::memcpy(static_cast<void*>(&value), &offer, sizeof value);
  return value;
}

inline meeting masked(lane_set mask) {
  if (mask == 0) emulator_stop("a thread is not in its own mask, which is 0");
  return {mask};
}

template <class T>
T shuffled_from(const meeting& asked, T value, int lane, int width) {
  return shuffled(asked, value, width, [=](unsigned, unsigned first) { return first + (lane & (width - 1)); });
}
template <class T>
T shuffled_up(const meeting& asked, T value, unsigned by, int width) {
  return shuffled(asked, value, width, [=](unsigned own, unsigned first) { return by > own - first ? own : own - by; });
}
template <class T>
T shuffled_down(const meeting& asked, T value, unsigned by, int width) {
  return shuffled(asked, value, width,
                  [=](unsigned own, unsigned first) { return by < first + width - own ? own + by : own; });
}
template <class T>
T shuffled_across(const meeting& asked, T value, unsigned flips, int width) {
  return shuffled(asked, value, width,
                  [=](unsigned own, unsigned first) { return (own ^ flips) < first + width ? own ^ flips : own; });
}

/// Replaces *address with update(*address) and returns the old value. Launches of other host threads may run at once.
template <class T, class Update>
T update_atomically(T* address, Update update) {
  T old;
  __atomic_load(address, &old, __ATOMIC_RELAXED);
  for (;;) {
    T next = update(old);
    if (__atomic_compare_exchange(address, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return old;
  }
}

/// An integer wraps round, as on a GPU.
template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    static_cast<void>(__builtin_add_overflow(a, b, &a));
    return a;
  } else {
    return a + b;
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the kernel language's own names
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static thread_local
#define __syncthreads() ::tilepose::detail::block_runner::instance().barrier(__LINE__)
#define threadIdx (::tilepose::detail::thread_index)
#define blockIdx (::tilepose::detail::block_index)
#define blockDim (::tilepose::detail::block_size)
#define gridDim (::tilepose::detail::grid_size)
#define HIP_DYNAMIC_SHARED(type, name) \
  type* const name = reinterpret_cast<type*>(::tilepose::detail::block_runner::instance().dynamic_shared());
using dim3 = tilepose::detail::emulated_dim3;
#ifndef warpSize  // ours is no macro, which would also rename a program's members of this name
inline thread_local const int& warpSize = tilepose::detail::wave_lanes;
#endif

// A shuffle in HIP's spelling, which has no mask, and in CUDA's.
#define TILEPOSE_DETAIL_SHUFFLE(name, function, Argument)                                                     \
  template <class T>                                                                                          \
  T name(T value, Argument argument, int width = tilepose::detail::wave_lanes, int line = __builtin_LINE()) { \
    return tilepose::detail::function({0, line}, value, argument, width);                                     \
  }                                                                                                           \
  template <class T>                                                                                          \
  T name##_sync(std::uint64_t mask, T value, Argument argument, int width = tilepose::detail::wave_lanes) {   \
    return tilepose::detail::function(tilepose::detail::masked(mask), value, argument, width);                \
  }
TILEPOSE_DETAIL_SHUFFLE(__shfl, shuffled_from, int)
TILEPOSE_DETAIL_SHUFFLE(__shfl_up, shuffled_up, unsigned)
TILEPOSE_DETAIL_SHUFFLE(__shfl_down, shuffled_down, unsigned)
TILEPOSE_DETAIL_SHUFFLE(__shfl_xor, shuffled_across, int)
#undef TILEPOSE_DETAIL_SHUFFLE

template <class = void>
void __syncwarp(std::uint64_t mask = ~std::uint64_t{0}) {
  tilepose::detail::block_runner::instance().meet(tilepose::detail::masked(mask), {});
}
template <class = void>
void __threadfence() {}  // a launch's threads all run on one host thread

#define TILEPOSE_DETAIL_ATOMIC(name, result)                                                             \
  template <class T>                                                                                     \
  T name(T* address, std::common_type_t<T> value) {                                                      \
    return tilepose::detail::update_atomically(address, [=]([[maybe_unused]] T old) { return result; }); \
  }
TILEPOSE_DETAIL_ATOMIC(atomicAdd, tilepose::detail::wrapping_sum(old, value))
TILEPOSE_DETAIL_ATOMIC(atomicSub, tilepose::detail::wrapping_sum<T>(old, tilepose::detail::wrapping_sum<T>(~value, 1)))
TILEPOSE_DETAIL_ATOMIC(atomicMin, std::min(old, value))
TILEPOSE_DETAIL_ATOMIC(atomicMax, std::max(old, value))
TILEPOSE_DETAIL_ATOMIC(atomicAnd, (old & value))
TILEPOSE_DETAIL_ATOMIC(atomicOr, (old | value))
TILEPOSE_DETAIL_ATOMIC(atomicXor, (old ^ value))
TILEPOSE_DETAIL_ATOMIC(atomicExch, value)
TILEPOSE_DETAIL_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
TILEPOSE_DETAIL_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#undef TILEPOSE_DETAIL_ATOMIC

template <class T>
T atomicCAS(T* address, std::common_type_t<T> expected, std::common_type_t<T> value) {
  return tilepose::detail::update_atomically(address, [=](T old) { return old == expected ? value : old; });
}

#define TILEPOSE_DETAIL_BIT_CAST(name, To, From)   \
  template <class = void>                          \
  To name(From value) {                            \
    return tilepose::detail::same_bits<To>(value); \
  }
TILEPOSE_DETAIL_BIT_CAST(__float_as_int, int, float)
TILEPOSE_DETAIL_BIT_CAST(__float_as_uint, unsigned, float)
TILEPOSE_DETAIL_BIT_CAST(__int_as_float, float, int)
TILEPOSE_DETAIL_BIT_CAST(__uint_as_float, float, unsigned)
TILEPOSE_DETAIL_BIT_CAST(__double_as_longlong, long long, double)
TILEPOSE_DETAIL_BIT_CAST(__longlong_as_double, double, long long)
#undef TILEPOSE_DETAIL_BIT_CAST
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
#endif
