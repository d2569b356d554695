#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "common/runtime.hpp"
#include "distributed/piece_kernels.hpp"
#include "support/checks.hpp"
#include "support/recorded.hpp"

namespace support {
namespace {

using raw_job = tilepose::permute_job<void>;

template <class T>
outcome run(const std::vector<tilepose::permute_job<T>>& jobs) {
  return recorded([&](tilepose::stream_t on) { return tilepose::grouped_permute(jobs, on); },
                  [&](const detail::call_options& how) { return detail::run_grouped(jobs.data(), jobs.size(), how); });
}

raw_job job_of(const view& in, const view& out, const indices& axes, std::int64_t size) {
  return {{in.data, size, in.extents, in_bytes(in, size).strides},
          {out.data, size, out.extents, in_bytes(out, size).strides},
          axes};
}

/// The move from `in` to `out` as one job for each range between `cuts` of an input axis.
std::vector<raw_job> cut_up(const view& in, const view& out, const indices& axes, std::int64_t size, std::int64_t axis,
                            const indices& cuts) {
  const auto part = [&](view whole, std::size_t k, std::size_t i) {
    whole.data = static_cast<std::uint8_t*>(whole.data) + (cuts[i - 1] * whole.strides[k] * size);
    whole.extents[k] = cuts[i] - cuts[i - 1];
    return whole;
  };
  const std::size_t out_axis = std::find(axes.begin(), axes.end(), axis) - axes.begin();
  std::vector<raw_job> jobs;
  for (std::size_t i = 1; i < cuts.size(); ++i)
    jobs.push_back(job_of(part(in, axis, i), part(out, out_axis, i), axes, size));
  return jobs;
}

indices random_cuts(chooser& choose, std::int64_t extent, std::int64_t pieces) {
  indices cuts{0, extent};
  while (--pieces > 0) cuts.push_back(choose.between(0, extent));
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

TEST(GroupedPermute, RandomPiecesOfRandomViews) {
  chooser choose(1);
  checker check;
  std::set<std::string> shared;
  for (std::size_t turn = 0; turn < 240; ++turn) {
    const scoped_conditions scope(turn % 3 == 0 ? medium_conditions_for_turn(turn) : conditions_for_turn(turn));
    if (turn % 8 == 2) current_conditions().tuning_seed = choose.between(1, 1 << 30);
    const element_type& type = choose.among(element_types());
    layout_change whole = choose.odd_or_narrow_matrices(type.alignment, type.alignment);
    if (turn % 2 == 0) {
      const indices extents = choose.extents(choose.between(1, 6), 20000);
      whole.axes = choose.permutation(extents.size());
      whole.in = choose.strided(extents, type.alignment, true);
      whole.out = choose.strided(permuted(extents, whole.axes), type.alignment, false);
    }
    const std::int64_t axis = choose.among(whole.axes);
    const indices cuts = random_cuts(choose, whole.in.extents[axis], choose.between(1, choose.one_in(4) ? 90 : 6));
    ASSERT_TRUE(check.moves(type, whole.in, whole.out, whole.axes,
                            [&](const view& in, const view& out) {
                              return run(cut_up(in, out, whole.axes, static_cast<std::int64_t>(type.size), axis, cuts));
                            }))
        << "turn " << turn;
    if (check.last().kernel == "pieces") shared.insert(check.last().policy);
  }
  EXPECT_TRUE(check.reached({"pieces", "span"}));
  EXPECT_EQ(shared.count("direct") + shared.count("fitted") + shared.count("word"), 3U);
}

TEST(GroupedPermute, AlignedPiecesInTilesOfEachSize) {
  chooser choose(2);
  for (std::size_t turn = 0; turn < 40; ++turn) {
    const scoped_conditions scope(medium_conditions_for_turn(turn));
    current_conditions().few_blocks = false;
    const element_type& type = element_of_size(std::size_t{1} << turn / 8);
    const auto size = static_cast<std::int64_t>(type.size);
    const std::int64_t side = std::max<std::int64_t>(256 / size, 32);
    checker check;
    ASSERT_TRUE(check.moves(
        type, dense({2, side, 3 * side}), dense({2, 3 * side, side}), {0, 2, 1},
        [&](const view& in, const view& out) { return run(cut_up(in, out, {0, 2, 1}, size, 2, {0, side, 3 * side})); }))
        << "turn " << turn;
    EXPECT_EQ(check.last().policy, "tile");
  }
}

TEST(GroupedPermute, FittedTilesOfAnyShape) {
  chooser choose(6);
  for (std::size_t turn = 0; turn < 100; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn));
    const element_type& type = element_of_size(std::size_t{1} << turn % 5);
    indices extents{choose.between(1, 2), choose.between(3, 70) | 1, choose.between(86, 300)};
    if (choose.one_in(2)) std::swap(extents[1], extents[2]);
    const indices flipped = permuted(extents, {0, 2, 1});
    const auto pitched = [&](const indices& own) {
      const std::int64_t pitch = own[2] + choose.between(0, 5);
      return tensor{own, {(choose.one_in(3) ? -1 : 1) * own[1] * pitch, pitch, 1}, choose.place(type.size)};
    };
    checker check;
    ASSERT_TRUE(check.moves(type, pitched(extents), pitched(flipped), {0, 2, 1},
                            [&](const view& in, const view& out) {
                              return run<void>({job_of(in, out, {0, 2, 1}, static_cast<std::int64_t>(type.size))});
                            }))
        << "turn " << turn;
    EXPECT_TRUE(check.last().policy == "fitted" || type.size == 16);  // whose rows are always whole vectors
  }
}

TEST(GroupedPermute, ThirtyTwoUnevenPencilPiecesShareOneLaunch) {
  chooser choose(3);
  indices cuts{0};
  while (cuts.size() <= 32) cuts.push_back(cuts.back() + choose.between(20, 32));
  const indices extents{3, 163, cuts.back()};
  const scoped_conditions scope({});
  for (const indices& axes : {indices{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 0, 1}, {2, 1, 0}}) {
    checker check;
    EXPECT_TRUE(check.moves(element_of_size(8), dense(extents), dense(permuted(extents, axes)), axes,
                            [&](const view& in, const view& out) { return run(cut_up(in, out, axes, 8, 2, cuts)); }));
    EXPECT_EQ(check.last().launches, 1) << testing::PrintToString(axes);
  }
}

TEST(GroupedPermute, JobsOfEveryKindInOneCall) {
  chooser choose(4);
  for (std::size_t turn = 0; turn < 6; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    std::vector<guarded_buffer> inputs, outputs;
    std::vector<bytes> expected;
    std::vector<raw_job> jobs;
    for (std::size_t i = 0; i < 150; ++i) {
      const element_type& type = choose.among(element_types());
      const indices extents = choose.extents(choose.between(0, 5), 2000), axes = choose.permutation(extents.size());
      const tensor from = dense(extents), to = dense(permuted(extents, axes));
      bytes input = random_bytes(product(extents) * type.size, i);
      bytes& output = expected.emplace_back(input.size());
      inputs.emplace_back(input, choose.place(1), guarded_buffer::role::input);
      outputs.emplace_back(output, choose.place(1), guarded_buffer::role::output);
      type.reference_permute({input.data(), from.extents, from.strides}, {output.data(), to.extents, to.strides}, axes);
      jobs.push_back(job_of({inputs[i].data(), from.extents, from.strides}, {outputs[i].data(), to.extents, to.strides},
                            axes, static_cast<std::int64_t>(type.size)));
    }
    ASSERT_EQ(run(jobs).message, "success");
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      ASSERT_TRUE(same_bytes(outputs[i].read(), expected[i])) << "job " << i << " of turn " << turn;
      ASSERT_TRUE(outputs[i].guards_intact());
    }
  }
}

