// Extents, strides or axes, as the host calls take them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "tilepose/platform/gpu.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN

inline constexpr int max_rank = 64;

namespace detail {

/// Lets a braced list mix integer types and whatever converts to one, such as a plain enum. An unsigned value past 63
/// bits becomes the largest signed one, which no tensor can have.
struct any_integer {
  template <class Integer, std::enable_if_t<std::is_integral_v<decltype(+std::declval<Integer>())>, int> = 0>
  constexpr any_integer(Integer given) : value(static_cast<std::int64_t>(given)) {
    if (std::is_unsigned_v<decltype(+given)> && value < 0) value = INT64_MAX;
  }
  std::int64_t value;
};

template <class Container>
using if_integers = std::enable_if_t<std::is_integral_v<std::decay_t<decltype(*std::declval<Container&>().data())>>>;

}  // namespace detail

/// Made from a braced list, an array, a contiguous container or a pointer and a count. It keeps its own copy.
/// A list longer than max_rank keeps its size and its first max_rank values, and every host call refuses it.
class index_list {
 public:
  index_list() {}  // NOLINT(modernize-use-equals-default): with `= default`, `{}` would zero all the values
  index_list(std::initializer_list<detail::any_integer> values) { assign(values.begin(), values.size()); }

  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  index_list(std::initializer_list<Integer> values) {
    assign(values.begin(), values.size());
  }

  template <class Container, class = detail::if_integers<const Container>>
  index_list(const Container& values) {
    assign(values.data(), values.size());
  }

  template <class Integer, std::size_t Count, class = std::enable_if_t<std::is_integral_v<Integer>>>
  index_list(const Integer (&values)[Count]) {
    assign(values, Count);
  }

  /// A null pointer gives an empty list, and a negative count one that is too long.
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  index_list(const Integer* values, detail::any_integer count) {
    if (count.value < 0) {
      while (size_ <= capacity) push_back(0);
    } else if (values != nullptr) {
      assign(values, static_cast<std::size_t>(count.value));
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::int64_t* begin() const { return values_; }
  [[nodiscard]] const std::int64_t* end() const { return values_ + (size_ < capacity ? size_ : capacity); }
  std::int64_t operator[](std::size_t i) const { return values_[i]; }
  std::int64_t& operator[](std::size_t i) { return values_[i]; }

  void push_back(std::int64_t value) {
    if (size_ < capacity) values_[size_] = value;
    ++size_;
  }

 private:
  static constexpr std::size_t capacity = max_rank;

  template <class Integer>
  void assign(const Integer* values, std::size_t count) {
    size_ = count;
    for (std::size_t i = 0; i < count && i < capacity; ++i) values_[i] = detail::any_integer(values[i]).value;
  }

  std::size_t size_ = 0;
  std::int64_t values_[capacity];
};

TILEPOSE_DETAIL_COMPACT_END
