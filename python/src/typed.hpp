// From run-time types to the library's own, for the files that a GPU compiler builds.
#pragma once

#include <tilepose/core/tensor_view.hpp>
#include <tilepose/operations.hpp>

#include "calls.hpp"

namespace binding {

using namespace tilepose;
using std::int8_t;
using std::uint8_t;

template <class T>
inline constexpr std::string_view dtype_of;
// clang-format off
template <> inline constexpr std::string_view dtype_of<uint8_t> = "uint8";
template <> inline constexpr std::string_view dtype_of<int8_t> = "int8";
template <> inline constexpr std::string_view dtype_of<float16> = "float16";
template <> inline constexpr std::string_view dtype_of<bfloat16> = "bfloat16";
template <> inline constexpr std::string_view dtype_of<float> = "float32";
template <> inline constexpr std::string_view dtype_of<double> = "float64";
template <> inline constexpr std::string_view dtype_of<float8_e4m3> = "float8_e4m3fn";
template <> inline constexpr std::string_view dtype_of<float8_e5m2> = "float8_e5m2";
template <> inline constexpr std::string_view dtype_of<float8_e4m3_fnuz> = "float8_e4m3fnuz";
template <> inline constexpr std::string_view dtype_of<float8_e5m2_fnuz> = "float8_e5m2fnuz";
// clang-format on

/// Calls visit(T{}) for the type that has this name. If none has, the message starts with `refusal`.
template <class... Types, class Visit>
void with_type(const std::string& dtype, std::string_view refusal, Visit visit) {
  if (((dtype == dtype_of<Types> && (visit(Types{}), true)) || ...)) return;
  std::string known;
  ((known += (known.empty() ? "" : ", ") + std::string(dtype_of<Types>)), ...);
  throw unsupported_type(std::string(refusal) + " " + dtype + "; only " + known);
}

inline stream_t stream_of(stream_handle stream) { return reinterpret_cast<stream_t>(stream); }

inline void throw_if_failed(const status& result) {
  if (result.code() == status_code::launch_failed) throw std::runtime_error(result.message());
  if (!result.ok()) throw std::invalid_argument(result.message());
}

template <class T>
T* data_of(const array* optional) {
  return optional != nullptr ? static_cast<T*>(optional->data) : nullptr;
}

template <class T>
tensor_view<T> typed_view(const array& from) {
  tensor_view<T> view{static_cast<T*>(from.data), from.shape, {}};
  for (const std::int64_t stride : from.strides) {
    if (stride % from.itemsize != 0) {
      throw std::invalid_argument("a stride of " + std::to_string(stride) + " bytes is no whole number of " +
                                  from.dtype + " elements; only a plain move takes that");
    }
    view.strides.push_back(stride / from.itemsize);
  }
  return view;
}

/// The output's extent on an axis of the input. The axes are those of a layout, so none is negative.
inline std::int64_t extent_after(const array& out, const indices& axes, int axis) {
  std::size_t place = 0;
  while (axes[place] != axis) ++place;
  return out.shape[place];
}

// Each of these has a file of its own.
void pad(const array& in, const array& out, const indices& axes, const channel_work& channels, stream_t stream);
template <class In>
void convert_from(const array& in, const array& out, const indices& axes, const channel_work* channels,
                  stream_t stream);
template <class In>
void quantize_from(const array& in, const recipe_choice& choice, const quantized_arrays& out,
                   const quantized_arrays& out_t, stream_t stream);

}  // namespace binding
