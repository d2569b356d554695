// Transposes in place one matrix that takes most of the device's free memory, and checks every element of it.
// The emulator takes a small one.
#include <cmath>
#include <cstdio>
#include <tilepose/tilepose.hpp>

#include "calls.hpp"

int main() try {
  using namespace tile_benchmark;
  constexpr std::int64_t size = sizeof(float);
  const double budget = runtime::is_emulated ? 1e6 : 0.93 * static_cast<double>(runtime::free_memory());
  const std::int64_t rows = static_cast<std::int64_t>(std::sqrt(budget / size / 3)) | 1;
  const std::int64_t cols = (static_cast<std::int64_t>(budget / size) / rows) | 1, bytes = rows * cols * size;
  const bench_case matrix{"", "", {rows, cols}, {1, 0}, "fp32", guard_bytes / size};

  tilepose::device_buffer<std::uint8_t> memory((bytes + (2 * guard_bytes) + 7) / 8 * 8);
  tilepose::device_buffer<std::uint8_t> workspace(tilepose::in_place_workspace_bytes<float>({1, rows, cols}));
  std::uint8_t* const data = memory.data() + guard_bytes;
  fill_with_pattern(memory, nullptr);
  for (std::uint8_t* guard : {memory.data(), data + bytes}) runtime::fill(guard, guard_value, guard_bytes);

  runtime::timer clock;
  clock.start();
  throw_if_failed(tilepose::transpose_in_place(reinterpret_cast<float*>(data), {1, rows, cols}, workspace.data(),
                                               workspace.size()));
  clock.stop();
  const std::string error = verifier(nullptr).find_error(matrix, data, {});
  std::printf("%s: %lld x %lld fp32, %.1f GB, with a workspace of %.1f GB, in %.1f ms: %s\n",
              runtime::device_name().c_str(), static_cast<long long>(rows), static_cast<long long>(cols),
              static_cast<double>(bytes) / 1e9, static_cast<double>(workspace.size()) / 1e9, clock.elapsed_ms(),
              error.empty() ? "every element is right" : error.c_str());
  return error.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
