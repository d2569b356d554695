// What the tests of tiles and of the tile kernel share.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "tilepose/core/matrix_view.hpp"
#include "tilepose/core/status.hpp"
#include "tilepose/host/device_buffer.hpp"

namespace tile_checks {

/// Runs `body` once on a GPU. The emulator runs it as sm_90, gfx942, gfx950 and gfx1100, with three orders of
/// threads and of blocks.
void on_each_target(const std::function<void()>& body);

/// What launch(pointer) leaves in a copy of `values` on the device.
template <class T, class Launch>
std::vector<T> after_kernel(std::vector<T> values, Launch launch) {
  tilepose::device_buffer<T> buffer(values.size());
  buffer.copy_from(values.data());
  const tilepose::status launched = launch(buffer.data());
  EXPECT_TRUE(launched.ok()) << launched.message();
  buffer.copy_to(values.data());
  return values;
}

/// A batch of input matrices. Each gap lies between the rows of that side, and between its matrices, in elements.
struct shape {
  std::int64_t rows, cols;
  std::int64_t in_gap = 0, out_gap = 0;
  std::size_t offset = 0;  ///< Of both sides from a 256-byte boundary, in bytes.
  std::int64_t batch = 1;

  [[nodiscard]] std::int64_t in_batch_stride() const { return rows * (cols + in_gap) + in_gap; }
  [[nodiscard]] std::int64_t out_batch_stride() const { return cols * (rows + out_gap) + out_gap; }

  template <class T>
  tilepose::matrix_view<const T> input(const void* data) const {
    return {static_cast<const T*>(data), rows, cols, cols + in_gap};
  }
  template <class T>
  tilepose::matrix_view<T> output(void* data) const {
    return {static_cast<T*>(data), cols, rows, rows + out_gap};
  }
};

using transposer = tilepose::status (*)(const void* in, void* out, const shape& size);

/// `run` transposes random bytes, and leaves the gaps and the guard bands as they were.
testing::AssertionResult transposes(transposer run, std::size_t element_size, const shape& size);

}  // namespace tile_checks
