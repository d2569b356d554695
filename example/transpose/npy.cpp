#include "npy.hpp"

#include <algorithm>
#include <istream>

#include "bad_input.hpp"
#include "python_literal.hpp"
#include "type_code.hpp"

namespace transpose_example {
namespace {

using kind = python_literal::kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::int64_t largest_header = 1 << 20;

std::string read_up_to(std::istream& file, std::int64_t bytes) {
  std::string text(bytes, '\0');
  file.read(text.data(), bytes);
  text.resize(file.gcount());
  return text;
}

std::string read_header_part(std::istream& file, std::int64_t bytes) {
  std::string text = read_up_to(file, bytes);
  if (static_cast<std::int64_t>(text.size()) != bytes) throw bad_input("the file is cut off inside its header");
  return text;
}

void read_magic(std::istream& file) {
  const std::string start = read_up_to(file, magic.size());
  if (start.rfind("PK", 0) == 0) throw bad_input("this is a .npz (zip) archive, expected one array from numpy.save");
  if (start != magic.substr(0, start.size())) throw bad_input("not a .npy file: it lacks NumPy's magic string");
}

[[noreturn]] void unknown_type(const python_literal& descr) {
  throw bad_input("unknown element type " + std::string(descr.source.substr(0, 60)) + ", expected one such as '<f4'");
}

integer_list extents_of(const python_literal& shape) {
  if (shape.type != kind::tuple) throw bad_input("malformed header: expected a tuple as the shape");
  if (shape.items.size() > most_axes) throw bad_input("the shape has more than 64 axes");
  integer_list extents;
  for (const python_literal& extent : shape.items) {
    if (extent.type != kind::integer || extent.number < 0) {
      throw bad_input("malformed header: expected a shape of integers that are not negative");
    }
    extents.push_back(extent.number);
  }
  return extents;
}

type_code code_of(const python_literal& descr) {
  const std::optional<type_code> code = parse_type_code(descr.text());
  if (!code) unknown_type(descr);
  return *code;
}

// A record is a list of (name, type) or (name, type, shape), in which gaps are fields too.
std::int64_t item_bytes_of(const python_literal& descr) {
  if (descr.type == kind::string) return code_of(descr).bytes;
  if (descr.type != kind::list) unknown_type(descr);
  std::int64_t total = 0;
  for (const python_literal& field : descr.items) {
    if (field.type != kind::tuple || field.items.size() < 2 || field.items.size() > 3) unknown_type(descr);
    const integer_list shape = field.items.size() == 3 ? extents_of(field.items[2]) : integer_list{};
    const auto bytes = checked_bytes(shape, item_bytes_of(field.items[1]));
    if (!bytes || *bytes > INT32_MAX - total) throw bad_input("one element is larger than NumPy's limit of 2 GiB");
    total += *bytes;
  }
  return total;
}

const python_literal& entry(const python_literal& dict, const char* key) {
  for (std::size_t i = 0; i < dict.items.size(); i += 2) {
    if (dict.items[i].type == kind::string && dict.items[i].text() == key) return dict.items[i + 1];
  }
  throw bad_input("malformed header: expected the key '" + std::string(key) + "'");
}

npy_header parse_header(std::string_view text) {
  const python_literal dict = parse_python_literal(text);
  if (dict.type != kind::dict) throw bad_input("malformed header: expected a dict");
  const python_literal& descr = entry(dict, "descr");
  const python_literal& order = entry(dict, "fortran_order");
  if (order.type != kind::boolean) throw bad_input("malformed header: expected True or False as fortran_order");
  npy_header header;
  header.item_bytes = item_bytes_of(descr);
  header.descr = descr.type == kind::string ? "'" + code_of(descr).text + "'" : std::string(descr.source);
  header.fortran_order = order.number != 0;
  header.shape = extents_of(entry(dict, "shape"));
  return header;
}

}  // namespace

npy_header read_npy_header(std::istream& file, std::int64_t file_bytes) {
  read_magic(file);
  const std::string version = read_header_part(file, 2);
  const int major = static_cast<unsigned char>(version[0]);
  if (major < 1 || major > 3 || version[1] != 0) {
    throw bad_input("unknown .npy format version " + std::to_string(major) + "." +
                    std::to_string(static_cast<unsigned char>(version[1])) + ", expected 1.0, 2.0 or 3.0");
  }
  const std::string length_field = read_header_part(file, major == 1 ? 2 : 4);
  std::int64_t length = 0;
  for (auto byte = length_field.rbegin(); byte != length_field.rend(); ++byte) {
    length = length * 256 + static_cast<unsigned char>(*byte);
  }
  if (length > largest_header) {
    throw bad_input("the header has " + std::to_string(length) + " bytes, expected at most 1 MiB");
  }

  npy_header header = parse_header(read_header_part(file, length));
  header.utf8 = major == 3;
  const auto promised = checked_bytes(header.shape, header.item_bytes);
  const std::int64_t present = file_bytes - static_cast<std::int64_t>(magic.size() + 2 + length_field.size()) - length;
  if (!promised || *promised > present) {
    throw bad_input("the file is cut off: its header promises " + (promised ? std::to_string(*promised) : "over 2^63") +
                    " bytes of data and it has " + std::to_string(present));
  }
  header.data_bytes = *promised;
  header.trailing_bytes = present - *promised;
  return header;
}

std::string format_npy_header(const std::string& descr, bool utf8, const integer_list& shape) {
  std::string text = "{'descr': " + descr + ", 'fortran_order': False, 'shape': (" + join(shape, ", ") +
                     (shape.size() == 1 ? "," : "") + "), }";
  // NumPy leaves room for the first extent to grow to 21 digits, and starts the data on a multiple of 64 bytes.
  if (!shape.empty()) text.append(21 - std::to_string(shape[0]).size(), ' ');
  const auto padded_length = [&](std::size_t field_bytes) {
    return text.size() + 1 + 64 - (magic.size() + 2 + field_bytes + text.size() + 1) % 64;
  };
  const bool ascii = std::all_of(descr.begin(), descr.end(), [](unsigned char c) { return c < 128; });
  const int major = utf8 && !ascii ? 3 : padded_length(2) > 0xffff ? 2 : 1;
  const std::size_t field_bytes = major == 1 ? 2 : 4;
  const std::size_t length = padded_length(field_bytes);
  text.resize(length - 1, ' ');

  std::string prefix = std::string(magic) + static_cast<char>(major) + '\0';
  for (std::size_t i = 0; i < field_bytes; ++i) prefix += static_cast<char>(length >> (8 * i));
  return prefix + text + '\n';
}

}  // namespace transpose_example
