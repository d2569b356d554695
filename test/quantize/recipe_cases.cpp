#include "quantize/recipe_cases.hpp"

#include <cstring>
#include <stdexcept>

#include "support/recorded.hpp"
#include "tilepose/host/reference_quantize.hpp"
#include "tilepose/quantize.hpp"

namespace support {
namespace {

using namespace tilepose;

template <class Element>
void fill(recipe::per_tensor<Element>& recipe, const recipe_values& values) {
  recipe = {values.given, values.amax, values.inverse};
}
template <class Element, int Rows, int Cols>
void fill(recipe::per_block<Element, Rows, Cols>& recipe, const recipe_values& values) {
  recipe = {values.epsilon, values.rounds_down};
}
template <class Element>
void fill(recipe::mx<Element>& recipe, const recipe_values& values) {
  if (values.rounds_down) recipe.rounding = recipe::mx_rounding::floor;
}
void fill(recipe::nvfp4& recipe, const recipe_values& values) { recipe = {values.given, values.inverse}; }

scale_layout layout_of(const quantize_output& out) {
  if (out.order == scale_order::cublas_tiles) return scale_layout::cublas_tiles();
  if (out.order == scale_order::gfx950_preshuffle) return scale_layout::gfx950_preshuffle();
  if (out.order == scale_order::strided) return scale_layout::strided(out.strides[0], out.strides[1], out.strides[2]);
  return {};
}

template <class In, class Recipe>
struct typed_case {
  using scale = typename Recipe::scale_type;

  static Recipe recipe_of(const recipe_values& values) {
    Recipe recipe;
    fill(recipe, values);
    return recipe;
  }
  static quantized<Recipe> output(const quantize_output& out) {
    return {static_cast<typename Recipe::element*>(out.data), static_cast<scale*>(out.scales), layout_of(out)};
  }

  static void set_input(void* element, float value) {
    const In number(value);
    std::memcpy(element, &number, sizeof number);
  }
  static std::int64_t scale_count(const indices& extents, const quantize_output& out) {
    return quantized<Recipe>::scale_count(extents[0], extents[1], extents[2], layout_of(out));
  }

  static outcome call(const view& in, const recipe_values& values, const quantize_output& out,
                      const quantize_output& out_t) {
    const tensor_view<const In> x = typed<const In>(in);
    const Recipe recipe = recipe_of(values);
    const bool is_dense = in.strides.empty();
    return recorded(
        [&](stream_t on) {
          return is_dense ? quantize_transpose(x.data, x.extents, recipe, output(out), output(out_t), on)
                          : quantize_transpose(x, recipe, output(out), output(out_t), on);
        },
        [&](const detail::call_options& how) {
          return detail::run_quantize(x.data, x.extents, is_dense ? nullptr : &x.strides, recipe, output(out),
                                      output(out_t), how);
        });
  }

  static void reference(const void* in, const indices& extents, const recipe_values& values,
                        const quantize_output& out) {
    host_tensor<In> x(extents);
    std::memcpy(static_cast<void*>(x.data()), in, x.size() * sizeof(In));
    const status done = reference_quantize(x, recipe_of(values), output(out));
    if (!done.ok()) throw std::logic_error(done.message());
  }

  static recipe_case named(const char* name) {
    const std::int64_t scale_bytes =
        std::is_void_v<scale> ? 0 : sizeof(std::conditional_t<std::is_void_v<scale>, char, scale>);
    return {name,
            sizeof(In),
            scale_bytes,
            2 / quantized<Recipe>::data_count(1, 1, 2),
            detail::block_rows_of<Recipe>,
            detail::block_cols_of<Recipe>,
            set_input,
            scale_count,
            call,
            reference};
  }
};

}  // namespace

// A case is two large kernels, so these few have each input, each element and each rule, but not every mix of them.
const std::vector<recipe_case>& recipe_cases() {
  static const std::vector<recipe_case> all{
      typed_case<bfloat16, recipe::per_tensor<float8_e4m3>>::named("per_tensor"),
      typed_case<float, recipe::per_tensor<float8_e5m2_fnuz>>::named("per_tensor_from_fp32"),
      typed_case<float16, recipe::per_block<float8_e5m2, 128, 128>>::named("squares_from_fp16"),
      typed_case<bfloat16, recipe::per_block<float8_e4m3_fnuz, 1, 128>>::named("rows_fnuz"),
      typed_case<bfloat16, recipe::mx<float8_e4m3>>::named("mxfp8"),
      typed_case<float, recipe::mx<float4_e2m1x2>>::named("mxfp4_from_fp32"),
      typed_case<bfloat16, recipe::nvfp4>::named("nvfp4"),
  };
  return all;
}

const recipe_case& recipe_named(const std::string& name) {
  for (const recipe_case& each : recipe_cases()) {
    if (each.name == name) return each;
  }
  throw std::logic_error("no recipe is named " + name);
}

}  // namespace support
