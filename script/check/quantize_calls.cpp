// quantize_transpose behind a C interface, for compare_with_torch.py.
#include <string_view>

#include "tilepose/quantize.hpp"

using namespace tilepose;

struct output {
  void* data;
  void* scales;
  std::int64_t row_stride, block_stride;  // of the scales. Zeros mean cuBLAS's tiles
};

struct arguments {
  const char* recipe;
  const void* in;
  std::int64_t is_fp32, rows, cols, rounds_down;
  float* floats;  // the per-tensor scale, amax and inverse scale
  output out, out_t;
};

template <class Recipe>
quantized<Recipe> typed(const output& out) {
  return {
      static_cast<typename Recipe::element*>(out.data), static_cast<typename Recipe::scale_type*>(out.scales),
      out.row_stride == 0 ? scale_layout::cublas_tiles() : scale_layout::strided(0, out.row_stride, out.block_stride)};
}

template <class In, class Recipe>
status call(const arguments& a, const Recipe& recipe) {
  return quantize_transpose(static_cast<const In*>(a.in), {a.rows, a.cols}, recipe, typed<Recipe>(a.out),
                            typed<Recipe>(a.out_t));
}

template <class Element>
status call_mx(const arguments& a) {
  const recipe::mx<Element> recipe{a.rounds_down != 0 ? recipe::mx_rounding::floor : recipe::mx_rounding::up};
  return a.is_fp32 != 0 ? call<float>(a, recipe) : call<bfloat16>(a, recipe);
}

status call_by_name(const arguments& a) {
  const std::string_view name = a.recipe;
  if (name == "tensor") return call<bfloat16>(a, recipe::per_tensor<float8_e4m3>{a.floats, a.floats + 1, a.floats + 2});
  if (name == "1x128") return call<bfloat16>(a, recipe::per_block<float8_e4m3, 1, 128>{});
  if (name == "128x128") return call<bfloat16>(a, recipe::per_block<float8_e4m3, 128, 128>{});
  if (name == "mx_e4m3") return call_mx<float8_e4m3>(a);
  if (name == "mx_e5m2") return call_mx<float8_e5m2>(a);
  if (name == "mx_e2m1") return call_mx<float4_e2m1x2>(a);
  return {status_code::unknown_layout, "no such recipe"};
}

/// Null, or what went wrong.
extern "C" const char* quantize(const arguments* a) {
  static status result;
  result = call_by_name(*a);
  return result.ok() ? nullptr : result.message();
}
