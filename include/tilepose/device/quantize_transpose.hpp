// The host call that quantises matrices and their transposes in one read.
#pragma once

#include "tilepose/core/buffer_set.hpp"
#include "tilepose/device/launch_tiles.hpp"
#include "tilepose/kernel/quantize_kernel.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Makes the input a batch of matrices with dense rows, or says why it is none. `strides` is null if it is dense.
inline status shape_quantize_input(const index_list& extents, const index_list* strides, named_buffer& in) {
  const char* const name = strides != nullptr ? "in.extents" : "extents";
  const std::size_t rank = extents.size();
  if (rank != 2 && rank != 3) {
    return failure(status_code::shape_mismatch,
                   "%s has %zu values; quantize_transpose takes {batch, rows, cols} or {rows, cols}", name, rank);
  }
  if (status shape = check_extents(name, extents, in.element_bytes); !shape.ok()) return shape;
  index_list dense;
  if (strides == nullptr) strides = &dense_strides(extents, dense);
  if (strides->size() != rank) {
    return failure(status_code::shape_mismatch, "in.strides has %zu values, but in.extents has %zu", strides->size(),
                   rank);
  }
  for (std::size_t i = 0; i < rank; ++i) {
    in.extents[i + 3 - rank] = extents[i];
    in.strides[i + 3 - rank] = extents[i] > 1 ? (*strides)[i] : 0;
  }
  if (is_empty(extents) || in.extents[2] == 1 || in.strides[2] == 1) return {};
  return failure(status_code::shape_mismatch, "in.strides[%zu] is %lld; quantize_transpose needs a last stride of 1",
                 rank - 1, printable(in.strides[2]));
}

// The floats of a recipe. The result says whether the recipe has work to do without an output.
template <class Element>
bool add_floats(buffer_set& all, const recipe::per_tensor<Element>& given, bool has_output) {
  if (given.scale != nullptr || has_output || given.tensor_scale != nullptr)
    all.add(named_buffer{"recipe.scale", given.scale, 4, false});
  if (given.amax != nullptr) all.add(named_buffer{"recipe.amax", given.amax, 4, true});
  if (given.tensor_scale != nullptr) all.add(named_buffer{"recipe.tensor_scale", given.tensor_scale, 4, true});
  return given.amax != nullptr;
}
inline bool add_floats(buffer_set& all, const recipe::nvfp4& given, bool) {
  all.add(named_buffer{"recipe.amax", given.amax, 4, false});
  if (given.tensor_scale != nullptr) all.add(named_buffer{"recipe.tensor_scale", given.tensor_scale, 4, true});
  return false;
}
template <class Recipe>
bool add_floats(buffer_set&, const Recipe&, bool) {
  return false;
}

template <class Recipe>
quantize_target add_output(buffer_set& all, const quantized_output<Recipe>& out, const char* data_name,
                           const char* scales_name, std::int64_t batch, std::int64_t rows, std::int64_t cols) {
  if (out.data == nullptr && out.scales == nullptr) return {};
  const std::int64_t row_bytes = quantized<Recipe>::data_count(1, 1, cols);
  all.add(named_buffer{data_name, out.data, 1, true, {1, 1, batch * rows * row_bytes}, {0, 0, 1}});
  quantize_target target{
      {reinterpret_cast<std::uint8_t*>(out.data), rows, row_bytes}, rows * row_bytes, out.scales, {}};
  if constexpr (!std::is_void_v<typename Recipe::scale_type>) {
    target.places =
        scale_places::of(out.layout, divide_up(rows, block_rows_of<Recipe>), divide_up(cols, block_cols_of<Recipe>));
    const scale_form& steps = target.places.layout;
    all.add(named_buffer{scales_name,
                         out.scales,
                         sizeof *out.scales,
                         true,
                         {batch, target.places.padded_rows, target.places.padded_blocks},
                         {steps.matrix_stride, steps.row_stride, steps.block_stride}});
  }
  return target;
}

