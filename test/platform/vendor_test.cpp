// What only a real runtime has: the vendors' own number types, and launches that fail.
#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "common/runtime.hpp"
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tilepose.hpp"

#ifdef TILEPOSE_PLATFORM_CUDA
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#else
#include <hip/hip_fp16.h>
#if HIP_VERSION >= 60300000
#define HAS_HIP_FP8  // in both encodings, and __hip_bfloat16
#include <hip/hip_bf16.h>
#include <hip/hip_fp8.h>
#endif
#endif

namespace {

using namespace tilepose;

template <class T>
using bits_of = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;

/// Transposes and scales every value of the input type. The vendor's types must give what ours give on the host.
template <class In, class Out, class OurIn, class OurOut>
void expect_same_as_ours() {
  constexpr int cols = 1 << (8 * sizeof(In) - 6);
  std::vector<bits_of<In>> values(64 * cols);
  std::vector<bits_of<Out>> results(values.size());
  std::iota(values.begin(), values.end(), 0);
  device_buffer<bits_of<In>> in(values.size());
  device_buffer<bits_of<Out>> out(values.size());
  in.copy_from(values.data());
  const status result = batched_transpose(reinterpret_cast<const In*>(in.data()), reinterpret_cast<Out*>(out.data()),
                                          {1, 64, cols}, scale_to<Out>{0.75});
  ASSERT_TRUE(result.ok()) << result.message();
  out.copy_to(results.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    OurIn x{};
    OurOut found{};
    x.bits = values[i];
    found.bits = results[i % cols * 64 + i / cols];
    ASSERT_EQ(OurOut(static_cast<float>(found)).bits, scale_to<OurOut>{0.75}(x).bits) << "input " << i;  // any NaN
  }
}

#ifdef TILEPOSE_PLATFORM_CUDA
TEST(VendorTypes, HalfToFp8) { expect_same_as_ours<__half, __nv_fp8_e4m3, float16, float8_e4m3>(); }
TEST(VendorTypes, Bfloat16ToHalf) { expect_same_as_ours<__nv_bfloat16, __half, bfloat16, float16>(); }
TEST(VendorTypes, Fp8ToBfloat16) { expect_same_as_ours<__nv_fp8_e5m2, __nv_bfloat16, float8_e5m2, bfloat16>(); }
#else
TEST(VendorTypes, HalfToHalf) { expect_same_as_ours<__half, __half, float16, float16>(); }
TEST(VendorTypes, TheCompilersOwnHalf) { expect_same_as_ours<_Float16, _Float16, float16, float16>(); }
#endif

#ifdef HAS_HIP_FP8
TEST(VendorTypes, BothEncodingsOfFp8OnEveryGpu) {
  expect_same_as_ours<__hip_bfloat16, __hip_fp8_e4m3, bfloat16, float8_e4m3>();
  expect_same_as_ours<__half, __hip_fp8_e5m2_fnuz, float16, float8_e5m2_fnuz>();
  expect_same_as_ours<__hip_fp8_e4m3_fnuz, __hip_bfloat16, float8_e4m3_fnuz, bfloat16>();
  expect_same_as_ours<__hip_fp8_e5m2, __hip_fp8_e4m3_fnuz, float8_e5m2, float8_e4m3_fnuz>();
}
#endif

struct halve {
  TILEPOSE_HOST_DEVICE float operator()(float x) const { return x / 2; }
};

#ifdef HAS_HIP_FP8
TEST(VendorTypes, ResultsAndFillsAreConvertedToBothEncodingsOfFp8) {
  const float one = 1;
  std::vector<std::uint8_t> results(4);
  device_buffer<float> in(1);
  device_buffer<std::uint8_t> out(4);
  in.copy_from(&one);
  const auto halved_then_two = padded(0, 2, 2.0F, halve{});
  EXPECT_TRUE(permute(in.data(), reinterpret_cast<__hip_fp8_e4m3*>(out.data()), {1}, {0}, halved_then_two).ok());
  EXPECT_TRUE(
      permute(in.data(), reinterpret_cast<__hip_fp8_e4m3_fnuz*>(out.data() + 2), {1}, {0}, halved_then_two).ok());
  out.copy_to(results.data());
  EXPECT_EQ(results, (std::vector<std::uint8_t>{0x30, 0x40, 0x38, 0x48}));
}
#endif

__global__ void fill_tile(matrix_view<__half> out) {
  using policy = transpose_policy<block_tile<1, 1>, thread_tile<1, 1>, vector_bytes<2, 2>>;
  tiled<policy>(out).store(0, 0, register_tile<__half, policy>::generate([](int, int) { return -2.0F; }));
}

TEST(VendorTypes, ResultsAndFillsAreConvertedToThem) {
  const float one = 1;
  std::vector<std::uint16_t> results(3);
  device_buffer<float> in(1);
  device_buffer<std::uint16_t> out(3);
  auto* halves = reinterpret_cast<__half*>(out.data());
  in.copy_from(&one);
  EXPECT_TRUE(permute(in.data(), halves, {1}, {0}, padded(0, 2, 2.0F, halve{})).ok());
  EXPECT_TRUE(launch(fill_tile, 1, 1, nullptr, {halves + 2, 1, 1}).ok());
  out.copy_to(results.data());
  EXPECT_EQ(results, (std::vector<std::uint16_t>{0x3800, 0x4000, 0xc000}));
}

TEST(VendorTypes, MoveAsPlainElements) {
  const std::vector<std::uint16_t> values{0x7c01, 0x8000, 0x0001, 0xfe37, 0x3c00, 0x7bff};
  std::vector<std::uint16_t> results(6);
  device_buffer<std::uint16_t> in(6);
  device_buffer<std::uint16_t> out(6);
  in.copy_from(values.data());
  EXPECT_TRUE(
      batched_transpose(reinterpret_cast<const __half*>(in.data()), reinterpret_cast<__half*>(out.data()), {1, 2, 3})
          .ok());
  out.copy_to(results.data());
  EXPECT_EQ(results, (std::vector<std::uint16_t>{0x7c01, 0xfe37, 0x8000, 0x3c00, 0x0001, 0x7bff}));
}

template <class Pair>
__global__ void copy_tile(matrix_view<const Pair> in, matrix_view<Pair> out) {
  using policy = transpose_policy<block_tile<4, 4>, thread_tile<1, 1>, vector_bytes<4, 4>>;
  tiled<policy>(out).store(0, 0, tiled<policy>(in).load(0, 0));
}

/// The halves of these words include signalling NaNs.
template <class Pair>
void expect_to_move_as_bits() {
  const std::vector<std::uint32_t> values{0x7c017f81, 0x80000001, 0xff81fe37, 0x3c003f80, 0x7bff7f7f, 0x12345678};
  std::vector<std::uint32_t> results(6);
  device_buffer<Pair> in(6), between(6), out(6);
  in.copy_from(reinterpret_cast<const Pair*>(values.data()));
  EXPECT_TRUE(batched_transpose(in.data(), between.data(), {1, 2, 3}).ok());
  EXPECT_TRUE(launch(copy_tile<Pair>, 1, 16, nullptr, {between.data(), 3, 2}, {out.data(), 3, 2}).ok());
  out.copy_to(reinterpret_cast<Pair*>(results.data()));
  EXPECT_EQ(results, (std::vector<std::uint32_t>{values[0], values[3], values[1], values[4], values[2], values[5]}));
}

TEST(VendorTypes, PairsMoveAsPlainElements) {
  expect_to_move_as_bits<__half2>();
#if defined(TILEPOSE_PLATFORM_CUDA)
  expect_to_move_as_bits<__nv_bfloat162>();
#elif defined(HAS_HIP_FP8)
  expect_to_move_as_bits<__hip_bfloat162>();
#endif
}

__global__ void do_nothing(int /*unused*/) {}

TEST(RuntimeError, AFailedLaunchIsAStatus) {
  EXPECT_EQ(launch(do_nothing, 1, 4096, nullptr, 0).code(), status_code::launch_failed);
  runtime::clear_last_error();
}

}  // namespace
