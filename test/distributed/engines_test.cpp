// What every engine must do. Start it with mpiexec. A failure on one rank ends them all, since the others would wait.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>

#include "common/runtime.hpp"
#include "engine.hpp"

namespace support {
namespace {

using tilepose::status_code;
using role = guarded_buffer::role;

int rank = 0, ranks = 0;

class Engine : public testing::TestWithParam<std::string> {
 protected:
  tilepose::status set_up(const scenario& all) {
    return plan_->set_up(all.extents, all.element_bytes, all.held[rank], all.wanted[rank], stream_.get());
  }

  /// The input is written on the stream just before, so that an engine which does not wait for it sends old bytes.
  void expect_to_arrive(const scenario& all, std::uint64_t seed) {
    const bytes whole = random_bytes(product(all.extents) * all.element_bytes, seed);
    box_memory in(all, all.held[rank], whole, role::input);
    const box_memory out(all, all.wanted[rank], whole, role::output);
    const guarded_buffer workspace(plan_->workspace_bytes(), {}, role::output);
    runtime::synchronize();
    in.write_late(stream_.get());
    EXPECT_STREQ(plan_->run(in.data(), out.data(), workspace.data(), plan_->workspace_bytes(), stream_.get()).message(),
                 "success");
    runtime::synchronize(stream_.get());
    EXPECT_TRUE(out.is_right());
    EXPECT_TRUE(in.is_right());
    EXPECT_TRUE(workspace.guards_intact());
  }

  const runtime::stream stream_{runtime::stream_kind::independent};
  const std::unique_ptr<engine> plan_ = engines().at(GetParam())();
};

TEST_P(Engine, RandomBoxesArriveInEachRun) {
  chooser choose(ranks);
  for (int turn = 0; turn < 16; ++turn) {
    SCOPED_TRACE(turn);
    const scenario all = random_scenario(choose, ranks, turn % 8 == 0 ? 60000 : 4000);
    ASSERT_STREQ(set_up(all).message(), "success");
    expect_to_arrive(all, 1);
    expect_to_arrive(all, 2);
  }
}

TEST_P(Engine, OneRanksFaultIsEveryRanksError) {
  const scenario right{{13, 7}, 4, pencils({13, 7}, {ranks, 1}), pencils({13, 7}, {1, ranks})};
  const std::string last = std::to_string(ranks - 1);
  const auto with = [&](const std::function<void(scenario&)>& change) {
    scenario own = right;
    if (rank == ranks - 1) change(own);
    return set_up(own);
  };
  EXPECT_TRUE(failed(with([](scenario& own) { own.held[rank].end[1] = 6; }), status_code::shape_mismatch,
                     "no rank holds element"));
  EXPECT_TRUE(failed(with([](scenario& own) { own.wanted[rank].order = indices(70); }), status_code::invalid_axes,
                     "rank " + last + " wants"));
  if (ranks > 1) {
    EXPECT_TRUE(failed(with([](scenario& own) { own.wanted[rank].begin[1] = 0; }), status_code::buffers_overlap,
                       "ranks 0 and " + last + " both want element (0, 0)"));
    EXPECT_TRUE(failed(with([](scenario& own) { own.extents[1] = 8; }), status_code::shape_mismatch,
                       "extents[1] is 7 on rank 0, and 8 on rank " + last));
    EXPECT_TRUE(failed(with([](scenario& own) { own.extents.resize(99); }), status_code::shape_mismatch,
                       "2 axes on rank 0, and 99"));
    EXPECT_TRUE(failed(with([](scenario& own) { own.element_bytes = -2; }), status_code::shape_mismatch,
                       "4 bytes on rank 0, and -2"));
  }
  ASSERT_TRUE(set_up(right).ok());
  expect_to_arrive(right, 1);
}

/// Rank 0 hands a tensor to the last rank. Marks all along it show that each part lands in its place.
TEST_P(Engine, HugeMessage) {
  constexpr std::int64_t size = (std::int64_t{1} << 31) + 4099, mark = 4099, marks = 16;
  if (ranks == 1 || free_device_memory() < 6 * size) GTEST_SKIP() << "it takes two ranks and 13 GB";
  scenario all{{size}, 1, boxes(ranks), boxes(ranks)};
  all.held.front() = all.wanted.back() = {{0}, {size}};
  ASSERT_TRUE(set_up(all).ok());
  guarded_buffer memory(rank == 0 || rank == ranks - 1 ? size : 0, {}, role::output);
  const auto place = [](std::int64_t i) {
    return i == marks ? size - mark : std::max<std::int64_t>((i << 27) - 2000, 0);
  };
  for (std::int64_t i = 0; i <= marks && rank == 0; ++i) memory.write(place(i), random_bytes(mark, i));
  runtime::synchronize();
  EXPECT_STREQ(plan_->run(memory.data(), memory.data(), nullptr, 0, stream_.get()).message(), "success");
  runtime::synchronize(stream_.get());
  for (std::int64_t i = 0; i <= marks && rank == ranks - 1; ++i)
    EXPECT_TRUE(same_bytes(memory.read(place(i), mark), random_bytes(mark, i)));
  EXPECT_TRUE(memory.guards_intact());
}

std::vector<std::string> engine_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : engines()) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(, Engine, testing::ValuesIn(engine_names()), [](const auto& test) { return test.param; });

class end_all_at_a_failure : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d, line %d: %s\n", rank, result.line_number(), result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

}  // namespace
}  // namespace support

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &support::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &support::ranks);
  runtime::use_device(support::rank % runtime::device_count());
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (support::rank != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new support::end_all_at_a_failure);
  const int result = RUN_ALL_TESTS();
  MPI_Finalize();
  return result;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
