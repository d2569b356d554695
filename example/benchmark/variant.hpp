#pragma once

#include <cstdint>
#include <string>
#include <tilepose/device/dispatch.hpp>
#include <vector>

#include "options.hpp"
#include "report.hpp"

namespace tile_benchmark {

enum class entry_point : std::uint8_t { library, raw, batched_transpose, textbook };

/// One way to run the cases.
struct variant {
  std::string label;
  entry_point entry = entry_point::library;
  tilepose::detail::plan_options planning{tilepose::detail::current_gpu()};
  bool tuned = false;  ///< `planning` is not what a user gets
};

/// The library's own choice comes first. Throws std::invalid_argument on a bad --tuning.
std::vector<variant> variants_of(const options& chosen);

/// The kernel of a call's last launch.
kernel_choice choice_of(const tilepose::detail::call_description& call);

/// The device, its target and the fields of its tuning row, as lines of key=value.
std::string describe_tuning();

}  // namespace tile_benchmark
