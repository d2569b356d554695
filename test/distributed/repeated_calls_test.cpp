// Calls on the same memory, whose launches may have been kept.
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>
#include <tilepose/distributed.hpp>

#include "common/runtime.hpp"
#include "distributed/piece_kernels.hpp"
#include "support/checks.hpp"
#include "support/recorded.hpp"

namespace support {
namespace {

using raw_job = tilepose::permute_job<void>;
using raw_jobs = std::vector<raw_job>;
using tilepose::status;
using tilepose::status_code;

class same_memory {
 public:
  explicit same_memory(std::size_t size)
      : in_(size, {}, guarded_buffer::role::input), out_(size, {}, guarded_buffer::role::output), size_(size) {}

  /// A dense matrix, transposed.
  [[nodiscard]] raw_job matrix(std::int64_t start, std::int64_t rows, std::int64_t cols, std::int64_t size) const {
    return {{in_.data() + start, size, {rows, cols}, {cols * size, size}},
            {out_.data() + start, size, {cols, rows}, {rows * size, size}},
            {1, 0}};
  }

  /// On new bytes, `call` must do what the jobs say.
  testing::AssertionResult moves(const raw_jobs& jobs, const std::function<status()>& call) {
    const bytes input = random_bytes(size_, ++seed_);
    bytes expected = random_bytes(size_, ++seed_);
    in_.write(0, input);
    out_.write(0, expected);
    for (const raw_job& job : jobs) {
      for_each_index(indices(job.out.extents.begin(), job.out.extents.end()), [&](const indices& index) {
        std::int64_t from = static_cast<const std::uint8_t*>(job.in.data) - in_.data();
        std::int64_t to = static_cast<std::uint8_t*>(job.out.data) - out_.data();
        for (std::size_t i = 0; i < index.size(); ++i) {
          from += index[i] * job.in.strides[job.axes[i]];
          to += index[i] * job.out.strides[i];
        }
        std::copy_n(input.begin() + from, job.in.element_bytes, expected.begin() + to);
      });
    }
    if (const status result = call(); !result.ok()) return testing::AssertionFailure() << result.message();
    if (!out_.guards_intact()) return testing::AssertionFailure() << "a guard band was written";
    return same_bytes(out_.read(), expected);
  }
  testing::AssertionResult moves(const raw_jobs& jobs) {
    return moves(jobs, [&] { return tilepose::grouped_permute(jobs); });
  }

