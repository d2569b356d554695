#include "variant.hpp"

#include <charconv>
#include <map>
#include <sstream>
#include <stdexcept>

#include "calls.hpp"
#include "csv.hpp"

namespace tile_benchmark {
namespace {

namespace detail = tilepose::detail;

const detail::tuning_field& field_named(const std::string& key) {
  std::string known = "pipeline";
  for (const detail::tuning_field& field : detail::tuning_fields) {
    if (key == field.name) return field;
    known += std::string(" ") + field.name;
  }
  throw std::invalid_argument("--tuning: '" + key + "' is none of: " + known);
}

std::string allowed_values(const detail::tuning_field& field) {
  using among = detail::tuning_field::among;
  const char* kind = field.values == among::powers_of_two ? "a power of two"
                     : field.values == among::whole_waves ? "a multiple of 64"
                                                          : "a whole number";
  return kind + (" from " + std::to_string(field.least)) + " to " + std::to_string(field.most);
}

void apply(detail::plan_options& planning, const std::string& key, int value) {
  const std::string refusal = "--tuning: " + key + " is " + std::to_string(value) + ", but it must be ";
  if (key == "pipeline") {
    if (value != 0 && value != 1) throw std::invalid_argument(refusal + "0 or 1");
    planning.pipeline = static_cast<detail::pipeline_choice>(value);
    return;
  }
  const detail::tuning_field& field = field_named(key);
  if (!field.allows(value)) throw std::invalid_argument(refusal + allowed_values(field));
  planning.aim.*field.member = value;
}

variant parse_tuning(const std::string& text) {
  variant parsed{text};
  std::istringstream changes(text);
  for (std::string change; std::getline(changes, change, ',');) {
    const std::size_t equals = change.find('=');
    const std::string key = trimmed(change.substr(0, equals));
    const std::string digits = equals == std::string::npos ? "" : trimmed(change.substr(equals + 1));
    int value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) {
      throw std::invalid_argument("--tuning: '" + change + "' is not key=value with a whole number");
    }
    apply(parsed.planning, key, value);
    parsed.tuned = true;
  }
  if (!parsed.tuned) throw std::invalid_argument("--tuning: expected key=value");
  return parsed;
}

/// A field that does nothing on this GPU is not shown, so that noise cannot tune it.
bool acts_on(tilepose::gpu target, detail::tuning_member field) {
  using detail::tuning;
  if (field == &tuning::transposing_reads) return detail::traits_of(target).transposing_reads;
  if (field == &tuning::early_bytes || field == &tuning::signalling_threads) return !detail::runs_on_amd();
  const bool deals =
      field == &tuning::chiplets || field == &tuning::streaming_loads || field == &tuning::streaming_stores;
  return !deals || detail::runs_on_amd();
}

/// Kept, because asking takes longer than timing a case.
const runtime::kernel_attributes& attributes_of(const detail::call_description& call) {
  static std::map<const void*, runtime::kernel_attributes> known;
  if (known.count(call.function) == 0)
    known.emplace(call.function, runtime::attributes_of(call.function, call.last.block));
  return known.at(call.function);
}

}  // namespace

std::vector<variant> variants_of(const options& chosen) {
  std::vector<variant> variants{{"tilepose"}};
  if (chosen.raw) variants.push_back({"raw_view", entry_point::raw});
  if (chosen.batched) variants.push_back({"batched_transpose", entry_point::batched_transpose});
  if (chosen.textbook) variants.push_back({"textbook", entry_point::textbook});
  for (const std::string& text : chosen.tunings) variants.push_back(parse_tuning(text));
  return variants;
}

kernel_choice choice_of(const detail::call_description& call) {
  if (call.launches == 0) return {};
  const detail::plan_description& last = call.last;
  const runtime::kernel_attributes& used = attributes_of(call);
  return {last.kernel, last.policy,       last.unit_bytes, last.grid,
          last.block,  last.shared_bytes, used.registers,  used.spill_bytes};
}

std::string describe_tuning() {
  const tilepose::gpu target = detail::current_gpu();
  std::string text = "device=" + runtime::device_name() + "\ntarget=" + detail::gpu_name(target) + "\n";
  for (const detail::tuning_field& field : detail::tuning_fields) {
    if (!acts_on(target, field.member)) continue;
    text += field.name + ("=" + std::to_string(detail::tuning_for(target).*field.member)) + "\n";
  }
  return text;
}

}  // namespace tile_benchmark
