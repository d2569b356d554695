#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "bench_case.hpp"

namespace tile_benchmark {

struct options {
  std::vector<bench_case> cases;  ///< generated, filtered and scaled
  std::vector<std::string> tunings;
  bool textbook = false;
  bool batched = false;
  bool raw = false;
  int rounds = 5;
  int repeats = 5;
  bool quiet = false;
  bool show_tuning = false;
  std::string csv_path;
  std::string case_list_path;  ///< write the cases there and run nothing
};

/// Empty once it has printed the help. Throws std::invalid_argument on a bad flag or case list.
std::optional<options> parse_options(int argc, const char* const* argv);

}  // namespace tile_benchmark
