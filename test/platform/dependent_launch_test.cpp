// On CUDA, a call may start before the kernel ahead of it has ended. It must still see all that this kernel writes, and
// leave alone what it reads. These tests are also built for an older target only, whose code has no wait.
#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "common/runtime.hpp"
#include "slow_kernel.hpp"
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/tilepose.hpp"

namespace {

namespace detail = tilepose::detail;
using element = std::uint16_t;
using elements = std::vector<element>;

/// Its term comes from the earlier kernel too, through a read-only load, which compilers like to move up.
struct add_term {
  const element* term;
  __device__ element operator()(element x) const { return x + __ldg(term); }
};

struct shape {
  std::int64_t batch, rows, cols;

  [[nodiscard]] std::size_t count() const { return batch * rows * cols; }
};

struct operands {
  const element* in;
  element* out;
  const element* term;
  tilepose::stream_t stream;
};

class random_buffer {
 public:
  random_buffer(std::size_t count, unsigned seed) : start(count), device_(count) {
    std::mt19937 random(seed);
    for (element& value : start) value = static_cast<element>(random());
  }

  elements start;

  [[nodiscard]] element* data() { return device_.data(); }
  void reset() { device_.copy_from(start.data()); }
  [[nodiscard]] elements read() const {
    elements now(start.size());
    device_.copy_to(now.data());
    return now;
  }

