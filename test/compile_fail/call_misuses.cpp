// As tile_misuses.cpp, for the host calls and host/.
#include <complex>
#include <string>

#include "tilepose/host/device_buffer.hpp"
#include "tilepose/host/reference_permute.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/quantize.hpp"
#include "tilepose/tilepose.hpp"

using namespace tilepose;

template <int Entries>
struct add_from_table {
  float table[Entries];
  float operator()(float x) const { return x + table[0]; }
};

struct pair_of_floats {
  float x, y;
};
std::complex<float>* complex_numbers;
pair_of_floats* pairs;

status misuse([[maybe_unused]] const float* in, [[maybe_unused]] float* out, [[maybe_unused]] std::string* texts) {
#if defined(CALL_ON_STRINGS)  // the element type must be trivially copyable
  return permute(texts, texts + 6, {2, 3}, {1, 0});
#elif defined(CONST_OUTPUT)               // the output must not be const
  return permute(in, in + 6, {2, 3}, {1, 0}, add_from_table<1>{});
#elif defined(CONST_BLOCKED_OUTPUT)       // the output must not be const
  return convert_from_blocked(in, in + 8, {1, 3, 2}, 4, add_from_table<1>{});
#elif defined(CONST_RAW_OUTPUT)           // the output must not be const
  return permute(raw_view<const void>{}, raw_view<const void>{}, {});
#elif defined(TYPED_RAW_VIEW)             // or use tensor_view
  return permute(raw_view<const float>{}, raw_view<void>{}, {});
#elif defined(TWO_PADDED_AXES)            // a call can pad only one axis
  return permute(in, out, {2, 3}, {1, 0}, padded(0, 4, 0.0F, padded(1, 4, 0.0F)));
#elif defined(AXIS_AROUND_PADDING)        // put along_axis.. inside padded
  return permute(in, out, {2, 3}, {1, 0}, along_axis(0, padded(1, 4, 0.0F)));
#elif defined(TYPES_DIFFER)               // pass an operation such as cast_to
  return permute(in, static_cast<double*>(nullptr), {2, 3}, {1, 0}, padded(0, 4, 0.0));
#elif defined(HUGE_OPERATION)             // keep its tables in device memory
  return permute(in, out, {2, 3}, {1, 0}, add_from_table<1024>{});
#elif defined(PADDED_TWICE)               // pass the operation without padded
  return convert_to_blocked(in, out, {1, 3, 2, 2}, 4, 0.0F, padded(1, 4, 0.0F));
#elif defined(COMPLEX_TO_REAL)            // would lose its imaginary part
  return permute(complex_numbers, out, {2, 3}, {1, 0}, cast_to<float>{});
#elif defined(COMPLEX_SCALED_TO_REAL)     // would lose its imaginary part
  return permute(complex_numbers, out, {2, 3}, {1, 0}, scale_to<float>{2});
#elif defined(COMPLEX_NORMALIZED)         // normalize_to takes real numbers
  return permute(complex_numbers, complex_numbers, {2, 3}, {1, 0}, normalize_to<std::complex<float> >{});
#elif defined(INPUT_IS_NO_NUMBER)         // this input type is no number
  return permute(pairs, out, {2, 3}, {1, 0}, cast_to<float>{});
#elif defined(OUTPUT_IS_NO_NUMBER)        // this output type is no number
  return permute(in, pairs, {2, 3}, {1, 0}, cast_to<pair_of_floats>{});
#elif defined(CONJUGATE_OF_NO_NUMBER)     // conjugated.. needs a real number, or a complex one
  return permute(pairs, pairs, {2, 3}, {1, 0}, conjugated());
#elif defined(CONJUGATE_AROUND_PADDING)   // put conjugated.. inside padded
  return permute(in, out, {2, 3}, {1, 0}, conjugated(padded(1, 4, 0.0F)));
#elif defined(QUANTIZE_DOUBLES)           // quantize_transpose takes float, float16 or bfloat16
  return quantize_transpose(static_cast<const double*>(nullptr), {2, 3}, recipe::nvfp4{}, {}, {});
#elif defined(QUANTIZE_TO_HALVES)         // one of the four saturating fp8 types
  return quantize_transpose(in, {2, 3}, recipe::mx<float16>{}, {}, {});
#elif defined(QUANTIZE_IN_ODD_BLOCKS)     // 1 to 128 rows and 8 to 128 columns
  return quantize_transpose(in, {2, 3}, recipe::per_block<float8_e4m3, 1, 48>{}, {}, {});
#elif defined(IN_PLACE_ON_CONST)          // transposed in place must not be const
  return transpose_in_place(in, {1, 2, 3}, nullptr, 0);
#elif defined(IN_PLACE_ON_WIDE_ELEMENTS)  // elements of 1 to 16 bytes
  return transpose_in_place(static_cast<float (*)[5]>(nullptr), {1, 2, 3}, nullptr, 0);
#elif defined(BUFFER_OF_STRINGS)          // device_buffer needs a trivially copyable element type
  const device_buffer<std::string> buffer(1);
  return {};
#elif defined(POLICY_FOR_4BIT)            // batched_transpose_4bit takes no template argument
  return batched_transpose_4bit<transpose_policy<block_tile<64, 64>, thread_tile<4, 4> > >(in, out, {1, 2, 2});
#elif defined(TENSOR_OF_BOOL)             // host_tensor cannot hold bool
  const host_tensor<bool> tensor({2, 3});
  return {};
#elif defined(REFERENCE_CONVERTS)         // reference_permute moves bits
  return reference_permute(tensor_view<const float>{}, tensor_view<int>{}, {1, 0});
#elif defined(REFERENCE_ON_STRINGS)       // reference_permute needs a trivially copyable element type
  return reference_permute(tensor_view<const std::string>{}, tensor_view<std::string>{}, {1, 0});
#else
  return permute(in, out, {2, 3}, {1, 0}, add_from_table<1>{});
#endif
}
