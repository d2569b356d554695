// The calls whose kernels check_codegen.py reads. It is compiled, never run.
#include <cstdint>

#include "tilepose/operations.hpp"
#include "tilepose/quantize.hpp"
#include "tilepose/tilepose.hpp"

#ifdef TILEPOSE_PLATFORM_HIP
#include <hip/hip_fp16.h>
#else
#include <cuda_fp16.h>
#endif

using namespace tilepose;

struct alignas(16) sixteen_bytes {
  double parts[2];
};

/// Fills the kernel's arguments to the last byte.
struct largest_operation {
  std::uint8_t table[2756];
  TILEPOSE_HOST_DEVICE float operator()(float x) const { return x + table[0]; }
};

/// Leaves the conversion of its result to the library.
struct halve {
  TILEPOSE_HOST_DEVICE float operator()(float x) const { return x * 0.5F; }
};

template <class In, class Out = In, class... Op>
bool call(const Op&... op) {
  return batched_transpose(static_cast<const In*>(nullptr), static_cast<Out*>(nullptr), {1, 2, 3}, op...).ok();
}

template <class T>
bool call_grouped() {
  return grouped_transpose(static_cast<const transpose_job<T>*>(nullptr), 0).ok();
}

bool moves() {
  return call<std::uint8_t>() && call<std::uint16_t>() && call<float>() && call<double>() && call<sixteen_bytes>() &&
         call_grouped<std::uint8_t>() && call_grouped<float>();
}

/// Only the kernels of their own: a whole call would add those of permute.
template <int... Bytes>
void in_place(const void** calls) {
  ((*calls++ = reinterpret_cast<const void*>(detail::run_squares<Bytes, detail::alignment_of(Bytes, 4)>)), ...);
  ((*calls++ = reinterpret_cast<const void*>(detail::run_whole<Bytes, detail::alignment_of(Bytes, 4)>)), ...);
  ((*calls++ = reinterpret_cast<const void*>(detail::launch_relay<detail::alignment_of(Bytes, 4)>)), ...);
}
template void in_place<1, 2, 3, 4, 8, 16>(const void**);

/// One piece kernel of each kind.
void pieces(detail::piece_functions* functions) {
  using namespace detail;
  functions[0] = piece_functions::of<direct_kernel<move_bits<4>, short_walk, piece_items(4)>>();
  functions[1] = piece_functions::of<fitted_kernel<8>>();
  functions[2] = piece_functions::of<word_kernel<move_bits<2>>>();
  functions[3] = piece_functions::of<plain_tile_kernel<8, tile_size::large>>();
}

bool operations() {
  return call<std::uint8_t, __half>(normalize_to<__half>{}) && call<float, float16>(scale_to<float16>{}) &&
         call<float, float8_e4m3_fnuz>(scale_to<float8_e4m3_fnuz>{}) && call<float16>(padded(1, 4, 0.0F)) &&
         call<std::uint8_t, float>(cast_to<float>{}) && call<double, float>(cast_to<float>{}) &&
         call<bfloat16, float8_e4m3>(scale_to<float8_e4m3>{}) && call<float>(axpby<float>{}) &&
         call<float>(largest_operation{});
}

template <class In, class Recipe>
bool quantize() {
  return quantize_transpose(static_cast<const In*>(nullptr), {2, 3}, Recipe{}, {}, {}).ok();
}

bool packings() {
  return batched_transpose_4bit(nullptr, nullptr, {1, 2, 3}).ok() &&
         quantize<__half, recipe::per_tensor<float8_e4m3_fnuz>>() && quantize<bfloat16, recipe::mx<float8_e4m3>>() &&
         quantize<float, recipe::nvfp4>();
}

/// One element through an operation, as every kernel passes it.
template <class In, class Out, class Op = scale_to<Out>>
__global__ void conversion_kernel(const detail::packet<sizeof(In)>* in, detail::packet<sizeof(Out)>* out, Op op) {
  out[threadIdx.x] = detail::element_hook<In, Out, Op>{op, {}}(in[threadIdx.x], 0, {});
}

template <class... Formats>
void conversions(const void** kernels) {
  ((*kernels++ = reinterpret_cast<const void*>(conversion_kernel<float, Formats>)), ...);
  ((*kernels++ = reinterpret_cast<const void*>(conversion_kernel<Formats, float>)), ...);
}

void all_conversions(const void** kernels) {
  conversions<__half, float16, bfloat16, float8_e4m3, float8_e5m2, float8_e4m3_fnuz, float8_e5m2_fnuz>(kernels + 2);
#ifdef TILEPOSE_PLATFORM_HIP
  conversions<_Float16>(kernels + 16);
  kernels[0] = reinterpret_cast<const void*>(conversion_kernel<float, __half, halve>);
  kernels[1] = reinterpret_cast<const void*>(conversion_kernel<float, _Float16, halve>);
#endif
}
