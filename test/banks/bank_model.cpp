#include "bank_model.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

namespace banks {
namespace {

using tilepose::gpu;
using tilepose::detail::access;
using phase_list = std::vector<std::vector<int>>;

unsigned wave_size(gpu target) { return tilepose::detail::traits_of(target).unit.wave_size; }

phase_list runs_of(int length, int lanes) {
  phase_list phases(lanes / length);
  for (int lane = 0; lane < lanes; ++lane) phases[lane / length].push_back(lane);
  return phases;
}

/// Each row of `first_lanes` is a phase among 32 lanes, made of the groups of four lanes that start there.
phase_list groups_of_four(const phase_list& first_lanes, int lanes) {
  phase_list phases;
  for (int base = 0; base < lanes; base += 32) {
    for (const std::vector<int>& firsts : first_lanes) {
      phases.emplace_back();
      for (const int first : firsts) {
        for (int lane = first; lane < first + 4; ++lane) phases.back().push_back(base + lane);
      }
    }
  }
  return phases;
}

int passes(const std::set<std::uintptr_t>& words, int banks) {
  std::vector<int> words_in_bank(banks);
  for (const std::uintptr_t word : words) ++words_in_bank[word % banks];
  return *std::max_element(words_in_bank.begin(), words_in_bank.end());
}

}  // namespace

bool is_modelled(gpu target) { return target != gpu::unknown && target != gpu::gfx90a; }

// docs/amd.md has these rules as a table, and says how sure each is.
access_rule rule_for(gpu target, access kind, int bytes) {
  if (!is_modelled(target)) {
    throw std::invalid_argument(std::string("there is no bank model of ") + tilepose::detail::gpu_name(target));
  }
  const int lanes = static_cast<int>(wave_size(target));
  const bool reads = kind != access::shared_write;
  const int banks = target == gpu::gfx950 && reads ? 64 : 32;
  if (reads && bytes == 16 && target == gpu::gfx950) {
    return {banks, groups_of_four({{0, 12, 20, 24}, {4, 8, 16, 28}}, lanes)};
  }
  if (reads && bytes == 16 && (target == gpu::gfx942 || target == gpu::gfx1100)) {
    return {banks, groups_of_four({{0, 20}, {4, 16}, {8, 28}, {12, 24}}, lanes)};
  }
  return {banks, runs_of(banks * 4 / std::max(bytes, 4), lanes)};  // as many neighbours as fill the banks once
}

model::model(gpu target)
    : target_(target),
      target_before_(std::exchange(tilepose::emulator::settings().target, target)),
      observer_before_(std::exchange(tilepose::detail::active_observer, static_cast<shared_observer*>(this))) {}

model::~model() {
  tilepose::emulator::settings().target = target_before_;
  tilepose::detail::active_observer = observer_before_;
}

void model::on_access(unsigned thread, access kind, const void* address, int bytes) {
  const unsigned lanes = wave_size(target_);
  waves_[thread / lanes][thread % lanes].push_back({kind, bytes, reinterpret_cast<std::uintptr_t>(address)});
}

void model::on_barrier() {
  for (auto& [number, lanes] : waves_) {
    while (count_next_instruction(lanes)) {
    }
  }
}

bool model::count_next_instruction(wave& lanes) {
  const auto& longest =
      *std::max_element(lanes.begin(), lanes.end(), [](const auto& a, const auto& b) { return a.size() < b.size(); });
  if (longest.empty()) return false;
  const lane_access leader = longest.front();
  const access_rule rule = rule_for(target_, leader.kind, leader.bytes);
  tally& total = leader.kind == access::shared_write ? stores : loads;
  ++total.instructions;
  for (const std::vector<int>& phase : rule.phases) {
    std::set<std::uintptr_t> words;
    for (const int lane : phase) {
      std::deque<lane_access>& queue = lanes[lane];
      if (queue.empty() || queue.front().kind != leader.kind || queue.front().bytes != leader.bytes) continue;
      for (int byte = 0; byte < leader.bytes; byte += 4) words.insert((queue.front().address + byte) / 4);
      queue.pop_front();
    }
    const int needed = passes(words, rule.banks);
    total.wavefronts += needed;
    total.conflicts += std::max(needed - 1, 0);
  }
  return true;
}

}  // namespace banks
