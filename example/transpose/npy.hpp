// NumPy's .npy format: a magic string, a version, a header that is a Python dict, then the elements.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "shape.hpp"

namespace transpose_example {

struct npy_header {
  std::string descr;  ///< the element type as a Python literal: a record as the file has it, others as NumPy does
  std::int64_t item_bytes = 0;
  integer_list shape;
  bool fortran_order = false;
  bool utf8 = false;  ///< the encoding of descr, which is otherwise Latin-1
  std::int64_t data_bytes = 0;
  std::int64_t trailing_bytes = 0;  ///< after the data, such as a second array
};

/// Reads the header of a file of `file_bytes` bytes and leaves `file` at the data, all of which is there.
/// Throws bad_input, without having allocated more than the header's limit calls for.
npy_header read_npy_header(std::istream& file, std::int64_t file_bytes);

/// What NumPy writes before the data of a C-ordered array.
std::string format_npy_header(const std::string& descr, bool utf8, const integer_list& shape);

}  // namespace transpose_example
