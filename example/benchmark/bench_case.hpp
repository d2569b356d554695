#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/batched_shape.hpp"

namespace tile_benchmark {

using indices = std::vector<std::int64_t>;

/// What happens to the elements on their way.
enum class operation : std::uint8_t {
  move,                ///< nothing
  normalize,           ///< uint8 to fp16, with a scale and a bias for each index of the input's last axis
  scale_fp8,           ///< bf16, scaled, to fp8 E4M3
  pad_8,               ///< the output's last axis is filled with zeros up to a multiple of 8
  grouped,             ///< shape is matrices x most rows x columns; one call for matrices of different heights
  ungrouped,           ///< the same matrices, one call each, replayed from a graph
  transpose_in_place,  ///< a batched transpose of the output where it lies, with the least workspace
  // The rest take one matrix, with perm 1-0.
  transpose_4bit,   ///< the shape counts 4-bit elements, and the dtype is uint8
  quantize_tensor,  ///< this and the rest quantise bf16 to both outputs, with E4M3 for fp8 and row-major scales
  quantize_128x128,
  quantize_1x128,
  quantize_mxfp8,
  quantize_mxfp4,
  quantize_nvfp4,
  quantize_1x128_columns,  ///< the last four again, with the scales where cuBLAS wants them
  quantize_mxfp8_cublas_tiles,
  quantize_mxfp4_cublas_tiles,
  quantize_nvfp4_cublas_tiles,
};

constexpr bool quantizes(operation op) { return op >= operation::quantize_tensor; }
constexpr bool has_cublas_scales(operation op) { return op >= operation::quantize_1x128_columns; }
/// The operation with the same recipe and row-major scales.
constexpr operation recipe_of(operation op) {
  constexpr int apart =
      static_cast<int>(operation::quantize_1x128_columns) - static_cast<int>(operation::quantize_1x128);
  return has_cublas_scales(op) ? static_cast<operation>(static_cast<int>(op) - apart) : op;
}
/// Whether the output is no tensor of whole elements.
constexpr bool packs(operation op) { return op >= operation::transpose_4bit; }

/// How a case is timed, and against what.
enum class timing : std::uint8_t {
  stream,  ///< device time of calls on a stream, against a device-to-device copy
  graph,   ///< device time of calls replayed from a graph, against an element-wise copy kernel
  host,    ///< host time of a call, against the launch of an empty kernel
  cold,    ///< like graph, but the calls take turns through more buffers than the cache holds
};

struct bench_case {
  std::string family;
  std::string name;
  indices shape;  ///< the input's extents, slowest first
  indices perm;   ///< output axis i is input axis perm[i]
  std::string dtype;
  std::int64_t offset = 0;   ///< elements by which both pointers are past a 256-byte boundary
  std::int64_t padding = 0;  ///< unused elements after each innermost row, on both sides
  operation op = operation::move;
  timing timed = timing::stream;
  indices strides =
      {};  ///< of an input that is a view, in elements. Its lowest address is the one that `offset` places
};

/// Throws std::invalid_argument, with the known names, for an unknown type.
int element_bytes(const std::string& dtype);

/// Throws std::invalid_argument, naming the field, for a case that cannot be run.
void validate(const bench_case& c);

/// Where the elements of one side of a case lie.
struct side {
  indices extents;
  indices strides;
  int element_bytes = 0;
  std::int64_t elements = 0;  ///< those that are read or written
  std::int64_t span = 0;      ///< those and the gaps between them
  std::int64_t first = 0;     ///< how far into the span index 0 lies, where an axis runs backwards
};
side input_of(const bench_case& c);
side output_of(const bench_case& c);

/// Where each part of a quantising case's output starts, in bytes: the codes, their scales, and the same two of the
/// transpose. The last is the end.
indices quantized_parts(const bench_case& c);

/// Bytes read plus bytes written. Of a view, each byte counts once, and so does any gap that is too short to skip.
std::int64_t bytes_moved(const bench_case& c);

/// The heights of a grouped case's matrices: evenly spread from 0 to shape[1], out of order.
indices group_rows(const bench_case& c);

using common::batched_shape;
/// The case as a batched transpose of dense matrices, if it is one.
std::optional<batched_shape> as_batched_transpose(const bench_case& c);

}  // namespace tile_benchmark
