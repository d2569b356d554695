#include "case_sets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <utility>

namespace tile_benchmark {
namespace {

constexpr std::array small_types{"int8", "fp16", "fp32"};
constexpr std::array random_types{"int8", "fp16", "fp32", "fp64"};

std::int64_t rounded_up(double value, std::int64_t multiple) {
  return static_cast<std::int64_t>(std::ceil(value / static_cast<double>(multiple))) * multiple;
}

/// Bit 0 of `kind` is the direction, bit 1 makes the other extent odd and bit 2 offsets the pointers.
bench_case sweep_point(double bytes, const std::string& dtype, std::int64_t extent, unsigned kind) {
  const int size = element_bytes(dtype);
  const double length = bytes / static_cast<double>(size * extent);
  const std::int64_t other = (kind & 2U) != 0 ? rounded_up(length, 2) + 1 : rounded_up(length, 256);
  const indices shape = (kind & 1U) != 0 ? indices{other, extent} : indices{extent, other};
  const std::int64_t offset = (kind & 4U) != 0 ? 1 : 0;
  const std::string name =
      dtype + "_" + std::to_string(shape[0]) + "x" + std::to_string(shape[1]) + (offset != 0 ? "_offset" : "");
  return {"sweep_" + std::to_string(size) + "_byte", name, shape, {1, 0}, dtype, offset};
}

/// The standard's shuffle and distributions differ between libraries; its engine does not.
void shuffle(indices& values, std::mt19937_64& engine) {
  for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[engine() % i]);
}

/// Each axis takes a random part of the logarithm of `elements`. The longest makes up for the others' rounding.
indices random_extents(std::size_t rank, double elements, std::mt19937_64& engine) {
  std::vector<double> weights(rank);
  for (double& weight : weights) weight = static_cast<double>(1 + (engine() % 1000));
  std::sort(weights.begin(), weights.end());
  double weight_left = std::accumulate(weights.begin(), weights.end(), 0.0);
  indices extents;
  for (const double weight : weights) {
    const double ideal = std::pow(elements, weight / weight_left);
    const double extent = std::max(2.0, extents.size() + 1 == rank ? std::ceil(ideal) : std::round(ideal));
    extents.push_back(static_cast<std::int64_t>(extent));
    elements /= extent;
    weight_left -= weight;
  }
  shuffle(extents, engine);
  return extents;
}

/// The axes in any order but their own if `permuted`, and else in that one.
indices random_order(std::size_t rank, bool permuted, std::mt19937_64& engine) {
  indices perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  while (permuted && std::is_sorted(perm.begin(), perm.end())) shuffle(perm, engine);
  return perm;
}

/// The strides of a view with these extents. One or two axes of a dense tensor are each cut short, stepped through,
/// flipped or broadcast, or one channel is picked from its pixels.
indices random_view_strides(const indices& extents, std::mt19937_64& engine) {
  enum class change : std::uint8_t { cut, step, flip, broadcast, pick, none };
  const auto from_2_to_4 = [&] { return static_cast<std::int64_t>(2 + (engine() % 3)); };
  std::vector<change> changes(extents.size(), change::none);
  for (int left = engine() % 2 == 0 ? 1 : 2; left > 0; --left) {
    const auto kind = static_cast<change>(engine() % 5);
    // Half are on the last axis, where they are hardest to move. Cutting the first would leave the tensor dense.
    const std::size_t first = kind == change::cut ? 1 : 0;
    const bool last = engine() % 2 == 0 || kind == change::pick;
    changes[last ? extents.size() - 1 : first + (engine() % (extents.size() - first))] = kind;
  }
  indices strides(extents.size());
  std::int64_t dense = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    const change kind = changes[axis];
    if (kind == change::broadcast) continue;
    const std::int64_t step = kind == change::step || kind == change::pick ? from_2_to_4() : 1;
    strides[axis] = kind == change::flip ? -dense : step * dense;
    const auto unused = static_cast<std::int64_t>(kind == change::cut    ? 1 + (engine() % extents[axis])
                                                  : kind == change::step ? engine() % step
                                                                         : 0);
    dense *= (step * extents[axis]) + unused;
  }
  return strides;
}

std::int64_t prime_from(std::int64_t least) {
  for (std::int64_t factor = 2; factor * factor <= least; ++factor) {
    if (least % factor == 0) return prime_from(least + 1);
  }
  return least;
}

}  // namespace

