// Shuffles, atomics, bit casts and dynamic shared memory. A GPU runs the same tests, and so checks the emulator's.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "block/tile_checks.hpp"
#include "tilepose/device/launch.hpp"

// Each GPU has one spelling, and the emulator has both.
#ifdef TILEPOSE_PLATFORM_HIP
#define SHUFFLE(name, ...) name(__VA_ARGS__)
#else
#define SHUFFLE(name, ...) name##_sync(warpSize == 32 ? 0xffffffffU : ~0ULL, __VA_ARGS__)
#endif

namespace {

using tile_checks::after_kernel;
using tile_checks::on_each_target;

constexpr int threads = 128;
constexpr int kinds = 5;

__global__ void shuffle_each_way(double* out) {
  const double own = threadIdx.x + 0.5;
  double* const mine = out + threadIdx.x * kinds;
  mine[0] = SHUFFLE(__shfl, own, 11, 8);
  mine[1] = SHUFFLE(__shfl_up, own, 3, 8);
  mine[2] = SHUFFLE(__shfl_down, own, 3, 16);
  mine[3] = SHUFFLE(__shfl_xor, own, 5, 4);
  mine[4] = SHUFFLE(__shfl, own, warpSize - 1);
  if (threadIdx.x == 0) out[threads * kinds] = warpSize;
}

TEST(KernelLanguage, ShufflesStayInTheirGroupOfLanes) {
  on_each_target([] {
    const std::vector<double> found = after_kernel(std::vector<double>(threads * kinds + 1), [](double* out) {
      return tilepose::launch(shuffle_each_way, 1, threads, nullptr, out);
    });
    const int wave = tilepose::detail::traits_of(tilepose::detail::current_gpu()).unit.wave_size;
    std::vector<double> expected;
    for (int t = 0; t < threads; ++t) {
      // An XOR may reach into an earlier group, but not into a later one.
      for (const int source : {t / 8 * 8 + 3, t % 8 < 3 ? t : t - 3, t % 16 < 13 ? t + 3 : t, t % 8 < 4 ? t : t ^ 5,
                               t / wave * wave + wave - 1}) {
        expected.push_back(source + 0.5);
      }
    }
    expected.push_back(wave);
    EXPECT_EQ(found, expected);
  });
}

__global__ void use_each_atomic(unsigned* out) {
  const unsigned n = blockIdx.x * blockDim.x + threadIdx.x;  // 0 to 14
  atomicAdd(out, n);
  atomicSub(out + 1, n);
  atomicMin(reinterpret_cast<int*>(out + 2), static_cast<int>(n) - 3);
  atomicMax(out + 3, n * 10);
  atomicAnd(out + 4, ~(1U << n));
  atomicOr(out + 5, 1U << n);
  atomicXor(out + 6, n);
  atomicInc(out + 7, 3U);
  atomicDec(out + 8, 3U);
  atomicAdd(out + 10, atomicExch(out + 9, 7U));
  atomicAdd(out + 12, atomicCAS(out + 11, 1U, 2U));
  atomicAdd(reinterpret_cast<float*>(out + 13), 0.25F);
}

TEST(KernelLanguage, AtomicsCountEveryThreadOnce) {
  on_each_target([] {
    EXPECT_EQ(
        after_kernel<unsigned>({1, 5, 0, 9, 0xfffff, 0x10001, 0, 0, 9, 100, 0, 1, 0, 0},
                               [](unsigned* out) { return tilepose::launch(use_each_atomic, 3, 5, nullptr, out); }),
        (std::vector<unsigned>{106, 0U - 100, 0U - 3, 140, 0xf8000, 0x17fff, 15, 3, 1, 7, 198, 2, 29, 0x40700000}));
  });
}

__global__ void cast_bits(long long* out) {
  out[0] = __float_as_int(-2.0F);
  out[1] = __float_as_uint(-2.0F);
  out[2] = static_cast<long long>(__int_as_float(0x40400000) * __uint_as_float(0xc0a00000U));
  out[3] = __double_as_longlong(1.5);
  out[4] = static_cast<long long>(__longlong_as_double(0x4024000000000000));
}

TEST(KernelLanguage, BitCastsKeepTheBits) {
  EXPECT_EQ(after_kernel(std::vector<long long>(5),
                         [](long long* out) { return tilepose::launch(cast_bits, 1, 1, nullptr, out); }),
            (std::vector<long long>{-0x40000000, 0xc0000000, -15, 0x3ff8000000000000, 10}));
}

__global__ void reverse_through_shared(int* values) {
#ifdef TILEPOSE_PLATFORM_CUDA
  extern __shared__ int written[];
#else
  HIP_DYNAMIC_SHARED(int, written)
#endif
  written[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tilepose::dynamic_shared<int>()[blockDim.x - 1 - threadIdx.x];
}

TEST(KernelLanguage, ALaunchAsksForDynamicSharedMemory) {
  on_each_target([] {
    EXPECT_EQ(after_kernel<int>({2, 3, 5, 7, 11},
                                [](int* values) {
                                  return tilepose::launch(reverse_through_shared, 1, 5, 5 * sizeof(int), nullptr,
                                                          values);
                                }),
              (std::vector<int>{11, 7, 5, 3, 2}));
  });
}

}  // namespace
