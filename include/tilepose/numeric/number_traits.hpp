// What kind of number a type is, and through which built-in type it is read and written.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "tilepose/numeric/small_float.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// The language's numbers, and a compiler's wide ones such as __int128. Its 16-bit floats count as classes here.
template <class T>
inline constexpr bool is_built_in =
    std::is_arithmetic_v<T> || (sizeof(T) > 8 && !std::is_class_v<T> && !std::is_union_v<T>);

/// These are converted as our own type of the same encoding is.
template <class T>
inline constexpr bool is_vendor_float = vendor_float<T>::exists;
template <class T>
using own_float = small_float<vendor_float<T>::format, std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>>;

/// A complex number that device code can work on. The member functions of std::complex are for the host only.
template <class Part>
struct complex_parts {
  using value_type = Part;
  Part re, im;
};

/// std::complex, and any class that has its interface and layout.
template <class T, class = void>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<
    T, std::void_t<typename T::value_type, decltype(std::declval<T>().real()), decltype(std::declval<T>().imag())>> =
    sizeof(T) == 2 * sizeof(typename T::value_type);
template <class Part>
inline constexpr bool is_complex<complex_parts<Part>> = true;

template <class Complex>
using parts_of = complex_parts<typename Complex::value_type>;

/// Converts to Plain, and to nothing that Plain would convert to.
template <class Plain>
struct exactly {
  template <class Same, std::enable_if_t<std::is_same_v<Same, Plain>, int> = 0>
  TILEPOSE_HOST_DEVICE operator Same() const;
};

template <class T, class Plain, class = void>
struct gives : std::false_type {};
template <class T, class Plain>
struct gives<T, Plain, std::void_t<decltype(std::declval<T&>().operator Plain())>> : std::true_type {};

template <class T, class Plain, class = void>
struct takes : std::is_constructible<T, exactly<Plain>> {};

template <template <class, class, class> class Has, class T, class... Plain>
struct first_plain : same_type<float> {};
template <template <class, class, class> class Has, class T, class First, class... Rest>
struct first_plain<Has, T, First, Rest...>
    : std::conditional_t<Has<T, First, void>::value, same_type<First>, first_plain<Has, T, Rest...>> {};

/// The built-in type that carries a class's values one way: the most precise for which it has a conversion of its own.
/// A float holds every value of a type of up to 16 bits.
template <template <class, class, class> class Has, class T>
using carrier = typename std::conditional_t<
    sizeof(T) <= 2, same_type<float>,
    first_plain<Has, T, double, float, long long, unsigned long long, long, unsigned long, int, unsigned>>::type;

template <class T>
TILEPOSE_HOST_DEVICE constexpr bool fits_in_float() {
  if constexpr (is_complex<T>) {
    return fits_in_float<typename T::value_type>();
  } else if constexpr (is_built_in<T> || std::is_enum_v<T>) {
    return std::is_same_v<T, float> || sizeof(T) <= 2;
  } else {
    return std::is_same_v<carrier<gives, T>, float> && std::is_same_v<carrier<takes, T>, float>;
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
