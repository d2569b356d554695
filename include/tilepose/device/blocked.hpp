// The host calls between NCHW and the blocked layout NC/xHWx, which is [n][ceil(c / x)][h][w][x].
#pragma once

#include "tilepose/device/batched_transpose.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

enum class blocking { to_blocks, from_blocks };

/// NCHW and its blocked form, for extents that are not empty. The whole blocks are one move. The last, partial block
/// is another, which is padded on the way to blocks.
struct blocked_shape {
  blocked_shape(const index_list& extents, std::int64_t lanes)
      : images(extents[0]), channels(extents[1]), block(lanes), blocks((channels - 1) / block + 1) {
    for (std::size_t i = 2; i < extents.size(); ++i) pixels *= extents[i];
  }

  std::int64_t images, channels, block, blocks;
  std::int64_t pixels = 1;

  /// The move of `count` blocks from block `first` on, which have `lanes` channels each.
  [[nodiscard]] move_problem part(const tensor_argument& in, const tensor_argument& out, blocking direction,
                                  bool indexed, std::int64_t first, std::int64_t count, std::int64_t lanes) const {
    const bool to_blocks = direction == blocking::to_blocks;
    const std::int64_t block_stride = block * pixels;
    move_problem problem(
        start_of(in.data) + first * block_stride * in.element_bytes, static_cast<int>(in.element_bytes),
        start_of(out.data) + first * block_stride * out.element_bytes, static_cast<int>(out.element_bytes));
    const auto add = [&](std::int64_t extent, std::int64_t in_extent, std::int64_t plain_stride,
                         std::int64_t blocked_stride, std::int64_t channel_step) {
      problem.add({extent, in_extent, (to_blocks ? plain_stride : blocked_stride) * in.element_bytes,
                   (to_blocks ? blocked_stride : plain_stride) * out.element_bytes, indexed ? channel_step : 0});
    };
    add(to_blocks ? block : lanes, lanes, pixels, 1, 1);
    add(pixels, pixels, 1, block, 0);
    add(count, count, block_stride, block_stride, block);
    add(images, images, channels * pixels, blocks * block_stride, 0);
    problem.index_origin = first * block;
    return problem;
  }
};

/// The arguments that only a blocked layout has.
inline status check_blocking(const tensor_argument& in, std::int64_t block, const axis_argument& indexed) {
  const auto rank = static_cast<std::int64_t>(in.extents->size());
  if (status extents = check_extents("extents", *in.extents, in.element_bytes); !extents.ok()) return extents;
  if (rank < 2) {
    return failure(status_code::shape_mismatch, "extents has %lld values; it needs at least {n, c}", printable(rank));
  }
  if (block < 1) {
    return failure(block < 0 ? status_code::negative_extent : status_code::shape_mismatch,
                   "block is %lld; it must be at least 1", printable(block));
  }
  if (!indexed.given || indexed.axis == 1 || indexed.axis == 1 - rank) return {};
  return failure(status_code::invalid_axes,
                 "the operation's axis is %lld; a blocked layout allows only the channels, 1", printable(indexed.axis));
}

/// To the validator, the call is a flat copy between the two buffers, padded to the length of the blocked one.
inline status check_blocked_buffers(tensor_argument in, tensor_argument out, const blocked_shape& shape,
                                    blocking direction) {
  tensor_argument& plain = direction == blocking::to_blocks ? in : out;
  tensor_argument& blocked = direction == blocking::to_blocks ? out : in;
  const index_list extents{shape.images, shape.blocks, shape.pixels, shape.block};
  const std::int64_t widest = greater(in.element_bytes, out.element_bytes);
  if (status size = check_extents("the blocked extents", extents, widest); !size.ok()) return size;
  const index_list plain_length{shape.images * shape.channels * shape.pixels};
  const std::int64_t blocked_length = shape.images * shape.blocks * shape.pixels * shape.block;
  in.name = "in";
  out.name = "out";
  plain.extents = &plain_length;
  blocked.extents = nullptr;
  return checked_request(plain, blocked, {0}, {{}, {true, 0}, blocked_length}).verdict();
}

