// Complex numbers, bool and number classes of the user's own, through the host calls.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <vector>

#include "tilepose/host/device_buffer.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tilepose.hpp"

namespace {

using namespace tilepose;
using single = std::complex<float>;
using twice = std::complex<double>;

constexpr int rows = 3;

/// Transposes a matrix each of whose rows is `values`, over an output full of `old`, and returns one result for each.
template <class Out, class In, class Op>
std::vector<Out> through(const std::vector<In>& values, const Op& op, Out old = {}) {
  std::vector<In> input;
  for (int row = 0; row < rows; ++row) input.insert(input.end(), values.begin(), values.end());
  std::vector<Out> output(input.size(), old);
  device_buffer<In> in(input.size());
  device_buffer<Out> out(output.size());
  in.copy_from(input.data());
  out.copy_from(output.data());
  const status result = batched_transpose(in.data(), out.data(), {1, rows, values.size()}, op);
  EXPECT_TRUE(result.ok()) << result.message();
  out.copy_to(output.data());
  std::vector<Out> results;
  results.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) results.push_back(output[i * rows + i % rows]);
  return results;
}

TEST(Complex, CastsKeepAllThePrecisionThatBothTypesHave) {
  EXPECT_EQ(through<twice>(std::vector{0.2, 16777217.0, 1e300}, cast_to<twice>{}),
            (std::vector<twice>{0.2, 16777217.0, 1e300}));
  EXPECT_EQ(through<single>(std::vector<twice>{{0.2, -0.1}}, cast_to<single>{})[0], single(0.2F, -0.1F));
  EXPECT_EQ(through<twice>(std::vector<single>{{0.2F, -3}}, cast_to<twice>{})[0], twice(0.2F, -3));
  EXPECT_EQ(cast_to<twice>{}(std::int64_t{(1LL << 53) - 1}), twice(0x1p53 - 1));
  EXPECT_EQ(cast_to<single>{}(0.7), single(0.7F));
}

TEST(Complex, FactorsAreRealOrComplex) {
  const std::vector<twice> x{{1 + 0x1p-40, 2}, {HUGE_VAL, -3}};
  EXPECT_EQ(through<twice>(x, scale_to<twice>{2}), (std::vector<twice>{{2 + 0x1p-39, 4}, {HUGE_VAL, -6}}));
  EXPECT_EQ(through<twice>(x, scale_to<twice>{twice(3, 5)})[0], twice(3, 5) * x[0]);
  EXPECT_EQ((scale_to<single>{{0, 1}}(2.0F)), single(0, 2));
  EXPECT_FALSE(std::signbit(scale_to<single>{-1}(2.0F).imag()));

  const twice alpha(2, -1), beta(0, 3), old(5, 7);
  EXPECT_EQ(through(x, axpby<twice>{alpha, beta}, old)[0], alpha * x[0] + beta * old);
  EXPECT_EQ(through(x, axpby<twice>{alpha, 0}, twice(NAN, NAN))[0], alpha * x[0]);
  EXPECT_EQ(through(x, axpby<twice>{0, 2}, old)[1], 2.0 * old);
  EXPECT_EQ((axpby<twice>{alpha, beta}(4.0, old)), alpha * 4.0 + beta * old);
}

TEST(Complex, TheConjugateGoesAloneOrBeforeAnotherOperation) {
  const std::vector<single> x{{1, 2}, {-3, 0}};
  const std::vector<single> found = through<single>(x, conjugated());
  EXPECT_EQ(found, (std::vector<single>{{1, -2}, {-3, 0}}));
  EXPECT_TRUE(std::signbit(found[1].imag()));
  EXPECT_EQ(through(x, conjugated(axpby<single>{{0, 1}, 2}), single(10, 20))[0], single(22, 41));
  EXPECT_EQ(conjugated()(2.5), 2.5);
  EXPECT_EQ(conjugated()(std::complex<short>(1, -32768)), std::complex<short>(1, 32767));
}

