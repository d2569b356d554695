// Every name of 0.1's page on the host API.
#include <array>
#include <cstdint>
#include <cstring>
#include <tilepose/host/host_tensor.hpp>
#include <tilepose/host/reference_batched_transpose.hpp>
#include <tilepose/host/reference_permute.hpp>
#include <tilepose/tilepose.hpp>

#include "expect.hpp"

using namespace tilepose;

// Names that 0.1 left to its users, as long as they did not include operations.hpp.
struct float16 {};
struct bfloat16 {};
static_assert(sizeof(float16) == sizeof(bfloat16));

static_assert(TILEPOSE_VERSION >= 100 && max_rank == 64);
static_assert(TILEPOSE_VERSION ==
              TILEPOSE_VERSION_MAJOR * 10000 + TILEPOSE_VERSION_MINOR * 100 + TILEPOSE_VERSION_PATCH);

constexpr status_code codes[] = {
    status_code::success,         status_code::null_pointer,           status_code::misaligned_pointer,
    status_code::negative_extent, status_code::size_overflow,          status_code::rank_too_large,
    status_code::shape_mismatch,  status_code::invalid_axes,           status_code::unknown_layout,
    status_code::buffers_overlap, status_code::output_overlaps_itself, status_code::launch_failed};

/// Like the stream classes of frameworks.
struct stream_wrapper {
  operator stream_t() const { return nullptr; }
};

void plain_calls() {
  const std::vector<float> values = counting(2 * 3 * 5);
  const std::vector<float> expected = transposed(values, 3, 5);
  const device_buffer<float> source = upload(values);
  const float* in = source.data();
  const stream_t stream = nullptr;
  const std::vector<std::int64_t> extents{2, 3, 5};
  const std::array<int, 3> axes{0, 2, 1};
  const unsigned plain_array[] = {2, 3, 5};
  EXPECT(gives(expected, [&](float* out) { return batched_transpose(in, out, {2, 3U, std::size_t{5}}); }));
  EXPECT(gives(expected, [&](float* out) { return batched_transpose<float>(in, out, plain_array, stream); }));
  EXPECT(gives(expected, [&](float* out) { return convert_layout(in, out, extents, "NCW", "nwc"); }));
  EXPECT(gives(expected, [&](float* out) { return convert_layout(in, out, extents, "NCW", "NWC", stream); }));
  EXPECT(gives(expected, [&](float* out) { return permute(in, out, extents, axes, stream_wrapper{}); }));
  EXPECT(gives(expected, [&](float* out) { return permute(in, out, extents, {0, -1, 1}, {}); }));

  tensor_view<const float> view{in, {2, 3, 5}, {15, 5, 1}};
  EXPECT(view.data == in && view.extents.size() == 3 && view.strides[1] == 5);
  EXPECT(gives(expected, [&](float* out) {
    return permute(view, tensor_view<float>{out, {2, 5, 3}, {15, 3, 1}}, axes, stream);
  }));

  index_list list;
  list.push_back(7);
  list[0] += 1;
  EXPECT(list.size() == 1 && *list.begin() == 8 && list.end() == list.begin() + 1);

  using policy = transpose_policy<block_tile<64, 64>, thread_tile<4, 4>, vector_bytes<16, 16>>;
  EXPECT(gives(expected, [&](float* out) { return batched_transpose<policy>(in, out, {2, 3, 5}, stream); }));
  EXPECT(gives(expected, [&](float* out) {
    return launch(batched_transpose_kernel<float, policy>({in, 3, 5}, {out, 5, 3}, 2, 15, 15), stream);
  }));
  EXPECT(gives(expected, [&](float* out) {
    const std::vector<transpose_job<float>> jobs{{in, out, 3, 5}, {in + 15, out + 15, 3, 5}};
    return grouped_transpose(jobs, stream);
  }));
  EXPECT(gives(transposed(counting(15), 3, 5), [&](float* out) {
    transpose_job<float> job;
    job.in = in;
    job.out = out;
    job.rows = 3;
    job.cols = 5;
    return grouped_transpose(&job, 1);
  }));
}

void statuses() {
  for (int i = 0; i < 12; ++i) EXPECT(static_cast<int>(codes[i]) == i);
  const status refused =
      batched_transpose(static_cast<const float*>(nullptr), static_cast<float*>(nullptr), {1, -3, 5});
  EXPECT(!refused.ok() && refused.code() == status_code::negative_extent);
  EXPECT(std::strcmp(refused.message(), "extents[1] is -3; an extent cannot be negative") == 0);
  EXPECT(status().ok() && std::strcmp(status(status_code::launch_failed, "mine").message(), "mine") == 0);
}

void helpers_for_tests() {
  host_tensor<float> x({2, 3}), y({3, 2}), z({3, 2});
  x(1, 0) = 4;
  x[1] = 2;
  EXPECT(x.size() == 6 && x.extents()[1] == 3 && x.data()[3] == 4);
  EXPECT(reference_permute(x, y, {1, 0}).ok() && y(0, 1) == 4 && y(1, 0) == 2);
  EXPECT(reference_batched_transpose(x, z, "HW", "WH").ok() && z(0, 1) == 4);
  const tensor_view<const float> from{y.data(), {3, 2}, {2, 1}};
  EXPECT(reference_permute(from, tensor_view<float>{z.data(), {2, 3}, {3, 1}}, {1, 0}).ok() && z[3] == 4);
}

int main() {
  plain_calls();
  statuses();
  helpers_for_tests();
#ifdef TILEPOSE_EMULATE
  for (const gpu target :
       {gpu::unknown, gpu::sm_90, gpu::gfx90a, gpu::gfx942, gpu::gfx950, gpu::gfx1100, gpu::gfx1201}) {
    using emulator::thread_order;
    for (const thread_order order : {thread_order::forwards, thread_order::backwards, thread_order::shuffled}) {
      emulator::options& settings = emulator::settings();
      settings.target = target;
      settings.order = order;
      settings.seed = 5;
      plain_calls();
    }
  }
#endif
  return failures == 0 ? 0 : 1;
}
