// The bits of one type as another.
#pragma once

#include "tilepose/core/arithmetic.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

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
