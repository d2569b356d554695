#include "quantize/trial.hpp"

#include <cstring>
#include <deque>

namespace support {
namespace {

/// How far element 0 lies above the lowest, and how many elements there are from that to the highest.
std::pair<std::int64_t, std::int64_t> lead_and_span(const indices& extents, const indices& strides) {
  std::int64_t lead = 0, span = 1;
  for (std::size_t k = 0; k < extents.size(); ++k) {
    lead += (extents[k] - 1) * std::max<std::int64_t>(-strides[k], 0);
    span += (extents[k] - 1) * std::abs(strides[k]);
  }
  return {lead, span};
}

/// Memory that the call and the reference each have a copy of.
struct twin {
  twin(bytes contents, placement where)
      : host(std::move(contents)), device(host, where, guarded_buffer::role::output) {}

  bytes host;
  guarded_buffer device;
};

}  // namespace

testing::AssertionResult quantize_trial::run() {
  const std::int64_t size = recipe.input_bytes, rows = extents[1], cols = extents[2];
  const indices steps = strides.empty() ? dense(extents).strides : strides;
  const auto [lead, span] = lead_and_span(extents, steps);
  bytes input = random_bytes(span * size, 1);
  const auto element = [&, lead = lead](std::int64_t n) {
    return &input[(lead + n / cols / rows * steps[0] + n / cols % rows * steps[1] + n % cols) * size];
  };
  for (std::int64_t n = 0; n < product(extents); ++n) recipe.set_input(element(n), values[n]);
  std::array<bytes, 2> x{bytes(values.size() * size), bytes(values.size() * size)};
  for (std::int64_t n = 0; n < product(extents); ++n) {
    std::memcpy(&x[0][n * size], element(n), size);
    std::memcpy(&x[1][(n - n % (rows * cols) + n % cols * rows + n / cols % rows) * size], element(n), size);
  }
  const guarded_buffer in(input, where, guarded_buffer::role::input);

  std::deque<twin> all;  // the floats, and then each output's data and scales
  all.emplace_back(bytes(sizeof floats), placement{});
  std::memcpy(all[0].host.data(), floats.data(), sizeof floats);
  all[0].device.write(0, all[0].host);
  const auto values_at = [&](std::uint8_t* memory) {
    auto* const first = reinterpret_cast<float*>(memory);
    return recipe_values{first, first + 1, first + 2, constants.epsilon, constants.rounds_down};
  };

  std::array<quantize_output, 2> on_device;
  for (const std::size_t side : {0, 1}) {
    const output_choice& choice = outputs[side];
    const indices shape{extents[0], side == 0 ? rows : cols, side == 0 ? cols : rows};
    quantize_output on_host{nullptr, nullptr, choice.order, choice.strides};
    const std::int64_t row_bytes = (shape[2] + recipe.numbers_in_byte - 1) / recipe.numbers_in_byte;
    twin& codes = all.emplace_back(random_bytes(shape[0] * shape[1] * row_bytes, 2), choice.where);
    const std::int64_t scale_bytes = recipe.scale_count(shape, on_host) * recipe.scale_bytes;
    twin& factors = all.emplace_back(random_bytes(std::max<std::int64_t>(scale_bytes, 1), 3), placement{0, side == 0});
    const indices blocks{shape[0], (shape[1] - 1) / recipe.block_rows + 1, (shape[2] - 1) / recipe.block_cols + 1};
    const std::int64_t first = lead_and_span(blocks, choice.strides).first * recipe.scale_bytes;
    if (choice.wanted) {
      on_host = {codes.host.data(), &factors.host[first], choice.order, choice.strides};
      on_device[side] = {codes.device.data(), factors.device.data() + first, choice.order, choice.strides};
      if (recipe.scale_bytes == 0) on_device[side].scales = nullptr;
    }
    if (choice.wanted || recipe.scale_bytes == 0)
      recipe.reference(x[side].data(), shape, values_at(all[0].host.data()), on_host);
  }

  const view source{in.data() + lead * size, extents, strides};
  result = around([&] { return recipe.call(source, values_at(all[0].device.data()), on_device[0], on_device[1]); });
  if (!result.ok()) return testing::AssertionFailure() << result.message;
  std::memcpy(floats.data(), all[0].device.read().data(), sizeof floats);
  data = {all[1].device.read(), all[3].device.read()};
  scales = {all[2].device.read(), all[4].device.read()};
  const char* const names[] = {"the recipe's floats", "out.data", "out.scales", "out_t.data", "out_t.scales"};
  for (std::size_t i = 0; i < all.size(); ++i) {
    testing::AssertionResult same = same_bytes(all[i].device.read(), all[i].host);
    if (!all[i].device.guards_intact()) same = testing::AssertionFailure() << "a guard band was written";
    if (!same)
      return same << " in " << names[i] << " of " << recipe << " for " << testing::PrintToString(extents) << " by "
                  << testing::PrintToString(steps) << " under " << current_conditions();
  }
  return testing::AssertionSuccess();
}

}  // namespace support
