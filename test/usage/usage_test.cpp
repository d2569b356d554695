// The ways in which people spell a call, and the unusual element types that they pass.
#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "tilepose/tilepose.hpp"

namespace {

using namespace tilepose;
using floats = std::vector<float>;

class usage : public testing::Test {
 protected:
  /// What a call wrote. The output is zero again afterwards.
  floats written(const status& s) {
    EXPECT_TRUE(s.ok()) << s.message();
    floats found = output_;
    std::fill(output_.begin(), output_.end(), 0.0F);
    return found;
  }

  floats input_{1, 2, 3, 4, 5, 6};
  floats output_ = floats(6);
  float* in = input_.data();
  float* out = output_.data();
  const floats flipped{1, 4, 2, 5, 3, 6};
};

TEST_F(usage, extents_of_any_integer_type_and_container) {
  enum : std::uint8_t { two = 2, three };
  const std::size_t rows = 2;
  const int plain[] = {1, 2, 3};
  const auto listed = {1, 2, 3};
  EXPECT_EQ(written(batched_transpose(in, out, {1, rows, short{3}})), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, {1, two, three})), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, {1, std::integral_constant<int, 2>{}, 3U})), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, plain)), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, listed)), flipped);
  EXPECT_EQ(written(permute(in, out, std::array<std::size_t, 2>{2, 3}, std::vector<int>{-1, 0})), flipped);
  EXPECT_EQ(written(permute(in, out, {}, {})), (floats{1, 0, 0, 0, 0, 0}));
  EXPECT_EQ(written(permute(in, out, {6}, {0})), input_);
  static_assert(!std::is_convertible_v<floats, index_list> && !std::is_convertible_v<double, detail::any_integer>);
}

struct add_last_of_table {
  std::uint8_t table[2756];
  TILEPOSE_HOST_DEVICE float operator()(float x) const { return x + static_cast<float>(table[std::size(table) - 1]); }
};

TEST_F(usage, the_largest_operation_that_a_release_has_taken) {
  add_last_of_table op{};
  op.table[std::size(op.table) - 1] = 10;
  EXPECT_EQ(written(batched_transpose(in, out, {1, 2, 3}, op)), (floats{11, 14, 12, 15, 13, 16}));
}

// NOLINTBEGIN(modernize-use-nullptr): 0 is how CUDA code often spells the default stream
TEST_F(usage, every_spelling_of_a_stream) {
  struct wrapper {
    operator stream_t() const { return nullptr; }
  };
  const tensor_view<float> a{in, {2, 3}, {3, 1}};
  const tensor_view<float> b{out, {3, 2}, {2, 1}};
  const std::array<transpose_job<float>, 1> jobs{{{in, out, 2, 3}}};
  EXPECT_EQ(written(batched_transpose(in, out, {1, 2, 3}, 0)), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, {1, 2, 3}, {})), flipped);
  EXPECT_EQ(written(batched_transpose(in, out, {1, 2, 3}, wrapper{})), flipped);
  EXPECT_EQ(written(convert_layout(in, out, {2, 3}, std::string("hw"), "WH", nullptr)), flipped);
  EXPECT_EQ(written(permute(a, b, {1, 0}, 0)), flipped);
  EXPECT_EQ(written(convert_to_blocked(in, out, {1, 2, 3}, 2, 0, 0)), flipped);
  EXPECT_EQ(written(convert_from_blocked(in, out, {1, 3, 2}, 3, wrapper{})), flipped);
  EXPECT_EQ(written(grouped_transpose(jobs, 0)), flipped);
  EXPECT_EQ(written(grouped_transpose(jobs.data(), 1, wrapper{})), flipped);
}
// NOLINTEND(modernize-use-nullptr)

TEST_F(usage, explicit_template_arguments) {
  using policy = transpose_policy<block_tile<16, 16>, thread_tile<4, 4>, vector_bytes<16, 16>>;
  EXPECT_EQ(written(batched_transpose<float>(in, out, {1, 2, 3}, nullptr)), flipped);
  EXPECT_EQ(written(batched_transpose<policy, float>(in, out, {1, 2, 3})), flipped);
  EXPECT_EQ(written(permute<float>(in, out, {2, 3}, {1, 0})), flipped);
  EXPECT_EQ(written(convert_layout<float>(in, out, {2, 3}, "HW", "WH")), flipped);
}

struct add_index {
  bool accumulates, refuses;

  [[nodiscard]] bool reads_output() const { return accumulates; }
  [[nodiscard]] status check() const { return refuses ? status(status_code::null_pointer, "no table") : status(); }
  float operator()(float x, std::int64_t index, float old = 0) const {
    return x + 10 * static_cast<float>(index) + old;
  }
};

TEST_F(usage, along_axis_keeps_the_other_members_of_an_operation) {
  std::fill(output_.begin(), output_.end(), 100.0F);
  EXPECT_EQ(written(permute(in, out, {2, 3}, {1, 0}, along_axis(0, add_index{true, false}))),
            (floats{101, 114, 102, 115, 103, 116}));
  EXPECT_STREQ(permute(in, out, {2, 3}, {1, 0}, along_axis(0, add_index{false, true})).message(), "no table");
  EXPECT_EQ(output_, floats(6));
}

template <int Bytes, int Alignment>
struct alignas(Alignment) record {
  explicit record(int seed) { std::iota(bytes, bytes + Bytes, static_cast<unsigned char>(7 * seed)); }
  unsigned char bytes[Bytes];
};

template <class T>
void check_plain_and_padded() {
  static_assert(!std::is_default_constructible_v<T>);
  const T fill(99);
  std::vector<T> in;
  in.reserve(15);
  for (int i = 0; i < 15; ++i) in.emplace_back(i);
  for (const int length : {3, 4}) {
    std::vector<T> out(20, T(50));
    const status s = length == 3 ? batched_transpose(in.data(), out.data(), {1, 3, 5})
                                 : convert_to_blocked(in.data(), out.data(), {1, 3, 5}, length, fill);
    ASSERT_TRUE(s.ok()) << s.message();
    for (int i = 0; i < 5 * length; ++i) {
      const T& expected = i % length < 3 ? in[i % length * 5 + i / length] : fill;
      EXPECT_EQ(std::memcmp(out[i].bytes, expected.bytes, sizeof(T)), 0) << sizeof(T) << " bytes, element " << i;
    }
  }
}

TEST(element_types, large_or_over_aligned_and_without_a_default_constructor) {
  check_plain_and_padded<record<64, 64>>();
  check_plain_and_padded<record<301, 1>>();
}

// The padding's offsets in shared memory come near 2^16 here, where one could carry into the next element's.
TEST(long_padding, leaves_the_elements_after_it_right) {
  constexpr std::size_t channels = 3;
  constexpr std::size_t pixels = 1345;
  std::vector<unsigned char> input(channels * pixels);
  std::iota(input.begin(), input.end(), 0);
  for (const std::size_t extent : {993U, 1001U, 1023U}) {
    std::vector<unsigned char> expected(pixels * extent, 7);
    for (std::size_t i = 0; i < input.size(); ++i) expected[i % pixels * extent + i / pixels] = input[i];
    std::vector<unsigned char> output(expected.size());
    const auto op = padded(0, static_cast<std::int64_t>(extent), 7);
    ASSERT_TRUE(permute(input.data(), output.data(), {channels, pixels}, {1, 0}, op).ok());
    EXPECT_TRUE(output == expected) << "padded to " << extent;
  }
}

}  // namespace
