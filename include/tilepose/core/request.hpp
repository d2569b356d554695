// The one validator: a host call's arguments with their types erased, and the checks that make a move_problem of them.
#pragma once

#include "tilepose/core/bits.hpp"
#include "tilepose/core/overlap.hpp"
#include "tilepose/core/raw_view.hpp"
#include "tilepose/core/tensor_view.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct tensor_argument {
  const void* data;
  std::int64_t element_bytes;
  std::size_t alignment;
  std::int64_t stride_bytes;   // what a stride of 1 means
  const index_list* extents;   // null on an output whose shape follows from the input's
  const index_list* strides;   // null on a dense tensor
  const char* name = nullptr;  // for messages about its memory, if that is not "in" or "out" as usual
};

template <class T>
tensor_argument argument_of(const T* data, const index_list* extents = nullptr, const index_list* strides = nullptr) {
  static_assert(moves_as_bits<T>, "tilepose: the element type must be trivially copyable");
  return {data, sizeof(T), alignof(T), sizeof(T), extents, strides};
}

template <class T>
tensor_argument argument_of(const tensor_view<T>& view) {
  return argument_of(view.data, &view.extents, &view.strides);
}

template <class Void>
tensor_argument argument_of(const raw_view<Void>& view) {
  return {view.data, view.element_bytes, 1, 1, &view.extents, &view.strides};
}

/// An input axis that an operation names, if `given`.
struct axis_argument {
  bool given = false;
  std::int64_t axis = 0;
};

struct operation_axes {
  axis_argument indexed;
  axis_argument padded;
  std::int64_t padded_extent = 0;
};

/// The lists that `in` and `out` point to must outlive this.
class checked_request {
 public:
  checked_request(const tensor_argument& in, const tensor_argument& out, const index_list& axes,
                  const operation_axes& operation = {})
      : problem(start_of(in.data), static_cast<int>(in.element_bytes), start_of(out.data),
                static_cast<int>(out.element_bytes)),
        in_(in),
        out_(out),
        operation_(operation),
        verdict_(check(axes)) {}

  [[nodiscard]] const status& verdict() const { return verdict_; }

  /// False if the arguments are bad or the output is empty. Otherwise `problem` is set.
  [[nodiscard]] bool has_work() const { return verdict_.ok() && !is_empty(out_extents_); }

  move_problem problem;

 private:
  status check(const index_list& axes) {
    if (status shapes = check_shapes(axes); !shapes.ok()) return shapes;
    if (is_empty(out_extents_)) return {};
    const index_list& in_strides = in_.strides != nullptr ? *in_.strides : dense_strides(*in_.extents, dense_in_);
    const index_list& out_strides = out_.strides != nullptr ? *out_.strides : dense_strides(out_extents_, dense_out_);
    const bool reads = !is_empty(*in_.extents);  // padding alone needs no input
    if (reads) {
      if (status input = check_memory("in", in_, *in_.extents, in_strides); !input.ok()) return input;
    }
    if (status output = check_memory("out", out_, out_extents_, out_strides); !output.ok()) return output;
    for (std::size_t i = axes_.size(); i-- > 0;) {
      const std::int64_t axis = axes_[i];
      const std::int64_t in_extent = (*in_.extents)[axis];
      // The stride of an axis with one element is never used, and may be anything.
      problem.add({out_extents_[i], in_extent, reads && in_extent > 1 ? in_strides[axis] * in_.stride_bytes : 0,
                   out_extents_[i] > 1 ? out_strides[i] * out_.stride_bytes : 0,
                   operation_.indexed.given && operation_.indexed.axis == axis ? 1 : 0});
    }
    if (status distinct = check_output_is_distinct(problem, out_.stride_bytes); !distinct.ok()) return distinct;
    return check_buffers_are_apart(problem, in_.data, out_.data);
  }

  static status check_shape(const char* extents_name, const char* name, const tensor_argument& tensor) {
    if (status extents = check_extents(extents_name, *tensor.extents, tensor.element_bytes); !extents.ok())
      return extents;
    if (tensor.strides == nullptr || tensor.strides->size() == tensor.extents->size()) return {};
    return failure(status_code::shape_mismatch, "%s.strides has %zu values, but %s has %zu", name,
                   tensor.strides->size(), extents_name, tensor.extents->size());
  }

  static status check_memory(const char* usual_name, const tensor_argument& tensor, const index_list& extents,
                             const index_list& strides) {
    const char* name = tensor.name != nullptr ? tensor.name : usual_name;
    if (status pointer = check_pointer(name, tensor.data, tensor.alignment); !pointer.ok()) return pointer;
    return check_reach(name, extents, strides, tensor.element_bytes, tensor.stride_bytes);
  }

  status check_shapes(const index_list& axes) {
    const std::size_t rank = in_.extents->size();
    axis_argument& padded = operation_.padded;
    if (status input = check_shape(in_.strides != nullptr ? "in.extents" : "extents", "in", in_); !input.ok())
      return input;
    if (status order = resolve_axes(axes, rank, axes_); !order.ok()) return order;
    if (operation_.indexed.given) {
      if (status axis = resolve_axis("the operation's axis", operation_.indexed.axis, rank); !axis.ok()) return axis;
    }
    if (padded.given) {
      if (status axis = resolve_axis("the padded axis", padded.axis, rank); !axis.ok()) return axis;
      if (status extent = check_padded_extent(); !extent.ok()) return extent;
    }
    for (const std::int64_t axis : axes_) {
      out_extents_.push_back(padded.given && padded.axis == axis ? operation_.padded_extent : (*in_.extents)[axis]);
    }
    if (out_.extents == nullptr) return check_extents("the output's extents", out_extents_, out_.element_bytes);
    if (status output = check_shape("out.extents", "out", out_); !output.ok()) return output;
    return check_output_extents();
  }

  [[nodiscard]] status check_padded_extent() const {
    const std::int64_t axis = operation_.padded.axis;
    const std::int64_t extent = operation_.padded_extent;
    if (extent >= (*in_.extents)[axis]) return {};
    return failure(extent < 0 ? status_code::negative_extent : status_code::shape_mismatch,
                   "the padded extent is %lld, but axis %lld of the input already has %lld", printable(extent),
                   printable(axis), printable((*in_.extents)[axis]));
  }

  [[nodiscard]] status check_output_extents() const {
    const index_list& given = *out_.extents;
    if (given.size() != axes_.size()) {
      return failure(status_code::shape_mismatch, "out.extents has rank %zu, but in.extents has rank %zu", given.size(),
                     axes_.size());
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (given[i] == out_extents_[i]) continue;
      return failure(status_code::shape_mismatch, "out.extents[%zu] is %lld, but input axis %lld gives it %lld", i,
                     printable(given[i]), printable(axes_[i]), printable(out_extents_[i]));
    }
    return {};
  }

  tensor_argument in_;
  tensor_argument out_;
  operation_axes operation_;
  index_list axes_;
  index_list out_extents_;
  index_list dense_in_;
  index_list dense_out_;
  status verdict_;  // last, since check() uses all the others
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
