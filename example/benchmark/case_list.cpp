#include "case_list.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "csv.hpp"

namespace tile_benchmark {
namespace {

// In the order of the enumerators.
constexpr std::array operation_names{"move",
                                     "normalize",
                                     "scale_fp8",
                                     "pad_8",
                                     "grouped",
                                     "ungrouped",
                                     "transpose_in_place",
                                     "transpose_4bit",
                                     "quantize_tensor",
                                     "quantize_128x128",
                                     "quantize_1x128",
                                     "quantize_mxfp8",
                                     "quantize_mxfp4",
                                     "quantize_nvfp4",
                                     "quantize_1x128_columns",
                                     "quantize_mxfp8_cublas_tiles",
                                     "quantize_mxfp4_cublas_tiles",
                                     "quantize_nvfp4_cublas_tiles"};
constexpr std::array timing_names{"stream", "graph", "host", "cold"};

using cells = std::vector<std::string>;

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

cells lower_case(cells row) {
  for (std::string& cell : row) cell = lower_case(cell);
  return row;
}

std::int64_t parse_number(const std::string& text, const std::string& complaint, std::int64_t least = 0) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least) throw std::invalid_argument(complaint);
  return value;
}

/// Takes back what a word processor makes of 'x' and '-'.
std::string as_typed(std::string text) {
  constexpr std::array<std::pair<std::string_view, char>, 3> signs{{{"×", 'x'}, {"–", '-'}, {"−", '-'}}};
  for (const auto& [typeset, typed] : signs) {
    for (auto at = text.find(typeset); at != std::string::npos; at = text.find(typeset)) {
      text.replace(at, typeset.size(), 1, typed);
    }
  }
  return lower_case(text);
}

indices parse_indices(const std::string& cell, char separator, const std::string& complaint, std::int64_t least = 0) {
  const std::string text = as_typed(cell);
  indices values;
  for (std::size_t from = 0; from <= text.size();) {
    const std::size_t to = std::min(text.find(separator, from), text.size());
    values.push_back(parse_number(trimmed(text.substr(from, to - from)), complaint, least));
    from = to + 1;
  }
  return values;
}

/// Version 0.1 passed over a column named strides, so a list may have remarks there.
bool starts_with_a_number(const std::string& cell) { return as_typed(cell).find_first_of("-0123456789") == 0; }

/// An empty cell means the first name.
template <class Enum, class Names>
Enum parse_name(const std::string& text, const Names& names, const std::string& column) {
  std::string known;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (text.empty() || lower_case(text) == names[i]) return static_cast<Enum>(i);
    known += std::string(" ") + names[i];
  }
  throw std::invalid_argument(column + " '" + text + "' is none of:" + known);
}

std::string joined(const indices& values, char separator) {
  std::string text;
  for (const std::int64_t value : values) text += separator + std::to_string(value);
  return text.erase(0, 1);
}

bench_case parse_case(const cells& header, const csv_row& row) {
  if (row.open_quote) throw std::invalid_argument("a quotation mark is never closed");
  for (std::size_t i = header.size(); i < row.cells.size(); ++i) {
    if (!row.cells[i].empty()) throw std::invalid_argument("'" + row.cells[i] + "' stands past the last column");
  }
  const auto cell = [&](const char* column) {
    const auto at = static_cast<std::size_t>(std::find(header.begin(), header.end(), column) - header.begin());
    return at < row.cells.size() ? row.cells[at] : std::string();
  };
  const auto count = [&](const char* column) {
    const std::string text = cell(column);
    return text.empty() ? 0 : parse_number(text, column + (" '" + text + "' is not a number of elements"));
  };
  bench_case c;
  c.shape = parse_indices(cell("shape"), 'x', "shape '" + cell("shape") + "' is not a list of extents such as 8x64x56");
  c.perm = parse_indices(
      cell("perm"), '-',
      "perm '" + cell("perm") + "' is not a list of axes such as 0-2-1 (in a spreadsheet, format the column as text)");
  c.dtype = lower_case(cell("dtype"));
  c.family = cell("family").empty() ? "cases" : cell("family");
  c.name = cell("name").empty() ? joined(c.shape, 'x') + "_" + joined(c.perm, '-') + "_" + c.dtype : cell("name");
  c.offset = count("offset");
  c.padding = count("padding");
  c.op = parse_name<operation>(cell("op"), operation_names, "op");
  c.timed = parse_name<timing>(cell("timing"), timing_names, "timing");
  if (const std::string strides = cell("strides"); starts_with_a_number(strides)) {
    c.strides = parse_indices(strides, 'x', "strides '" + strides + "' is not a list such as 8192x-1", INT64_MIN);
  }
  validate(c);
  return c;
}

