// script/benchmark/peer_problem.py repeats the constants of these operations.
#include <cmath>
#include <memory>
#include <tilepose/operations.hpp>

#include "typed_permute.hpp"

namespace tile_benchmark {
namespace {

using bits16 = std::uint16_t;

// x * scale + bias is exact in fp32 with these, so the result is the same with or without a fused multiply-add.
float channel_scale(std::int64_t channel) { return static_cast<float>(channel + 3) / 256; }
float channel_bias(std::int64_t channel) { return static_cast<float>(channel + 1) / -4; }
constexpr float fp8_scale = 0.75F;

call normalize_call(const bench_case& c, const operands& on) {
  const std::int64_t channels = c.shape.back();
  std::vector<float> on_host(2 * channels);
  for (std::int64_t i = 0; i < channels; ++i) {
    on_host[i] = channel_scale(i);
    on_host[channels + i] = channel_bias(i);
  }
  const auto constants = std::make_shared<tilepose::device_buffer<float>>(on_host.size());
  constants->copy_from(on_host.data());
  runtime::synchronize();
  const tilepose::normalize_to<tilepose::float16> op{-1, constants->data(), constants->data() + channels};
  return [constants, run = typed_permute<std::uint8_t, tilepose::float16>(c, on, op)] { run(); };
}

call scale_call(const bench_case& c, const operands& on) {
  using fp8 = tilepose::float8_e4m3;
  return typed_permute<tilepose::bfloat16, fp8>(c, on, tilepose::scale_to<fp8>{fp8_scale});
}

call pad_call(const bench_case& c, const operands& on) {
  const auto op = tilepose::padded(static_cast<int>(c.perm.back()), output_of(c).extents.back(), bits16{0});
  return typed_permute<bits16, bits16>(c, on, op);
}

call group_call(const bench_case& c, const operands& on) {
  std::vector<tilepose::transpose_job<bits16>> jobs;
  std::int64_t start = 0;
  for (const std::int64_t rows : group_rows(c)) {
    jobs.push_back({static_cast<const bits16*>(on.in) + start, static_cast<bits16*>(on.out) + start, rows, c.shape[2]});
    start += rows * c.shape[2];
  }
  if (c.op == operation::grouped) {
    return [=] {
      throw_if_failed(on.options == nullptr ? tilepose::grouped_transpose(jobs, on.stream)
                                            : detail::run_grouped(jobs.data(), jobs.size(), *on.options));
    };
  }

  std::vector<call> calls;
  calls.reserve(jobs.size());
  for (const auto& job : jobs) {
    calls.push_back(
        batched_transpose_call({1, job.rows, job.cols}, sizeof(bits16), {job.in, job.out, on.stream, on.options}));
  }
  const auto recorded = std::make_shared<runtime::graph>(on.stream, [calls] {
    for (const call& one : calls) one();
  });
  return [recorded] { recorded->replay(); };
}

}  // namespace

call fused_call(const bench_case& c, const operands& on) {
  if (c.op == operation::normalize) return normalize_call(c, on);
  if (c.op == operation::scale_fp8) return scale_call(c, on);
  if (c.op == operation::pad_8) return pad_call(c, on);
  return group_call(c, on);
}

std::vector<conversion> expected_conversions(const bench_case& c) {
  std::vector<conversion> table;
  if (c.op == operation::normalize) {
    for (std::int64_t i = 0; i < 256 * c.shape.back(); ++i) {
      const float value = (static_cast<float>(i % 256) * channel_scale(i / 256)) + channel_bias(i / 256);
      table.push_back({tilepose::float16(value).bits, 0});
    }
  } else if (c.op == operation::scale_fp8) {
    for (unsigned bits = 0; bits <= UINT16_MAX; ++bits) {
      tilepose::bfloat16 input{};
      input.bits = static_cast<bits16>(bits);
      const float value = static_cast<float>(input) * fp8_scale;
      table.push_back({tilepose::float8_e4m3(value).bits, static_cast<bits16>(std::isnan(value) ? 0x80 : 0)});
    }
  }
  return table;
}

}  // namespace tile_benchmark
