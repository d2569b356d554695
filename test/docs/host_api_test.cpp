// The host calls as README.md and docs/ quote them. Few element types appear, since each adds kernels to compile.
#include <gtest/gtest.h>

#include <cstdint>
#include <iostream>
#include <numeric>
#include <vector>

#include "distributed/piece_kernels.hpp"
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/tilepose.hpp"

namespace {

using floats = std::vector<float>;

/// `in` holds 0, 1, 2, ... and `out` starts as -1.
class documented : public testing::Test {
  static constexpr std::size_t capacity = 256;
  tilepose::device_buffer<float> input_{capacity}, output_{capacity};

 protected:
  documented() {
    floats counting(capacity);
    std::iota(counting.begin(), counting.end(), 0.0F);
    input_.copy_from(counting.data());
    output_.copy_from(floats(capacity, -1).data());
  }

  void expect_output(const tilepose::status& s, floats expected) const {
    EXPECT_TRUE(s.ok()) << s.message();
    floats found(capacity);
    output_.copy_to(found.data());
    expected.resize(capacity, -1);
    EXPECT_EQ(found, expected);
  }

  const float* in = input_.data();
  float* out = output_.data();
  tilepose::stream_t stream = nullptr;
  const int batch = 2, rows = 2, cols = 3;
  const int n = 1, c = 3, h = 2, w = 2;
  const floats transposed{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11};
  const floats channels_last{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11};
};

TEST_F(documented, first_use) {
  // [snippet first_use]
  // #include <tilepose/tilepose.hpp>. `in` and `out` are device pointers.
  tilepose::status s = tilepose::batched_transpose(in, out, {batch, rows, cols}, stream);
  if (s.ok()) s = tilepose::convert_layout(in, out, {n, c, h, w}, "NCHW", "NHWC", stream);
  if (s.ok()) s = tilepose::permute(in, out, {n, c, h, w}, {0, 2, 3, 1}, stream);
  if (!s.ok()) std::cerr << s.message() << '\n';
  // [end]
  expect_output(s, channels_last);
}

TEST_F(documented, batched_transpose) {
  // [snippet batched_transpose]
  // out[b][c][r] = in[b][r][c]
  tilepose::status s = tilepose::batched_transpose(in, out, {batch, rows, cols}, stream);
  if (!s.ok()) std::cerr << s.message() << '\n';
  // [end]
  expect_output(s, transposed);
}

TEST_F(documented, convert_layout) {
  // [snippet convert_layout]
  // The extents are in the input's order.
  tilepose::status s = tilepose::convert_layout(in, out, {n, c, h, w}, "NCHW", "NHWC", stream);
  // [end]
  expect_output(s, channels_last);
}

TEST_F(documented, permute) {
  // [snippet permute]
  // Output axis i is input axis axes[i], as in NumPy.
  const std::vector<std::int64_t> axes{0, 2, 3, 1};
  tilepose::status s = tilepose::permute(in, out, {n, c, h, w}, axes, stream);
  // [end]
  expect_output(s, channels_last);
}

TEST_F(documented, strided) {
  const int lda = 5, ldb = 3;
  // [snippet strided]
  tilepose::tensor_view<const float> a{in, {rows, cols}, {lda, 1}};  // data, extents, strides in elements
  tilepose::tensor_view<float> b{out, {cols, rows}, {ldb, 1}};
  tilepose::status s = tilepose::permute(a, b, {1, 0}, stream);
  // [end]
  expect_output(s, {0, 5, -1, 1, 6, -1, 2, 7});
}

TEST_F(documented, raw) {
  const std::size_t element_bytes = sizeof(float), in_pitch = 20, out_pitch = 12;
  const std::int64_t out_extents[] = {cols, rows};
  // [snippet raw]
  // data, the size of an element, extents, strides in bytes
  tilepose::raw_view<const void> a{in, element_bytes, {rows, cols}, {in_pitch, element_bytes}};
  tilepose::raw_view<void> b{out, element_bytes, tilepose::index_list(out_extents, 2), {out_pitch, element_bytes}};
  tilepose::status s = tilepose::permute(a, b, {1, 0}, stream);
  // [end]
  expect_output(s, {0, 5, -1, 1, 6, -1, 2, 7});
}

TEST_F(documented, explicit_policy) {
  // [snippet explicit_policy]
  using namespace tilepose;
  using policy = transpose_policy<block_tile<64, 64>, thread_tile<4, 4>, vector_bytes<16, 16>>;
  status s = batched_transpose<policy>(in, out, {batch, rows, cols}, stream);
  // [end]
  expect_output(s, transposed);
}

TEST_F(documented, kernel_object) {
  using namespace tilepose;
  using policy = transpose_policy<block_tile<64, 64>, thread_tile<4, 4>, vector_bytes<16, 16>>;
  const int stride = rows * cols;
  // [snippet kernel_object]
  using kernel = batched_transpose_kernel<float, policy>;
  status s = launch(kernel({in, rows, cols}, {out, cols, rows}, batch, stride, stride), stream);
  // [end]
  expect_output(s, transposed);
}

TEST_F(documented, cast) {
  tilepose::device_buffer<tilepose::float16> halves(6);
  tilepose::float16* half_out = halves.data();
  // [snippet cast]
  using tilepose::float16;
  tilepose::status s = tilepose::batched_transpose(in, half_out, {1, rows, cols}, tilepose::cast_to<float16>{}, stream);
  // [end]
  EXPECT_TRUE(s.ok()) << s.message();
  std::vector<float16> found(halves.size());
  halves.copy_to(found.data());
  for (std::size_t i = 0; i < found.size(); ++i) EXPECT_EQ(static_cast<float>(found[i]), transposed[i]);
}

TEST_F(documented, axpby) {
  // [snippet axpby]
  // out = 2 * transpose(in) + 0.5 * out
  tilepose::status s = tilepose::batched_transpose(in, out, {1, rows, cols}, tilepose::axpby<float>{2, 0.5}, stream);
  // [end]
  expect_output(s, {-0.5, 5.5, 1.5, 7.5, 3.5, 9.5});
}

// [snippet own_operation]
struct add_per_channel {
  int axis;  // With this member, the operation also gets each element's index along that input axis.
  float step;

