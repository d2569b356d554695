#include "bench_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace tile_benchmark {
namespace {

constexpr std::size_t most_axes = 64;
constexpr double most_elements = 1e15;  // leaves every byte count far inside 64 bits
constexpr std::int64_t most_matrices = 100000;

bool is_group(const bench_case& c) { return c.op == operation::grouped || c.op == operation::ungrouped; }

void require(bool holds, const std::string& message) {
  if (!holds) throw std::invalid_argument(message);
}

side lay_out(const bench_case& c, const indices& extents, int bytes) {
  side result{extents, indices(extents.size()), bytes, 1, 1};
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    result.strides[axis] = result.span;
    result.span *= extents[axis] + (axis + 1 == extents.size() ? c.padding : 0);
    result.elements *= extents[axis];
  }
  if (is_group(c)) {
    const indices rows = group_rows(c);
    result.elements = result.span = std::accumulate(rows.begin(), rows.end(), std::int64_t{0}) * c.shape[2];
  }
  return result;
}

side view_of(const bench_case& c) {
  side result{c.shape, c.strides, element_bytes(c.dtype), 1, 1};
  for (std::size_t axis = 0; axis < c.shape.size(); ++axis) {
    const std::int64_t reach = (c.shape[axis] - 1) * c.strides[axis];
    result.elements *= c.shape[axis];
    result.span += std::abs(reach);
    result.first += std::max<std::int64_t>(-reach, 0);
  }
  return result;
}

/// From the shortest stride up, axes join one piece until a gap of a whole sector opens. Later ones repeat that piece.
std::int64_t bytes_read_from(const side& view) {
  constexpr std::int64_t sector_bytes = 32;
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  axes.reserve(view.extents.size());
  for (std::size_t axis = 0; axis < view.extents.size(); ++axis) {
    axes.emplace_back(std::abs(view.strides[axis]) * view.element_bytes, view.extents[axis]);
  }
  std::sort(axes.begin(), axes.end());
  const std::int64_t all = view.span * view.element_bytes;  // overlapping pieces cannot come to more
  std::int64_t piece = view.element_bytes;
  std::int64_t pieces = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride - piece < sector_bytes) {
      piece += (extent - 1) * stride;
    } else {
      pieces *= extent;
    }
  }
  return pieces > all / piece ? all : piece * pieces;
}

side of_bytes(std::int64_t count) { return {{count}, {1}, 1, count, count}; }

void validate_strides(const bench_case& c) {
  require(c.strides.size() == c.shape.size(), "strides must have one number for each extent of shape");
  require(c.padding == 0 && !is_group(c), "strides go neither with padding nor with ops grouped and ungrouped");
  double reach = 0;
  for (std::size_t axis = 0; axis < c.shape.size(); ++axis) {
    reach += static_cast<double>(c.shape[axis]) * std::abs(static_cast<double>(c.strides[axis]));
  }
  require(reach < most_elements, "strides are too large");
}

}  // namespace

int element_bytes(const std::string& dtype) {
  // clang-format off
  static constexpr std::array<std::pair<const char*, int>, 12> types{{
      {"int8", 1}, {"uint8", 1}, {"fp8", 1}, {"fp16", 2}, {"bf16", 2}, {"int16", 2}, {"fp32", 4}, {"int32", 4},
      {"fp64", 8}, {"int64", 8}, {"complex64", 8}, {"complex128", 16}}};
  // clang-format on
  std::string known;
  for (const auto& [name, bytes] : types) {
    if (dtype == name) return bytes;
    known += std::string(" ") + name;
  }
  throw std::invalid_argument("dtype '" + dtype + "' is none of:" + known);
}

