#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "element_type.hpp"
#include "shape.hpp"

namespace transpose_example {

/// The flags, each checked on its own. An optional is empty when its flag was left out.
struct options {
  std::optional<std::int64_t> n, c, h, w;
  std::optional<std::string> layout_in, layout_out;  ///< in upper case
  std::optional<integer_list> shape, perm;
  std::optional<element_type> type, out_type;
  std::vector<float> scale, bias;
  std::int64_t pad_c = 1;
  bool in_place = false;

  bool verify = true;
  std::int64_t seed = -1;
  bool show_kernel = false;
  std::optional<std::int64_t> warmup, repeat;
  int pipeline = -1;
  std::string target;

  bool json = false;
  std::string json_path = "batched_transpose.json";
  std::string in_path, out_path;
};

/// Returns nothing if help was asked for, which it prints. Throws bad_input and common::write_error.
std::optional<options> parse_options(const std::vector<std::string>& arguments);

}  // namespace transpose_example
