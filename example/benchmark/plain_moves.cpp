#include <memory>

#include "typed_permute.hpp"

namespace tile_benchmark {
namespace {

template <class T>
call batched_transpose_as(const batched_shape& shape, const operands& on) {
  const auto* in = static_cast<const T*>(on.in);
  auto* out = static_cast<T*>(on.out);
  return [=] {
    const tilepose::index_list extents{shape.batch, shape.rows, shape.cols};
    throw_if_failed(on.options == nullptr
                        ? tilepose::batched_transpose(in, out, extents, on.stream)
                        : detail::run_batched_transpose(detail::argument_of(in, &extents), detail::argument_of(out),
                                                        detail::transpose_work<T, T>(), *on.options));
  };
}

template <class T>
call in_place_as(const batched_shape& shape, const operands& on) {
  const tilepose::index_list extents{shape.batch, shape.rows, shape.cols};
  const auto room = std::make_shared<tilepose::device_buffer<char>>(tilepose::in_place_workspace_bytes<T>(extents));
  return [=] {
    throw_if_failed(on.options == nullptr ? tilepose::transpose_in_place(static_cast<T*>(on.out), extents, room->data(),
                                                                         room->size(), on.stream)
                                          : detail::run_in_place(on.out, extents, room->data(), room->size(),
                                                                 detail::in_place_kernels_for<T>(), *on.options));
  };
}

template <class Void>
tilepose::raw_view<Void> raw_view_of(Void* data, side layout) {
  for (std::int64_t& stride : layout.strides) stride *= layout.element_bytes;
  using byte = std::conditional_t<std::is_const_v<Void>, const std::uint8_t, std::uint8_t>;
  return {static_cast<byte*>(data) + (layout.first * layout.element_bytes), layout.element_bytes, layout.extents,
          layout.strides};
}

}  // namespace

call permute_call(const bench_case& c, const operands& on) {
  return with_element_type(element_bytes(c.dtype),
                           [&](auto element) { return typed_permute<decltype(element), decltype(element)>(c, on); });
}

call raw_call(const bench_case& c, const operands& on) {
  return [=, in = raw_view_of(on.in, input_of(c)), out = raw_view_of(on.out, output_of(c))] {
    throw_if_failed(on.options == nullptr ? tilepose::permute(in, out, c.perm, on.stream)
                                          : detail::run_raw(in, out, c.perm, *on.options));
  };
}

call in_place_call(const bench_case& c, const operands& on) {
  return with_element_type(element_bytes(c.dtype),
                           [&](auto element) { return in_place_as<decltype(element)>(*as_batched_transpose(c), on); });
}

call batched_transpose_call(const batched_shape& shape, int element_bytes, const operands& on) {
  return with_element_type(element_bytes,
                           [&](auto element) { return batched_transpose_as<decltype(element)>(shape, on); });
}

}  // namespace tile_benchmark
