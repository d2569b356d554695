// The bits of one type as another.
#pragma once

#include <type_traits>

#include "tilepose/core/arithmetic.hpp"
#include "tilepose/platform/vendor_types.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Whether an element is no more than its bytes.
template <class T>
inline constexpr bool moves_as_bits = std::is_trivially_copyable_v<T> || is_vendor_pair<std::remove_cv_t<T>>;

/// The bytes that two types have in common, as the other type. It calls no constructor of that type.
template <class To, class From>
TILEPOSE_HOST_DEVICE To reinterpret_bits(const From& from) {
  union holder {
    TILEPOSE_HOST_DEVICE holder() : none() {}
    char none;
    To value;
  } to;
  __builtin_memcpy(static_cast<void*>(&to.value), &from, lesser(sizeof(To), sizeof(From)));
  return to.value;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
