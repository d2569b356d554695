// tile_benchmark. Exits with 1 after a wrong result or a device failure, and with 2 on bad input or a failure to write.
#include <iostream>
#include <stdexcept>

#include "case_list.hpp"
#include "common/output.hpp"
#include "runner.hpp"

namespace tile_benchmark {
namespace {

int run_cases(const options& chosen) {
  const common::destination csv_to = common::find_destination(chosen.csv_path, chosen.csv_path);
  const std::vector<variant> variants = variants_of(chosen);
  std::vector<std::string> labels;
  labels.reserve(variants.size());
  for (const variant& how : variants) labels.push_back(how.label);

  runner bench(chosen);
  common::text_output text(common::text_destination({csv_to}));
  common::text_output csv(csv_to);
  const bool has_csv = !chosen.csv_path.empty();
  report results(text, has_csv ? &csv : nullptr, runtime::device_name(), labels, chosen.cases, chosen.quiet);
  text.flush();  // if this fails, an old CSV file is still whole
  if (has_csv) csv.flush();
  for (std::size_t i = 0; i < chosen.cases.size() && bench.device_works(); ++i) {
    std::vector<measurement> measured(variants.size());
    for (std::size_t v = 0; v < variants.size() && bench.device_works(); ++v) {
      measured[v] = bench.measure(chosen.cases[i], variants[v]);
    }
    results.add(chosen.cases[i], measured);
    if (!bench.device_works()) {
      text << "The device is unusable after that fault, in case " << i + 1 << ". --from starts at a later one.\n";
    }
  }
  results.print_summary();
  text.close();
  if (has_csv) csv.close();
  return results.failures() == 0 ? 0 : 1;
}

int run(const options& chosen) {
  if (chosen.show_tuning) {
    common::write_text(common::standard_output(), describe_tuning());
  } else if (!chosen.case_list_path.empty()) {
    common::text_output file(common::find_destination(chosen.case_list_path, chosen.case_list_path));
    write_case_list(file, chosen.cases);
    file.close();
  } else {
    return run_cases(chosen);
  }
  return 0;
}

}  // namespace
}  // namespace tile_benchmark

int main(int argc, char** argv) {
  common::reserve_standard_descriptors();
  try {
    const auto chosen = tile_benchmark::parse_options(argc, argv);
    if (!std::cout.flush()) throw common::write_error(common::standard_output().label);  // the help
    return chosen ? tile_benchmark::run(*chosen) : 0;
  } catch (const common::write_error& error) {
    std::cerr << "tile_benchmark: " << error.what() << '\n';
    return 2;
  } catch (const std::invalid_argument& error) {
    std::cerr << "tile_benchmark: " << error.what() << '\n';
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "tile_benchmark: " << error.what() << '\n';
    return 1;
  }
}
