#pragma once

#include <cstdint>
#include <fstream>
#include <optional>
#include <random>
#include <string>

#include "npy.hpp"
#include "problem.hpp"

namespace transpose_example {

/// Where the tensor comes from: a .npy file, or random numbers when `path` is empty. Failures throw bad_input.
class input {
 public:
  /// Reads only the header, so that sizes can be checked before anything large is allocated.
  explicit input(const std::string& path);

  [[nodiscard]] const std::optional<npy_header>& header() const { return header_; }

  /// Goes to the first element. `seed` chooses the random ones.
  void rewind(std::int64_t seed);
  void rewind() { rewind(seed_); }

  /// The next chunk of the elements, in storage order. Those that will be converted are in the machine's byte order.
  void read(const problem& p, char* chunk, std::int64_t bytes);

 private:
  std::string label_;
  std::ifstream file_;
  std::optional<npy_header> header_;
  std::streampos data_start_;
  std::int64_t seed_ = 0;
  std::mt19937_64 random_;
};

}  // namespace transpose_example
