#include "report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>

#include "case_list.hpp"
#include "common/median.hpp"
#include "csv.hpp"

namespace tile_benchmark {
namespace {

/// A case's later columns follow the results, which so keep their places from release to release.
constexpr int columns_before_results = 9;

const char* name_of(verdict result) {
  constexpr std::array names{"ok", "skipped", "wrong", "failed"};
  return names.at(static_cast<std::size_t>(result));
}

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

double share_of(const measurement& m) { return m.reference_ms / m.ms; }
double gigabytes_per_second(const bench_case& c, double ms) { return static_cast<double>(bytes_moved(c)) / ms / 1e6; }

}  // namespace

share_summary summarize(std::vector<double> shares) {
  double logarithms = 0;
  for (const double share : shares) logarithms += std::log(share);
  const double worst = *std::min_element(shares.begin(), shares.end());
  return {std::exp(logarithms / static_cast<double>(shares.size())), common::median(std::move(shares)), worst};
}

report::report(std::ostream& text, std::ostream* csv, std::string device, std::vector<std::string> variants,
               const std::vector<bench_case>& cases, bool quiet)
    : text_(&text),
      csv_(csv),
      device_(std::move(device)),
      variants_(std::move(variants)),
      case_count_(cases.size()),
      quiet_(quiet) {
  for (const bench_case& c : cases) name_width_ = std::max(name_width_, static_cast<int>(c.name.size()));
  text << device_ << ", " << case_count_ << " cases. Share: the time of the copy over the time of the call.\n";
  for (std::size_t v = 0; v < variants_.size(); ++v) text << "  v" << v << ": " << variants_[v] << '\n';
  if (!quiet_) {
    text << std::setw(10) << "" << std::left << std::setw(name_width_) << "case" << std::right << "        ms  GB/s";
    for (std::size_t v = 0; v < variants_.size(); ++v) text << std::setw(7) << "v" + std::to_string(v);
    text << "  kernel of v0\n";
  }
  if (csv_ != nullptr) {
    std::vector<std::string> columns = case_columns();
    columns.insert(columns.begin() + columns_before_results,
                   {"variant", "result", "ms", "reference_ms", "GBps", "share", "kernel", "unit_bytes", "policy",
                    "grid", "block", "shared_bytes", "registers", "spill_bytes", "device", "note"});
    write_csv_row(*csv_, columns);
  }
}

void report::add(const bench_case& c, const std::vector<measurement>& measured) {
  entries_.push_back({c, measured});
  if (!quiet_) print_case(entries_.back());
  for (std::size_t v = 0; v < measured.size(); ++v) {
    const measurement& m = measured[v];
    const bool failure = m.result == verdict::wrong || m.result == verdict::failed;
    failures_ += failure ? 1 : 0;
    if (failure || (v == 0 && m.result == verdict::skipped)) {
      const std::vector<std::string> cells = case_cells(c);
      *text_ << name_of(m.result) << ": " << c.name << " (" << cells[2] << ", " << cells[3] << ", " << c.dtype << ") v"
             << v << ": " << m.note << ' ' << m.choice.kernel << ' ' << m.choice.policy << '\n';
    }
  }
  const std::size_t done = entries_.size();
  if (quiet_ && done * 10 / case_count_ != (done - 1) * 10 / case_count_) *text_ << done << '/' << case_count_ << '\n';
  text_->flush();
  if (csv_ != nullptr) write_rows(entries_.back());
}

void report::print_case(const entry& added) const {
  std::ostream& text = *text_;
  const measurement& first = added.measured.front();
  const bool timed = first.result == verdict::ok;
  const bool on_host = added.c.timed == timing::host;
  text << std::setw(9) << std::to_string(entries_.size()) + "/" + std::to_string(case_count_) << ' ' << std::left
       << std::setw(name_width_) << added.c.name << std::right << std::setw(10) << (timed ? fixed(first.ms, 5) : "-")
       << std::setw(6) << (timed && !on_host ? fixed(gigabytes_per_second(added.c, first.ms), 0) : "-");
  for (const measurement& m : added.measured) {
    const std::string untimed = m.result == verdict::skipped ? "-" : name_of(m.result);
    text << std::setw(7) << (m.result == verdict::ok ? fixed(share_of(m), 3) : untimed);
  }
  text << "  " << first.choice.kernel << ' ' << first.choice.policy;
  if (timed && added.c.timed != timing::stream) {
    text << " (" << fixed(1 / share_of(first), 2) << " times " << (on_host ? "an empty launch)" : "a copy kernel)");
  }
  if (first.choice.spill_bytes != 0) text << " (" << first.choice.spill_bytes << " bytes of local memory)";
  text << '\n';
}

void report::write_rows(const entry& added) const {
  using std::to_string;
  for (std::size_t v = 0; v < variants_.size(); ++v) {
    const measurement& m = added.measured[v];
    const kernel_choice& k = m.choice;
    const auto figure = [&](double value, int decimals) {
      return m.result == verdict::ok ? fixed(value, decimals) : "";
    };
    const int share_decimals = share_of(m) < 0.001 ? 10 : 4;  // the scripts take its logarithm, so it must not read 0
    std::vector<std::string> cells = case_cells(added.c);
    cells.insert(cells.begin() + columns_before_results,
                 {variants_[v], name_of(m.result), figure(m.ms, 6), figure(m.reference_ms, 6),
                  figure(gigabytes_per_second(added.c, m.ms), 1), figure(share_of(m), share_decimals), k.kernel,
                  to_string(k.unit_bytes), k.policy, to_string(k.grid), to_string(k.block), to_string(k.shared_bytes),
                  to_string(k.registers), to_string(k.spill_bytes), device_, m.note});
    write_csv_row(*csv_, cells);
  }
  csv_->flush();
}

void report::print_family(const std::string& label, const std::vector<const entry*>& members) const {
  for (std::size_t v = 0; v < variants_.size(); ++v) {
    std::vector<double> shares;
    std::vector<const bench_case*> timed;
    for (const entry* member : members) {
      if (member->measured[v].result != verdict::ok) continue;
      shares.push_back(share_of(member->measured[v]));
      timed.push_back(&member->c);
    }
    if (shares.empty()) continue;
    const share_summary summary = summarize(shares);
    const bench_case* worst = timed[std::min_element(shares.begin(), shares.end()) - shares.begin()];
    *text_ << std::left << std::setw(13) << label << " v" << std::setw(3) << v << std::right << std::setw(6)
           << shares.size() << std::setw(9) << fixed(summary.geometric_mean, 3) << std::setw(8)
           << fixed(summary.median, 3) << std::setw(7) << fixed(summary.worst, 3) << "  " << worst->name << '\n';
  }
}

void report::print_summary() const {
  std::vector<std::string> families;
  std::vector<const entry*> against_a_copy;
  for (const entry& e : entries_) {
    if (std::find(families.begin(), families.end(), e.c.family) == families.end()) families.push_back(e.c.family);
    if (e.c.timed == timing::stream) against_a_copy.push_back(&e);
  }
  *text_ << "\nfamily              cases  geomean  median  worst\n";
  for (const std::string& family : families) {
    std::vector<const entry*> members;
    for (const entry& e : entries_) {
      if (e.c.family == family) members.push_back(&e);
    }
    print_family(family, members);
  }
  if (families.size() > 1) print_family("all", against_a_copy);
  *text_ << failures_ << " wrong or failed\n";
}

}  // namespace tile_benchmark
