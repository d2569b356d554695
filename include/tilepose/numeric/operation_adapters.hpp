// What a host call can do to the elements besides moving them.
//
// An operation is a class with a device member `Out operator()(In) const`. It may also have
//   int axis                    an input axis; the call then gets the element's std::int64_t index along it
//   bool reads_output() const   if true, the call gets the output's old value as its last argument
//   status check() const        called on the host before anything is written
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "tilepose/core/status.hpp"
#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The operation of a call that has none.
struct keep_bits {
  template <class T>
  TILEPOSE_HOST_DEVICE T operator()(const T& value) const {
    return value;
  }
};

/// Such an operation need not be called, which keeps bits that are no value of T, such as a bool of 255.
template <class Op, class T>
inline constexpr bool returns_its_input = std::is_same_v<Op, keep_bits>;

template <class Op, class = void>
inline constexpr bool takes_index = false;
template <class Op>
inline constexpr bool takes_index<Op, std::void_t<decltype(std::declval<const Op&>().axis)>> = true;

template <class Op, class = void>
inline constexpr bool takes_output = false;
template <class Op>
inline constexpr bool takes_output<Op, std::void_t<decltype(std::declval<const Op&>().reads_output())>> = true;

template <class Function>
struct axis_operation {
  int axis;
  Function function;

  template <class In, class... Old>
  TILEPOSE_DEVICE auto operator()(const In& value, std::int64_t index, const Old&... old) const {
    return function(value, index, old...);
  }

  // These two exist if the function has them.
  template <class Same = Function, class = decltype(std::declval<const Same&>().reads_output())>
  [[nodiscard]] TILEPOSE_DEVICE bool reads_output() const {
    return function.reads_output();
  }
  template <class Same = Function, class = decltype(std::declval<const Same&>().check())>
  [[nodiscard]] status check() const {
    return function.check();
  }
};

template <class Fill, class Op>
struct padding {
  int padded_axis;
  std::int64_t extent;
  Fill fill;
  Op op;
};

template <class Op>
inline constexpr bool is_padding = false;
template <class Fill, class Op>
inline constexpr bool is_padding<padding<Fill, Op>> = true;

/// Tells an operation from a stream in the same position.
template <class Op>
using if_operation = std::enable_if_t<std::is_class_v<Op> && !std::is_convertible_v<Op, stream_t>, int>;

template <class Op, class = void>
inline constexpr bool has_check = false;
template <class Op>
inline constexpr bool has_check<Op, std::void_t<decltype(std::declval<const Op&>().check())>> = true;

}  // namespace detail

/// The operation function(value, index), where `index` is the element's position along an input axis.
template <class Function>
detail::axis_operation<Function> along_axis(int axis, const Function& function) {
  static_assert(!detail::is_padding<Function>, "tilepose: put along_axis() inside padded(), not around it");
  return {axis, function};
}

/// Makes the output `extent` long on an input axis. Its elements past the input's end are `fill`, the others op(value).
template <class Fill, class Op = detail::keep_bits>
detail::padding<Fill, Op> padded(int axis, std::int64_t extent, const Fill& fill, const Op& op = {}) {
  static_assert(!detail::is_padding<Op>, "tilepose: a call can pad only one axis");
  return {axis, extent, fill, op};
}

TILEPOSE_NAMESPACE_END
