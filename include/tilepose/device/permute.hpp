// The host calls for any axis order. docs/host-api.md has the contract that all host calls share.
#pragma once

#include "tilepose/core/layout_names.hpp"
#include "tilepose/device/dispatch.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

template <class In, class Out, class Op = keep_bits>
auto permute_work(const Op& op = {}) {
  return work_for<std::remove_const_t<In>, Out, units::wider_too>(op);
}

template <class In, class Out>
status run_raw(const raw_view<In>& in, const raw_view<Out>& out, const index_list& axes, const call_options& options) {
  static_assert(!std::is_const_v<Out>, "tilepose: the output must not be const");
  if (status sizes = check_element_sizes(in.element_bytes, out.element_bytes); !sizes.ok()) return sizes;
  return run_permute(argument_of(in), argument_of(out), axes, work_for_raw<Out>(), options);
}

}  // namespace detail

/// Output axis i is input axis axes[i], as in NumPy. Both tensors are dense, and `extents` are the input's.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status permute(const In* in, Out* out, const index_list& extents, const index_list& axes, const Op& op,
               stream_t stream = nullptr) {
  return detail::run_permute(detail::argument_of(in, &extents), detail::argument_of(out), axes,
                             detail::permute_work<In, Out>(op), detail::call_options(stream));
}

template <class T>
status permute(const detail::same_as<T>* in, T* out, const index_list& extents, const index_list& axes,
               stream_t stream = nullptr) {
  return detail::run_permute(detail::argument_of(in, &extents), detail::argument_of(out), axes,
                             detail::permute_work<T, T>(), detail::call_options(stream));
}

/// The same between strided views. Bytes between the output's elements stay untouched.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status permute(const tensor_view<In>& in, const tensor_view<Out>& out, const index_list& axes, const Op& op,
               stream_t stream = nullptr) {
  return detail::run_permute(detail::argument_of(in), detail::argument_of(out), axes, detail::permute_work<In, Out>(op),
                             detail::call_options(stream));
}

template <class In, class Out>
status permute(const tensor_view<In>& in, const tensor_view<Out>& out, const index_list& axes,
               stream_t stream = nullptr) {
  return detail::run_permute(detail::argument_of(in), detail::argument_of(out), axes, detail::permute_work<In, Out>(),
                             detail::call_options(stream));
}

/// The same for elements whose size is known only at run time.
template <class In, class Out>
status permute(const raw_view<In>& in, const raw_view<Out>& out, const index_list& axes, stream_t stream = nullptr) {
  return detail::run_raw(in, out, axes, detail::call_options(stream));
}

/// The layouts are two orders of the same letters, in either case. `extents` are in the input's order.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status convert_layout(const In* in, Out* out, const index_list& extents, std::string_view layout_in,
                      std::string_view layout_out, const Op& op, stream_t stream = nullptr) {
  index_list axes;
  if (status names = detail::axes_between(layout_in, layout_out, extents.size(), axes); !names.ok()) return names;
  return permute(in, out, extents, axes, op, stream);
}

template <class T>
status convert_layout(const detail::same_as<T>* in, T* out, const index_list& extents, std::string_view layout_in,
                      std::string_view layout_out, stream_t stream = nullptr) {
  return convert_layout(in, out, extents, layout_in, layout_out, detail::keep_bits{}, stream);
}

TILEPOSE_DETAIL_COMPACT_END
