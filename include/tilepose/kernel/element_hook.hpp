// The one step between a kernel's load and its store.
#pragma once

#include "tilepose/numeric/convert_number.hpp"
#include "tilepose/numeric/operation_adapters.hpp"
#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Gives every operation one signature, and holds the value for padding.
template <class In, class Out, class Op = keep_bits, bool Padded = false>
struct element_hook {
  using input = In;
  using output = Out;
  static constexpr bool indexed = takes_index<Op>;
  static constexpr bool padded = Padded;
  static constexpr bool may_read_output = takes_output<Op>;
  static constexpr bool needs_coordinates = indexed || padded;
  static constexpr bool keeps_bits = returns_its_input<Op, In> && std::is_same_v<In, Out>;
  static constexpr bool moves_bits = keeps_bits && !padded;

  Op op;
  packet<sizeof(Out)> fill;

  [[nodiscard]] TILEPOSE_DEVICE bool reads_output() const {
    if constexpr (takes_output<Op>) {
      return op.reads_output();
    } else {
      return false;
    }
  }

  /// What an aligned vector of the output holds, if the operation reads that.
  template <int Bytes>
  TILEPOSE_DEVICE packet<Bytes> old_value(const unsigned char* out) const {
    return reads_output() ? load_packet<Bytes>(out) : packet<Bytes>{};
  }

  /// `old` is what the output holds, and is looked at only if reads_output().
  TILEPOSE_DEVICE packet<sizeof(Out)> operator()(const packet<sizeof(In)>& bits, std::int64_t index,
                                                 const packet<sizeof(Out)>& old) const {
    if constexpr (keeps_bits) {
      return bits;
    } else {
      if constexpr (takes_output<Op>) {
        if (op.reads_output()) return call(from_packet<In>(bits), index, from_packet<Out>(old));
      }
      return call(from_packet<In>(bits), index);
    }
  }

 private:
  template <class... Old>
  [[nodiscard]] TILEPOSE_DEVICE packet<sizeof(Out)> call(const In& value, [[maybe_unused]] std::int64_t index,
                                                         const Old&... old) const {
    if constexpr (indexed) {
      return to_packet(cast_result<Out>(op(value, index, old...)));
    } else {
      return to_packet(cast_result<Out>(op(value, old...)));
    }
  }
};

/// In place of a kernel's coordinates, for a hook that needs no index and no padding.
struct no_coordinates {};

/// The hook of every plain move of elements of this size.
template <int Bytes>
using move_bits = element_hook<unit<Bytes>, unit<Bytes>>;

/// The conversion may be host code, which cast_result must not call.
template <class Out, class Fill>
Out fill_as(const Fill& fill) {
  if constexpr (is_vendor_float<Fill> || is_vendor_float<Out>) {
    return cast_result<Out>(fill);
  } else {
    return static_cast<Out>(fill);
  }
}

template <class In, class Out, class Op>
element_hook<In, Out, Op> make_hook(const Op& op) {
  static_assert(!std::is_same_v<Op, keep_bits> || std::is_same_v<In, Out>,
                "tilepose: the input and output types differ; pass an operation such as cast_to<Out>{}");
  return {op, {}};
}

template <class In, class Out, class Fill, class Op>
element_hook<In, Out, Op, true> make_hook(const padding<Fill, Op>& padded) {
  element_hook<In, Out, Op, true> hook{make_hook<In, Out>(padded.op).op, {}};
  const Out fill = fill_as<Out>(padded.fill);
  __builtin_memcpy(&hook.fill, &fill, sizeof fill);
  return hook;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
