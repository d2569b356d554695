#include "benchmark/report.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "benchmark/csv.hpp"

namespace tile_benchmark {
namespace {

TEST(report, summarizes_shares) {
  const share_summary summary = summarize({1.0, 0.125, 0.5, 1.0});
  EXPECT_DOUBLE_EQ(summary.geometric_mean, 0.5);
  EXPECT_DOUBLE_EQ(summary.median, 0.75);
  EXPECT_DOUBLE_EQ(summary.worst, 0.125);
}

TEST(report, gives_a_wrong_result_no_figure) {
  const bench_case c{"mine", "=a,b", {1000, 500}, {1, 0}, "fp16"};
  std::ostringstream text;
  std::ostringstream csv;
  report results(text, &csv, "card", {"tilepose", "a=1,b=2"}, {c}, false);
  results.add(c, {{verdict::ok, "", 0.004, 0.003, {"tile", "64x64"}}, {verdict::wrong, "differs", 0.001, 0.003, {}}});
  results.print_summary();

  EXPECT_EQ(results.failures(), 1);
  EXPECT_NE(text.str().find("wrong: =a,b (1000x500, 1-0, fp16) v1: differs"), std::string::npos) << text.str();
  EXPECT_EQ(text.str().find("3.000"), std::string::npos) << text.str();
  EXPECT_EQ(csv.str().substr(csv.str().find('\n') + 1),
            "mine,\"'=a,b\",1000x500,1-0,fp16,0,0,move,stream,tilepose,ok,0.004000,0.003000,500.0,0.7500,"
            "tile,0,64x64,0,0,0,0,0,card,,\n"
            "mine,\"'=a,b\",1000x500,1-0,fp16,0,0,move,stream,\"a=1,b=2\",wrong,,,,,,0,,0,0,0,0,0,card,differs,\n");
  const std::vector<csv_row> rows = split_csv(csv.str(), ',');
  EXPECT_EQ(rows[0].cells.size(), rows[1].cells.size());
}

TEST(report, never_rounds_a_share_to_0) {
  const bench_case c{"mine", "slow", {7, 5}, {1, 0}, "fp16"};
  std::ostringstream text;
  std::ostringstream csv;
  report(text, &csv, "card", {"tilepose"}, {c}, false).add(c, {{verdict::ok, "", 50, 0.001, {}}});
  EXPECT_NE(csv.str().find(",0.0000200000,"), std::string::npos) << csv.str();
}

}  // namespace
}  // namespace tile_benchmark
