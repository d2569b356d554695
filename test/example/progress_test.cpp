#include "transpose/progress.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace transpose_example {
namespace {

using namespace std::chrono_literals;

TEST(progress, is_silent_at_first_and_then_prints_every_two_seconds) {
  progress::clock::time_point now(1h);
  std::ostringstream lines;
  progress shown(&lines, [&] { return now; });
  for (int step = 1; step <= 8; ++step) {
    now += 900ms;
    shown.report(step <= 4 ? "reading" : "writing", step / 8.0);
  }
  EXPECT_EQ(lines.str(), "progress: reading 37%\nprogress: writing 75%\n");
}

}  // namespace
}  // namespace transpose_example
