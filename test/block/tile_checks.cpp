#include "block/tile_checks.hpp"

#include <cstring>

#include "support/checks.hpp"
#include "tilepose/platform/platform.hpp"

namespace tile_checks {

void on_each_target(const std::function<void()>& body) {
#ifdef TILEPOSE_PLATFORM_EMULATOR
  using tilepose::gpu;
  using tilepose::emulator::thread_order;
  const tilepose::emulator::options before = tilepose::emulator::settings();
  const tilepose::emulator::options played[] = {{gpu::sm_90, thread_order::forwards},
                                                {gpu::gfx942, thread_order::backwards},
                                                {gpu::gfx950, thread_order::shuffled},
                                                {gpu::gfx1100, thread_order::shuffled}};
  for (const tilepose::emulator::options& each : played) {
    SCOPED_TRACE(tilepose::detail::gpu_name(each.target));
    tilepose::emulator::settings() = each;
    tilepose::emulator::settings().block_order = each.order;
    body();
  }
  tilepose::emulator::settings() = before;
#else
  body();
#endif
}

testing::AssertionResult transposes(transposer run, std::size_t element_size, const shape& size) {
  using support::guarded_buffer;
  // Each buffer ends with its last element, so that an access past that is caught.
  const std::size_t in_elements = size.batch * size.in_batch_stride() - 2 * size.in_gap;
  const std::size_t out_elements = size.batch * size.out_batch_stride() - 2 * size.out_gap;
  const support::bytes input = support::random_bytes(in_elements * element_size, 1);
  support::bytes expected = support::random_bytes(out_elements * element_size, 2);
  const guarded_buffer in(input, {size.offset, size.offset == 0}, guarded_buffer::role::input);
  const guarded_buffer out(expected, {size.offset, false}, guarded_buffer::role::output);

  for (std::int64_t matrix = 0; matrix < size.batch; ++matrix) {
    for (std::int64_t row = 0; row < size.rows; ++row) {
      for (std::int64_t col = 0; col < size.cols; ++col) {
        const std::size_t from = matrix * size.in_batch_stride() + row * (size.cols + size.in_gap) + col;
        const std::size_t to = matrix * size.out_batch_stride() + col * (size.rows + size.out_gap) + row;
        std::memcpy(&expected[to * element_size], &input[from * element_size], element_size);
      }
    }
  }

  const tilepose::status launched = run(in.data(), out.data(), size);
  testing::AssertionResult result = support::same_bytes(out.read(), expected);
  if (!launched.ok()) result = testing::AssertionFailure() << launched.message();
  if (!out.guards_intact()) result = testing::AssertionFailure() << "wrote outside the output";
  return result << " for " << size.batch << " x " << size.rows << " x " << size.cols << ", gaps " << size.in_gap
                << " and " << size.out_gap << ", offset " << size.offset;
}

}  // namespace tile_checks
