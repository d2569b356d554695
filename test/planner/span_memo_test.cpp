// A memo gives what it was given for the same question, and for no other.
#include "tilepose/plan/span/span_memo.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "planned_calls.hpp"

namespace {

using namespace tilepose;
using namespace tilepose::detail;

struct question {
  move_problem problem;
  kernel_spec spec{kernel_kind::span, 2, 512};
  span_kernels kernels{0, -1};
  plan_options options{gpu::sm_90};

  explicit question(std::int64_t rows) : problem(planner_tests::matrix(rows, 7, 2)) {}

  /// A plan of so many blocks stands for the answer.
  std::int64_t ask(span_memo& memo, std::int64_t answer) const {
    const auto make = [&] { return maybe(launch_plan(problem, kernels.span, answer, 64)); };
    return memo.recall(problem, spec, kernels, options, make)->blocks;
  }
};

TEST(SpanMemo, AnyChangeOfTheQuestionGetsANewAnswer) {
  std::vector<std::function<void(question&)>> changes{[](question& q) { q.problem.in_start = 2; },
                                                      [](question& q) { q.problem.out_start = 2; },
                                                      [](question& q) { q.problem.in_start = -2; },
                                                      [](question& q) { q.problem.out_start = -2; },
                                                      [](question& q) { q.problem.in_bytes = 1; },
                                                      [](question& q) { q.problem.out_bytes = 1; },
                                                      [](question& q) { q.problem.index_origin = 1; },
                                                      [](question& q) { q.problem.rank = 1; },
                                                      [](question& q) { q.kernels.span = 1; },
                                                      [](question& q) { q.kernels.byte = 1; },
                                                      [](question& q) { q.spec.can_rotate = true; },
                                                      [](question& q) { q.spec.moves_bits = true; },
                                                      [](question& q) { q.spec.needs_coordinates = true; },
                                                      [](question& q) { q.options.target = gpu::gfx950; },
                                                      [](question& q) { q.options.max_blocks = 3; }};
  for (const axis_field field : {&move_axis::extent, &move_axis::in_extent, &move_axis::in_stride,
                                 &move_axis::out_stride, &move_axis::index_step}) {
    changes.emplace_back([=](question& q) { ++(q.problem.axes[1].*field); });
  }
  for (const tuning_field& field : tuning_fields)
    changes.emplace_back([=](question& q) { ++(q.options.aim.*field.member); });

  for (std::size_t i = 0; i < changes.size(); ++i) {
    const auto memo = std::make_unique<span_memo>();
    question q(5);
    EXPECT_EQ(q.ask(*memo, 1), 1);
    EXPECT_EQ(q.ask(*memo, 2), 1);
    changes[i](q);
    EXPECT_EQ(q.ask(*memo, 3), 3) << "change " << i;
  }
}

TEST(SpanMemo, ThreadsShareItWithMoreQuestionsThanItHolds) {
  const auto memo = std::make_unique<span_memo>();
  const auto count_wrong = [&] {
    int wrong = 0;
    for (std::int64_t turn = 0; turn < 20000; ++turn) {
      const std::int64_t rows = 2 + turn * turn % 199;
      wrong += question(rows).ask(*memo, rows) == rows ? 0 : 1;
    }
    return wrong;
  };
  std::vector<std::future<int>> threads(4);
  for (std::future<int>& thread : threads) thread = std::async(std::launch::async, count_wrong);
  for (std::future<int>& thread : threads) EXPECT_EQ(thread.get(), 0);
}

}  // namespace