// It is large enough for the kernels that go through shared memory.
TEST(Complex, TheConjugateTransposeOfALargeMatrix) {
  constexpr int height = 307, width = 431;
  std::vector<single> matrix(height * width), expected(matrix.size());
  for (int i = 0; i < height * width; ++i) {
    matrix[i] = {static_cast<float>(i), static_cast<float>(1 + i % 97)};
    expected[i % width * height + i / width] = std::conj(matrix[i]);
  }
  device_buffer<single> in(matrix.size()), out(matrix.size());
  in.copy_from(matrix.data());
  ASSERT_TRUE(batched_transpose(in.data(), out.data(), {1, height, width}, conjugated()).ok());
  out.copy_to(matrix.data());
  EXPECT_TRUE(matrix == expected);
}

template <class Plain>
struct wrapped {
  Plain value;
  wrapped() = default;
  TILEPOSE_HOST_DEVICE explicit wrapped(Plain x) : value(x) {}
  TILEPOSE_HOST_DEVICE explicit operator Plain() const { return value; }
};

enum class label : std::int32_t {};

TEST(OwnNumbers, TravelThroughTheMostPreciseTypeThatTheyConvertTo) {
  EXPECT_EQ(through<wrapped<double>>(std::vector{0.2}, cast_to<wrapped<double>>{})[0].value, 0.2);
  EXPECT_EQ(through<double>(std::vector{wrapped(0.2)}, scale_to<double>{3})[0], 0.2 * 3);
  EXPECT_EQ(scale_to<wrapped<double>>{0.1}(3.0F).value, 0.1 * 3);
  EXPECT_EQ(cast_to<wrapped<std::int64_t>>{}(INT64_MAX - 1).value, INT64_MAX - 1);
  EXPECT_EQ(cast_to<std::uint64_t>{}(wrapped<std::int64_t>(INT64_MAX - 1)), std::uint64_t{INT64_MAX - 1});
  EXPECT_EQ(cast_to<double>{}(label{16777217}), 16777217);
  EXPECT_EQ(cast_to<label>{}(16777217.0), label{16777217});
  // A class that holds a whole float gets the nearest one.
  for (const double x : {0.2, 0.7, 1 + 0x1p-40}) EXPECT_EQ(cast_to<wrapped<float>>{}(x).value, static_cast<float>(x));
}

TEST(Bool, EveryByteButZeroIsTrue) {
  const std::vector<std::uint8_t> bytes{0, 255, 1, 2};
  device_buffer<std::uint8_t> mask(4), copy(4);
  device_buffer<float> numbers(4);
  mask.copy_from(bytes.data());
  const auto* bools = reinterpret_cast<const bool*>(mask.data());
  std::vector<float> found(4);
  ASSERT_TRUE(permute(bools, numbers.data(), {4}, {0}, cast_to<float>{}).ok());
  numbers.copy_to(found.data());
  EXPECT_EQ(found, (std::vector<float>{0, 1, 1, 1}));

  // As the old value of an output too: 1 * x - 1 * old is 0 only if old counts as 1.
  std::vector<std::uint8_t> found_bytes(4);
  auto* output = reinterpret_cast<bool*>(copy.data());
  copy.copy_from(bytes.data());
  ASSERT_TRUE(permute(numbers.data(), output, {4}, {0}, axpby<bool>{1, -1}).ok());
  copy.copy_to(found_bytes.data());
  EXPECT_EQ(found_bytes, std::vector<std::uint8_t>(4));

  ASSERT_TRUE(permute(bools, output, {4}, {0}, cast_to<bool>{}).ok());
  copy.copy_to(found_bytes.data());
  EXPECT_EQ(found_bytes, bytes);
}

TEST(E5m2, TheTypeThatKeepsInfinitiesCanBeWrittenToTheOneThatSaturates) {
  const auto found = through<float8_e5m2>(std::vector{HUGE_VALF, -61440.0F, 61439.0F}, cast_to<float8_e5m2_inf>{});
  EXPECT_EQ((std::vector<int>{found[0].bits, found[1].bits, found[2].bits}), (std::vector{0x7c, 0xfc, 0x7b}));
}

}  // namespace
