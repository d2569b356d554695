// Ready-made element operations for the host calls. docs/operations.md states their rounding, saturation and NaN rules.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilepose/numeric/complex.hpp"
#include "tilepose/numeric/number_formats.hpp"
#include "tilepose/numeric/operation_adapters.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// `x` in the type that arithmetic between In and Out is done in, or in two parts of that type.
template <class In, class Out, class T>
TILEPOSE_HOST_DEVICE auto working_value(T x) {
  check_imaginary_part_is_kept<Out, In>();
  using real = std::conditional_t<fits_in_float<In>() && fits_in_float<Out>(), float, double>;
  return convert_number<std::conditional_t<is_complex<T>, complex_parts<real>, real>>(x);
}

/// Being an Op, it has that operation's optional members.
template <class Op>
struct conjugating : Op {
  template <class In, class... Rest>
  TILEPOSE_HOST_DEVICE auto operator()(const In& x, const Rest&... rest) const {
    return Op::operator()(conjugate_of(x), rest...);
  }
};

}  // namespace detail

/// out = x, rounded once.
template <class Out>
struct cast_to {
  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x) const {
    return detail::convert_number<Out>(x);
  }
};

namespace detail {
template <class T>
inline constexpr bool returns_its_input<cast_to<T>, T> = true;
}

/// out = x * factor, in float, or in double where either type has values that a float does not.
template <class Out>
struct scale_to {
  detail::factor_for<Out> factor = 1;  ///< A double. For a complex Out, it may be complex too.

  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x) const {
    return detail::convert_number<Out>(detail::product(factor, detail::working_value<In, Out>(x)));
  }
};

/// out = x * scale[i] + bias[i] as one fused multiply-add in float, where i is the element's index along `axis`.
template <class Out>
struct normalize_to {
  int axis = 0;                  ///< An axis of the input; negative counts from the end.
  const float* scale = nullptr;  ///< Device memory, one value for each index along `axis`.
  const float* bias = nullptr;   ///< Likewise.

  status check() const {
    if (scale == nullptr) return {status_code::null_pointer, "normalize_to: scale is a null pointer"};
    if (bias == nullptr) return {status_code::null_pointer, "normalize_to: bias is a null pointer"};
    return {};
  }

  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x, std::int64_t index) const {
    static_assert(!detail::is_complex<In>,
                  "tilepose: normalize_to takes real numbers; scale_to takes complex ones too");
    return detail::convert_number<Out>(detail::fused_multiply_add(
        detail::convert_number<float>(x), detail::load_parameter(scale + index), detail::load_parameter(bias + index)));
  }
};

/// out = alpha * x + beta * out, in the same type as scale_to. As in BLAS, a term whose factor is 0 is left out, NaN
/// or not, and with beta = 0 the output is not read.
template <class Out>
struct axpby {
  detail::factor_for<Out> alpha = 1;
  detail::factor_for<Out> beta = 0;

  TILEPOSE_HOST_DEVICE bool reads_output() const { return !detail::is_zero(beta); }

  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x) const {
    return detail::is_zero(alpha) ? detail::convert_number<Out>(0.0F) : scale_to<Out>{alpha}(x);
  }

  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x, Out old) const {
    const auto kept = detail::product(beta, detail::working_value<In, Out>(old));
    const auto sum = detail::add_product(alpha, detail::working_value<In, Out>(x), kept);
    return detail::convert_number<Out>(detail::is_zero(alpha) ? kept : sum);
  }
};

/// out = op(the complex conjugate of x). Without `op`, a transpose with this is the conjugate transpose.
template <class Op = detail::keep_bits>
detail::conjugating<Op> conjugated(const Op& op = {}) {
  static_assert(!detail::is_padding<Op>, "tilepose: put conjugated() inside padded(), not around it");
  return {op};
}

TILEPOSE_NAMESPACE_END