 private:
  tilepose::device_buffer<element> device_;
};

enum class way { stream, graph };

/// The slow kernel saves the old output, and writes the input and the term. `call` comes right behind it.
testing::AssertionResult keeps_the_order(const shape& s, way how, bool adds_term,
                                         const std::function<void(const operands&)>& call) {
  const std::size_t bytes = s.count() * sizeof(element);
  random_buffer in(s.count(), 1), late_in(s.count(), 2), out(s.count(), 3), saved(s.count(), 4);
  random_buffer term(1, 5), late_term(1, 6);
  elements expected(s.count());
  for (std::size_t i = 0; i < s.count(); ++i) {
    const std::size_t row = i / s.cols % s.rows;
    const std::size_t col = i % s.cols;
    expected[i - row * s.cols - col + col * s.rows + row] = late_in.start[i] + (adds_term ? late_term.start[0] : 0);
  }

  const runtime::stream stream;
  const auto both = [&] {
    const late_copies copies{{{out.data(), saved.data(), bytes},
                              {late_in.data(), in.data(), bytes},
                              {late_term.data(), term.data(), sizeof(element)}}};
    runtime::check(launch_slow_kernel(copies, stream.get()), "the slow kernel");
    call({in.data(), out.data(), term.data(), stream.get()});
  };
  for (int round = 0; round < 3; ++round) {  // in the first, loading a kernel may wait for the device
    for (random_buffer* each : {&in, &late_in, &out, &saved, &term, &late_term}) each->reset();
    runtime::synchronize();
    how == way::stream ? both() : runtime::graph(stream.get(), both).replay();
    runtime::synchronize();
    if (out.read() != expected) return testing::AssertionFailure() << "the call read too early";
    if (saved.read() != out.start) return testing::AssertionFailure() << "the call wrote too early";
  }
  return testing::AssertionSuccess();
}

template <class... Op>
void transpose(const shape& s, const operands& on, std::set<std::string>& kernels, const Op&... op) {
  const tilepose::index_list extents{s.batch, s.rows, s.cols};
  detail::call_description described;
  detail::call_options describing(on.stream);
  describing.description = &described;
  runtime::throw_if_failed(detail::run_batched_transpose(detail::argument_of(on.in, &extents),
                                                         detail::argument_of(on.out),
                                                         detail::transpose_work<element, element>(op...), describing));
  kernels.insert(described.last.kernel);
  runtime::throw_if_failed(tilepose::batched_transpose(on.in, on.out, extents, op..., on.stream));
}

const std::vector<shape> shapes{{2, 512, 256}, {1, 1009, 503}, {2, 3, 40960}, {2, 40960, 3},
                                {2, 3, 40009}, {2, 40009, 3},  {30011, 5, 7}, {1, 5, 7}};

class DependentLaunch : public testing::TestWithParam<way> {};  // NOLINT(readability-identifier-naming)

TEST_P(DependentLaunch, EveryKernelWaitsForTheOneBefore) {
  std::set<std::string> kernels;
  for (const shape& s : shapes) {
    EXPECT_TRUE(keeps_the_order(s, GetParam(), false, [&](const operands& on) { transpose(s, on, kernels); }))
        << s.rows << " rows";
  }
  EXPECT_EQ(kernels, (std::set<std::string>{"tile", "word", "channel", "plane", "span", "direct"}));
}

TEST_P(DependentLaunch, AnOperationSeesWhatTheKernelBeforeWrote) {
  std::set<std::string> kernels;
  for (const shape& s : shapes) {
    const auto call = [&](const operands& on) { transpose(s, on, kernels, add_term{on.term}); };
    EXPECT_TRUE(keeps_the_order(s, GetParam(), true, call)) << s.rows << " rows";
  }
  EXPECT_EQ(kernels, (std::set<std::string>{"word", "channel", "plane", "span", "direct"}));
}

TEST_P(DependentLaunch, GroupsAndAPolicyOfYourOwnWaitToo) {
  using policy = tilepose::transpose_policy<tilepose::block_tile<64, 64>, tilepose::thread_tile<8, 8>>;
  const shape s{1, 1009, 503};
  EXPECT_TRUE(keeps_the_order(s, GetParam(), false, [&](const operands& on) {
    const std::vector<tilepose::transpose_job<element>> jobs{{on.in, on.out, s.rows, s.cols}};
    runtime::throw_if_failed(tilepose::grouped_transpose(jobs, on.stream));
  }));
  EXPECT_TRUE(keeps_the_order(s, GetParam(), false, [&](const operands& on) {
    runtime::throw_if_failed(tilepose::batched_transpose<policy>(on.in, on.out, {1, s.rows, s.cols}, on.stream));
  }));
}

// Each call reads what the one before wrote, and overwrites what that one read.
TEST_P(DependentLaunch, AChainOfCallsBetweenTwoBuffers) {
  const runtime::stream stream;
  for (const shape& s : shapes) {
    random_buffer there(s.count(), 1), back(s.count(), 2), one(1, 3);
    one.start = {1};
    for (random_buffer* each : {&there, &back, &one}) each->reset();
    runtime::synchronize();
    constexpr int round_trips = 200;
    const auto chain = [&] {
      for (int trip = 0; trip < round_trips; ++trip) {
        runtime::throw_if_failed(
            tilepose::batched_transpose(there.data(), back.data(), {s.batch, s.rows, s.cols}, stream.get()));
        runtime::throw_if_failed(tilepose::batched_transpose(back.data(), there.data(), {s.batch, s.cols, s.rows},
                                                             add_term{one.data()}, stream.get()));
      }
    };
    GetParam() == way::stream ? chain() : runtime::graph(stream.get(), chain).replay();
    runtime::synchronize();
    for (element& value : there.start) value += round_trips;
    EXPECT_TRUE(there.read() == there.start) << s.rows << " rows";
  }
}

__global__ void copy_without_waiting(operands on) { on.out[threadIdx.x] = on.in[threadIdx.x]; }

// This shows that the tests above can fail, and that code without the wait gets an ordinary launch.
TEST_P(DependentLaunch, AKernelStartsEarlyOnlyIfItsTargetHasTheWait) {
  const testing::AssertionResult kept = keeps_the_order({1, 1, 32}, GetParam(), false, [](const operands& on) {
    EXPECT_EQ(detail::launch_dependent<copy_without_waiting>(1, 32, 0, on.stream, on), nullptr);
  });
  constexpr int targets[] = {__CUDA_ARCH_LIST__};
  if (targets[std::size(targets) - 1] < 900) {
    EXPECT_TRUE(kept);
  } else if (kept) {
    GTEST_SKIP() << "kernels do not overlap here, as on an older GPU or under a tool";
  }
}

INSTANTIATE_TEST_SUITE_P(In, DependentLaunch, testing::Values(way::graph, way::stream),
                         [](const auto& instance) { return instance.param == way::graph ? "AGraph" : "AStream"; });

}  // namespace
