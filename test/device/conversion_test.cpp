// cast_to between every pair of number types, in host code and in a kernel, against the types' definitions.
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "support/fused_calls.hpp"
#include "support/numbers.hpp"

namespace support {
namespace {

using bit_patterns = std::vector<std::uint64_t>;

testing::AssertionResult casts_as_documented(number from, number to, const bit_patterns& values) {
  const bit_patterns on_host = cast_each(from, to, values, false);
  const bit_patterns on_device = cast_each(from, to, values, true);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const long double value = value_of(from, values[i]);
    const std::uint64_t expected = from == to ? values[i] : encode(to, value);
    const bool any_nan_will_do = std::isnan(value) && from != to && (to == number::f32 || to == number::f64);
    for (const std::uint64_t found : {on_host[i], on_device[i]}) {
      if (any_nan_will_do ? std::isnan(value_of(to, found)) : found == expected) continue;
      return testing::AssertionFailure() << (testing::Message()
                                             << name_of(from) << " 0x" << std::hex << values[i] << " to " << name_of(to)
                                             << ": host 0x" << on_host[i] << ", device 0x" << on_device[i]
                                             << ", expected 0x" << expected);
    }
  }
  return testing::AssertionSuccess();
}

/// Adds the value of `type` that is nearest to `value`, and its two neighbours, with both signs.
void add_around(bit_patterns& values, number type, long double value) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
  for (const std::uint64_t bits : {encode(type, value), encode(type, -value)}) {
    values.insert(values.end(), {(bits - 1) & mask, bits, (bits + 1) & mask});
  }
}

const std::vector<number> wide_numbers{number::f32, number::f64, number::i32, number::u32, number::i64, number::u64};

TEST(ConversionReference, AgreesWithThePublishedLimitsOfEachFormat) {
  EXPECT_EQ(value_of(number::f16, 0x7bff), 65504);
  EXPECT_EQ(value_of(number::f16, 0x0001), 0x1p-24L);
  EXPECT_EQ(value_of(number::bf16, 0xc049), -3.140625L);
  EXPECT_EQ(value_of(number::e4m3, 0x7e), 448);
  EXPECT_EQ(value_of(number::e4m3, 0x01), 0x1p-9L);
  EXPECT_EQ(value_of(number::e5m2, 0x7b), 57344);
  EXPECT_EQ(value_of(number::e5m2, 0x01), 0x1p-16L);
  EXPECT_EQ(value_of(number::e4m3_fnuz, 0x7f), 240);
  EXPECT_EQ(value_of(number::e4m3_fnuz, 0x01), 0x1p-10L);
  EXPECT_EQ(value_of(number::e5m2_fnuz, 0x7f), 57344);
  EXPECT_EQ(value_of(number::e5m2_fnuz, 0x01), 0x1p-17L);
  EXPECT_EQ(encode(number::f16, 65519.9L), 0x7bffU);
  EXPECT_EQ(encode(number::f16, 65520), 0x7c00U);
  EXPECT_EQ(encode(number::e5m2, -HUGE_VALL), 0xfbU);
  EXPECT_EQ(encode(number::e5m2_inf, -HUGE_VALL), 0xfcU);
  EXPECT_EQ(encode(number::e4m3_fnuz, -0.0L), 0U);
  EXPECT_EQ(encode(number::i8, -2.5L), 0xfeU);
  EXPECT_EQ(encode(number::u8, 300), 255U);
}

TEST(Conversion, Every8And16BitValueToEveryType) {
  for (const number from : all_numbers()) {
    if (size_of(from) > 2) continue;
    bit_patterns values(std::size_t{1} << (8 * size_of(from)));
    std::iota(values.begin(), values.end(), 0);
    for (const number to : all_numbers()) EXPECT_TRUE(casts_as_documented(from, to, values));
  }
}

// A double or an integer just beside a tie comes out wrong if it is rounded to float on the way.
TEST(Conversion, AtAndBesideEveryTieOfEverySmallFormat) {
  for (const number to : all_numbers()) {
    if (!is_small_float(to)) continue;
    for (const number from : {number::f32, number::f64, number::i32, number::i64}) {
      bit_patterns values;
      const std::uint64_t sign_bit = std::uint64_t{1} << (8 * size_of(to) - 1);
      for (std::uint64_t code = 1; code < sign_bit && std::isfinite(value_of(to, code)); ++code) {
        const long double half_step = (value_of(to, code) - value_of(to, code - 1)) / 2;
        add_around(values, from, value_of(to, code) - half_step);
        if (!std::isfinite(value_of(to, code + 1))) add_around(values, from, value_of(to, code) + half_step);
      }
      EXPECT_TRUE(casts_as_documented(from, to, values));
    }
  }
}

TEST(Conversion, WideTypesAtEveryLimitAndAtRandom) {
  std::mt19937_64 engine(1);
  for (const number from : wide_numbers) {
    bit_patterns values;
    for (const long double special : {0.0L, 0x1p-1074L, HUGE_VALL, std::nanl("")}) add_around(values, from, special);
    for (int exponent = -152; exponent < 130; ++exponent) {
      const long double power = std::ldexp(1.0L, exponent);
      for (const long double near :
           {power, power - 0.5L, power + 0.5L, power * (1 + 0x1p-8L), power * (1 + 0x1p-24L)}) {
        add_around(values, from, near);
      }
    }
    for (int i = 0; i < 2000; ++i) values.push_back(engine() >> (64 - 8 * size_of(from)));
    for (const number to : all_numbers()) EXPECT_TRUE(casts_as_documented(from, to, values));
  }
}

}  // namespace
}  // namespace support