 private:
  guarded_buffer in_, out_;
  std::size_t size_;
  std::uint64_t seed_ = 0;
};

TEST(RepeatedCalls, FollowAChangeOfAnyOneArgument) {
  same_memory memory(4096);
  raw_job last = memory.matrix(2048, 7, 7, 4);
  last.out.strides[0] = 40;
  const std::vector<std::function<void(raw_job&)>> changes{
      [](raw_job& job) { job.in.data = static_cast<const char*>(job.in.data) + 256; },
      [](raw_job& job) { job.out.data = static_cast<char*>(job.out.data) + 256; },
      [](raw_job& job) { job.in.element_bytes = job.out.element_bytes = 2; },
      [](raw_job& job) { job.in.extents[0] = job.out.extents[1] = 5; },
      [](raw_job& job) { job.in.strides[0] = 32; },
      [](raw_job& job) { job.out.strides[0] = 44; },
      [](raw_job& job) { job.axes = {0, 1}; },
  };
  for (std::size_t i = 0; i < changes.size(); ++i) {
    raw_jobs jobs{memory.matrix(0, 13, 19, 8), last};
    EXPECT_TRUE(memory.moves(jobs));
    changes[i](jobs[1]);
    EXPECT_TRUE(memory.moves(jobs)) << "change " << i;
    EXPECT_TRUE(memory.moves(jobs)) << "change " << i << " again";
  }
}

TEST(RepeatedCalls, AreRefusedEachTimeAlsoIfTheyLookLikeAGoodOne) {
  same_memory memory(4096);
  const raw_job good = memory.matrix(0, 5, 3, 4);
  const auto* const in = static_cast<const float*>(good.in.data);
  const tilepose::permute_job<float> typed{
      {in, {5, 3}, {3, 1}}, {static_cast<float*>(good.out.data), {3, 5}, {5, 1}}, {1, 0}};
  EXPECT_TRUE(memory.moves({good}, [&] { return tilepose::grouped_permute(&typed, 1); }));
  const raw_job same_numbers{{in, 4, {5, 3}, {3, 1}}, {good.out.data, 4, {3, 5}, {5, 1}}, {1, 0}};

  raw_job longest = good;
  while (longest.axes.size() < tilepose::max_rank) {
    longest.axes.push_back(static_cast<std::int64_t>(longest.axes.size()));
    for (auto* list : {&longest.in.extents, &longest.in.strides, &longest.out.extents, &longest.out.strides})
      list->push_back(1);
  }
  EXPECT_TRUE(memory.moves({longest}));
  longest.in.extents.push_back(1);  // which the list counts, but does not store

  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(tilepose::grouped_permute(&same_numbers, 1).code(), status_code::output_overlaps_itself);
    EXPECT_EQ(tilepose::grouped_permute(&longest, 1).code(), status_code::rank_too_large);
  }
}

TEST(RepeatedCalls, OfAnyNumberOfJobsAndLaunches) {
  same_memory memory(200 * 512L);
  for (const std::int64_t count : {1, 33, 70, 128, 200}) {
    for (const std::int64_t sizes : {1, 5}) {  // each size of element takes a launch
      raw_jobs jobs;
      for (std::int64_t i = 0; i < count; ++i) jobs.push_back(memory.matrix(512 * i, 3, 2 + (i % 7), 1 << i % sizes));
      EXPECT_TRUE(memory.moves(jobs));
      EXPECT_TRUE(memory.moves(jobs)) << count << " jobs of " << sizes << " sizes";
    }
  }
}

TEST(RepeatedCalls, WithAJobThatHasALaunchOfItsOwn) {
  same_memory memory(3 << 20);
  const raw_jobs jobs{memory.matrix(0, 5, 7, 1), memory.matrix(256, 3, 1000003, 1)};
  detail::call_description launches;
  detail::call_options describing(nullptr);
  describing.description = &launches;
  ASSERT_TRUE(detail::run_grouped(&jobs[1], 1, describing).ok());
  ASSERT_STRNE(launches.last.kernel, "pieces");
  EXPECT_TRUE(memory.moves(jobs));
  EXPECT_TRUE(memory.moves(jobs));
}

TEST(RepeatedCalls, OfARedistributionThatIsSetUpAgain) {
  same_memory memory(4096);
  tilepose::distributed::redistribution plan;
  for (const std::int64_t rows : {5, 21, 5}) {
    const std::int64_t cols = 105 / rows;
    ASSERT_TRUE(plan.set_up({rows, cols}, 4, {{{0, 0}, {rows, cols}}}, {{{0, 0}, {rows, cols}, {1, 0}}}, 0).ok());
    for (const std::int64_t start : {0, 0, 1024}) {
      const raw_job job = memory.matrix(start, rows, cols, 4);
      EXPECT_TRUE(memory.moves({job}, [&] { return plan.pack(job.in.data, job.out.data, nullptr, 0); }));
    }
  }
}

TEST(RepeatedCalls, FromSeveralThreadsThatPushOutEachOthers) {
  std::vector<std::thread> threads(4);
  for (std::size_t number = 0; number < threads.size(); ++number) {
    threads[number] = std::thread([number] {
      chooser choose(number);
      same_memory memory(1024);
      for (int turn = 0; turn < 150; ++turn)
        ASSERT_TRUE(memory.moves({memory.matrix(0, choose.between(2, 6), choose.between(2, 7), 4)}));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(PieceMemo, KeepsTheLatestCallsThatSucceeded) {
  const auto memo = std::make_unique<detail::piece_memo>();
  const detail::call_options options(nullptr);
  const auto is_made = [&](std::uint32_t number, const status& result = {}) {
    detail::piece_key key(detail::piece_key::caller::grouped_permute, options.planning);
    key.add(number);
    bool made = false;
    const auto make = [&](detail::kept_launches*) { return made = true, result; };
    EXPECT_EQ(memo->recall(key, detail::tables_for_pieces<void>(), options, make).code(), result.code());
    return made;
  };
  constexpr std::uint32_t capacity = detail::piece_memo::capacity;
  for (std::uint32_t i = 0; i < capacity; ++i) EXPECT_TRUE(is_made(i));
  for (std::uint32_t i = 0; i < capacity; ++i) EXPECT_FALSE(is_made(i));
  for (int turn = 0; turn < 2; ++turn) EXPECT_TRUE(is_made(capacity, detail::launch_result("refused")));
  EXPECT_FALSE(is_made(1));
  EXPECT_TRUE(is_made(0));
}

}  // namespace
}  // namespace support
