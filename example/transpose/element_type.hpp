#pragma once

#include <cstdint>
#include <string>

namespace transpose_example {

/// The numbers that a conversion reads. Anything else is opaque: it can be moved and padded.
enum class number_format { opaque, uint8, int8, fp8, fp8_e5m2, uint16, int16, fp16, bf16, fp32, fp64 };

struct element_type {
  std::string name;        ///< as -pr spells it, or NumPy's code where -pr has no name for it
  std::int64_t bytes = 0;  ///< of one element; NumPy allows 0
  std::string descr;       ///< the Python literal that stands for it in a .npy header
  number_format format = number_format::opaque;
  bool big_endian = false;
};

/// The type that `flag` calls `name`. Throws bad_input.
element_type type_from_name(const std::string& flag, const std::string& name);

/// The type of a .npy header's `descr`, of `bytes` bytes.
element_type type_from_descr(const std::string& descr, std::int64_t bytes);

/// The names that -pr takes, for messages.
std::string type_names();

}  // namespace transpose_example
