#include "benchmark/verify.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "benchmark/calls.hpp"

namespace tile_benchmark {
namespace {

using bytes = std::vector<std::uint8_t>;
constexpr std::size_t buffer_bytes = 4 * guard_bytes;

class verify : public testing::Test {
 protected:
  /// The output buffer, guard bands included, after a right transpose of the pattern with two plain loops.
  bytes transposed_on_host(const bench_case& c) {
    bytes pattern(buffer_bytes);
    fill_with_pattern(input, {});
    input.copy_to(pattern.data());
    bytes result(buffer_bytes, guard_value);
    const int size = element_bytes(c.dtype);
    for (std::int64_t row = 0; row < c.shape[0]; ++row) {
      for (std::int64_t col = 0; col < c.shape[1]; ++col) {
        std::memcpy(&result[guard_bytes + (((col * (c.shape[0] + c.padding)) + row) * size)],
                    &pattern[(c.offset + (row * (c.shape[1] + c.padding)) + col) * size], size);
      }
    }
    return result;
  }

  std::string error_in(const bench_case& c, const bytes& result) {
    output.copy_from(result.data());
    return checker.find_error(c, output.data() + guard_bytes, {});
  }

  tilepose::device_buffer<std::uint8_t> input{buffer_bytes};
  tilepose::device_buffer<std::uint8_t> output{buffer_bytes};
  verifier checker{tilepose::stream_t{}};
};

TEST_F(verify, sees_one_wrong_bit_in_an_element_a_gap_or_a_guard_band) {
  for (const char* dtype : {"int8", "fp16", "fp32", "fp64", "complex128"}) {
    const bench_case c{"", "", {7, 13}, {1, 0}, dtype, 1, 2};
    const std::int64_t size = element_bytes(dtype);
    const std::int64_t end = 13 * 9 * size;
    const bytes right = transposed_on_host(c);
    EXPECT_EQ(error_in(c, right), "") << dtype;
    for (const std::int64_t at : indices{-guard_bytes, -1, 0, size - 1, 7 * size, end - (2 * size) - 1, end}) {
      bytes wrong = right;
      wrong[guard_bytes + at] ^= 0x80;
      EXPECT_NE(error_in(c, wrong), "") << dtype << " at " << at;
    }
  }
}

TEST_F(verify, follows_a_view_backwards) {
  const bench_case dense{"", "", {7, 13}, {1, 0}, "fp32"};
  bench_case mirrored = dense;
  mirrored.strides = {13, -1};
  const bytes plain = transposed_on_host(dense);
  bytes turned = plain;  // a mirrored input gives the output's rows in reverse order
  constexpr std::size_t row_bytes = 7 * sizeof(float);
  for (std::size_t row = 0; row < 13; ++row) {
    std::memcpy(&turned[guard_bytes + (row * row_bytes)], &plain[guard_bytes + ((12 - row) * row_bytes)], row_bytes);
  }
  EXPECT_EQ(error_in(mirrored, turned), "");
  EXPECT_NE(error_in(mirrored, plain), "");
}

TEST_F(verify, passes_the_textbook_kernel_and_not_a_copy) {
  const bench_case c{"", "", {2, 37, 43}, {0, 2, 1}, "fp16"};
  std::uint8_t* out = output.data() + guard_bytes;
  fill_with_pattern(input, {});
  checker.poison(c, out);
  copy_kernel_call(bytes_moved(c) / 32 * 16, {input.data(), out, {}})();
  EXPECT_NE(checker.find_error(c, out, {}), "");
  textbook_call({2, 37, 43}, 2, {input.data(), out, {}})();
  EXPECT_EQ(checker.find_error(c, out, {}), "");
}

}  // namespace
}  // namespace tile_benchmark
