// Offsets and counts past 32 bits. These take gigabytes of address space or memory: --gtest_filter=-*Huge* skips them.
#include <gtest/gtest.h>

#include <cstdlib>

#include "support/checks.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/host/device_buffer.hpp"

namespace support {
namespace {

constexpr std::int64_t two_to_30 = std::int64_t{1} << 30;

/// The rows of a matrix, `pitch` elements apart. Only they are touched, so the emulator needs little memory.
struct sparse_matrix {
  std::int64_t rows, cols, pitch;
  std::size_t size;
  guarded_buffer memory{((rows - 1) * std::abs(pitch) + cols) * size, {}, guarded_buffer::role::output};

  std::size_t start_of(std::int64_t row) const { return (pitch < 0 ? row - (rows - 1) : row) * pitch * size; }
  view whole() const { return {memory.data() + start_of(0), {rows, cols}, {pitch, 1}}; }

  void write(const bytes& dense) {
    const std::int64_t length = cols * size;
    for (std::int64_t row = 0; row < rows; ++row) {
      memory.write(start_of(row), {dense.begin() + row * length, dense.begin() + (row + 1) * length});
    }
  }

  bytes read() const {
    bytes dense;
    for (std::int64_t row = 0; row < rows; ++row) {
      const bytes part = memory.read(start_of(row), cols * size);
      dense.insert(dense.end(), part.begin(), part.end());
    }
    return dense;
  }
};

TEST(HugeStrides, OffsetsPast2To31And2To32OnEitherSide) {
  if (!is_emulated() && free_device_memory() < 11 * two_to_30) GTEST_SKIP() << "needs 11 GiB of device memory";
  std::size_t turn = 0;
  for (const std::size_t size : {1, 4}) {
    const element_type& type = element_of_size(size);
    for (const indices& shape : {indices{256, 128}, indices{131, 67}, indices{3, 509}, indices{509, 3}}) {
      // Which sides are far apart and in which direction, and whether the small tiles are on.
      for (const indices& sides : {indices{1, 0, 1}, indices{0, 1, 1}, indices{-1, 1, 1}, indices{1, -1, 0}}) {
        const scoped_conditions scope(conditions_for_turn(2 * turn++ + sides[2]));
        const auto pitch = [&](std::int64_t side, std::int64_t rows, std::int64_t cols) {
          return side == 0
                     ? cols
                     : side * (5 * two_to_30 / static_cast<std::int64_t>(size) / (rows - 1) / 16 * 16 + cols % 16);
        };
        sparse_matrix in{shape[0], shape[1], pitch(sides[0], shape[0], shape[1]), size};
        sparse_matrix out{shape[1], shape[0], pitch(sides[1], shape[1], shape[0]), size};
        bytes input = random_bytes(product(shape) * size, turn);
        bytes expected(input.size());
        in.write(input);
        out.write(expected);
        type.reference_permute({input.data(), shape, {shape[1], 1}},
                               {expected.data(), {shape[1], shape[0]}, {shape[0], 1}}, {1, 0});
        const outcome result = type.permute(in.whole(), out.whole(), {1, 0});
        EXPECT_TRUE(result.ok()) << result.message;
        EXPECT_TRUE(same_bytes(out.read(), expected))
            << result.kernel << ", " << type << ", " << testing::PrintToString(shape) << testing::PrintToString(sides);
        EXPECT_TRUE(out.memory.guards_intact());
      }
    }
  }
}

TILEPOSE_DEVICE std::uint8_t pattern_at(std::uint64_t byte) {
  byte *= 0x9e3779b97f4a7c15U;
  return static_cast<std::uint8_t>((byte ^ byte >> 29) * 0xbf58476d1ce4e5b9U >> 56);
}

TILEPOSE_DEVICE std::uint64_t first_item() { return std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
TILEPOSE_DEVICE std::uint64_t item_step() { return std::uint64_t{gridDim.x} * blockDim.x; }

dim3 pattern_grid() { return {is_emulated() ? 1U : 4096U}; }
dim3 pattern_block() { return {is_emulated() ? 1U : 256U}; }

__global__ void write_pattern(std::uint8_t* in, std::uint8_t* out, std::uint64_t count) {
  for (std::uint64_t i = first_item(); i < count; i += item_step()) {
    in[i] = pattern_at(i);
    out[i] = 0;
  }
}

/// Leaves 1 + the number of some wrong element in *wrong.
__global__ void find_wrong_element(const std::uint8_t* out, std::uint64_t count, std::uint64_t rows, std::uint64_t cols,
                                   std::uint64_t size, std::uint64_t* wrong) {
  for (std::uint64_t i = first_item(); i < count; i += item_step()) {
    const std::uint64_t source = (i / rows / cols * rows + i % rows) * cols + i / rows % cols;
    for (std::uint64_t byte = 0; byte < size; ++byte) {
      if (out[i * size + byte] != pattern_at(source * size + byte)) *wrong = i + 1;
    }
  }
}

void expect_dense_transpose(std::size_t size, const indices& shape, const device_call& call) {
  SCOPED_TRACE(testing::PrintToString(shape) + " of size " + std::to_string(size));
  const std::uint64_t count = product(shape);
  const guarded_buffer in(count * size, {}, guarded_buffer::role::input);
  const guarded_buffer out(count * size, {}, guarded_buffer::role::output);
  std::uint64_t wrong = 0;
  tilepose::device_buffer<std::uint64_t> report(1);
  report.copy_from(&wrong);
  const dim3 grid = pattern_grid(), block = pattern_block();
  ASSERT_TRUE(tilepose::launch(write_pattern, grid, block, nullptr, in.data(), out.data(), count * size).ok());
  const outcome result = call({in.data(), shape, {}}, {out.data(), {}, {}});
  ASSERT_TRUE(result.ok()) << result.message;
  ASSERT_TRUE(tilepose::launch(find_wrong_element, grid, block, nullptr, out.data(), count, shape[1], shape[2], size,
                               report.data())
                  .ok());
  report.copy_to(&wrong);
  EXPECT_EQ(wrong, 0U) << "kernel " << result.kernel;
  EXPECT_TRUE(out.guards_intact());
}

class HugeDense : public testing::Test {
 protected:
  void SetUp() override {
    if (is_emulated() && std::getenv("TILEPOSE_TEST_HUGE") == nullptr) {
      GTEST_SKIP() << "takes minutes on the emulator: set TILEPOSE_TEST_HUGE=1";
    }
    if (free_device_memory() < 10 * two_to_30) GTEST_SKIP() << "needs 10 GiB of memory";
  }

  static void expect_batched_transpose(std::size_t size, const indices& shape) {
    expect_dense_transpose(size, shape, [&](const view& in, const view& out) {
      return element_of_size(size).batched_transpose(in.data, out.data, shape[0], shape[1], shape[2]);
    });
  }
};

TEST_F(HugeDense, MoreThan2To32Bytes) {
  expect_batched_transpose(16, {3, 9473, 9479});
  expect_batched_transpose(2, {67000, 128, 256});
}

TEST_F(HugeDense, MoreThan2To32Elements) {
  for (const indices& shape : {indices{1, 65536, 65792}, indices{1, 65537, 65543}, indices{1, 3, 1431655777},
                               indices{1, 1431655777, 3}, indices{286331161, 3, 5}, indices{1, 2, 2 * two_to_30 + 11},
                               indices{1, 2 * two_to_30 + 11, 2}, indices{1, 1, 4 * two_to_30 + 15}}) {
    expect_batched_transpose(1, shape);
  }
}

TEST_F(HugeDense, MoreThan2To32FourBitElements) {
  for (const indices& shape : {indices{3, 46349, 46351}, indices{1, 65552, 65568}, indices{1, 1431655777, 3}}) {
    const std::int64_t rows = shape[1], cols = shape[2], count = product(shape), size = (count + 1) / 2;
    const guarded_buffer in(size, {}, guarded_buffer::role::input);
    const guarded_buffer out(size, {}, guarded_buffer::role::output);
    ASSERT_TRUE(
        tilepose::launch(write_pattern, pattern_grid(), pattern_block(), nullptr, in.data(), out.data(), size).ok());
    ASSERT_TRUE(transpose_4bit(in.data(), out.data(), shape).ok());
    const auto element = [](const guarded_buffer& buffer, std::int64_t n) {
      return buffer.read(n / 2, 1)[0] >> n % 2 * 4 & 0xf;
    };
    for (std::int64_t n = count - 1; n >= 0; n -= count / 1009) {
      ASSERT_EQ(element(out, n), element(in, (n / rows / cols * rows + n % rows) * cols + n / rows % cols)) << n;
    }
    EXPECT_TRUE(out.guards_intact());
  }
}

TEST_F(HugeDense, GroupedAndWithAnExplicitPolicy) {
  expect_dense_transpose(1, {1, 65537, 65543}, [](const view& in, const view& out) {
    return element_of_size(1).grouped_transpose({{in.data, out.data, 65537, 65543}});
  });
  const policy_call& policy = policy_calls()[1];
  expect_dense_transpose(policy.element_size, {1, 65552, 65568}, [&](const view& in, const view& out) {
    return policy.batched_transpose(in.data, out.data, 1, 65552, 65568);
  });
}

}  // namespace
}  // namespace support