std::vector<bench_case> sweep_cases(double bytes, int every) {
  indices extents(129);
  std::iota(extents.begin(), extents.end(), 2);
  extents.insert(extents.end(), {145, 197, 255, 257, 385, 513, 1001, 2049, 4097});
  std::vector<bench_case> cases;
  std::size_t stagger = 0;
  for (const char* dtype : small_types) {
    for (unsigned kind = 0; kind < 8; ++kind) {
      for (std::size_t i = stagger++ % every; i < extents.size(); i += every) {
        cases.push_back(sweep_point(bytes, dtype, extents[i], kind));
      }
    }
  }
  return cases;
}

std::vector<bench_case> random_cases(double bytes, int count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<bench_case> cases;
  for (int i = 0; i < count; ++i) {
    const std::string dtype = random_types.at(engine() % random_types.size());
    const std::size_t rank = 2 + (engine() % 11);
    const indices shape = random_extents(rank, bytes / element_bytes(dtype), engine);
    const indices perm = random_order(rank, true, engine);
    cases.push_back({"random", "seed" + std::to_string(seed) + "_" + std::to_string(i), shape, perm, dtype});
  }
  return cases;
}

std::vector<bench_case> random_view_cases(double bytes, int count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<bench_case> cases;
  for (int i = 0; i < count; ++i) {
    const std::string dtype = random_types.at(engine() % random_types.size());
    const std::size_t rank = 2 + (engine() % 4);
    const double elements = bytes / element_bytes(dtype);
    const auto channels = static_cast<std::int64_t>(engine() % 3 == 0 ? 2 + (engine() % 3) : 1);  // as an image has
    indices shape = random_extents(channels == 1 ? rank : rank - 1, elements / static_cast<double>(channels), engine);
    if (channels != 1) shape.push_back(channels);
    const bool permuted = engine() % 2 == 0;
    const indices perm = random_order(rank, permuted, engine);
    cases.push_back({"random_views", "view" + std::to_string(seed) + "_" + std::to_string(i), shape, perm, dtype});
    cases.back().strides = random_view_strides(shape, engine);
  }
  return cases;
}

std::vector<bench_case> random_in_place_cases(double bytes, int count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::vector<bench_case> cases;
  for (int i = 0; i < count; ++i) {
    const std::string dtype = random_types.at(engine() % random_types.size());
    const double elements = bytes / element_bytes(dtype);
    const auto extent_from = [&](double least) {
      const std::int64_t extent = rounded_up(std::max(least, 2.0), i % 3 == 1 && least > 64 ? 64 : 1);
      return i % 3 == 0 ? prime_from(extent) : extent;
    };
    indices shape{extent_from(std::pow(elements, static_cast<double>(engine() % 1000) / 2000))};
    shape.push_back(extent_from(elements / static_cast<double>(shape[0])));
    shuffle(shape, engine);
    const std::string name = dtype + "_" + std::to_string(shape[0]) + "x" + std::to_string(shape[1]);
    cases.push_back({"random_in_place", name, shape, {1, 0}, dtype, 0, 0, operation::transpose_in_place});
  }
  return cases;
}

std::vector<bench_case> padded_cases(double bytes) {
  std::vector<bench_case> cases;
  for (const std::string dtype : small_types) {
    const int size = element_bytes(dtype);
    const std::int64_t rows = rounded_up(std::sqrt(bytes / size), 256);
    const indices shape{rows, rows + 256};
    cases.push_back({"dense", dtype + "_dense", shape, {1, 0}, dtype});
    cases.push_back({"padded", dtype + "_plus_256_bytes", shape, {1, 0}, dtype, 0, 256 / size});
    cases.push_back({"padded", dtype + "_plus_16_bytes", shape, {1, 0}, dtype, 0, 16 / size});
    cases.push_back({"padded_odd", dtype + "_plus_1_element", shape, {1, 0}, dtype, 0, 1});
  }
  return cases;
}

std::vector<bench_case> small_cases() {
  const indices to_nhwc{0, 2, 3, 1};
  std::vector<bench_case> cases{{"small", "2x64x1x64_f16", {2, 64, 1, 64}, to_nhwc, "fp16"},
                                {"small", "800x400_f32", {800, 400}, {1, 0}, "fp32"},
                                {"small", "1x3x224x224_f16", {1, 3, 224, 224}, to_nhwc, "fp16"},
                                {"small", "8x256x56x56_f16", {8, 256, 56, 56}, to_nhwc, "fp16"},
                                {"host", "host_aligned", {2, 64, 64}, {0, 2, 1}, "fp16"},
                                {"host", "host_narrow", {1, 3, 4096}, {0, 2, 1}, "fp16"},
                                {"host", "host_rank_6", {4, 5, 3, 6, 7, 8}, {4, 1, 5, 0, 3, 2}, "fp32"}};
  for (bench_case& c : cases) c.timed = c.family == "host" ? timing::host : timing::graph;
  return cases;
}

