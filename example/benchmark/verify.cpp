#include "verify.hpp"

#include <algorithm>

#include "calls.hpp"

namespace tile_benchmark {
namespace {

constexpr unsigned block_threads = 256;
constexpr int most_axes = 65;  // a 16-byte element is one more axis of 8-byte units

dim3 grid_for(std::uint64_t items) {
  const std::uint64_t most_blocks = runtime::is_emulated ? 1 : 8192;
  return {static_cast<unsigned>(std::clamp<std::uint64_t>(items / block_threads, 1, most_blocks))};
}

TILEPOSE_DEVICE std::uint64_t first_item() { return (std::uint64_t{blockIdx.x} * block_threads) + threadIdx.x; }
TILEPOSE_DEVICE std::uint64_t item_step() { return std::uint64_t{gridDim.x} * block_threads; }

__global__ void fill_kernel(std::uint64_t* words, std::uint64_t count, pattern kind) {
  for (std::uint64_t i = first_item(); i < count; i += item_step()) words[i] = pattern_word(i, kind);
}

struct axis {
  std::uint64_t extent;      ///< indices past it are a gap
  std::uint64_t out_stride;  ///< falls from each axis to the next
  std::uint64_t in_stride;   ///< a negative one wraps round, and so does the sum
  std::uint64_t conversion_stride;
};

/// What `span` units of output should hold.
struct expectation {
  std::uint64_t span = 0;
  std::uint64_t in_start = 0;
  std::uint64_t gap_value = 0x0101010101010101U * guard_value;
  const conversion* conversions = nullptr;
  int in_bytes = 1;
  int rank = 0;
  axis axes[most_axes] = {};
};

template <class Unit>
__global__ void check_kernel(const Unit* out, const expectation e, std::uint64_t* wrong_address) {
  for (std::uint64_t position = first_item(); position < e.span; position += item_step()) {
    std::uint64_t rest = position;
    std::uint64_t source = e.in_start;
    std::uint64_t conversion_row = 0;
    bool in_gap = false;
    for (int a = 0; a < e.rank; ++a) {
      const std::uint64_t index = rest / e.axes[a].out_stride;
      rest -= index * e.axes[a].out_stride;
      source += index * e.axes[a].in_stride;
      conversion_row += index * e.axes[a].conversion_stride;
      in_gap = in_gap || index >= e.axes[a].extent;
    }
    const std::uint64_t byte = source * e.in_bytes;
    std::uint64_t expected = (pattern_word(byte / 8) >> (byte % 8 * 8)) & (UINT64_MAX >> (64 - (8 * e.in_bytes)));
    std::uint64_t ignored = 0;
    if (in_gap) {
      expected = e.gap_value;
    } else if (e.conversions != nullptr) {
      const conversion converted = e.conversions[conversion_row + expected];
      expected = converted.bits;
      ignored = converted.ignored_bits;
    }
    if (static_cast<Unit>((out[position] ^ expected) & ~ignored) != 0) {
      *wrong_address = reinterpret_cast<std::uintptr_t>(out + position);  // any one of them will do
    }
  }
}

expectation guard_band() {
  expectation e;
  e.span = guard_bytes;
  e.axes[e.rank++] = {0, 1, 0, 0};
  return e;
}

expectation whole_tensor(const bench_case& c, const conversion* conversions) {
  const side in = input_of(c);
  const side out = output_of(c);
  const std::uint64_t units = in.element_bytes == 16 ? 2 : 1;
  expectation e;
  e.span = out.span * units;
  e.in_start = (c.offset + in.first) * units;
  e.in_bytes = std::min(in.element_bytes, 8);
  e.conversions = conversions;
  if (c.op == operation::pad_8) e.gap_value = 0;
  for (std::size_t a = 0; a < c.perm.size(); ++a) {
    const auto from = static_cast<std::size_t>(c.perm[a]);
    const bool is_channel = c.op == operation::normalize && from + 1 == c.perm.size();
    e.axes[e.rank++] = {static_cast<std::uint64_t>(c.shape[from]), out.strides[a] * units, in.strides[from] * units,
                        is_channel ? 256U : 0U};
  }
  if (units == 2) e.axes[e.rank++] = {2, 1, 1, 0};
  return e;
}

expectation one_matrix(std::uint64_t in_start, std::uint64_t rows, std::uint64_t cols) {
  expectation e;
  e.span = rows * cols;
  e.in_start = in_start;
  e.in_bytes = 2;
  e.axes[e.rank++] = {cols, rows, 1, 0};
  e.axes[e.rank++] = {rows, 1, cols, 0};
  return e;
}

}  // namespace

void fill_with_pattern(tilepose::device_buffer<std::uint8_t>& input, tilepose::stream_t stream, pattern kind) {
  const std::uint64_t words = input.size() / 8;
  throw_if_failed(tilepose::launch(fill_kernel, grid_for(words), dim3(block_threads), stream,
                                   reinterpret_cast<std::uint64_t*>(input.data()), words, kind));
}

void verifier::poison(const bench_case& c, std::uint8_t* out) const {
  const side written = output_of(c);
  runtime::fill(out - guard_bytes, guard_value, (written.span * written.element_bytes) + (2 * guard_bytes), stream_);
}

std::string verifier::find_error(const bench_case& c, const std::uint8_t* out,
                                 const std::vector<conversion>& conversions) {
  const auto check = [&](const std::uint8_t* start, int element_bytes, const expectation& e) {
    with_element_type(std::min(element_bytes, 8), [&](auto unit) {
      using unit_type = decltype(unit);
      if constexpr (sizeof(unit) <= 8) {
        throw_if_failed(tilepose::launch(check_kernel<unit_type>, grid_for(e.span), dim3(block_threads), stream_,
                                         reinterpret_cast<const unit_type*>(start), e, wrong_address_.data()));
      }
    });
  };
  tilepose::device_buffer<conversion> table(conversions.size());
  table.copy_from(conversions.data());
  runtime::fill(wrong_address_.data(), 0, sizeof(std::uint64_t), stream_);

  const side written = output_of(c);
  const std::int64_t bytes = written.span * written.element_bytes;
  check(out - guard_bytes, 1, guard_band());
  check(out + bytes, 1, guard_band());
  if (c.op == operation::grouped || c.op == operation::ungrouped) {
    std::int64_t start = 0;
    for (const std::int64_t rows : group_rows(c)) {
      check(out + (2 * start), 2, one_matrix(c.offset + start, rows, c.shape[2]));
      start += rows * c.shape[2];
    }
  } else if (!packs(c.op)) {
    check(out, written.element_bytes, whole_tensor(c, table.data()));
  }

  std::uint64_t address = 0;
  runtime::synchronize(stream_);
  wrong_address_.copy_to(&address);
  if (address == 0) return {};
  const auto at = static_cast<std::int64_t>(address - reinterpret_cast<std::uintptr_t>(out));
  return "differs at byte " + std::to_string(at) + " of " + std::to_string(bytes);
}

}  // namespace tile_benchmark
