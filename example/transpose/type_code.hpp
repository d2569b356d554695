#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace transpose_example {

/// An element type that is not a record.
struct type_code {
  std::string text;  ///< as NumPy writes it: a byte order, a letter and a count, as in <f4, |S10 and <M8[ns]
  std::int64_t bytes = 0;
};

/// Reads that form, and other spellings that NumPy loads, such as f4, =f4, <f and float32. Returns nothing for an
/// unknown type, and throws bad_input for Python objects.
std::optional<type_code> parse_type_code(std::string_view spelling);

}  // namespace transpose_example