/// Whether every row starts and ends on a multiple of `bytes`.
inline bool has_aligned_rows(const quantize_target& out, std::int64_t cols, int numbers_in_byte, int bytes) {
  return !out.is_wanted() || (cols % (bytes * numbers_in_byte) == 0 && address_of(out.codes.data) % bytes == 0);
}

template <class Given, class Recipe>
status run_quantize(const Given* data, const index_list& extents, const index_list* strides, const Recipe& recipe,
                    const quantized<Recipe>& out, const quantized<Recipe>& out_t, const call_options& options) {
  using In = typename quantize_input<Given>::type;
  constexpr int side = quantize_tile_side;
  named_buffer in{"in", data, sizeof(In), false};
  if (status shape = shape_quantize_input(extents, strides, in); !shape.ok() || is_empty(extents)) return shape;
  const auto [batch, rows, cols] = in.extents;
  if (status count = check_tile_count(batch, divide_up(rows, side), divide_up(cols, side)); !count.ok()) return count;

  buffer_set all;
  all.add(in);
  const quantize_target plain = add_output(all, out, "out.data", "out.scales", batch, rows, cols);
  const quantize_target turned = add_output(all, out_t, "out_t.data", "out_t.scales", batch, cols, rows);
  const bool has_output = plain.is_wanted() || turned.is_wanted();
  const bool has_work = add_floats(all, recipe, has_output) || has_output;
  if (!all.verdict().ok()) return all.verdict();
  if (!has_work) return failure(status_code::null_pointer, "out.data and out_t.data are both null pointers");

  // The tiles cover the padding of the scales too.
  const auto tiles_along = [](std::int64_t extent, const quantize_target& as_rows, const quantize_target& as_cols) {
    return divide_up(greater(extent, greater(as_rows.places.padded_rows * block_rows_of<Recipe>,
                                             as_cols.places.padded_blocks * block_cols_of<Recipe>)),
                     side);
  };
  const bool is_dense = (rows == 1 || in.strides[1] == cols) && (batch == 1 || in.strides[0] == rows * cols);
  const tile_work tiles{batch, tiles_along(rows, plain, turned),       tiles_along(cols, turned, plain),
                        data,  batch * rows * cols * in.element_bytes, is_dense};

  constexpr int numbers = widest_access / sizeof(In);
  constexpr int in_byte = numbers_in<typename Recipe::element>;
  const int alignment = row_alignment(tiles.input_bytes, numbers / in_byte, options);
  const matrix_view<const In> first{reinterpret_cast<const In*>(data), rows, cols, in.strides[1]};
  if ((address_of(data) / sizeof(In) | in.strides[0] | in.strides[1] | cols) % numbers == 0 &&
      has_aligned_rows(plain, cols, in_byte, alignment) && has_aligned_rows(turned, rows, in_byte, alignment)) {
    using kernel = quantize_kernel<In, Recipe, edges::whole_vectors>;
    return launch_tiles(kernel{first, in.strides[0], recipe, plain, turned, {}}, tiles, options);
  }
  using kernel = quantize_kernel<In, Recipe, edges::masked>;
  return launch_tiles(kernel{first, in.strides[0], recipe, plain, turned, {}}, tiles, options);
}

}  // namespace detail

/// Quantises each matrix of `in` into `out`, and its transpose into `out_t`. `extents` is {batch, rows, cols} or
/// {rows, cols}.
template <class In, class Recipe>
status quantize_transpose(const In* in, const index_list& extents, const Recipe& recipe, const quantized<Recipe>& out,
                          const quantized<Recipe>& out_t, stream_t stream = nullptr) {
  return detail::run_quantize(in, extents, nullptr, recipe, out, out_t, detail::call_options(stream));
}

/// The same for rows and matrices with strides. The last stride is 1.
template <class In, class Recipe>
status quantize_transpose(const tensor_view<In>& in, const Recipe& recipe, const quantized<Recipe>& out,
                          const quantized<Recipe>& out_t, stream_t stream = nullptr) {
  return detail::run_quantize(in.data, in.extents, &in.strides, recipe, out, out_t, detail::call_options(stream));
}

TILEPOSE_DETAIL_COMPACT_END
