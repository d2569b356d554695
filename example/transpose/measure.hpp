#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "input.hpp"
#include "options.hpp"
#include "problem.hpp"
#include "progress.hpp"

namespace transpose_example {

struct kernel_description {
  std::string name, policy;
  unsigned grid = 0, block = 0;
  int unit_bytes = 0;
  std::size_t shared_bytes = 0;
  bool transposing_reads = false;
  int registers = 0;  ///< this and the rest are known only on a GPU
  std::size_t spill_bytes = 0;
  double occupancy = 0;
};

struct measurement {
  std::string device;
  bool emulated = false;
  double ms = 0;                             ///< of one run, on average
  std::optional<double> copy_ms;             ///< of a copy that reads and writes as many bytes, on a GPU
  std::optional<kernel_description> kernel;  ///< of the last launch, if there was one
  std::shared_ptr<const char> output;        ///< in device memory

  /// Copies a part of the output to the host.
  void download(std::int64_t offset, std::int64_t bytes, char* to) const;
};

/// Applies -target, and throws bad_input if the problem does not fit in the host's or the device's memory.
void prepare_device(const problem& p, const options& flags);

/// Reads the input to the device, runs and times the problem, and frees the input there. A lack of memory throws
/// std::bad_alloc, and another device failure std::runtime_error.
measurement measure(const problem& p, const options& flags, input& source, progress& shown);

}  // namespace transpose_example
