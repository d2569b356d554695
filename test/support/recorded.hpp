// Runs host calls under the current conditions. For files that are compiled for the platform.
#pragma once

#include <functional>

#include "support/calls.hpp"
#include "tilepose/tilepose.hpp"

namespace support {

namespace detail = tilepose::detail;
using call_with_options = std::function<tilepose::status(const detail::call_options&)>;

/// Two forms of one call. The second describes the launches. It also makes them if the conditions change an option,
/// and otherwise the public call does.
outcome recorded(const std::function<tilepose::status(tilepose::stream_t)>& public_call,
                 const call_with_options& with_options);

template <class T>
tilepose::tensor_view<T> typed(const view& erased) {
  return {static_cast<T*>(erased.data), erased.extents, erased.strides};
}

/// The calls from In to Out. Each takes one operation or none.
template <class In, class Out>
struct typed_calls {
  using stream_t = tilepose::stream_t;
  using options = detail::call_options;

  static const In* input(const void* in) { return static_cast<const In*>(in); }
  static Out* output(void* out) { return static_cast<Out*>(out); }

  template <class... Op>
  static outcome batched_transpose(const void* in, void* out, const tilepose::index_list& extents, const Op&... op) {
    return recorded(
        [&](stream_t on) { return tilepose::batched_transpose(input(in), output(out), extents, op..., on); },
        [&](const options& how) {
          return detail::run_batched_transpose(detail::argument_of(input(in), &extents),
                                               detail::argument_of(output(out)), detail::transpose_work<In, Out>(op...),
                                               how);
        });
  }

  template <class... Op>
  static outcome permute_dense(const void* in, void* out, const indices& extents, const indices& axes,
                               const Op&... op) {
    return recorded([&](stream_t on) { return tilepose::permute(input(in), output(out), extents, axes, op..., on); },
                    [&](const options& how) { return run_dense(in, out, extents, axes, how, op...); });
  }

  template <class... Op>
  static outcome convert_layout(const void* in, void* out, const indices& extents, std::string_view from,
                                std::string_view to, const Op&... op) {
    return recorded(
        [&](stream_t on) { return tilepose::convert_layout(input(in), output(out), extents, from, to, op..., on); },
        [&](const options& how) {
          tilepose::index_list axes;
          const tilepose::status names = detail::axes_between(from, to, extents.size(), axes);
          return names.ok() ? run_dense(in, out, extents, axes, how, op...) : names;
        });
  }

  template <class... Op>
  static outcome permute(const view& in, const view& out, const indices& axes, const Op&... op) {
    const auto from = typed<const In>(in);
    const auto to = typed<Out>(out);
    return recorded([&](stream_t on) { return tilepose::permute(from, to, axes, op..., on); },
                    [&](const options& how) {
                      return detail::run_permute(detail::argument_of(from), detail::argument_of(to), axes,
                                                 detail::permute_work<In, Out>(op...), how);
                    });
  }

  template <class... Op>
  static outcome to_blocked(const void* in, void* out, const indices& extents, std::int64_t block, Out fill,
                            const Op&... op) {
    return recorded(
        [&](stream_t on) {
          return tilepose::convert_to_blocked(input(in), output(out), extents, block, fill, op..., on);
        },
        [&](const options& how) {
          return detail::run_to_blocked(input(in), output(out), extents, block, fill, or_bits(op...), how);
        });
  }

  template <class... Op>
  static outcome from_blocked(const void* in, void* out, const indices& extents, std::int64_t block, const Op&... op) {
    return recorded(
        [&](stream_t on) { return tilepose::convert_from_blocked(input(in), output(out), extents, block, op..., on); },
        [&](const options& how) {
          return detail::run_from_blocked(input(in), output(out), extents, block, or_bits(op...), how);
        });
  }

 private:
  template <class Op = detail::keep_bits>
  static Op or_bits(const Op& op = {}) {
    return op;
  }

  template <class... Op>
  static tilepose::status run_dense(const void* in, void* out, const tilepose::index_list& extents,
                                    const tilepose::index_list& axes, const options& how, const Op&... op) {
    return detail::run_permute(detail::argument_of(input(in), &extents), detail::argument_of(output(out)), axes,
                               detail::permute_work<In, Out>(op...), how);
  }
};

}  // namespace support
