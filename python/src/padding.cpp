// Padding that leaves the other elements as they are. Types of one size share their kernels.
#include <cstring>
#include <tilepose/tilepose.hpp>

#include "typed.hpp"

namespace binding {

void pad(const array& in, const array& out, const indices& axes, const channel_work& channels, stream_t stream) {
  with_type<uint8_t, int8_t, float8_e4m3, float8_e5m2, float8_e4m3_fnuz, float8_e5m2_fnuz, float16, bfloat16, float,
            double>(in.dtype, "cannot pad", [&](auto type) {
    using bits = detail::unit<sizeof type>;
    const auto number = cast_to<decltype(type)>{}(channels.fill);
    bits fill{};
    std::memcpy(&fill, &number, sizeof fill);
    throw_if_failed(tilepose::permute(typed_view<const bits>(in), typed_view<bits>(out), axes,
                                      padded(channels.axis, extent_after(out, axes, channels.axis), fill), stream));
  });
}

}  // namespace binding