TEST(GroupedPermute, TypedJobsWithNegativeAxesReplayFromAGraph) {
  const runtime::stream stream(runtime::stream_kind::independent);
  EXPECT_TRUE(checker().moves(
      element_of_size(4), dense({37, 41}), dense({41, 37}), {1, 0}, [&](const view& in, const view& out) {
        const auto* from = static_cast<const float*>(in.data);
        auto* to = static_cast<float*>(out.data);
        const std::array<tilepose::permute_job<float>, 2> jobs{
            {{{from, {30, 41}, {41, 1}}, {to, {41, 30}, {37, 1}}, {-1, -2}},
             {{from + (30L * 41), {7, 41}, {41, 1}}, {to + 30, {41, 7}, {37, 1}}, {1, -2}}}};
        runtime::synchronize();
        const runtime::graph recorded(stream.get(),
                                      [&] { runtime::throw_if_failed(tilepose::grouped_permute(jobs, stream.get())); });
        recorded.replay();
        runtime::synchronize();
        return outcome{"success", "", 1, ""};
      }));
}

TEST(GroupedPermute, ABadJobIsNamedAndNothingRuns) {
  const guarded_buffer memory(4096, {}, guarded_buffer::role::output);
  const auto at = [&](int offset) { return view{memory.data() + offset, {3, 5}, {5, 1}}; };
  const auto with = [&](const std::function<void(raw_job&)>& change) {
    std::vector<raw_job> jobs{job_of(at(0), at(100), {0, 1}, 4), job_of(at(200), at(300), {0, 1}, 4)};
    change(jobs[1]);
    return run(jobs);
  };
  EXPECT_TRUE(refused(with([](raw_job& job) { job.axes = {1, 1}; }), "invalid_axes", {"jobs[1]", "axes[1]"}));
  EXPECT_TRUE(
      refused(with([](raw_job& job) { job.out.element_bytes = 2; }), "shape_mismatch", {"jobs[1]", "element_bytes"}));
  EXPECT_TRUE(refused(with([](raw_job& job) { job.in.data = nullptr; }), "null_pointer", {"jobs[1]"}));
  EXPECT_TRUE(refused(with([&](raw_job& job) { job.in.data = at(159).data; }), "buffers_overlap",
                      {"jobs[1] overlaps jobs[0]"}));
  EXPECT_TRUE(with([&](raw_job& job) { job.in.data = at(0).data; }).ok());
  EXPECT_TRUE(run<void>({}).ok());
  EXPECT_EQ(tilepose::grouped_permute<void>(nullptr, 1).code(), tilepose::status_code::null_pointer);
}

