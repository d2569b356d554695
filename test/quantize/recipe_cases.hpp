// quantize_transpose and its reference, with their types erased. Each case is instantiated once, in recipe_cases.cpp.
#pragma once

#include "support/calls.hpp"

namespace support {

enum class scale_order { row_major, strided, cublas_tiles, gfx950_preshuffle };

struct quantize_output {
  void* data = nullptr;
  void* scales = nullptr;
  scale_order order = scale_order::row_major;
  indices strides = {0, 0, 0};
};

/// The members of every recipe.
struct recipe_values {
  float* given = nullptr;    ///< The per-tensor scale, or NVFP4's amax.
  float* amax = nullptr;     ///< Per tensor.
  float* inverse = nullptr;  ///< The inverse of the per-tensor scale, or NVFP4's tensor scale.
  float epsilon = 0;
  bool rounds_down = false;  ///< power_of_two, or MX's floor.
};

struct recipe_case {
  std::string name;
  std::int64_t input_bytes, scale_bytes, numbers_in_byte;
  std::int64_t block_rows, block_cols;
  /// Sets an input element to the nearest number.
  void (*set_input)(void* element, float value);
  std::int64_t (*scale_count)(const indices& extents, const quantize_output& out);
  /// An input without strides takes the call for dense ones.
  outcome (*call)(const view& in, const recipe_values& values, const quantize_output& out,
                  const quantize_output& out_t);
  /// For dense matrices, all in host memory.
  void (*reference)(const void* in, const indices& extents, const recipe_values& values, const quantize_output& out);
};
inline std::ostream& operator<<(std::ostream& out, const recipe_case& shown) { return out << shown.name; }

const std::vector<recipe_case>& recipe_cases();
const recipe_case& recipe_named(const std::string& name);

}  // namespace support