std::vector<bench_case> size_cases() {
  // The axes of extent 0 grow together, each to a multiple of `multiple` plus `remainder`.
  struct shape_class {
    const char* family;
    indices shape, perm;
    const char* dtype;
    std::int64_t multiple, remainder;
    operation op = operation::move;
  };
  const std::vector<shape_class> classes{{"aligned_i8", {0, 0}, {1, 0}, "int8", 128, 0},
                                         {"aligned_f16", {0, 0}, {1, 0}, "fp16", 64, 0},
                                         {"aligned_f32", {0, 0}, {1, 0}, "fp32", 32, 0},
                                         {"odd_i8", {0, 0}, {1, 0}, "int8", 2, 1},
                                         {"odd_f16", {0, 0}, {1, 0}, "fp16", 2, 1},
                                         {"odd_f32", {0, 0}, {1, 0}, "fp32", 2, 1},
                                         {"map_7x7", {0, 512, 49}, {0, 2, 1}, "fp16", 1, 0},
                                         {"map_14x14", {0, 196, 128}, {0, 2, 1}, "fp16", 1, 0},
                                         {"rgb_split", {0, 3}, {1, 0}, "int8", 256, 0},
                                         {"rgb_join", {3, 0}, {1, 0}, "fp16", 256, 0},
                                         {"rgb_odd", {3, 0}, {1, 0}, "fp16", 2, 1},
                                         {"normalize", {0, 3}, {1, 0}, "uint8", 256, 0, operation::normalize},
                                         {"heads", {0, 8, 64}, {1, 0, 2}, "fp16", 1, 0},
                                         {"rank_6", {0, 3, 4, 7, 9, 20}, {0, 5, 2, 4, 1, 3}, "fp16", 1, 0}};
  std::vector<bench_case> cases;
  for (const shape_class& each : classes) {
    for (int kilobytes = 64; kilobytes <= 256 << 10; kilobytes *= 2) {
      double room = kilobytes * 1024.0 / element_bytes(each.dtype);
      for (const std::int64_t extent : each.shape) room /= static_cast<double>(std::max<std::int64_t>(extent, 1));
      const auto growing = static_cast<double>(std::count(each.shape.begin(), each.shape.end(), 0));
      indices shape = each.shape;
      std::replace(shape.begin(), shape.end(), std::int64_t{0},
                   rounded_up(std::pow(room, 1 / growing), each.multiple) + each.remainder);
      const std::string size =
          kilobytes < 1024 ? std::to_string(kilobytes) + "KB" : std::to_string(kilobytes >> 10) + "MB";
      cases.push_back(
          {each.family, each.family + ("_" + size), shape, each.perm, each.dtype, 0, 0, each.op, timing::cold});
    }
  }
  return cases;
}

std::vector<bench_case> warm_and_cold(const std::vector<bench_case>& cases) {
  std::vector<bench_case> both;
  for (const timing timed : {timing::graph, timing::cold}) {
    for (bench_case c : cases) {
      c.family += timed == timing::graph ? "_warm" : "_cold";
      c.timed = timed;
      validate(c);
      both.push_back(c);
    }
  }
  return both;
}

std::vector<bench_case> fused_cases() {
  return {{"fused", "normalize_frames", {40, 1080, 1920, 3}, {0, 3, 1, 2}, "uint8", 0, 0, operation::normalize},
          {"fused", "bf16_to_fp8", {16384, 16384}, {1, 0}, "bf16", 0, 0, operation::scale_fp8},
          {"fused", "rgb_to_nhwc8", {1024, 3, 224, 224}, {0, 2, 3, 1}, "fp16", 0, 0, operation::pad_8},
          {"fused", "experts_grouped", {64, 1000, 4096}, {0, 2, 1}, "bf16", 0, 0, operation::grouped},
          {"ungrouped", "experts_64_calls", {64, 1000, 4096}, {0, 2, 1}, "bf16", 0, 0, operation::ungrouped}};
}

bench_case scaled(bench_case c, int factor) {
  const auto longest = [](const indices& all) {
    const auto shorter = [](std::int64_t a, std::int64_t b) { return std::abs(a) < std::abs(b); };
    return std::max_element(all.begin(), all.end(), shorter) - all.begin();
  };
  std::int64_t& extent = c.shape[!c.strides.empty() ? longest(c.strides) : c.perm[0] == 0 ? 0 : longest(c.shape)];
  const std::int64_t growth = extent * (factor - 1);
  extent += extent < 1024 ? growth : growth / 256 * 256;
  validate(c);
  return c;
}

}  // namespace tile_benchmark