TEST(GroupedPermute, JobsAreRefusedExactlyIfOneWritesAByteThatAnotherUses) {
  chooser choose(5);
  int seen[2] = {};
  const guarded_buffer memory(4096, {}, guarded_buffer::role::output);
  for (int turn = 0; turn < 3000; ++turn) {
    const indices pitches{choose.between(40, 60), choose.between(6, 14)};
    std::vector<raw_job> jobs;
    std::vector<std::array<std::set<std::uint8_t*>, 2>> used;
    while (jobs.size() < 3) {
      const std::int64_t size = choose.between(1, 2);
      const indices extents{choose.between(1, 3), choose.between(1, 3), choose.between(1, 2)};
      std::array<std::set<std::uint8_t*>, 2> own;
      std::array<view, 2> sides;
      for (const int side : {0, 1}) {
        sides[side] = {
            memory.data() + 1000 + choose.between(0, 300),
            extents,
            {choose.one_in(2) ? 4 * pitches[1] : pitches[0], choose.one_in(4) ? -pitches[1] : pitches[1], size}};
        for_each_index(extents, [&](const indices& index) {
          for (int byte = 0; byte < size; ++byte) own[side].insert(address_of(sides[side], index, 1) + byte);
        });
      }
      const raw_job job{{sides[0].data, size, extents, sides[0].strides},
                        {sides[1].data, size, extents, sides[1].strides},
                        {0, 1, 2}};
      if (!detail::checked_request(detail::argument_of(job.in), detail::argument_of(job.out), job.axes).has_work())
        continue;
      jobs.push_back(job);
      used.push_back(own);
    }
    bool clash = false;
    for (const auto& writer : used) {
      for (const auto& other : used) {
        for (std::uint8_t* byte : writer[1])
          clash |= &writer != &other && other[0].count(byte) + other[1].count(byte) > 0;
      }
    }
    detail::call_description launches;
    detail::call_options describing(nullptr);
    describing.description = &launches;
    ASSERT_EQ(detail::run_grouped(jobs.data(), jobs.size(), describing).ok(), !clash) << "turn " << turn;
    ++seen[clash ? 1 : 0];
  }
  EXPECT_GT(std::min(seen[0], seen[1]), 500);
}

}  // namespace
}  // namespace support
