// The calls that move bits, and the way to the files that hold the others.
#include <array>
#include <tilepose/tilepose.hpp>

#include "typed.hpp"

namespace binding {
namespace {

/// Calls visit(T{}) for a type of the array's size. Complex numbers may be aligned only as their parts are.
template <class Visit>
auto with_size_of(const array& data, Visit visit) {
  if (data.itemsize == 1) return visit(uint8_t{});
  if (data.itemsize == 2) return visit(std::uint16_t{});
  if (data.itemsize == 4) return visit(std::uint32_t{});
  if (data.itemsize == 8) return visit(std::array<std::uint32_t, 2>{});
  if (data.itemsize == 16) return visit(std::array<std::uint64_t, 2>{});
  throw unsupported_type("an element of " + data.dtype + " has " + std::to_string(data.itemsize) +
                         " bytes; transpose_in_place takes 1, 2, 4, 8 or 16");
}

template <class Void>
raw_view<Void> raw(const array& from) {
  return {from.data, from.itemsize, from.shape, from.strides};
}

}  // namespace

indices permuted_shape(const array& in, const indices& axes) {
  throw_if_failed(detail::check_extents("x", in.shape, in.itemsize));
  index_list resolved;
  throw_if_failed(detail::resolve_axes(axes, in.shape.size(), resolved));
  indices shape(resolved.begin(), resolved.end());
  for (std::int64_t& axis : shape) axis = in.shape[axis];
  return shape;
}

indices axes_between(const array& in, std::string_view layout_in, std::string_view layout_out) {
  index_list axes;
  throw_if_failed(detail::axes_between(layout_in, layout_out, in.shape.size(), axes));
  return {axes.begin(), axes.end()};
}

void permute(const array& in, const array& out, const indices& axes, const channel_work* channels,
             stream_handle stream) {
  const device_scope on(in.device);
  if (in.dtype != out.dtype || (channels != nullptr && channels->scale != nullptr)) {
    with_type<uint8_t, float16, bfloat16, float, double>(in.dtype, "cannot cast or normalise", [&](auto type) {
      convert_from<decltype(type)>(in, out, axes, channels, stream_of(stream));
    });
  } else if (channels != nullptr) {
    pad(in, out, axes, *channels, stream_of(stream));
  } else {
    throw_if_failed(tilepose::permute(raw<const void>(in), raw<void>(out), axes, stream_of(stream)));
  }
}

void copy_pieces(const std::vector<const array*>& sources, const std::vector<const array*>& targets,
                 stream_handle stream) {
  if (sources.empty()) return;
  const device_scope on(sources[0]->device);
  index_list axes;
  while (axes.size() < sources[0]->shape.size()) axes.push_back(static_cast<std::int64_t>(axes.size()));
  std::vector<permute_job<void>> jobs;
  jobs.reserve(sources.size());
  for (std::size_t i = 0; i < sources.size(); ++i)
    jobs.push_back({raw<const void>(*sources[i]), raw<void>(*targets.at(i)), axes});
  throw_if_failed(grouped_permute(jobs, stream_of(stream)));
}

void transpose_4bit(const array& in, const array& out, stream_handle stream) {
  const device_scope on(in.device);
  indices extents = in.as_matrices();
  extents.back() *= 2;
  throw_if_failed(batched_transpose_4bit(in.data, out.data, extents, stream_of(stream)));
}

std::size_t in_place_workspace_bytes(const array& data) {
  return with_size_of(
      data, [&](auto type) { return tilepose::in_place_workspace_bytes<decltype(type)>(data.as_matrices()); });
}

void transpose_in_place(const array& data, const array* workspace, stream_handle stream) {
  const device_scope on(data.device);
  throw_if_failed(with_size_of(data, [&](auto type) {
    return tilepose::transpose_in_place(data_of<decltype(type)>(&data), data.as_matrices(), data_of<void>(workspace),
                                        workspace != nullptr ? workspace->size() : 0, stream_of(stream));
  }));
}

void quantize_transpose(const array& in, const recipe_choice& recipe, const quantized_arrays& out,
                        const quantized_arrays& out_t, stream_handle stream) {
  const device_scope on(in.device);
  with_type<float16, bfloat16, float>(in.dtype, "cannot quantise", [&](auto type) {
    quantize_from<decltype(type)>(in, recipe, out, out_t, stream_of(stream));
  });
}

}  // namespace binding
