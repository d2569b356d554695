#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "bench_case.hpp"

namespace tile_benchmark {

/// The kernel that the library chose.
struct kernel_choice {
  std::string kernel;
  std::string policy;
  int unit_bytes = 0;
  unsigned grid = 0;
  unsigned block = 0;
  std::size_t shared_bytes = 0;
  int registers = 0;
  std::size_t spill_bytes = 0;
};

enum class verdict : std::uint8_t { ok, skipped, wrong, failed };

/// One case under one variant. The times are set only when it is ok.
struct measurement {
  verdict result = verdict::skipped;
  std::string note;
  double ms = 0;
  double reference_ms = 0;
  kernel_choice choice;
};

struct share_summary {
  double geometric_mean, median, worst;
};
/// `shares` must not be empty.
share_summary summarize(std::vector<double> shares);

/// Prints each case as it is added, and writes it to `csv` unless that is null.
class report {
 public:
  report(std::ostream& text, std::ostream* csv, std::string device, std::vector<std::string> variants,
         const std::vector<bench_case>& cases, bool quiet);

  /// One measurement per variant.
  void add(const bench_case& c, const std::vector<measurement>& measured);
  void print_summary() const;
  [[nodiscard]] int failures() const { return failures_; }

 private:
  struct entry {
    bench_case c;
    std::vector<measurement> measured;
  };
  void print_case(const entry& added) const;
  void print_family(const std::string& label, const std::vector<const entry*>& members) const;
  void write_rows(const entry& added) const;

  std::ostream* text_;
  std::ostream* csv_;
  std::string device_;
  std::vector<std::string> variants_;
  std::size_t case_count_;
  bool quiet_;
  int name_width_ = 4;
  int failures_ = 0;
  std::vector<entry> entries_;
};

}  // namespace tile_benchmark
