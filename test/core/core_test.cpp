#include <gtest/gtest.h>

#include <array>
#include <random>
#include <string>
#include <vector>

#include "tilepose/core/arithmetic.hpp"
#include "tilepose/core/index_list.hpp"
#include "tilepose/core/status.hpp"

namespace {

using namespace tilepose;
using values = std::vector<std::int64_t>;

values values_of(const index_list& list) { return {list.begin(), list.end()}; }

TEST(IndexList, TakesAPointerAndACountOfAnyIntegerType) {
  const int values[] = {5, -7, 9};
  const auto contents = [](const index_list& list) { return std::vector<std::int64_t>(list.begin(), list.end()); };
  const int two = 2;
  EXPECT_EQ(contents(index_list(values, std::size_t{3})), (std::vector<std::int64_t>{5, -7, 9}));
  EXPECT_EQ(contents({&values[1], two}), (std::vector<std::int64_t>{-7, 9}));
  EXPECT_EQ(contents({0, two}), (std::vector<std::int64_t>{0, 2}));
  EXPECT_EQ(index_list(static_cast<const long*>(nullptr), 2).size(), 0U);
  EXPECT_GT(index_list(values, -1).size(), std::size_t{max_rank});
}

TEST(Status, CarriesItsCodeAndItsOwnCopyOfTheMessage) {
  EXPECT_TRUE(status().ok());
  EXPECT_STREQ(status().message(), "success");
  std::string text = "100% wrong: %s";
  const status failed(status_code::invalid_axes, text.c_str());
  text[0] = '?';
  EXPECT_FALSE(failed.ok());
  EXPECT_EQ(failed.code(), status_code::invalid_axes);
  EXPECT_STREQ(failed.message(), "100% wrong: %s");
}

TEST(Status, CutsALongMessage) {
  const std::string text(5000, 'x');
  EXPECT_EQ(detail::failure(status_code::unknown_layout, "%s", text.c_str()).message(), text.substr(0, 199));
}

TEST(IndexList, TakesBracedListsArraysAndContainersOfAnyInteger) {
  const std::size_t rows = 3;
  const short array[] = {2, -3};
  EXPECT_EQ(values_of({2, rows, std::int64_t{1} << 40}), (values{2, 3, std::int64_t{1} << 40}));
  EXPECT_EQ(values_of({}), values{});
  EXPECT_EQ(values_of({0}), values{0});
  EXPECT_EQ(values_of(array), (values{2, -3}));
  EXPECT_EQ(values_of(std::vector<int>{5, -7}), (values{5, -7}));
  EXPECT_EQ(values_of(std::array<std::uint32_t, 1>{4000000000}), values{4000000000});
}

TEST(IndexList, DoesNotTurnAHugeUnsignedValueIntoANegativeAxis) {
  EXPECT_EQ(values_of({~std::uint64_t{0}}), values{INT64_MAX});
}

TEST(IndexList, RemembersASizePastTheLargestRank) {
  index_list list(values(max_rank, 1));
  list.push_back(2);
  EXPECT_EQ(list.size(), 65U);
  EXPECT_EQ(values_of(list), values(max_rank, 1));
}

TEST(FastDivisor, EqualsDivisionWhereRoundingErrorsPeak) {
  constexpr std::uint32_t most = 0x7fffffff;
  std::mt19937 engine(1);
  std::vector<std::uint32_t> divisors{most};
  for (std::uint32_t divisor = 1; divisor < 5000; ++divisor) divisors.push_back(divisor);
  for (int bits = 2; bits < 31; ++bits) {
    divisors.insert(divisors.end(), {(1U << bits) - 1, 1U << bits, (1U << bits) + 1});
    for (int i = 0; i < 500; ++i) divisors.push_back((1U << bits) + engine() % (1U << bits));
  }
  for (const std::uint32_t divisor : divisors) {
    const auto fast = detail::fast_divisor::of(divisor);
    const std::uint32_t last_multiple = most / divisor * divisor;
    for (const std::uint32_t n : {0U, divisor - 1, divisor, last_multiple - 1, last_multiple, most}) {
      std::uint32_t quotient = n;
      ASSERT_EQ(fast.take_digit(quotient), n % divisor) << n << " % " << divisor;
      ASSERT_EQ(quotient, n / divisor) << n << " / " << divisor;
      quotient = n;
      ASSERT_EQ(detail::compact_divisor::of(divisor).take_digit(quotient), n % divisor) << n << " % " << divisor;
      ASSERT_EQ(quotient, n / divisor) << n << " / " << divisor;
    }
  }
}

TEST(Gpu, IsKnownByItsWholeNameWithOrWithoutFeatures) {
  for (const detail::gpu_traits& known : detail::known_gpus) {
    EXPECT_EQ(detail::gpu_from_name(detail::gpu_name(known.id)), known.id) << known.name;
  }
  EXPECT_EQ(detail::gpu_from_name("gfx90a:sramecc+:xnack-"), gpu::gfx90a);
  for (const char* other : {"", "gfx9", "gfx9420", "gfx908"}) EXPECT_EQ(detail::gpu_from_name(other), gpu::unknown);
}

}  // namespace