/// `tail_work` is `work`, with the padding if there is any.
inline status run_blocked(const tensor_argument& in, const tensor_argument& out, std::int64_t block, blocking direction,
                          const element_work& work, const element_work& tail_work, const call_options& options) {
  if (status given = check_blocking(in, block, work.axes.indexed); !given.ok() || is_empty(*in.extents)) return given;
  const blocked_shape shape(*in.extents, block);
  if (status buffers = check_blocked_buffers(in, out, shape, direction); !buffers.ok()) return buffers;
  if (status operation = check_operation(work); !operation.ok()) return operation;
  const auto run = [&](const element_work& how, std::int64_t first, std::int64_t count, std::int64_t lanes) {
    if (count == 0 || lanes == 0) return status();
    move_problem problem = shape.part(in, out, direction, work.axes.indexed.given, first, count, lanes);
    simplify(problem, how.kernels);
    return run_problem(problem, how.kernels, {in.data, const_cast<void*>(out.data), how.hook}, options);
  };
  const std::int64_t whole_blocks = shape.channels / block;
  if (status body = run(work, 0, whole_blocks, block); !body.ok()) return body;
  return run(tail_work, whole_blocks, 1, shape.channels % block);
}

template <class In, class Out, class Op>
auto blocked_work(const Op& op) {
  static_assert(!is_padding<Op>,
                "tilepose: a blocked layout does its own padding; pass the operation without padded()");
  return transpose_work<In, Out>(op);
}

template <class In, class Out, class Op>
status run_to_blocked(const In* in, Out* out, const index_list& extents, std::int64_t block, const Out& fill,
                      const Op& op, const call_options& options) {
  const auto work = blocked_work<In, Out>(op);
  return run_blocked(argument_of(in, &extents), argument_of(out), block, blocking::to_blocks, work,
                     transpose_work<In, Out>(padding<Out, Op>{1, block, fill, op}), options);
}

template <class In, class Out, class Op>
status run_from_blocked(const In* in, Out* out, const index_list& extents, std::int64_t block, const Op& op,
                        const call_options& options) {
  const auto work = blocked_work<In, Out>(op);
  return run_blocked(argument_of(in, &extents), argument_of(out), block, blocking::from_blocks, work, work, options);
}

}  // namespace detail

/// `extents` are {n, c} and any spatial axes. Channels past c in the last block are `fill`. An operation's axis, if it
/// has one, is the channels'.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status convert_to_blocked(const In* in, Out* out, const index_list& extents, std::int64_t block,
                          const detail::same_as<Out>& fill, const Op& op, stream_t stream = nullptr) {
  return detail::run_to_blocked(in, out, extents, block, fill, op, detail::call_options(stream));
}

template <class T>
status convert_to_blocked(const detail::same_as<T>* in, T* out, const index_list& extents, std::int64_t block,
                          const detail::same_as<T>& fill, stream_t stream = nullptr) {
  return convert_to_blocked(in, out, extents, block, fill, detail::keep_bits{}, stream);
}

/// `extents` are those of the NCHW output.
template <class In, class Out, class Op, detail::if_operation<Op> = 0>
status convert_from_blocked(const In* in, Out* out, const index_list& extents, std::int64_t block, const Op& op,
                            stream_t stream = nullptr) {
  return detail::run_from_blocked(in, out, extents, block, op, detail::call_options(stream));
}

template <class T>
status convert_from_blocked(const detail::same_as<T>* in, T* out, const index_list& extents, std::int64_t block,
                            stream_t stream = nullptr) {
  return convert_from_blocked(in, out, extents, block, detail::keep_bits{}, stream);
}

TILEPOSE_NAMESPACE_END