void validate(const bench_case& c) {
  const int bytes = element_bytes(c.dtype);
  require(!c.shape.empty() && c.shape.size() <= most_axes, "shape must have 1 to 64 extents");
  double elements = 1 + static_cast<double>(c.padding);
  for (const std::int64_t extent : c.shape) {
    require(extent > 0, "shape has an extent of 0, which leaves nothing to time");
    elements *= static_cast<double>(extent);
  }
  require(elements + static_cast<double>(c.offset) < most_elements, "shape, offset or padding is too large");

  indices axes(c.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  require(std::is_permutation(axes.begin(), axes.end(), c.perm.begin(), c.perm.end()),
          "perm must name each axis from 0 to " + std::to_string(axes.back()) + " once");

  if (!c.strides.empty()) validate_strides(c);
  require(c.op == operation::move || c.padding == 0, "padding goes only with op move");
  require(c.op != operation::normalize || (c.dtype == "uint8" && c.shape.back() <= 256),
          "op normalize needs dtype uint8 and a last extent of at most 256");
  require(c.op != operation::scale_fp8 || c.dtype == "bf16", "op scale_fp8 needs dtype bf16");
  require(c.op != operation::pad_8 || bytes == 2, "op pad_8 needs a 2-byte dtype");
  require(!is_group(c) || (bytes == 2 && c.perm == indices{0, 2, 1} && c.shape[0] > 1 && c.shape[0] <= most_matrices),
          "ops grouped and ungrouped need a 2-byte dtype, perm 0-2-1 and 2 to 100000 matrices");
  require(c.op != operation::ungrouped || c.timed == timing::stream, "op ungrouped needs timing stream");
  require(c.op != operation::transpose_in_place || as_batched_transpose(c),
          "op transpose_in_place needs a batched transpose without strides");
  require(!packs(c.op) || (c.perm == indices{1, 0} && c.strides.empty() && c.offset == 0),
          "ops transpose_4bit and quantize_* need perm 1-0, and neither strides nor an offset");
  require(c.op != operation::transpose_4bit || c.dtype == "uint8", "op transpose_4bit needs dtype uint8");
  require(!quantizes(c.op) || c.dtype == "bf16", "ops quantize_* need dtype bf16");
}

indices quantized_parts(const bench_case& c) {
  struct format {
    std::int64_t numbers_in_byte, block_rows, block_cols, scale_bytes;
  };
  constexpr std::array<format, 6> formats{
      {{1, 1, 1, 0}, {1, 128, 128, 4}, {1, 1, 128, 4}, {1, 1, 32, 1}, {2, 1, 32, 1}, {2, 1, 16, 1}}};
  const format& f =
      formats.at(static_cast<std::size_t>(recipe_of(c.op)) - static_cast<std::size_t>(operation::quantize_tensor));
  // cuBLAS pads scales of one byte to tiles of 128 x 4, and floats to 4 rows.
  const bool is_tiled = has_cublas_scales(c.op) && f.scale_bytes == 1;
  const std::int64_t float_rows = has_cublas_scales(c.op) ? 4 : 1;
  const std::int64_t row_unit = is_tiled ? 128 : float_rows, block_unit = is_tiled ? 4 : 1;
  const auto pieces = [](std::int64_t count, std::int64_t size) { return (count + size - 1) / size; };
  indices starts{0};
  const auto add = [&](std::int64_t bytes) { starts.push_back(starts.back() + (pieces(bytes, 256) * 256)); };
  for (const auto& [rows, cols] : {std::pair(c.shape[0], c.shape[1]), std::pair(c.shape[1], c.shape[0])}) {
    add(rows * pieces(cols, f.numbers_in_byte));
    const std::int64_t units = pieces(rows, f.block_rows * row_unit) * pieces(cols, f.block_cols * block_unit);
    add(units * row_unit * block_unit * f.scale_bytes);
  }
  return starts;
}

side input_of(const bench_case& c) {
  if (c.op == operation::transpose_4bit) return of_bytes(((c.shape[0] * c.shape[1]) + 1) / 2);
  return c.strides.empty() ? lay_out(c, c.shape, element_bytes(c.dtype)) : view_of(c);
}

side output_of(const bench_case& c) {
  if (packs(c.op)) return quantizes(c.op) ? of_bytes(quantized_parts(c).back()) : input_of(c);
  indices extents;
  for (const std::int64_t axis : c.perm) extents.push_back(c.shape[axis]);
  if (c.op == operation::pad_8) extents.back() = (extents.back() + 7) / 8 * 8;
  if (c.op == operation::normalize) return lay_out(c, extents, 2);
  return lay_out(c, extents, c.op == operation::scale_fp8 ? 1 : element_bytes(c.dtype));
}

std::int64_t bytes_moved(const bench_case& c) {
  const side in = input_of(c);
  const side out = output_of(c);
  const std::int64_t read = c.strides.empty() ? in.elements * in.element_bytes : bytes_read_from(in);
  return read + (out.elements * out.element_bytes);
}

indices group_rows(const bench_case& c) {
  const std::int64_t count = c.shape[0];
  indices rows;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t place = i % 2 == 0 ? i / 2 : count - 1 - (i / 2);
    rows.push_back(place * c.shape[1] / (count - 1));
  }
  return rows;
}

std::optional<batched_shape> as_batched_transpose(const bench_case& c) {
  const bool keeps_elements = c.op == operation::move || c.op == operation::transpose_in_place;
  if (!keeps_elements || c.padding != 0 || !c.strides.empty()) return std::nullopt;
  return std::is_sorted(c.perm.begin(), c.perm.end()) ? std::nullopt : common::as_batched_transpose(c.shape, c.perm);
}

}  // namespace tile_benchmark
