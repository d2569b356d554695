// A tuning row may change the speed, but never the result.
#include <gtest/gtest.h>

#include "support/checks.hpp"

namespace support {
namespace {

TEST(Tuning, EveryValueThatAFieldAllowsGivesRightResults) {
  chooser choose(1);
  checker check;
  for (std::size_t turn = 0; turn < 400; ++turn) {
    const scoped_conditions scope(conditions_for_turn(2 * turn));
    current_conditions().tuning_seed = choose.between(1, 1 << 30);
    const element_type& type = element_of_size(std::size_t{1} << choose.between(0, 4));
    const indices extents = choose.extents(choose.between(2, 5), 20000);
    const indices axes = choose.permutation(extents.size());
    const tensor in = dense(extents, choose.place(type.alignment));
    ASSERT_TRUE(check.permutes(type, in, dense(permuted(extents, axes), choose.place(type.alignment)), axes));
  }
  EXPECT_TRUE(check.reached({"many-block span", "many-block direct"}));
}

}  // namespace
}  // namespace support
