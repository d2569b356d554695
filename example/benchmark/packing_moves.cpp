// The 4-bit transpose and quantize_transpose. script/benchmark/peer_packing.py repeats the constants.
#include <array>
#include <memory>
#include <tilepose/host/reference_quantize.hpp>
#include <tilepose/quantize.hpp>
#include <tilepose/tilepose.hpp>

#include "calls.hpp"

namespace tile_benchmark {
namespace {

using namespace tilepose;

/// The per-tensor scale, room for its amax, and NVFP4's amax.
using recipe_floats = std::array<float, 3>;
constexpr recipe_floats constants{0.75F, 0, 2};

template <class Visit>
auto with_recipe(operation op, float* floats, Visit visit) {
  if (op == operation::quantize_tensor) return visit(recipe::per_tensor<float8_e4m3>{floats, floats + 1});
  if (op == operation::quantize_128x128) return visit(recipe::per_block<float8_e4m3, 128, 128>{});
  if (op == operation::quantize_1x128) return visit(recipe::per_block<float8_e4m3, 1, 128>{});
  if (op == operation::quantize_mxfp8) return visit(recipe::mx<float8_e4m3>{});
  if (op == operation::quantize_mxfp4) return visit(recipe::mx<float4_e2m1x2>{});
  return visit(recipe::nvfp4{floats + 2});
}

scale_layout layout_for(operation op, std::int64_t rows) {
  if (op == operation::quantize_1x128_columns) return scale_layout::strided(0, 1, (rows + 3) / 4 * 4);
  return has_cublas_scales(op) ? scale_layout::cublas_tiles() : scale_layout{};
}

/// Side 1 is the transpose.
template <class Recipe>
quantized<Recipe> output_in(void* memory, const bench_case& c, std::size_t side) {
  const indices starts = quantized_parts(c);
  const auto part = [&](std::size_t n) -> void* { return static_cast<std::uint8_t*>(memory) + starts[(2 * side) + n]; };
  return {static_cast<typename Recipe::element*>(part(0)), static_cast<typename Recipe::scale_type*>(part(1)),
          layout_for(c.op, c.shape[side])};
}

/// Element `n` of the pattern, if each has so many bits.
unsigned input_element(std::int64_t n, int bits, pattern kind) {
  return (pattern_word(n * bits / 64, kind) >> (n * bits % 64)) & ((1U << bits) - 1);
}

template <class T>
std::vector<T> fetched(const T* device, std::size_t count) {
  std::vector<T> found(count);
  runtime::copy_to_host(found.data(), device, count * sizeof(T));
  return found;
}

template <class T>
bool device_holds(const T* device, const std::vector<T>& expected) {
  const std::vector<T> found = fetched(device, expected.size());
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(expected.data());
  return std::equal(bytes, bytes + (found.size() * sizeof(T)), reinterpret_cast<const std::uint8_t*>(found.data()));
}

/// The starts of the first, the middle and the last piece.
indices sampled_starts(std::int64_t extent, std::int64_t piece) {
  return {0, (extent - 1) / 2 / piece * piece, (extent - 1) / piece * piece};
}

std::string find_4bit_error(const bench_case& c, const std::uint8_t* out) {
  constexpr std::int64_t piece = 1 << 22;
  const std::int64_t rows = c.shape[0], cols = c.shape[1];
  for (const std::int64_t first : sampled_starts(rows * cols, piece)) {
    const std::int64_t count = std::min(piece, (rows * cols) - first);
    std::vector<std::uint8_t> expected((count + 1) / 2);
    for (std::int64_t n = first; n < first + count; ++n) {
      expected[(n - first) / 2] |= input_element((n % rows * cols) + (n / rows), 4, pattern::bits) << (n % 2 * 4);
    }
    if (!device_holds(out + (first / 2), expected)) return "differs after element " + std::to_string(first);
  }
  return {};
}

template <class Recipe>
std::string find_quantized_error(const bench_case& c, const Recipe& recipe, void* memory, std::size_t side) {
  constexpr std::int64_t piece = 128;
  using sizes = quantized<Recipe>;
  using scale = std::conditional_t<std::is_void_v<typename Recipe::scale_type>, char, typename Recipe::scale_type>;
  const quantized<Recipe> out = output_in<Recipe>(memory, c, side);
  const std::int64_t rows = c.shape[side], cols = c.shape[1 - side];
  for (const std::int64_t top : sampled_starts(rows, piece)) {
    const std::int64_t height = std::min(piece, rows - top);
    host_tensor<bfloat16> x({height, cols});
    for (std::int64_t n = 0; n < height * cols; ++n) {
      const std::int64_t source = side == 0 ? (top * cols) + n : (n % cols * rows) + top + (n / cols);
      x[n].bits = static_cast<std::uint16_t>(input_element(source, 16, pattern::numbers));
    }
    std::vector<typename Recipe::element> data(sizes::data_count(1, height, cols));
    // The reference writes these rows' scales over a copy of all, which must then be as it was.
    const auto* const all_scales = static_cast<const scale*>(out.scales);
    std::vector<scale> scales = fetched(all_scales, sizes::scale_count(1, rows, cols, out.layout));
    const std::int64_t first =
        c.op == operation::quantize_1x128_columns ? top : sizes::scale_count(1, top, cols, out.layout);
    throw_if_failed(reference_quantize(x, recipe, {data.data(), scales.data() + first, out.layout}));
    if (!device_holds(out.data + sizes::data_count(1, top, cols), data) || !device_holds(all_scales, scales)) {
      return (side == 0 ? "out differs after row " : "out_t differs after row ") + std::to_string(top);
    }
  }
  return {};
}

}  // namespace

call packing_call(const bench_case& c, const operands& on) {
  const index_list extents{1, c.shape[0], c.shape[1]};
  if (!quantizes(c.op)) {
    return [=] {
      throw_if_failed(on.options == nullptr ? batched_transpose_4bit(on.in, on.out, extents, on.stream)
                                            : detail::run_transpose_4bit(on.in, on.out, extents, *on.options));
    };
  }
  const auto floats = std::make_shared<device_buffer<float>>(constants.size());
  floats->copy_from(constants.data());
  runtime::synchronize();
  return with_recipe(recipe_of(c.op), floats->data(), [&](auto recipe) -> call {
    const auto* in = static_cast<const bfloat16*>(on.in);
    const auto out = output_in<decltype(recipe)>(on.out, c, 0), out_t = output_in<decltype(recipe)>(on.out, c, 1);
    return [floats, on, in, extents, recipe, out, out_t] {
      throw_if_failed(on.options == nullptr
                          ? quantize_transpose(in, extents, recipe, out, out_t, on.stream)
                          : detail::run_quantize(in, extents, nullptr, recipe, out, out_t, *on.options));
    };
  });
}

std::string find_packing_error(const bench_case& c, const operands& on) {
  if (!quantizes(c.op)) return find_4bit_error(c, static_cast<const std::uint8_t*>(on.out));
  recipe_floats floats = constants;
  return with_recipe(recipe_of(c.op), floats.data(), [&](const auto& recipe) {
    const std::string error = find_quantized_error(c, recipe, on.out, 0);
    return error.empty() ? find_quantized_error(c, recipe, on.out, 1) : error;
  });
}

}  // namespace tile_benchmark
