// From two layout names, such as NCHW and NHWC, to an axis order.
#pragma once

#include <string_view>

#include "tilepose/core/checks.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// 0 to 25 for a letter in either case, and -1 for anything else.
constexpr int letter_number(char letter) {
  if (letter >= 'A' && letter <= 'Z') return letter - 'A';
  return letter >= 'a' && letter <= 'z' ? letter - 'a' : -1;
}

/// The set of a layout's letters. Empty if one repeats or is no letter.
constexpr std::uint32_t letters_of(std::string_view layout) {
  std::uint32_t letters = 0;
  for (const char letter : layout) {
    const int number = letter_number(letter);
    if (number < 0 || (letters >> number & 1) != 0) return 0;
    letters |= 1U << number;
  }
  return letters;
}

/// Appends to `axes` the input axis of each output axis.
inline status axes_between(std::string_view layout_in, std::string_view layout_out, std::size_t rank,
                           index_list& axes) {
  const auto shown = [](std::string_view layout) { return static_cast<int>(lesser(layout.size(), 40)); };
  if (letters_of(layout_in) == 0 || letters_of(layout_in) != letters_of(layout_out)) {
    return failure(status_code::unknown_layout,
                   R"(layout_in "%.*s" and layout_out "%.*s" are not two orders of the same distinct letters)",
                   shown(layout_in), layout_in.empty() ? "" : layout_in.data(), shown(layout_out),
                   layout_out.empty() ? "" : layout_out.data());
  }
  if (layout_in.size() != rank) {
    return failure(status_code::shape_mismatch, R"(layout_in "%.*s" has %zu letters, but extents has %zu values)",
                   shown(layout_in), layout_in.data(), layout_in.size(), rank);
  }
  for (const char letter : layout_out) {
    std::int64_t axis = 0;
    while (letter_number(layout_in[axis]) != letter_number(letter)) ++axis;
    axes.push_back(axis);
  }
  return {};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
