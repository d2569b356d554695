// The bank model on patterns whose counts are known, then the tile kernel under that model.
#include <gtest/gtest.h>

#include <cstdint>
#include <stdexcept>
#include <utility>

#include "bank_model.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/kernel/batched_transpose_kernel.hpp"
#include "tilepose/kernel/tile_kernel.hpp"

namespace {

using namespace tilepose;
using lane_offset = unsigned (*)(unsigned lane);

template <int Bytes>
__global__ void write_then_read(lane_offset offset) {
  __shared__ detail::unit<16> storage[1024];
  unsigned char* at = reinterpret_cast<unsigned char*>(storage) + offset(threadIdx.x);
  detail::store_shared(at, detail::packet<Bytes>{});
  __syncthreads();
  detail::load_shared<Bytes>(at);
}

/// The wavefronts of 64 threads' stores, and of their loads.
template <int Bytes>
std::pair<int, int> wavefronts(gpu target, lane_offset offset) {
  const banks::model model(target);
  EXPECT_TRUE(launch(write_then_read<Bytes>, 1, 64, nullptr, offset).ok());
  return {model.stores.wavefronts, model.loads.wavefronts};
}

TEST(bank_model, counts_textbook_patterns) {
  EXPECT_EQ(wavefronts<4>(gpu::sm_90, [](unsigned lane) { return 4 * lane; }), std::pair(2, 2));
  EXPECT_EQ(wavefronts<4>(gpu::sm_90, [](unsigned) { return 0U; }), std::pair(2, 2));
  EXPECT_EQ(wavefronts<1>(gpu::sm_90, [](unsigned lane) { return lane; }), std::pair(2, 2));
  EXPECT_EQ(wavefronts<4>(gpu::sm_90, [](unsigned lane) { return 128 * lane; }), std::pair(64, 64));
  EXPECT_EQ(wavefronts<4>(gpu::sm_90, [](unsigned lane) { return 132 * lane; }), std::pair(2, 2));
  EXPECT_EQ(wavefronts<16>(gpu::sm_90, [](unsigned lane) { return 16 * lane; }), std::pair(8, 8));
  EXPECT_EQ(wavefronts<16>(gpu::sm_90, [](unsigned lane) { return 32 * lane; }), std::pair(16, 16));
}

TEST(bank_model, follows_each_targets_phases) {
  EXPECT_EQ(wavefronts<4>(gpu::gfx942, [](unsigned lane) { return 8 * lane; }), std::pair(4, 4));
  EXPECT_EQ(wavefronts<4>(gpu::gfx950, [](unsigned lane) { return 8 * lane; }), std::pair(4, 2));

  // Lanes 16 to 31 swap their groups of four. That is harmless where a phase is 8 neighbours.
  const lane_offset swapped = [](unsigned lane) { return 16 * (lane ^ (lane & 16) / 4); };
  EXPECT_EQ(wavefronts<16>(gpu::sm_90, swapped), std::pair(8, 8));
  EXPECT_EQ(wavefronts<16>(gpu::gfx1201, swapped), std::pair(8, 8));
  EXPECT_EQ(wavefronts<16>(gpu::gfx1100, swapped), std::pair(8, 16));
  EXPECT_EQ(wavefronts<16>(gpu::gfx942, swapped), std::pair(8, 16));
  EXPECT_EQ(wavefronts<16>(gpu::gfx950, swapped), std::pair(8, 8));
  EXPECT_EQ(wavefronts<16>(gpu::gfx950, [](unsigned lane) { return 16 * lane; }), std::pair(8, 4));
  EXPECT_THROW(banks::rule_for(gpu::gfx90a, detail::access::shared_read, 4), std::invalid_argument);
}

TEST(bank_model, a_conflict_is_a_pass_beyond_the_first_of_a_phase) {
  const banks::model model(gpu::gfx942);
  ASSERT_TRUE(launch(write_then_read<4>, 1, 40, nullptr, [](unsigned lane) { return 128 * lane; }).ok());
  EXPECT_EQ(model.loads.instructions, 1);
  EXPECT_EQ(model.loads.conflicts, 31 + 7);
}

/// Lane 0's second word shares a bank with lane 1's first, so counting those together would show a conflict.
__global__ void skip_a_turn() {
  __shared__ std::uint32_t words[128];
  for (unsigned turn = 0; turn < 2; ++turn) {
    detail::load_shared<1>(words);
    if (turn == 1 || threadIdx.x > 0) detail::load_shared<4>(words + turn * 33 + threadIdx.x);
  }
}

TEST(bank_model, a_lane_that_skips_an_access_waits_for_the_others) {
  const banks::model model(gpu::sm_90);
  ASSERT_TRUE(launch(skip_a_turn, 1, 32, nullptr).ok());
  EXPECT_EQ(model.loads.instructions, 4);
  EXPECT_EQ(model.loads.conflicts, 0);
}

void expect_no_conflicts(status (*run)(), int size, int rows, int cols) {
  for (const gpu target : {gpu::sm_90, gpu::gfx942, gpu::gfx950, gpu::gfx1100, gpu::gfx1201}) {
    SCOPED_TRACE(testing::Message() << rows << " x " << cols << " of " << size << " bytes on "
                                    << detail::gpu_name(target));
    const banks::model model(target);
    ASSERT_TRUE(run().ok());
    EXPECT_GE(model.loads.wavefronts * 256, rows * cols * size);
    EXPECT_GE(model.stores.wavefronts * 128, rows * cols * size);
    EXPECT_EQ(model.loads.conflicts, 0);
    EXPECT_EQ(model.stores.conflicts, 0);
  }
}

template <int Size, class Policy>
void expect_no_conflicts() {
  const auto run = [] {
    using element = detail::unit<Size>;
    device_buffer<element> in(Policy::rows * Policy::cols), out(in.size());
    return launch(batched_transpose_kernel<element, Policy, edges::whole_vectors>(
        {in.data(), Policy::rows, Policy::cols}, {out.data(), Policy::cols, Policy::rows}));
  };
  expect_no_conflicts(run, Size, Policy::rows, Policy::cols);
}

template <int Size>
void expect_no_conflicts_as_shipped() {
  using detail::shipped_policy;
  using detail::tile_size;
  expect_no_conflicts<Size, shipped_policy<Size, tile_size::small>>();
  expect_no_conflicts<Size, shipped_policy<Size, tile_size::large>>();
  expect_no_conflicts<Size, detail::in_two_rounds<shipped_policy<Size, tile_size::large>>>();
  if constexpr (detail::has_reading_policy(Size)) {
    expect_no_conflicts<Size, shipped_policy<Size, tile_size::one_wave, pipeline::transposing_reads>>();
  }
}

TEST(tile_kernel_banks, shipped_policies_have_no_conflicts) {
  expect_no_conflicts_as_shipped<1>();
  expect_no_conflicts_as_shipped<2>();
  expect_no_conflicts_as_shipped<4>();
  expect_no_conflicts_as_shipped<8>();
  expect_no_conflicts_as_shipped<16>();
}

/// One patch a thread, with `Down` by `Across` threads.
template <int Size, int Down, int Across, int Vector = 16, pipeline Pipeline = pipeline::portable>
void expect_no_conflicts_in_grid() {
  constexpr int side = Vector / Size;
  expect_no_conflicts<Size, transpose_policy<block_tile<Down * side, Across * side>, thread_tile<side, side>,
                                             vector_bytes<Vector, Vector>, Pipeline>>();
}

TEST(tile_kernel_banks, power_of_two_grids_of_threads_have_no_conflicts) {
  expect_no_conflicts_in_grid<4, 8, 8>();
  expect_no_conflicts_in_grid<4, 2, 32>();
  expect_no_conflicts_in_grid<4, 4, 16>();
  expect_no_conflicts_in_grid<4, 16, 4>();
  expect_no_conflicts_in_grid<4, 64, 2>();
  expect_no_conflicts_in_grid<4, 8, 8, 8>();
  expect_no_conflicts_in_grid<4, 16, 16, 4>();
}

TEST(tile_kernel_banks, nor_have_they_with_transposing_reads) {
  constexpr pipeline reads = pipeline::transposing_reads;
  expect_no_conflicts_in_grid<2, 8, 8, 16, reads>();
  expect_no_conflicts_in_grid<2, 16, 16, 16, reads>();
  expect_no_conflicts_in_grid<2, 32, 8, 16, reads>();
  expect_no_conflicts_in_grid<1, 8, 16, 16, reads>();
  expect_no_conflicts_in_grid<1, 16, 8, 16, reads>();
}

}  // namespace
