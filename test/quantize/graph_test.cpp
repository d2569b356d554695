// On a GPU the capture fails if the call allocates, synchronises or uses another stream.
#include <gtest/gtest.h>

#include <numeric>

#include "common/runtime.hpp"
#include "quantize/trial.hpp"

namespace support {
namespace {

TEST(QuantizeStream, EveryRecipeCanBeCapturedInAGraphAndReplayed) {
  const runtime::stream stream;
  conditions chosen;
  chosen.stream = stream.get();
  const scoped_conditions scope(chosen);
  for (const recipe_case& recipe : recipe_cases()) {
    quantize_trial trial{recipe, {1, 131, 67}, std::vector<float>(std::size_t{131} * 67)};
    std::iota(trial.values.begin(), trial.values.end(), -4000.0F);
    trial.around = [&](const std::function<outcome()>& call) {
      outcome result;
      runtime::synchronize();
      const runtime::graph graph(stream.get(), [&] { result = call(); });
      graph.replay();
      graph.replay();
      runtime::synchronize(stream.get());
      return result;
    };
    EXPECT_TRUE(trial.run());
  }
}

}  // namespace
}  // namespace support
