// Checks results on the device with plain index arithmetic that shares no code with the library. The input is a hash
// of each word's position, so the check recomputes what it expects and reads only the output.
#pragma once

#include <cstdint>
#include <string>
#include <tilepose/host/device_buffer.hpp>
#include <vector>

#include "bench_case.hpp"

namespace tile_benchmark {

/// Bytes before and after each output that must stay as they were.
inline constexpr std::int64_t guard_bytes = 4096;
inline constexpr int guard_value = 0xA5;

/// What a converting operation makes of one input value.
struct conversion {
  std::uint16_t bits;
  std::uint16_t ignored_bits;  ///< the sign of a NaN
};

/// Random bits would give most blocks of a quantising case a NaN, so those get bf16 numbers of 1/128 to 2.
enum class pattern : std::uint8_t { bits, numbers };

/// From the SplitMix64 generator's output for a position.
TILEPOSE_HOST_DEVICE std::uint64_t pattern_word(std::uint64_t position, pattern kind = pattern::bits) {
  std::uint64_t word = (position + 1) * 0x9E3779B97F4A7C15U;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9U;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBU;
  word ^= word >> 31;
  return kind == pattern::bits ? word : (word & 0x83FF83FF83FF83FFU) | 0x3C003C003C003C00U;
}

/// Fills the whole of `input`, whose size is a multiple of 8.
void fill_with_pattern(tilepose::device_buffer<std::uint8_t>& input, tilepose::stream_t stream,
                       pattern kind = pattern::bits);

class verifier {
 public:
  explicit verifier(tilepose::stream_t stream) : stream_(stream) {}

  /// Overwrites the output and its guard bands, before the call under test.
  void poison(const bench_case& c, std::uint8_t* out) const;

  /// Says where the output, a gap in it or a guard band is wrong; empty if nowhere. The input was the pattern from
  /// element c.offset on. `conversions` is indexed by input value, after the index on the last axis for `normalize`.
  /// Of a case that packs, it checks only the guard bands.
  std::string find_error(const bench_case& c, const std::uint8_t* out, const std::vector<conversion>& conversions);

 private:
  tilepose::stream_t stream_;
  tilepose::device_buffer<std::uint64_t> wrong_address_{1};
};

}  // namespace tile_benchmark
