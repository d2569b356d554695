// Casts from the type INPUT, with or without normalising and padding.
#include <tilepose/tilepose.hpp>

#include "typed.hpp"

namespace binding {

/// Only casts if it has no scale, so that padding takes one set of kernels for both.
template <class Out>
struct normalize_if_given {
  int axis;
  normalize_to<Out> normalize;

  template <class In>
  TILEPOSE_HOST_DEVICE Out operator()(In x, std::int64_t index) const {
    return normalize.scale != nullptr ? normalize(x, index) : cast_to<Out>{}(x);
  }
};

template <class In>
void convert_from(const array& in, const array& out, const indices& axes, const channel_work* channels,
                  stream_t stream) {
  const auto run = [&](auto type, const auto& op) {
    throw_if_failed(tilepose::permute(typed_view<const In>(in), typed_view<decltype(type)>(out), axes, op, stream));
  };
  const auto cast = [&](auto type) {
    if constexpr (!std::is_same_v<decltype(type), In>) run(type, cast_to<decltype(type)>{});
  };
  const std::string refusal = "cannot cast " + in.dtype + " to";

  if constexpr (std::is_same_v<In, double>) {
    if (channels != nullptr) throw unsupported_type("float64 cannot be normalised, or padded while it is cast");
    with_type<float>(out.dtype, refusal, cast);
  } else if (channels != nullptr) {
    with_type<float16, bfloat16, float>(out.dtype, "with normalising or padding, " + refusal, [&](auto type) {
      using Out = decltype(type);
      const int axis = channels->axis;
      const normalize_to<Out> normalize{axis, data_of<float>(channels->scale), data_of<float>(channels->bias)};
      const std::int64_t extent = extent_after(out, axes, axis);
      if (channels->scale != nullptr && extent == in.shape[axis]) return run(type, normalize);
      run(type, padded(axis, extent, cast_to<Out>{}(channels->fill), normalize_if_given<Out>{axis, normalize}));
    });
  } else if constexpr (std::is_same_v<In, uint8_t>) {
    with_type<float16, bfloat16, float>(out.dtype, refusal, cast);
  } else if constexpr (std::is_same_v<In, float>) {
    with_type<float8_e4m3, float8_e5m2, float16, bfloat16, float, double>(out.dtype, refusal, cast);
  } else {
    with_type<float8_e4m3, float8_e5m2, float16, bfloat16, float>(out.dtype, refusal, cast);
  }
}

template void convert_from<INPUT>(const array&, const array&, const indices&, const channel_work*, stream_t);

}  // namespace binding
