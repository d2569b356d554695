#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <stdexcept>

#include "case_list.hpp"
#include "case_sets.hpp"

namespace tile_benchmark {
namespace {

/// Which cases to run.
struct selection {
  std::vector<std::string> lists, families, names;
  bool sweep = false, padded = false, small = false, fused = false, sizes = false, warm_and_cold = false;
  int every = 1, random = 0, random_views = 0, random_in_place = 0, scale = 1, from = 1;
  std::uint64_t seed = 1;
  double megabytes = 200;
};

void add_case_flags(CLI::App& app, selection& chosen) {
  const CLI::Range positive(1, 1000000);
  app.option_defaults()->group("Cases");
  app.add_option("lists", chosen.lists, "Case lists, such as example/benchmark/bandwidth.csv");
  auto* sweep = app.add_flag("--sweep", chosen.sweep, "Matrices with one extent from 2 to 130, and some larger");
  app.add_option("--every", chosen.every, "Take every n-th point of the sweep")->check(positive)->needs(sweep);
  app.add_option("--random", chosen.random, "So many random permutations")->check(positive);
  app.add_option("--random-views", chosen.random_views, "So many random slices, flips and broadcasts")->check(positive);
  app.add_option("--random-in-place", chosen.random_in_place, "So many random matrices, in place")->check(positive);
  app.add_option("--seed", chosen.seed, "Seed of the random sets")->capture_default_str();
  app.add_flag("--padded", chosen.padded, "Matrices with padded rows beside dense ones");
  app.add_flag("--small", chosen.small, "Small tensors from a graph, and the host time of a call");
  app.add_flag("--fused", chosen.fused, "Conversions, padding and grouped transposes");
  app.add_flag("--sizes", chosen.sizes, "Each class of shape from 64 KB to 256 MB, cold");
  app.add_flag("--warm-and-cold", chosen.warm_and_cold, "Time each case from a graph, in the cache and out of it");
  app.add_option("--megabytes", chosen.megabytes, "Tensor size of the sweep, random and padded sets")
      ->check(CLI::Range(0.001, 1e6))
      ->capture_default_str();
  app.add_option("--scale", chosen.scale, "Make every case so many times as large")->check(CLI::Range(1, 1000));
  app.add_option("--family", chosen.families, "Keep these families")->delimiter(',')->allow_extra_args(false);
  app.add_option("--name", chosen.names, "Keep names that contain one of these")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--from", chosen.from, "Start at the n-th of the chosen cases")->check(positive);
}

void add_run_flags(CLI::App& app, options& parsed) {
  const CLI::Range positive(1, 10000);
  app.option_defaults()->group("Variants, each a column beside the library's own choice");
  app.add_flag("--textbook", parsed.textbook, "The textbook 32x33 tile kernel, on batched transposes");
  app.add_flag("--batched", parsed.batched, "batched_transpose in place of permute, on batched transposes");
  app.add_flag("--raw", parsed.raw, "permute on raw_views, on the cases without an operation");
  app.add_option("--tuning", parsed.tunings, "key=value,key=value: changes to the tuning row; may be repeated")
      ->allow_extra_args(false);
  app.add_flag("--show-tuning", parsed.show_tuning, "Print this device's tuning row and run nothing");
  app.option_defaults()->group("Timing and output");
  app.add_option("--rounds", parsed.rounds, "Timed rounds; the median counts")->check(positive)->capture_default_str();
  app.add_option("--repeats", parsed.repeats, "Calls in each round")->check(positive)->capture_default_str();
  app.add_flag("--quiet", parsed.quiet, "Print only progress, failures and the summary");
  app.add_option("--csv", parsed.csv_path, "Write every result to this file");
  app.add_option("--write-cases", parsed.case_list_path, "Write the chosen cases to this file and run nothing");
}

/// Keeps the cases that match one of `wanted`. One that matches nothing is most likely mistyped.
template <class Matches>
void keep(std::vector<bench_case>& cases, const std::vector<std::string>& wanted, const char* flag, Matches matches) {
  for (const std::string& word : wanted) {
    if (std::none_of(cases.begin(), cases.end(), [&](const bench_case& c) { return matches(c, word); })) {
      throw std::invalid_argument(flag + (" '" + word + "' matches no case"));
    }
  }
  const auto unwanted = [&](const bench_case& c) {
    return std::none_of(wanted.begin(), wanted.end(), [&](const std::string& word) { return matches(c, word); });
  };
  if (!wanted.empty()) cases.erase(std::remove_if(cases.begin(), cases.end(), unwanted), cases.end());
}

std::vector<bench_case> gather(const selection& chosen) {
  std::vector<bench_case> cases;
  const auto add = [&](const std::vector<bench_case>& more) { cases.insert(cases.end(), more.begin(), more.end()); };
  const double bytes = chosen.megabytes * 1e6;
  for (const std::string& path : chosen.lists) add(read_case_list(path));
  if (chosen.padded) add(padded_cases(bytes));
  if (chosen.small) add(small_cases());
  if (chosen.fused) add(fused_cases());
  if (chosen.sizes) add(size_cases());
  add(random_cases(bytes, chosen.random, chosen.seed));
  add(random_view_cases(bytes, chosen.random_views, chosen.seed));
  add(random_in_place_cases(bytes, chosen.random_in_place, chosen.seed));
  if (chosen.sweep) add(sweep_cases(bytes, chosen.every));
  if (cases.empty()) {
    throw std::invalid_argument("no cases: name a list such as example/benchmark/bandwidth.csv, or see --help");
  }

  keep(cases, chosen.families, "--family",
       [](const bench_case& c, const std::string& word) { return c.family == word; });
  keep(cases, chosen.names, "--name",
       [](const bench_case& c, const std::string& word) { return c.name.find(word) != std::string::npos; });
  if (static_cast<std::size_t>(chosen.from) > cases.size()) {
    throw std::invalid_argument("--from is past the last of " + std::to_string(cases.size()) + " cases");
  }
  cases.erase(cases.begin(), cases.begin() + (chosen.from - 1));
  for (bench_case& c : cases) c = scaled(c, chosen.scale);
  return chosen.warm_and_cold ? warm_and_cold(cases) : cases;
}

void refuse_to_overwrite(const std::vector<std::string>& lists, const std::string& output) {
  for (const std::string& list : lists) {
    std::error_code missing;
    if (std::filesystem::equivalent(list, output, missing)) {
      throw std::invalid_argument(output + ": is a case list of this run; write to another file");
    }
  }
}

}  // namespace

std::optional<options> parse_options(int argc, const char* const* argv) {
  CLI::App app("Checks and times tilepose against a copy of the same bytes.", "tile_benchmark");
  selection chosen;
  options parsed;
  add_case_flags(app, chosen);
  add_run_flags(app, parsed);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }
  if (app.count("--seed") > 0 && chosen.random + chosen.random_views + chosen.random_in_place == 0) {
    throw std::invalid_argument("--seed requires --random, --random-views or --random-in-place");
  }
  refuse_to_overwrite(chosen.lists, parsed.csv_path);
  refuse_to_overwrite(chosen.lists, parsed.case_list_path);
  if (!parsed.show_tuning) parsed.cases = gather(chosen);
  return parsed;
}

}  // namespace tile_benchmark