bool is_header(const csv_row& row) {
  const cells names = lower_case(row.cells);
  const auto has = [&](const char* name) { return std::find(names.begin(), names.end(), name) != names.end(); };
  return has("shape") && has("perm") && has("dtype");
}

/// The rows from the header on. The delimiter is the one under which there is a header.
std::vector<csv_row> find_table(std::string_view text) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    const std::vector<csv_row> rows = split_csv(text, delimiter);
    const auto header = std::find_if(rows.begin(), rows.end(), is_header);
    if (header != rows.end()) return {header, rows.end()};
  }
  return {};
}

/// A comment has nothing in any other cell, so that a case's name may begin with '#'.
bool is_comment(const csv_row& row) {
  return row.cells.front().rfind('#', 0) == 0 &&
         std::all_of(row.cells.begin() + 1, row.cells.end(), [](const std::string& cell) { return cell.empty(); });
}

}  // namespace

std::vector<bench_case> parse_case_list(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::invalid_argument(source + ": is UTF-16 or not text; save it as CSV in UTF-8");
  }
  if (text.substr(0, 3) == "\xEF\xBB\xBF") text.remove_prefix(3);
  const std::vector<csv_row> rows = find_table(text);
  if (rows.empty()) throw std::invalid_argument(source + ": has no header with the columns shape, perm and dtype");
  const cells header = lower_case(rows.front().cells);
  const cells known = case_columns();
  const auto twice = std::find_if(known.begin(), known.end(), [&](const std::string& column) {
    return std::count(header.begin(), header.end(), column) > 1;
  });
  if (twice != known.end()) throw std::invalid_argument(source + ": has two columns named " + *twice);

  std::vector<bench_case> cases;
  for (const csv_row& row : rows) {
    if (lower_case(row.cells) == header || is_comment(row)) continue;
    try {
      cases.push_back(parse_case(header, row));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(source + ":" + std::to_string(row.line) + ": " + error.what());
    }
  }
  if (cases.empty()) throw std::invalid_argument(source + ": has no case under its header");
  return cases;
}

std::vector<bench_case> read_case_list(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::invalid_argument(path + ": is not a readable file");
  return parse_case_list(std::string(std::istreambuf_iterator<char>(file), {}), path);
}

std::vector<std::string> case_columns() {
  return {"family", "name", "shape", "perm", "dtype", "offset", "padding", "op", "timing", "strides"};
}

std::vector<std::string> case_cells(const bench_case& c) {
  return {c.family,
          c.name,
          joined(c.shape, 'x'),
          joined(c.perm, '-'),
          c.dtype,
          std::to_string(c.offset),
          std::to_string(c.padding),
          operation_names.at(static_cast<std::size_t>(c.op)),
          timing_names.at(static_cast<std::size_t>(c.timed)),
          joined(c.strides, 'x')};
}

void write_case_list(std::ostream& out, const std::vector<bench_case>& cases) {
  write_csv_row(out, case_columns());
  for (const bench_case& c : cases) write_csv_row(out, case_cells(c));
}

}  // namespace tile_benchmark
