// transpose_in_place. A lowered limit on the workspace lets small tensors reach the methods for large ones.
#include <gtest/gtest.h>

#include <cmath>

#include "common/runtime.hpp"
#include "support/checks.hpp"
#include "tilepose/plan/in_place_planner.hpp"

namespace support {
namespace {

namespace detail = tilepose::detail;
constexpr auto written = guarded_buffer::role::output;

const element_type& any_type(chooser& choose) {
  const element_type& type = choose.among(element_types());
  return type.transpose_in_place != nullptr ? type : any_type(choose);
}

/// Checks calls, and remembers which methods they took.
class trials {
 public:
  using call = std::function<outcome()>;
  std::function<outcome(const call&)> around = [](const call& run) { return run(); };

  testing::AssertionResult transposes(const element_type& type, const indices& shape, placement data_at = {},
                                      placement workspace_at = {}, std::size_t more_workspace = 0) {
    bytes before = random_bytes(product(shape) * type.size, ++seed_);
    bytes expected(before.size());
    const tensor in = dense(shape), out = dense({shape[0], shape[2], shape[1]});
    type.reference_permute({before.data(), in.extents, in.strides}, {expected.data(), out.extents, out.strides},
                           {0, 2, 1});
    const std::size_t room = type.in_place_workspace_bytes(shape) + more_workspace;
    const guarded_buffer data(before, data_at, written), workspace(random_bytes(room, seed_), workspace_at, written);
    const outcome result = around([&] { return type.transpose_in_place(data.data(), shape, workspace.data(), room); });
    note_method(result, type, shape, static_cast<std::int64_t>(room));

    testing::AssertionResult verdict = same_bytes(data.read(), expected);
    if (!result.ok()) verdict = testing::AssertionFailure() << result.message;
    if (!data.guards_intact() || !workspace.guards_intact()) verdict = testing::AssertionFailure() << "a guard is hit";
    return verdict << "; " << testing::PrintToString(shape) << ", " << type << ", " << current_conditions();
  }

  testing::AssertionResult reached(const std::set<std::string>& wanted) const {
    for (const std::string& method : wanted) {
      if (reached_.count(method) == 0) return testing::AssertionFailure() << "no call was " << method;
    }
    return testing::AssertionSuccess();
  }

 private:
  void note_method(const outcome& result, const element_type& type, const indices& shape, std::int64_t room) {
    const auto note = [&](bool holds, const std::string& method) {
      if (holds) reached_.insert(method);
      return holds;
    };
    const auto size = static_cast<std::int64_t>(type.size);
    const std::int64_t rows = std::min(shape[1], shape[2]), cols = std::max(shape[1], shape[2]);
    if (note(result.kernel == "whole" || rows == cols || rows == 1, result.kernel)) return;
    room -= detail::workspace_slack;
    if (note(rows * cols * size <= room, result.launches > 2 ? "staged in turns" : "staged")) return;

    const detail::in_place_tiling tiling = detail::plan_tiling(rows, cols, size, room);
    const detail::tile_chains chains = tiling.chains(shape[1] > shape[2]);
    int cycles = 0;
    for (std::uint32_t slot = chains.shift; slot < chains.tiles; ++slot) cycles += chains.leads_a_cycle(slot) ? 1 : 0;
    const std::string way = shape[1] > shape[2] ? "tall " : "wide ";
    note(tiling.spare_rows() > 0 && tiling.spare_cols() > 0, way + "with spares");
    note(tiling.parked_slabs > 1 && tiling.slabs % tiling.parked_slabs != 0, way + "in uneven steps");
    note(cols * size % 16 == 0 && tiling.tile_cols * size % 16 == 0, way + "in whole vectors");
    note(tiling.tile_cols * size > 512, way + "in long rows");
    note(cycles > 0, way + "with cycles");
    note(cycles > detail::relay_kernel<1>::most_cycles, way + "with many cycles");
  }

