#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "options.hpp"
#include "report.hpp"
#include "stopwatch.hpp"
#include "variant.hpp"
#include "verify.hpp"

namespace tile_benchmark {

/// Owns one input and one output buffer, large enough for every case that fits on the device.
class runner {
 public:
  explicit runner(const options& chosen);

  /// Checks the result, then times it. A failure of the call is part of the measurement.
  measurement measure(const bench_case& c, const variant& how);

  /// False once a fault has left the device unusable for this process.
  [[nodiscard]] bool device_works() const { return device_works_; }

 private:
  void check_and_time(const bench_case& c, const variant& how, measurement& result);
  double copy_ms(const bench_case& c);

  runtime::stream stream_;
  tilepose::device_buffer<std::uint8_t> input_;
  tilepose::device_buffer<std::uint8_t> output_;
  pattern pattern_ = pattern::bits;  ///< of the input
  verifier verifier_;
  stopwatch stopwatch_;
  std::map<std::pair<std::size_t, timing>, double> copy_ms_;  ///< by bytes and timing
  bool device_works_ = true;
};

}  // namespace tile_benchmark
