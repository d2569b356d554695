#include "operation_trials.hpp"

#include <algorithm>

namespace support {

host_step each_element(std::size_t in_size, std::size_t out_size, const indices& axes, const element_rule& rule) {
  return [=](const view& in, const view& out) {
    for_each_index(in.extents, [&](const indices& index) {
      rule(address_of(in, index, in_size), address_of(out, permuted(index, axes), out_size), index);
    });
  };
}

void run_trials(std::size_t in_size, std::size_t out_size,
                const std::function<testing::AssertionResult(checker&, chooser&, trial)>& run, bool in_registers) {
  const std::vector<indices> transposes{{2, 128, 128}, {1, 131, 67}, {2, 1024, 3}, {2, 3, 1009}, {3, 0, 5}};
  checker check;
  chooser choose(in_size * 16 + out_size);
  for (std::size_t turn = 0; turn < 130; ++turn) {
    const scoped_conditions scope(conditions_for_turn(turn));
    const bool listed = turn < 6 * transposes.size();
    const indices extents = listed ? transposes[turn / 6] : choose.extents(choose.between(1, 4), 12000);
    const auto rank = static_cast<std::int64_t>(extents.size());
    const indices axes = listed ? indices{0, 2, 1} : choose.permutation(extents.size());
    trial next{dense(extents), dense(permuted(extents, axes)), axes,
               static_cast<int>(listed ? turn / 2 % 3 : choose.between(-rank, rank - 1))};
    if (!listed && !choose.one_in(3)) next.in = choose.strided(extents, in_size, true);
    if (!listed && !choose.one_in(3)) next.out = choose.strided(next.out.extents, out_size, false);
    ASSERT_TRUE(run(check, choose, next)) << "axes " << testing::PrintToString(axes) << ", axis " << next.axis;
  }
  for (std::size_t turn = 0; turn < 60; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn + 1));
    const indices extents = choose.image_extents(8000);
    const indices axes = choose.permutation(extents.size());
    const tensor in = choose.sliced(extents, in_size);
    const auto axis = static_cast<int>(choose.between(-2, -1));
    ASSERT_TRUE(run(check, choose, {in, dense(permuted(extents, axes), choose.place(out_size)), axes, axis}))
        << "axes " << testing::PrintToString(axes) << ", axis " << axis;
  }
  // Few trials with padding suit the channel kernel, so some seeds need more.
  const auto wants_more = [&] { return in_registers && !check.reached({"channel"}); };
  for (std::size_t turn = 0; turn < 120 || (turn < 2000 && wants_more()); ++turn) {
    const scoped_conditions scope(medium_conditions_for_turn(turn));
    const auto [in, out, axes] = choose.odd_or_narrow_matrices(in_size, out_size);
    const auto axis = static_cast<int>(choose.between(-std::min<std::int64_t>(axes.size(), 3), -1));
    ASSERT_TRUE(run(check, choose, {in, out, axes, axis}))
        << "axes " << testing::PrintToString(axes) << ", axis " << axis;
  }
  EXPECT_TRUE(check.reached({"span", "direct", "word", "plane", "many-block span", "many-block word"}));
  EXPECT_EQ(static_cast<bool>(check.reached({"channel"})), in_registers);
}

}  // namespace support
