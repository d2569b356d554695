// All ranks in one process, with plain copies as the engine.
#include <gtest/gtest.h>

#include <numeric>
#include <tilepose/distributed.hpp>

#include "common/runtime.hpp"
#include "distributed/piece_kernels.hpp"
#include "scenario.hpp"

namespace support {
namespace {

using tilepose::status;
using tilepose::status_code;
using role = guarded_buffer::role;

distributed::redistribution plan_of(const scenario& all, int rank) {
  distributed::redistribution plan;
  runtime::throw_if_failed(plan.set_up(all.extents, all.element_bytes, all.held, all.wanted, rank));
  return plan;
}

status set_up(const scenario& all, int rank = 0) {
  return distributed::redistribution().set_up(all.extents, all.element_bytes, all.held, all.wanted, rank);
}

/// "both", "pack", "unpack" or "neither".
std::string skipped_steps(const distributed::redistribution& plan) {
  char in = 0, out = 0;
  bytes workspace(plan.workspace_bytes() + 1);
  const bool pack = plan.send_buffer(&in, workspace.data()) == &in;
  if (plan.receive_buffer(&out, workspace.data()) == &out) return pack ? "both" : "unpack";
  return pack ? "pack" : "neither";
}

void expect_to_arrive(const scenario& all, chooser& choose) {
  struct rank {
    distributed::redistribution plan;
    box_memory in, out;
    guarded_buffer workspace;
  };
  const bytes whole = random_bytes(product(all.extents) * all.element_bytes, choose.between(0, 1 << 30));
  std::vector<rank> ranks;
  for (int r = 0; r < static_cast<int>(all.held.size()); ++r) {
    const distributed::redistribution plan = plan_of(all, r);
    ranks.push_back({plan, box_memory(all, all.held[r], whole, role::input, choose.place(1)),
                     box_memory(all, all.wanted[r], whole, role::output, choose.place(1)),
                     guarded_buffer(plan.workspace_bytes(), choose.place(1), role::output)});
  }
  for (const auto& [plan, in, out, workspace] : ranks)
    ASSERT_STREQ(plan.pack(in.data(), out.data(), workspace.data(), plan.workspace_bytes()).message(), "success");
  for (std::size_t p = 0; p < ranks.size(); ++p) {
    const rank& from = ranks[p];
    ASSERT_EQ(from.plan.send_counts()[p], 0);
    for (std::size_t q = 0; q < ranks.size(); ++q) {
      const rank& to = ranks[q];
      ASSERT_EQ(from.plan.send_counts()[q], to.plan.receive_counts()[p]);
      runtime::copy_async(
          static_cast<char*>(to.plan.receive_buffer(to.out.data(), to.workspace.data())) + to.plan.receive_offsets()[p],
          static_cast<const char*>(from.plan.send_buffer(from.in.data(), from.workspace.data())) +
              from.plan.send_offsets()[q],
          from.plan.send_counts()[q]);
    }
  }
  for (const auto& [plan, in, out, workspace] : ranks) {
    ASSERT_STREQ(plan.unpack(in.data(), out.data(), workspace.data(), plan.workspace_bytes()).message(), "success");
    ASSERT_TRUE(out.is_right());
    ASSERT_TRUE(in.is_right());
    ASSERT_TRUE(workspace.guards_intact());
  }
}

TEST(Redistribution, RandomBoxesArrive) {
  chooser choose(1);
  std::set<std::string> seen;
  for (int turn = 0; turn < 150; ++turn) {
    const scenario all = random_scenario(choose, turn % 30 == 0 ? 48 : 1 + (turn % 9), 8000);
    ASSERT_NO_FATAL_FAILURE(expect_to_arrive(all, choose)) << "turn " << turn;
    seen.insert(skipped_steps(plan_of(all, 0)));
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST(Redistribution, ABroadcastInputAndSixtyFourAxesArrive) {
  chooser choose(2);
  indices extents(64, 1), first(64, 1), last(64, 1);
  extents[0] = extents[31] = extents[63] = 7;
  first[0] = last[63] = 3;
  expect_to_arrive({extents, 2, pencils(extents, first), pencils(extents, last, choose.permutation(64))}, choose);

  // Rank 1 holds one row five times over, and rank 0 wants it all.
  const scenario all{{5, 3}, 1, {{}, {{0, 0}, {5, 3}, {}, {0, 1}}}, {{{0, 0}, {5, 3}}, {}}};
  const guarded_buffer row(bytes{1, 2, 3}, {}, role::input), message(15, {}, role::output);
  ASSERT_TRUE(plan_of(all, 1).pack(row.data(), nullptr, message.data(), 15).ok());
  EXPECT_EQ(message.read(), (bytes{1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3}));
}

TEST(Redistribution, AStepIsSkippedWhereItsDataIsInOrder) {
  const indices extents{11, 7, 5};
  const boxes by_z = pencils(extents, {3, 1, 1}), by_y = pencils(extents, {1, 3, 1});
  const auto plan = [&](const boxes& held, const boxes& wanted) { return plan_of({extents, 4, held, wanted}, 1); };
  EXPECT_EQ(skipped_steps(plan(by_z, by_y)), "unpack");
  EXPECT_EQ(plan(by_z, by_y).workspace_bytes(), 4U * 5 * 5 * 4);
  EXPECT_EQ(skipped_steps(plan(by_y, by_z)), "pack");
  EXPECT_EQ(skipped_steps(plan(by_y, pencils(extents, {3, 1, 1}, {2, 1, 0}))), "pack");
  EXPECT_EQ(skipped_steps(plan(by_y, pencils(extents, {1, 1, 3}, {1, 2, 0}))), "unpack");
  EXPECT_EQ(skipped_steps(plan(by_y, pencils(extents, {1, 1, 3}))), "neither");
  EXPECT_EQ(plan(by_z, {by_z[1], by_z[2], by_z[0]}).workspace_bytes(), 0U);
}

TEST(Redistribution, PencilsGiveTheRemainderToTheFirstParts) {
  const auto corners = [](const distributed::box& box) {
    indices all(box.begin.begin(), box.begin.end());
    all.insert(all.end(), box.end.begin(), box.end.end());
    return all;
  };
  EXPECT_EQ(corners(distributed::pencil({7, 5, 11}, {2, 1, 3}, 1)), (indices{0, 0, 4, 4, 5, 8}));
  EXPECT_EQ(corners(distributed::pencil({7, 5, 11}, {2, 1, 3}, 5)), (indices{4, 0, 8, 7, 5, 11}));
  EXPECT_EQ(corners(distributed::pencil({7, 5, 11}, {2, 1, 3}, 6)), (indices{0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(corners(distributed::slab({7, 2}, -1, 3, 1)), (indices{0, 1, 7, 2}));
  EXPECT_EQ(corners(distributed::slab({7, 2}, 1, 3, 2)), (indices{0, 2, 7, 2}));
}

TEST(Redistribution, TheFirstElementThatIsNotCoveredOnceIsNamed) {
  chooser choose(3);
  int faults = 0;
  for (int turn = 0; turn < 400; ++turn) {
    const int ranks = static_cast<int>(choose.between(1, 9));
    scenario all = random_scenario(choose, ranks, 300);
    const bool held = choose.one_in(2);
    boxes& side = held ? all.held : all.wanted;
    // A box is moved, which keeps the volume, or has one edge changed.
    distributed::box& box = side[choose.between(0, ranks - 1)];
    if (box.begin.size() == 0) continue;
    const std::int64_t k = choose.between(0, static_cast<std::int64_t>(all.extents.size()) - 1);
    const std::int64_t length = choose.one_in(2) ? box.end[k] - box.begin[k] : choose.between(0, all.extents[k]);
    box.begin[k] = choose.between(0, all.extents[k] - length);
    box.end[k] = box.begin[k] + length;
    box.strides = {};

    std::string expected;
    for_each_index(all.extents, [&](const indices& index) {
      std::vector<std::string> owners;
      std::string element;
      for (int r = 0; r < ranks; ++r) {
        bool has = side[r].begin.size() != 0;
        for (std::size_t i = 0; i < index.size() && has; ++i)
          has = index[i] >= side[r].begin[i] && index[i] < side[r].end[i];
        if (has) owners.push_back(std::to_string(r));
      }
      if (owners.size() == 1 || !expected.empty()) return;
      for (const std::int64_t i : index) element += (element.empty() ? "" : ", ") + std::to_string(i);
      expected = owners.empty() ? "the boxes leave a gap: no rank "
                                : "the boxes overlap: ranks " + owners[0] + " and " + owners[1] + " both ";
      expected += std::string(held ? "hold" : "want") + (owners.empty() ? "s" : "") + " element (" + element + ")";
    });
    faults += expected.empty() ? 0 : 1;
    for (int r = 0; r < ranks; ++r)
      ASSERT_EQ(set_up(all, r).message(), expected.empty() ? "success" : expected) << "turn " << turn;
  }
  EXPECT_GT(faults, 100);
}

TEST(Redistribution, ABadBoxIsNamedWithItsRank) {
  const auto with = [](const distributed::box& second) {
    return set_up({{4, 6}, 4, pencils({4, 6}, {2, 1}), {distributed::slab({4, 6}, 1, 2, 0), second}});
  };
  EXPECT_TRUE(with({{0, 3}, {4, 6}, {-1, 0}}).ok());
  EXPECT_TRUE(failed(with({{0, 3}, {4, 7}}), status_code::shape_mismatch, "rank 1 wants: axis 1 goes from 3 to 7"));
  EXPECT_TRUE(failed(with({{0, 6}, {4, 3}}), status_code::shape_mismatch, "from 6 to 3"));
  EXPECT_TRUE(failed(with({{-1, 3}, {4, 6}}), status_code::shape_mismatch, "from -1 to 4"));
  EXPECT_TRUE(failed(with({{0, 3}, {4}}), status_code::shape_mismatch, "end has 1"));
  EXPECT_TRUE(failed(with({{0, 3}, {4, 6}, {1, 1}}), status_code::invalid_axes, "order"));
  EXPECT_TRUE(failed(with({{0, 3}, {4, 6}, {0, 1}, {12, 4}}), status_code::shape_mismatch, "not both"));
  EXPECT_TRUE(failed(with({{0, 3}, {4, 6}, {}, {12}}), status_code::shape_mismatch, "strides has 1"));
  EXPECT_TRUE(failed(with({{0, 3}, {4, 6}, {}, {3, 1}}), status_code::output_overlaps_itself, "in bytes"));
  EXPECT_TRUE(failed(with({{0, 3}, {4, 6}, {}, {INT64_MIN, 4}}), status_code::size_overflow, "rank 1"));
  EXPECT_TRUE(failed(with(distributed::slab({4, 6}, 2, 2, 1)), status_code::shape_mismatch, "pencil or slab"));
  EXPECT_TRUE(failed(with(distributed::pencil({4, 6}, {1, 0}, 1)), status_code::shape_mismatch, "pencil or slab"));

  EXPECT_TRUE(failed(set_up({{4, -6}, 4, {{}}, {{}}}), status_code::negative_extent, "extents[1]"));
  EXPECT_TRUE(failed(set_up({{1L << 30, 1L << 30}, 1, {{}}, {{}}}), status_code::size_overflow, "2^60"));
  EXPECT_TRUE(failed(set_up({{4}, 0, {{}}, {{}}}), status_code::shape_mismatch, "element_bytes"));
  EXPECT_TRUE(failed(set_up({{0}, 4, {{}}, {{}}}, 1), status_code::shape_mismatch, "rank is 1"));
  EXPECT_TRUE(failed(set_up({{}, 4, {{}}, {{}}}), status_code::shape_mismatch, "extents is empty"));
  EXPECT_TRUE(set_up({{0}, 4, {{}}, {{}}}).ok());
}

TEST(Redistribution, BadBuffersAreRefused) {
  distributed::redistribution plan = plan_of({{6, 4}, 1, pencils({6, 4}, {2, 1}), pencils({6, 4}, {1, 2})}, 0);
  const guarded_buffer memory(64, {}, role::output);
  std::uint8_t* const at = memory.data();
  EXPECT_TRUE(plan.pack(at, at + 12, at + 24, 6).ok());
  EXPECT_TRUE(
      failed(plan.pack(at, at + 12, at + 24, 5), status_code::shape_mismatch, "has 5 bytes, but this rank needs 6"));
  EXPECT_TRUE(failed(plan.pack(at, at + 11, at + 24, 6), status_code::buffers_overlap, "in overlaps out"));
  EXPECT_TRUE(failed(plan.unpack(at, at + 12, at + 23, 6), status_code::buffers_overlap, "out overlaps the workspace"));
  EXPECT_TRUE(failed(plan.unpack(at, nullptr, at + 24, 6), status_code::null_pointer, "out"));
  ASSERT_FALSE(plan.set_up({6, 4}, 1, {{}}, {{}}, 0).ok());
  EXPECT_TRUE(failed(plan.pack(at, at + 12, at + 24, 6), status_code::shape_mismatch, "set_up"));
  EXPECT_TRUE(plan.send_counts().empty());
}

TEST(Redistribution, FourThousandRanksOfATerabyteHaveSixtyFourBitCounts) {
  const indices extents{4099, 8191, 4093};
  const auto plan = plan_of({extents, 8, pencils(extents, {64, 64, 1}), pencils(extents, {64, 1, 64}, {0, 2, 1})}, 0);
  const std::int64_t sent = std::accumulate(plan.send_counts().begin(), plan.send_counts().end(), std::int64_t{0});
  EXPECT_EQ(sent, 8L * 65 * 128 * (4093 - 64));
  const auto halves = plan_of({extents, 8, pencils(extents, {2, 1, 1}), pencils(extents, {1, 2, 1})}, 1);
  EXPECT_EQ(halves.send_counts()[0], 8L * 2049 * 4096 * 4093);
}

}  // namespace
}  // namespace support