  std::set<std::string> reached_;
  std::uint64_t seed_ = 0;
};

conditions with_small_workspace(std::size_t turn, std::int64_t bytes) {
  conditions chosen = conditions_for_turn(turn);
  chosen.small_workspace_bytes = bytes;
  return chosen;
}

TEST(InPlace, GivesTheBytesOfATranspose) {
  const guarded_buffer data({1, 2, 3, 4, 5, 6}, {}, written);
  ASSERT_TRUE(element_of_size(1).transpose_in_place(data.data(), {1, 2, 3}, nullptr, 0).ok());
  EXPECT_EQ(data.read(), (bytes{1, 4, 2, 5, 3, 6}));
}

TEST(InPlace, SquaresOfEverySideNeedNoWorkspace) {
  trials trial;
  chooser choose(1);
  for (std::size_t turn = 0; turn < 90; ++turn) {
    const scoped_conditions scope(with_small_workspace(turn, 256));
    const element_type& type = any_type(choose);
    const bool is_aligned = choose.one_in(3);
    const std::int64_t most = type.size <= 2 ? 520 : 170;
    const std::int64_t side = is_aligned ? 16 * choose.between(1, most / 16) : choose.between(2, most);
    const indices shape{choose.between(1, 2), side, side};
    ASSERT_EQ(type.in_place_workspace_bytes(shape), 0U);
    ASSERT_TRUE(trial.transposes(type, shape, is_aligned ? placement{} : choose.place(type.alignment)));
  }
  EXPECT_TRUE(trial.reached({"square", "ragged square"}));
}

// The last tile is then too narrow to hold the word with the tensor's last byte.
TEST(InPlace, RaggedSquaresReadNothingOutsideWhenTheirLastTileIsTiny) {
  trials trial;
  const scoped_conditions scope(with_small_workspace(0, 256));
  for (const std::int64_t side : {123, 124, 125, 126, 127, 249, 250, 373}) {
    for (const std::size_t size : {1, 2}) {
      for (const std::size_t offset : {1, 2, 3})
        EXPECT_TRUE(trial.transposes(element_of_size(size), {2, side, side}, {offset * size}));
    }
  }
}

TEST(InPlace, SmallMatricesPassThroughSharedMemory) {
  trials trial;
  chooser choose(2);
  for (std::size_t turn = 0; turn < 200; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    if (turn % 4 == 0) current_conditions().tuning_seed = choose.between(1, 1 << 30);
    const element_type& type = any_type(choose);
    const auto extent = [&](std::int64_t most) {
      return choose.one_in(3) ? choose.between(2, 5)
                              : std::max<std::int64_t>(choose.between(2, most) & -(1 << choose.between(0, 7)), 2);
    };
    const auto size = static_cast<std::int64_t>(type.size);
    const std::int64_t rows = extent(140), cols = extent(30000 / size / rows);
    const indices shape{choose.between(1, 40000 / (rows * cols * size)), rows, cols};
    ASSERT_EQ(type.in_place_workspace_bytes(shape), 0U);
    ASSERT_TRUE(trial.transposes(type, shape, choose.place(type.alignment)));
  }
  EXPECT_TRUE(trial.reached({"whole"}));
}

TEST(InPlace, EachTargetUsesAllItsSharedMemoryAndNoMore) {
  trials trial;
  for (std::size_t turn = 0; turn < 7; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const int most = detail::largest_shared_bytes(detail::gpu_from_name(current_conditions().target.c_str()));
    for (const int fewer : {1, 0})
      EXPECT_TRUE(trial.transposes(element_of_size(8), {2, 16, most / 128 - fewer}, {120}));
  }
  EXPECT_TRUE(trial.reached({"whole", "staged"}));
}

TEST(InPlace, MatricesThatFitInTheWorkspaceGoThroughIt) {
  trials trial;
  chooser choose(5);
  for (std::size_t turn = 0; turn < 10; ++turn) {
    const scoped_conditions scope(with_small_workspace(turn, 600'000));
    const element_type& type = any_type(choose);
    const std::int64_t rows = choose.between(2, 300), cols = 240'000 / static_cast<std::int64_t>(type.size) / rows + 1;
    ASSERT_TRUE(
        trial.transposes(type, {choose.between(1, 5), rows, cols}, choose.place(type.alignment), choose.place(1)));
  }
  EXPECT_TRUE(trial.reached({"staged", "staged in turns"}));
}

TEST(InPlace, LargeMatricesOfAnyShapeAndPlaceMoveInTiles) {
  trials trial;
  chooser choose(3);
  for (std::size_t turn = 0; turn < 220; ++turn) {
    const element_type& type = any_type(choose);
    const std::int64_t elements = choose.between(2000, 90000) / static_cast<std::int64_t>(type.size);
    const std::int64_t room = elements * static_cast<std::int64_t>(type.size) / choose.between(1, 9);
    const scoped_conditions scope(with_small_workspace(turn, std::max<std::int64_t>(room, 512)));
    const std::int64_t batch = choose.one_in(4) ? choose.between(2, 9) : 1, step = choose.one_in(4) ? 32 : 1;
    const auto side = static_cast<std::int64_t>(std::sqrt(elements / batch));
    indices shape{batch, choose.between(2, choose.one_in(2) ? std::min<std::int64_t>(side, 6) : side), 0};
    shape[2] = (elements / batch / shape[1] / step + 1) * step;
    if (choose.one_in(2)) std::swap(shape[1], shape[2]);
    ASSERT_TRUE(trial.transposes(type, shape, step == 1 ? choose.place(type.alignment) : placement{}, choose.place(1),
                                 choose.one_in(4) ? choose.between(1, room) : 0));
  }
  for (const std::string way : {"wide ", "tall "}) {
    EXPECT_TRUE(trial.reached({way + "with spares", way + "in uneven steps", way + "in whole vectors",
                               way + "in long rows", way + "with cycles"}));
  }
}

TEST(InPlace, MoreCyclesThanOneLaunchTakes) {
  trials trial;
  const scoped_conditions scope(with_small_workspace(2, 4608));
  EXPECT_TRUE(trial.transposes(element_of_size(1), {1, 32, 6403}));
  EXPECT_TRUE(trial.transposes(element_of_size(1), {1, 6403, 32}));
  EXPECT_TRUE(trial.reached({"wide with many cycles", "tall with many cycles"}));
}

TEST(InPlace, EveryMethodCanBeCapturedInAGraph) {
  const runtime::stream stream;
  conditions chosen = with_small_workspace(0, 8192);
  chosen.stream = stream.get();
  const scoped_conditions scope(chosen);
  trials trial;
  trial.around = [&](const trials::call& run) {
    outcome result;
    runtime::synchronize();
    runtime::graph(stream.get(), [&] { result = run(); }).replay();
    runtime::synchronize(stream.get());
    return result;
  };
  for (const indices& shape : {indices{3, 7, 11}, {1, 101, 101}, {1, 101, 103}, {1, 9001, 3}}) {
    EXPECT_TRUE(trial.transposes(element_of_size(2), shape));
  }
  current_conditions().small_workspace_bytes = 1 << 20;
  EXPECT_TRUE(trial.transposes(element_of_size(16), {5, 127, 131}));
  EXPECT_TRUE(trial.reached({"whole", "ragged square", "wide with spares", "staged in turns"}));
}

TEST(InPlace, TheWorkspaceIsAtMost32MiBOr2Percent) {
  const auto expect_within_limit = [](const element_type& type, const indices& shape) {
    const std::size_t limit = std::max<std::size_t>(32 << 20, product(shape) * type.size / 50);
    const std::size_t needed = type.in_place_workspace_bytes(shape);
    EXPECT_TRUE(needed > 0 && needed <= limit) << needed << " for " << testing::PrintToString(shape) << ", " << type;
  };
  expect_within_limit(element_of_size(4), {1, 3, 100'000'001});
  expect_within_limit(element_of_size(1), {1, 1 << 12, 1 << 13});
  expect_within_limit(element_of_size(16), {1, 2, std::int64_t{1} << 40});
  chooser choose(4);
  for (int turn = 0; turn < 3000; ++turn) {
    const element_type& type = any_type(choose);
    // Half are near 1.6 GB, where the workspace is the smallest part of a tensor for its size.
    const double size =
        std::exp2(static_cast<double>(turn % 2 == 0 ? choose.between(2900, 3200) : choose.between(1700, 4400)) / 100);
    const double elements = size / static_cast<double>(type.size);
    const auto rows =
        2 + static_cast<std::int64_t>(std::pow(elements, static_cast<double>(choose.between(0, 500)) / 1000));
    const auto cols = static_cast<std::int64_t>(elements / static_cast<double>(rows)) + 1;
    if (rows != cols) expect_within_limit(type, {1, rows, cols});
  }
}

TEST(InPlace, RefusesBadArgumentsAndLeavesTheData) {
  const element_type& type = element_of_size(4);
  const indices shape{1, 101, 307};
  const std::size_t size = product(shape) * type.size, needed = type.in_place_workspace_bytes(shape);
  const std::string need = " " + std::to_string(needed) + " bytes";
  const bytes before = random_bytes(needed + size + needed, 1);
  const guarded_buffer memory(before, {}, written);
  std::uint8_t* const data = memory.data() + needed;
  const auto call = type.transpose_in_place;
  constexpr std::int64_t huge = std::int64_t{1} << 32;

  EXPECT_TRUE(refused(call(data, shape, data + size, needed - 1), "shape_mismatch", {"workspace_bytes", need}));
  EXPECT_TRUE(refused(call(data, shape, nullptr, 0), "shape_mismatch", {need}));
  EXPECT_TRUE(refused(call(data, shape, nullptr, needed), "null_pointer", {"workspace", need}));
  EXPECT_TRUE(refused(call(data, shape, data + size - 1, needed), "buffers_overlap", {"workspace", need}));
  EXPECT_TRUE(refused(call(data, shape, memory.data() + 1, needed), "buffers_overlap"));
  EXPECT_TRUE(refused(call(data, shape, memory.data(), SIZE_MAX), "buffers_overlap"));
  EXPECT_TRUE(refused(call(data, {1, 5, 5}, data, 4), "buffers_overlap"));
  EXPECT_TRUE(refused(call(nullptr, shape, data, needed), "null_pointer", {"data"}));
  EXPECT_TRUE(refused(call(data + 2, {1, 5, 5}, nullptr, 0), "misaligned_pointer", {"data"}));
  EXPECT_TRUE(refused(call(data, {5, 5}, nullptr, 0), "shape_mismatch", {"{batch, rows, cols}"}));
  EXPECT_TRUE(refused(call(data, {1, -5, 5}, nullptr, 0), "negative_extent", {"extents[1]"}));
  EXPECT_TRUE(refused(call(data, {1, huge, huge}, nullptr, 0), "size_overflow"));
  EXPECT_TRUE(refused(call(data, {huge, 64, 64}, nullptr, 0), "size_overflow", {"2^45"}));
  EXPECT_EQ(type.in_place_workspace_bytes({1, -5, 5}), 0U);
  for (const indices& nothing : {indices{0, 3, 5}, {3, 1, 5000}, {3, 5000, 1}}) {
    const outcome result = call(nothing[0] == 0 ? nullptr : data, nothing, nullptr, 0);
    EXPECT_TRUE(result.ok() && result.launches == 0) << result.message;
  }
  EXPECT_EQ(memory.read(), before);
  EXPECT_TRUE(call(data, shape, memory.data(), needed).ok()) << "a workspace may end where the data starts";
}

}  // namespace
}  // namespace support
