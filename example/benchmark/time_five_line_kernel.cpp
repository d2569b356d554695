// Times the five-line kernel beside batched_transpose and a copy, on large matrices. The emulator takes small ones,
// where only the check means anything.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <tilepose/host/device_buffer.hpp>
#include <tilepose/tilepose.hpp>
#include <vector>

#include "common/stopwatch.hpp"
#include "teaching/five_line_kernel.hpp"

namespace {

using runtime::throw_if_failed;

double median_ms(const std::function<void()>& work) {
  return common::device_ms(nullptr, runtime::is_emulated ? common::timing_plan{0, 1, 1} : common::timing_plan{1, 7, 10},
                           work);
}

/// False if the two kernels disagree.
template <class T>
bool compare(int rows, int cols) {
  constexpr int vector = 16 / sizeof(T);
  using policy =
      tilepose::transpose_policy<tilepose::block_tile<16 * vector, 16 * vector>, tilepose::thread_tile<vector, vector>>;

  const std::size_t count = static_cast<std::size_t>(rows) * cols;
  std::vector<T> ours(count), shipped(count);
  std::generate(ours.begin(), ours.end(), [random = std::minstd_rand()]() mutable { return static_cast<T>(random()); });
  tilepose::device_buffer<T> in(count), out(count);
  in.copy_from(ours.data());

  const double shipped_ms =
      median_ms([&] { throw_if_failed(tilepose::batched_transpose(in.data(), out.data(), {1, rows, cols})); });
  out.copy_to(shipped.data());
  const double copy_ms = median_ms([&] { runtime::copy_async(out.data(), in.data(), count * sizeof(T)); });
  const double our_ms =
      median_ms([&] { throw_if_failed(launch_transpose<T, policy>(in.data(), out.data(), rows, cols)); });
  out.copy_to(ours.data());

  std::printf("%5d x %5d, %zu bytes: share of a copy %.3f for five lines, %.3f for batched_transpose; results %s\n",
              rows, cols, sizeof(T), copy_ms / our_ms, copy_ms / shipped_ms, ours == shipped ? "agree" : "DIFFER");
  return ours == shipped;
}

}  // namespace

int main() try {
  constexpr int k = runtime::is_emulated ? 16 : 1024;
  std::printf("%s\n", runtime::device_name().c_str());
  bool agree = compare<std::uint32_t>(8 * k, 8 * k);
  agree &= compare<std::uint32_t>(4 * k, 20 * k);
  agree &= compare<std::uint16_t>(16 * k, 16 * k);
  agree &= compare<std::uint16_t>(8 * k, 28 * k);
  agree &= compare<std::uint16_t>((16 * k) - 1, (16 * k) - 1);
  agree &= compare<std::uint32_t>((8 * k) + 1, (8 * k) - 3);
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
