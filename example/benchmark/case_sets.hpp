// The sets of cases that need no file. `bytes` is the size to aim for, of each input.
#pragma once

#include <cstdint>
#include <vector>

#include "bench_case.hpp"

namespace tile_benchmark {

/// Matrices with one extent from 2 to 130 or larger and odd: 1-, 2- and 4-byte elements, both directions, the other
/// extent round and odd, pointers aligned and offset. `every` keeps one point in so many, of all those kinds alike.
std::vector<bench_case> sweep_cases(double bytes, int every);

/// Rank 2 to 12, random extents and order, 1- to 8-byte elements. A longer set begins with the shorter one.
std::vector<bench_case> random_cases(double bytes, int count, std::uint64_t seed);

/// Slices, flips and broadcasts of dense tensors of rank 2 to 5, half of them also permuted. A longer set begins with
/// the shorter one.
std::vector<bench_case> random_view_cases(double bytes, int count, std::uint64_t seed);

/// Single matrices to transpose in place, with a shorter side from 2 up, wide and tall. Every third has two prime
/// extents, and every third two round ones. A longer set begins with the shorter one.
std::vector<bench_case> random_in_place_cases(double bytes, int count, std::uint64_t seed);

/// Dense matrices, each followed by the same matrix with padded rows on both sides.
std::vector<bench_case> padded_cases(double bytes);

/// Small tensors replayed from a graph, and the host time of a call.
std::vector<bench_case> small_cases();

/// Each class of shape at each power of two from 64 KB to 256 MB, timed cold. A class is a family.
std::vector<bench_case> size_cases();

/// Each case twice, from a graph: in the families <its own>_warm and <its own>_cold.
std::vector<bench_case> warm_and_cold(const std::vector<bench_case>& cases);

/// Conversions, padding and a group of matrices.
std::vector<bench_case> fused_cases();

/// About `factor` times as large, and of the same class: the batch grows, or else the longest axis, and a long axis
/// keeps its alignment. In a view, the axis with the longest stride grows.
bench_case scaled(bench_case c, int factor);

}  // namespace tile_benchmark
