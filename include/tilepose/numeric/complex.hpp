// The products and sums of the ready-made operations, for real and for complex numbers. Each multiply-add is fused
// explicitly, so that every platform gives the same bits.
#pragma once

#include "tilepose/numeric/convert_number.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Made from a real number, a complex one, or {re, im}.
struct complex_factor {
  TILEPOSE_HOST_DEVICE constexpr complex_factor(double real, double imaginary = 0) : re(real), im(imaginary) {}

  template <class Complex, std::enable_if_t<is_complex<Complex>, int> = 0>
  TILEPOSE_HOST_DEVICE complex_factor(const Complex& value)
      : re(convert_number<complex_parts<double>>(value).re), im(convert_number<complex_parts<double>>(value).im) {}

  double re, im;
};

template <class Out>
using factor_for = std::conditional_t<is_complex<Out>, complex_factor, double>;

TILEPOSE_HOST_DEVICE bool is_zero(double factor) { return factor == 0; }
TILEPOSE_HOST_DEVICE bool is_zero(complex_factor factor) { return factor.re == 0 && factor.im == 0; }

// A factor or an x without an imaginary part adds no term for it, so that an infinity does not meet a 0 there.

template <class Real>
TILEPOSE_HOST_DEVICE Real product(double factor, Real x) {
  return x * static_cast<Real>(factor);
}
template <class Real>
TILEPOSE_HOST_DEVICE complex_parts<Real> product(complex_factor factor, Real x) {
  return {product(factor.re, x), factor.im == 0 ? Real{0} : product(factor.im, x)};
}

/// factor * x + sum
template <class Real>
TILEPOSE_HOST_DEVICE Real add_product(double factor, Real x, Real sum) {
  return fused_multiply_add(static_cast<Real>(factor), x, sum);
}
template <class Real>
TILEPOSE_HOST_DEVICE complex_parts<Real> add_product(complex_factor factor, Real x, complex_parts<Real> sum) {
  return {add_product(factor.re, x, sum.re), factor.im == 0 ? sum.im : add_product(factor.im, x, sum.im)};
}
template <class Real>
TILEPOSE_HOST_DEVICE complex_parts<Real> add_product(complex_factor factor, complex_parts<Real> x,
                                                     complex_parts<Real> sum) {
  if (factor.im != 0) sum = {add_product(-factor.im, x.im, sum.re), add_product(factor.im, x.re, sum.im)};
  return {add_product(factor.re, x.re, sum.re), add_product(factor.re, x.im, sum.im)};
}

template <class Real>
TILEPOSE_HOST_DEVICE complex_parts<Real> product(complex_factor factor, complex_parts<Real> x) {
  if (factor.im == 0) return {product(factor.re, x.re), product(factor.re, x.im)};
  return add_product(complex_factor(factor.re), x,
                     complex_parts<Real>{product(-factor.im, x.im), product(factor.im, x.re)});
}

/// A real number is its own conjugate. An integer part saturates.
template <class T>
TILEPOSE_HOST_DEVICE T conjugate_of(const T& x) {
  if constexpr (is_complex<T>) {
    using part = typename T::value_type;
    static_assert(!std::is_unsigned_v<part>, "tilepose: a complex number with unsigned parts has no conjugate");
    using negatable =
        std::conditional_t<is_built_in<part>, part, std::conditional_t<fits_in_float<part>(), float, double>>;
    parts_of<T> parts = reinterpret_bits<parts_of<T>>(x);
    auto im = convert_number<negatable>(parts.im);
    if constexpr (std::is_integral_v<part>) im = greater(im, static_cast<part>(-highest_of<part>));
    parts.im = convert_number<part>(-im);
    return reinterpret_bits<T>(parts);
  } else {
    static_assert(is_number<T>, "tilepose: conjugated() needs a real number, or a complex one such as std::complex");
    return x;
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
