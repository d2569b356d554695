// quantize_transpose from the type INPUT, for each recipe.
#include <tilepose/quantize.hpp>

#include "typed.hpp"

namespace binding {
namespace {

/// The rule of a block's scale, for a whole tensor.
template <class Element>
__global__ void scale_from_amax(const float* amax, float* scale) {
  *scale = detail::factor_to(detail::largest_number<Element>, *amax);
}

/// The package works out the outputs' shapes by itself, and the library takes bare pointers.
void check_room(const array* given, std::int64_t count, const std::string& name) {
  if (given == nullptr || given->size() >= count) return;
  throw std::runtime_error("the package made room for " + std::to_string(given->size()) + " " + name +
                           ", but the library writes " + std::to_string(count));
}

template <class Recipe>
quantized<Recipe> output_of(const quantized_arrays& arrays, const std::string& layout, std::int64_t batch,
                            std::int64_t rows, std::int64_t cols) {
  quantized<Recipe> out{data_of<typename Recipe::element>(arrays.data),
                        data_of<typename Recipe::scale_type>(arrays.scales)};
  if (layout == "cublas_tiles") out.layout = scale_layout::cublas_tiles();
  if (layout == "gfx950_preshuffle") out.layout = scale_layout::gfx950_preshuffle();
  if (layout == "columns" && arrays.scales != nullptr) {  // the array is [..., blocks, padded rows]
    const auto last = arrays.scales->shape.rbegin();
    out.layout = scale_layout::strided(last[0] * last[1], 1, last[0]);
  }
  check_room(arrays.data, quantized<Recipe>::data_count(batch, rows, cols), "bytes of codes");
  check_room(arrays.scales, quantized<Recipe>::scale_count(batch, rows, cols, out.layout), "scales");
  return out;
}

template <class In>
tensor_view<const In> matrices_of(const array& in) {
  if (in.shape.size() <= 3) return typed_view<const In>(in);
  const indices extents = in.as_matrices();
  return {data_of<const In>(&in), extents, {extents[1] * extents[2], extents[2], 1}};
}

}  // namespace

template <class In>
void quantize_from(const array& in, const recipe_choice& choice, const quantized_arrays& out,
                   const quantized_arrays& out_t, stream_t stream) {
  if (in.size() == 0) return;
  const tensor_view<const In> x = matrices_of<In>(in);
  const indices extents = in.as_matrices();
  const std::int64_t batch = extents[0], rows = extents[1], cols = extents[2];
  const auto run = [&](auto given) {
    using Recipe = decltype(given);
    throw_if_failed(
        tilepose::quantize_transpose(x, given, output_of<Recipe>(out, choice.scale_layout, batch, rows, cols),
                                     output_of<Recipe>(out_t, choice.scale_layout, batch, cols, rows), stream));
  };
  float* const scratch = data_of<float>(choice.scratch);
  float* const tensor_scale = data_of<float>(choice.tensor_scale);
  const auto found_amax = [&] {
    throw_if_failed(tilepose::quantize_transpose(x, recipe::per_tensor<float8_e4m3>{nullptr, scratch}, {}, {}, stream));
    return scratch;
  };
  const auto rounding = choice.rounds_down ? recipe::mx_rounding::floor : recipe::mx_rounding::up;

  if (choice.name == "mxfp4") return run(recipe::mx<float4_e2m1x2>{rounding});
  if (choice.name == "nvfp4") {
    return run(recipe::nvfp4{choice.amax != nullptr ? data_of<float>(choice.amax) : found_amax(), tensor_scale});
  }
  with_type<float8_e4m3, float8_e5m2, float8_e4m3_fnuz, float8_e5m2_fnuz>(
      choice.encoding, "cannot quantise to", [&](auto type) {
        using Element = decltype(type);
        if (choice.name == "mxfp8") return run(recipe::mx<Element>{rounding});
        if (choice.name == "1x128") return run(recipe::per_block<Element, 1, 128>{choice.epsilon, choice.power_of_two});
        if (choice.name == "128x128") {
          return run(recipe::per_block<Element, 128, 128>{choice.epsilon, choice.power_of_two});
        }
        float* const scale = choice.scale != nullptr ? data_of<float>(choice.scale) : scratch + 1;
        if (choice.scale == nullptr)
          throw_if_failed(launch(scale_from_amax<Element>, 1, 1, stream, found_amax(), scale));
        run(recipe::per_tensor<Element>{scale, data_of<float>(choice.amax), tensor_scale});
      });
}

template void quantize_from<INPUT>(const array&, const recipe_choice&, const quantized_arrays&, const quantized_arrays&,
                                   stream_t);

}  // namespace binding
