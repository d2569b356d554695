// The benchmark's check of the cases that pack.
#include <gtest/gtest.h>

#include "benchmark/calls.hpp"

namespace tile_benchmark {
namespace {

TEST(packing_check, sees_one_wrong_bit_in_each_part_of_the_output) {
  for (const operation op : {operation::transpose_4bit, operation::quantize_1x128, operation::quantize_nvfp4,
                             operation::quantize_1x128_columns, operation::quantize_mxfp8_cublas_tiles}) {
    const bench_case c{"", "", {301, 67}, {1, 0}, quantizes(op) ? "bf16" : "uint8", 0, 0, op};
    tilepose::device_buffer<std::uint8_t> input(1 << 16), output(output_of(c).span);
    fill_with_pattern(input, {}, quantizes(op) ? pattern::numbers : pattern::bits);
    const operands on{input.data(), output.data(), {}};
    const call run = packing_call(c, on);
    run();
    EXPECT_EQ(find_packing_error(c, on), "");

    std::vector<std::uint8_t> right(output.size());
    output.copy_to(right.data());
    const indices starts = quantizes(op) ? quantized_parts(c) : indices{0, output_of(c).span};
    for (std::size_t part = 0; part + 1 < starts.size(); ++part) {
      std::vector<std::uint8_t> wrong = right;
      wrong[(starts[part] + starts[part + 1]) / 2] ^= 1;
      output.copy_from(wrong.data());
      EXPECT_NE(find_packing_error(c, on), "") << part;
    }
  }
}

}  // namespace
}  // namespace tile_benchmark