  TILEPOSE_HOST_DEVICE float operator()(float x, std::int64_t channel) const { return x + step * channel; }
};

tilepose::status shift_channels(const float* in, float* out, int n, int c, int h, int w) {
  return tilepose::convert_layout(in, out, {n, c, h, w}, "NCHW", "NHWC", add_per_channel{1, 100});
}
// [end]

TEST_F(documented, own_operation) { expect_output(shift_channels(in, out, 1, 3, 1, 2), {0, 102, 204, 1, 103, 205}); }

TEST_F(documented, padded) {
  // [snippet padded]
  // The output has 4 channels. Those past c are zero.
  const auto four_channels = tilepose::padded(1, 4, 0.0F);
  tilepose::status s = tilepose::convert_layout(in, out, {n, c, h, w}, "NCHW", "NHWC", four_channels, stream);
  // [end]
  expect_output(s, {0, 4, 8, 0, 1, 5, 9, 0, 2, 6, 10, 0, 3, 7, 11, 0});
}

TEST_F(documented, blocked) {
  const int x = 2;
  // [snippet blocked]
  // NCHW to [n][ceil(c / x)][h][w][x]. The tail of the last block is zero.
  tilepose::status s = tilepose::convert_to_blocked(in, out, {n, c, h, w}, x, 0.0F, stream);
  // [end]
  expect_output(s, {0, 4, 1, 5, 2, 6, 3, 7, 8, 0, 9, 0, 10, 0, 11, 0});
}

TEST_F(documented, grouped_permute) {
  // [snippet grouped_permute]
  // A 2 x 5 matrix is cut into 3 columns and 2. The first piece is transposed, and the second copied.
  const std::vector<tilepose::permute_job<float>> jobs{
      {{in, {2, 3}, {5, 1}}, {out, {3, 2}, {2, 1}}, {1, 0}},  // in, out, axes
      {{in + 3, {2, 2}, {5, 1}}, {out + 6, {2, 2}, {2, 1}}, {0, 1}},
  };
  tilepose::status s = tilepose::grouped_permute(jobs, stream);
  // [end]
  expect_output(s, {0, 5, 1, 6, 2, 7, 3, 4, 8, 9});
}

TEST_F(documented, in_place) {
  ASSERT_TRUE(tilepose::permute(in, out, {batch * rows * cols}, {0}).ok());
  float* const data = out;
  // [snippet in_place]
  const std::size_t bytes = tilepose::in_place_workspace_bytes<float>({batch, rows, cols});
  tilepose::device_buffer<char> workspace(bytes);  // or any other device memory
  tilepose::status s = tilepose::transpose_in_place(data, {batch, rows, cols}, workspace.data(), bytes, stream);
  // [end]
  expect_output(s, transposed);
}

TEST_F(documented, grouped) {
  // [snippet grouped]
  const std::vector<tilepose::transpose_job<float>> jobs{
      {in, out, 2, 3},  // in, out, rows, cols
      {in + 6, out + 6, 0, 3},
      {in + 6, out + 6, 3, 2},
  };
  tilepose::status s = tilepose::grouped_transpose(jobs, stream);
  // [end]
  expect_output(s, {0, 3, 1, 4, 2, 5, 6, 8, 10, 7, 9, 11});
}

}  // namespace
