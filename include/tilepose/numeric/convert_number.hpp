// One conversion between any two number types: one rounding, to nearest with ties to even, and saturated integers.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "tilepose/numeric/number_traits.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class T>
inline constexpr bool is_integer = std::numeric_limits<T>::is_integer;

/// Whether T is a real number that can be read.
template <class T>
inline constexpr bool is_number =
    is_built_in<T> || std::is_enum_v<T> || is_vendor_float<T> || std::is_constructible_v<carrier<gives, T>, T&>;

template <class T>
inline constexpr T lowest_of = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest_of = std::numeric_limits<T>::max();

/// Cuts `x` to a float whose last bit says whether anything was cut, so that a later rounding to fewer bits gives what
/// rounding `x` itself would.
TILEPOSE_HOST_DEVICE float round_to_odd(double x) {
  const auto nearest = static_cast<float>(x);
  const double back = nearest;
  if (!(back < x || back > x)) return nearest;  // Exact, or a NaN.
  const bool away_from_zero = (back > x) == (x > 0);
  return float_of_bits((bits_of_float(nearest) - (away_from_zero ? 1 : 0)) | 1);
}

template <class Integer>
TILEPOSE_HOST_DEVICE float round_to_odd(Integer x) {
  if constexpr (sizeof(Integer) == 8) {
    // Past 2^53 a double would round too, so the low 11 bits are folded into the next one first.
    constexpr Integer low_bits = 0x7ff;
    const auto estimate = static_cast<double>(x);
    if ((estimate >= 0x1p53 || estimate <= -0x1p53) && (x & low_bits) != 0) x = (x & ~low_bits) | (low_bits + 1);
  }
  return round_to_odd(static_cast<double>(x));
}

template <class Out, class In>
TILEPOSE_HOST_DEVICE Out saturate_integer(In x) {
  const auto narrowed = static_cast<Out>(x);  // NOLINT(bugprone-signed-char-misuse): these are numbers
  if (static_cast<In>(narrowed) == x && (narrowed > 0) == (x > 0)) return narrowed;
  return x > 0 ? highest_of<Out> : lowest_of<Out>;
}

template <class Out, class Real>
TILEPOSE_HOST_DEVICE Out round_to_integer(Real x) {
  const Real whole = nearest_whole(x);
  if (whole >= static_cast<Real>(highest_of<Out>)) return highest_of<Out>;
  if (whole > static_cast<Real>(lowest_of<Out>)) return static_cast<Out>(whole);
  return whole < 0 ? lowest_of<Out> : Out{0};  // A NaN fails every comparison and gives 0.
}

template <class Out, class In>
TILEPOSE_HOST_DEVICE Out convert_number(In x);

/// The exact value of a class or an enumeration, as a built-in type.
template <class In>
TILEPOSE_HOST_DEVICE auto built_in_value(In x) {
  static_assert(is_number<In>,
                "tilepose: this input type is no number: it needs a conversion to float, double or an integer type. "
                "Pass complex numbers as std::complex");
  if constexpr (std::is_enum_v<In>) {
    return static_cast<std::underlying_type_t<In>>(x);
  } else if constexpr (is_vendor_float<In>) {
    return static_cast<float>(reinterpret_bits<own_float<In>>(x));
  } else {
    return static_cast<carrier<gives, In>>(x);
  }
}

/// static_cast, for an output that may be a 16-bit float of someone else's.
template <class Out, class In>
TILEPOSE_HOST_DEVICE Out cast_apart(In x) {
  if constexpr (std::is_same_v<In, float> && sizeof(Out) == 2) x = kept_apart(x);
  return static_cast<Out>(x);
}

/// A class or an enumeration, from a built-in type.
template <class Out, class In>
TILEPOSE_HOST_DEVICE Out make_number(In x) {
  if constexpr (std::is_enum_v<Out>) {
    return static_cast<Out>(convert_number<std::underlying_type_t<Out>>(x));
  } else if constexpr (is_vendor_float<Out>) {
    return reinterpret_bits<Out>(make_number<own_float<Out>>(x));
  } else {
    using plain = carrier<takes, Out>;
    static_assert(std::is_constructible_v<Out, plain>,
                  "tilepose: this output type is no number: it needs a constructor from float, double or an integer "
                  "type. Pass complex numbers as std::complex");
    if constexpr (std::is_same_v<plain, float> && sizeof(Out) < sizeof(float) && !fits_in_float<In>()) {
      return static_cast<Out>(round_to_odd(x));
    } else {
      return cast_apart<Out>(convert_number<plain>(x));
    }
  }
}

template <class Out, class In>
TILEPOSE_HOST_DEVICE Out make_complex(In x) {
  using part = typename Out::value_type;
  if constexpr (is_complex<In>) {
    const auto parts = reinterpret_bits<parts_of<In>>(x);
    return reinterpret_bits<Out>(parts_of<Out>{convert_number<part>(parts.re), convert_number<part>(parts.im)});
  } else {
    return reinterpret_bits<Out>(parts_of<Out>{convert_number<part>(x), convert_number<part>(0.0F)});
  }
}

template <class Out, class In>
TILEPOSE_HOST_DEVICE constexpr void check_imaginary_part_is_kept() {
  static_assert(is_complex<Out> || !is_complex<In>,
                "tilepose: a complex number would lose its imaginary part here; choose a complex output type, or "
                "take the part that you want in an operation of your own");
}

template <class Out, class In>
TILEPOSE_HOST_DEVICE Out convert_number(In x) {
  check_imaginary_part_is_kept<Out, In>();
  if constexpr (std::is_same_v<Out, In>) {
    return x;
  } else if constexpr (is_complex<Out>) {
    return make_complex<Out>(x);
  } else if constexpr (is_complex<In>) {
    return Out{};  // refused above
  } else if constexpr (!is_built_in<In>) {
    return convert_number<Out>(built_in_value(x));
  } else if constexpr (!is_built_in<Out>) {
    return make_number<Out>(x);
  } else if constexpr (std::is_same_v<Out, float> && is_integer<In> && sizeof(In) <= 2) {
    return float_of_small_integer(x);
  } else if constexpr (!is_integer<Out> || std::is_same_v<Out, bool> || std::is_same_v<In, bool>) {
    return cast_apart<Out>(x);  // HIP's headers make _Float16 a built-in type
  } else if constexpr (is_integer<In>) {
    return saturate_integer<Out>(x);
  } else {
    return round_to_integer<Out>(x);
  }
}

/// Whether device code cannot count on a vendor's conversion. No trait tells if that of an fp8 type is host code.
template <class Out, class In>
inline constexpr bool lacks_vendor_cast =
    (is_vendor_float<In> && (sizeof(In) == 1 || !std::is_constructible_v<Out, In>)) ||
    (is_vendor_float<Out> && ((sizeof(Out) == 1 && is_number<In>) || !std::is_constructible_v<Out, In>));

/// static_cast, which also works where a vendor's conversions are missing, or where a complex type's are host code.
template <class Out, class In>
TILEPOSE_HOST_DEVICE Out cast_result(In x) {
  constexpr bool turned_off = lacks_vendor_cast<Out, In>;
  if constexpr (turned_off && is_built_in<Out>) {
    return static_cast<Out>(built_in_value(x));
  } else if constexpr (turned_off || (is_complex<Out> && (is_complex<In> || is_built_in<In>))) {
    return convert_number<Out>(x);
  } else {
    return cast_apart<Out>(x);
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
