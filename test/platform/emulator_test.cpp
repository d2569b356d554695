// The emulator runs kernels as a GPU would, and each of its checks fires.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <thread>
#include <vector>

#include "tilepose/device/launch.hpp"
#include "tilepose/thread/packet.hpp"

namespace {

using namespace tilepose;
using emulator::thread_order;

class Emulator : public testing::Test {
 protected:
  void TearDown() override { emulator::settings() = {}; }
};
using EmulatorDeathTest = Emulator;

template <class Kernel, class... Arguments>
void run(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
  ASSERT_TRUE(launch(kernel, grid, block, nullptr, arguments...).ok());
}

std::vector<unsigned> counting(unsigned count) {
  std::vector<unsigned> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

__global__ void log_threads(std::vector<unsigned>* log) {
  const unsigned block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  log->push_back(block * blockDim.x * blockDim.y * blockDim.z + detail::thread_rank());
}

std::vector<unsigned> threads_in(thread_order order, std::uint64_t seed = 1) {
  emulator::settings() = {gpu::sm_90, order, seed};
  std::vector<unsigned> log;
  run(log_threads, 1, 64, &log);
  return log;
}

TEST_F(Emulator, RunsEveryThreadOfEveryBlockOnce) {
  std::vector<unsigned> log;
  run(log_threads, dim3(2, 3, 5), dim3(7, 3, 2), &log);
  std::sort(log.begin(), log.end());
  EXPECT_EQ(log, counting(30 * 42));
}

TEST_F(Emulator, RunsThreadsInTheChosenOrder) {
  const std::vector<unsigned> forwards = counting(64);
  const std::vector<unsigned> shuffled = threads_in(thread_order::shuffled);
  EXPECT_EQ(threads_in(thread_order::forwards), forwards);
  EXPECT_EQ(threads_in(thread_order::backwards), std::vector<unsigned>(forwards.rbegin(), forwards.rend()));
  EXPECT_TRUE(std::is_permutation(shuffled.begin(), shuffled.end(), forwards.begin(), forwards.end()));
  EXPECT_EQ(threads_in(thread_order::shuffled), shuffled);
  EXPECT_NE(threads_in(thread_order::shuffled, 2), shuffled);
}

TEST_F(Emulator, RunsBlocksInTheChosenOrder) {
  const auto blocks_in = [](thread_order order, std::uint64_t seed) {
    emulator::settings() = {gpu::sm_90, thread_order::forwards, seed, order};
    std::vector<unsigned> log;
    run(log_threads, dim3(7, 3, 5), 1, &log);
    return log;
  };
  const std::vector<unsigned> forwards = counting(105);
  const std::vector<unsigned> shuffled = blocks_in(thread_order::shuffled, 1);
  EXPECT_EQ(blocks_in(thread_order::forwards, 1), forwards);
  EXPECT_EQ(blocks_in(thread_order::backwards, 1), std::vector<unsigned>(forwards.rbegin(), forwards.rend()));
  EXPECT_TRUE(std::is_permutation(shuffled.begin(), shuffled.end(), forwards.begin(), forwards.end()));
  EXPECT_NE(shuffled, forwards);
  EXPECT_EQ(blocks_in(thread_order::shuffled, 1), shuffled);
  EXPECT_NE(blocks_in(thread_order::shuffled, 2), shuffled);
}

/// Each thread reads what the thread before it wrote, so running forwards hides a missing barrier.
struct read_neighbour {
  static constexpr int threads = 64;
  struct storage {
    unsigned values[threads];
  };
  unsigned* out;
  bool has_barrier;

  static std::int64_t blocks() { return 2; }
  void operator()(storage& shared) const {
    shared.values[threadIdx.x] = threadIdx.x + 1;
    if (has_barrier) __syncthreads();
    out[threadIdx.x] = threadIdx.x == 0 ? 0 : shared.values[threadIdx.x - 1];
  }
};

// The second block would find the first one's right values if its shared memory were not poisoned again.
TEST_F(Emulator, AKernelWithAMissingBarrierReadsPoison) {
  for (const thread_order order : {thread_order::backwards, thread_order::shuffled}) {
    emulator::settings().order = order;
    std::vector<unsigned> out(64);
    ASSERT_TRUE(launch(read_neighbour{out.data(), true}).ok());
    EXPECT_EQ(out, counting(64));
    ASSERT_TRUE(launch(read_neighbour{out.data(), false}).ok());
    EXPECT_GT(std::count(out.begin(), out.end(), 0x01010101U * detail::shared_poison), 0);
  }
}

__global__ void leave_before_the_barrier() {
  if (threadIdx.x == 37) return;
  __syncthreads();
}

__global__ void wait_at_different_barriers() {
  if (threadIdx.x < 5) {
    __syncthreads();
  } else {
    __syncthreads();
  }
}

TEST_F(EmulatorDeathTest, ABarrierThatSomeThreadsMiss) {
  EXPECT_DEATH(run(leave_before_the_barrier, 1, 64), "tilepose emulator: thread 37 missed the barrier");
  EXPECT_DEATH(run(wait_at_different_barriers, 1, 64), "tilepose emulator: thread 5 missed the barrier");
}

__global__ void copy_vector(const unsigned char* from, unsigned char* to) {
  detail::store_packet(to, detail::load_packet<16>(from));
}

TEST_F(EmulatorDeathTest, AMisalignedVectorAccess) {
  alignas(16) unsigned char memory[64] = {7};
  run(copy_vector, 1, 1, memory, memory + 32);
  EXPECT_EQ(memory[32], 7);
  EXPECT_DEATH(run(copy_vector, 1, 1, memory + 8, memory + 32), "tilepose emulator: misaligned 16-byte access");
  EXPECT_DEATH(run(copy_vector, 1, 1, memory, memory + 36), "tilepose emulator: misaligned 16-byte access");
}

__global__ void copy_in_turn(bool waits, bool signals_first, const unsigned char* from, unsigned char* to) {
  if (signals_first) detail::signal_later_kernels();
  if (waits || threadIdx.x != 2 || blockIdx.x == 0) detail::wait_for_earlier_kernels();
  detail::store_packet(to, detail::load_packet<1>(from));
}

TEST_F(EmulatorDeathTest, ADependentLaunchThatComesBeforeItsWait) {
  unsigned char memory[2] = {7};
  const auto copy = [&](bool waits, bool signals_first) {
    detail::launch_dependent<copy_in_turn>(2, 4, 0, nullptr, waits, signals_first,
                                           static_cast<const unsigned char*>(memory), memory + 1);
  };
  copy(true, false);
  EXPECT_EQ(memory[1], 7);
  EXPECT_DEATH(copy(false, false), "tilepose emulator: .* used global memory before its wait");
  EXPECT_DEATH(copy(true, true), "tilepose emulator: .* signalled before its wait");
}

/// out[0] is the staged word before the wait, and out[1] after it.
__global__ void copy_asynchronously(const std::uint32_t* from, std::uint32_t* out, bool waits) {
  const std::uint32_t staged = detail::dynamic_shared_address();
  detail::start_async_copy(staged, from, detail::fetch::sectors);
  __syncthreads();
  out[0] = detail::load_shared<4>(detail::shared_at(staged)).words[0];
  if (waits) detail::wait_for_async_copies();
  out[1] = detail::load_shared<4>(detail::shared_at(staged)).words[0];
}

TEST_F(EmulatorDeathTest, AnAsynchronousCopyArrivesOnlyAtTheWait) {
  alignas(16) const std::uint32_t from[4] = {7};
  std::uint32_t out[2] = {};
  const auto copy = [&](bool waits) {
    detail::launch_kernel(copy_asynchronously, 1, 1, 16, nullptr, &from[0], &out[0], waits);
  };
  copy(true);
  EXPECT_EQ(out[0], 0x01010101U * detail::shared_poison);
  EXPECT_EQ(out[1], 7U);
  EXPECT_DEATH(copy(false), "tilepose emulator: a thread ended without waiting");

  EXPECT_TRUE(detail::has_async_copy());
  emulator::settings().target = gpu::gfx942;
  EXPECT_FALSE(detail::has_async_copy());
}

/// Reverses the numbers from `first` on through shared memory.
__global__ void reverse_numbers(unsigned first, unsigned* out) {
  __shared__ unsigned values[1024];
  values[threadIdx.x] = first + threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = values[blockDim.x - 1 - threadIdx.x];
}

bool reverses_numbers(unsigned first, unsigned count) {
  std::vector<unsigned> out(count);
  std::vector<unsigned> expected(count);
  std::iota(expected.rbegin(), expected.rend(), first);
  return launch(reverse_numbers, 2, count, nullptr, first, out.data()).ok() && out == expected;
}

/// Holds launches up between two blocks until all runners are lent, and notices if more than that run at once.
struct crowd : detail::launch_observer {
  std::atomic<int> inside{0};
  std::atomic<bool> was_full{false}, was_over{false};

  void on_block_done() override {
    if (blockIdx.x != 0) return;
    const int now = ++inside;
    if (now > detail::most_block_runners) was_over = true;
    if (now == detail::most_block_runners) was_full = true;
    do std::this_thread::yield();
    while (!was_full);
    --inside;
  }
};

// With fibers of their own, these threads would need 300,000 mappings.
TEST_F(Emulator, HundredsOfLiveHostThreadsLaunchAtOnce) {
  constexpr unsigned count = 500;
  crowd launches;
  std::promise<void> leave;
  const std::shared_future<void> may_leave = leave.get_future();
  std::vector<std::promise<bool>> results(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (unsigned t = 0; t < count; ++t) {
    threads.emplace_back([&, t, may_leave] {
      detail::active_launch_observer = &launches;
      emulator::settings().order = static_cast<thread_order>(t % 3);
      results[t].set_value(reverses_numbers(1000 * t, t < 20 ? 1024 : 256) && reverses_numbers(t, 1 + t));
      may_leave.wait();
    });
  }
  for (unsigned t = 0; t < count; ++t) EXPECT_TRUE(results[t].get_future().get()) << "thread " << t;
  leave.set_value();
  for (std::thread& thread : threads) thread.join();
  EXPECT_FALSE(launches.was_over);
}

#if !defined(TILEPOSE_DETAIL_ASAN)  // which cannot work in a small address space
[[noreturn]] void launch_without_memory() {
  rlimit usual{};
  getrlimit(RLIMIT_AS, &usual);
  const rlimit small{256 << 20, usual.rlim_max};  // 1,024 stacks take twice that
  setrlimit(RLIMIT_AS, &small);
  unsigned out[1024] = {};
  status result;
  for (int i = 0; i <= detail::most_block_runners; ++i) result = launch(reverse_numbers, 1, 1024, nullptr, 1U, out);
  setrlimit(RLIMIT_AS, &usual);
  std::fputs(result.message(), stderr);
  std::exit(result.code() == status_code::launch_failed && out[0] == 0 && reverses_numbers(7, 1024) ? 0 : 1);
}

TEST_F(EmulatorDeathTest, NoMemoryForTheStacksFailsOnlyThatLaunch) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has no stacks yet
  EXPECT_EXIT(launch_without_memory(), testing::ExitedWithCode(0), "launch failed: out of memory");
}
#endif

struct large_argument {
  char bytes[4097];
};
__global__ void do_nothing() {}
__global__ void take_large_argument(large_argument /*unused*/) {}

TEST_F(EmulatorDeathTest, ALaunchBeyondEitherVendorsLimits) {
  const char* message = "tilepose emulator: .*launch limit";
  run(do_nothing, dim3(1, 65535), 1);
  run(do_nothing, 1, 1024);
  EXPECT_DEATH(run(do_nothing, 0, 1), message);
  EXPECT_DEATH(run(do_nothing, dim3(1, 65536), 1), message);
  EXPECT_DEATH(run(do_nothing, dim3(1, 1, 65536), 1), message);
  EXPECT_DEATH(run(do_nothing, 1U << 31, 1), message);
  EXPECT_DEATH(run(do_nothing, 1U << 24, 256), message);
  EXPECT_DEATH(run(do_nothing, 1, dim3(33, 32)), message);
  EXPECT_DEATH(run(take_large_argument, 1, 1, large_argument{}), message);
}

struct use_64_kib {
  static constexpr int threads = 1;
  struct storage {
    char bytes[64 << 10];
  };
  static std::int64_t blocks() { return 1; }
  void operator()(storage& /*shared*/) const {}
};

TEST_F(EmulatorDeathTest, MoreSharedMemoryThanTheTargetHas) {
  emulator::settings().target = gpu::gfx942;
  EXPECT_TRUE(launch(use_64_kib{}).ok());
  emulator::settings().target = gpu::sm_90;
  EXPECT_DEATH(static_cast<void>(launch(use_64_kib{})), "tilepose emulator: 65536 bytes of shared memory");
}

}  // namespace
