// From what every rank has said to one rank's plan, and running that plan's two steps.
#pragma once

#include <optional>

#include "tilepose/core/view_overlap.hpp"
#include "tilepose/device/piece_launcher.hpp"
#include "tilepose/distributed/cover.hpp"
#include "tilepose/distributed/routes.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// What one rank gives to set_up.
struct rank_request {
  index_list extents;
  std::int64_t element_bytes;
  distributed::box held, wanted;
};

struct rank_buffers {
  const void* in;
  void* out;
  void* workspace;
  std::size_t workspace_bytes;

  [[nodiscard]] unsigned char* at(buffer_name name, std::int64_t offset) const {
    const void* const start = name == buffer_name::in ? in : name == buffer_name::out ? out : workspace;
    return reinterpret_cast<unsigned char*>(address_of(start) + offset);
  }
  [[nodiscard]] operands of(const stored_piece& piece) const {
    return {at(piece.from, piece.in_offset), at(piece.to, piece.out_offset), nullptr};
  }
};

class rank_plan {
 public:
  rank_plan(const partition& held, const partition& wanted, int rank)
      : ways(held, wanted, rank), in_(view_of(held, rank)), out_(view_of(wanted, rank)) {}

  routes ways;

  [[nodiscard]] status check(const rank_buffers& on) const {
    const index_list needed{ways.workspace_bytes()}, dense{1};
    if (on.workspace_bytes < static_cast<std::size_t>(needed[0])) {
      return failure(status_code::shape_mismatch, "the workspace has %zu bytes, but this rank needs %lld",
                     on.workspace_bytes, printable(needed[0]));
    }
    const tensor_argument used[] = {{on.in, in_.element_bytes, 1, 1, &in_.extents, &in_.strides, "in"},
                                    {on.out, out_.element_bytes, 1, 1, &out_.extents, &out_.strides, "out"},
                                    {on.workspace, 1, 1, 1, &needed, &dense, "the workspace"}};
    for (const tensor_argument& one : used) {
      if (is_empty(*one.extents)) continue;
      if (status pointer = check_pointer(one.name, one.data, 1); !pointer.ok()) return pointer;
      for (const tensor_argument* other = used; other != &one; ++other) {
        if (is_empty(*other->extents) || !range_of(one).meets(range_of(*other))) continue;
        if (const char* const verdict = clash_between(one, *other)) {
          return failure(status_code::buffers_overlap, "%s %s %s (they are at %p and %p)", other->name, verdict,
                         one.name, other->data, one.data);
        }
      }
    }
    return {};
  }

 private:
  static raw_view<void> view_of(const partition& boxes, int rank) {
    raw_view<void> view(nullptr, boxes.element_bytes, {}, {});
    for (std::size_t k = 0; k < boxes.extents.size(); ++k) {
      view.extents.push_back(boxes.axes_of(rank)[k].extent());
      view.strides.push_back(boxes.axes_of(rank)[k].stride);
    }
    return view;
  }

  raw_view<void> in_, out_;  // without their pointers
};

inline status check_agreement(const rank_request& first, const rank_request& other, int rank) {
  if (other.element_bytes != first.element_bytes) {
    return failure(status_code::shape_mismatch,
                   "the ranks disagree: an element has %lld bytes on rank 0, and %lld on rank %d",
                   printable(first.element_bytes), printable(other.element_bytes), rank);
  }
  if (other.extents.size() != first.extents.size()) {
    return failure(status_code::shape_mismatch,
                   "the ranks disagree: the tensor has %zu axes on rank 0, and %zu on rank %d", first.extents.size(),
                   other.extents.size(), rank);
  }
  for (std::size_t k = 0; k < first.extents.size(); ++k) {
    if (other.extents[k] == first.extents[k]) continue;
    return failure(status_code::shape_mismatch,
                   "the ranks disagree: extents[%zu] is %lld on rank 0, and %lld on rank %d", k,
                   printable(first.extents[k]), printable(other.extents[k]), rank);
  }
  return {};
}

/// request_of(r) is the rank_request of rank r. Every rank makes the same checks on all of them, so all get the same
/// status.
template <class RequestOf>
status make_rank_plan(int ranks, int rank, RequestOf request_of, std::optional<rank_plan>& plan) {
  const rank_request first = request_of(0);
  if (status size = check_element_bytes("element_bytes", first.element_bytes); !size.ok()) return size;
  if (status extents = check_extents("extents", first.extents, first.element_bytes); !extents.ok()) return extents;
  if (!check_extents("extents", first.extents, 8 * first.element_bytes).ok())
    return failure(status_code::size_overflow, "these extents make a tensor of 2^60 bytes or more");
  if (first.extents.size() == 0)
    return failure(status_code::shape_mismatch, "extents is empty; for one element, give {1}");
  partition held(box_role::held, first.extents, first.element_bytes);
  partition wanted(box_role::wanted, first.extents, first.element_bytes);
  for (int r = 0; r < ranks; ++r) {
    const rank_request request = request_of(r);
    if (status same = check_agreement(first, request, r); !same.ok()) return same;
    if (status box = held.add(request.held); !box.ok()) return box;
    if (status box = wanted.add(request.wanted); !box.ok()) return box;
  }
  if (status cover = check_cover(held); !cover.ok()) return cover;
  if (status cover = check_cover(wanted); !cover.ok()) return cover;
  plan.emplace(held, wanted, rank);
  return {};
}

inline status launch_step(const std::vector<stored_piece>& pieces, const rank_buffers& on, const piece_tables& tables,
                          const call_options& options, kept_launches* kept) {
  const auto problem_of = [&](const stored_piece& piece) {
    move_problem problem(start_of(on.of(piece).in), 1, start_of(on.of(piece).out), 1);
    for (const move_axis& axis : piece.axes) problem.axes[problem.rank++] = axis;
    return problem;
  };
  piece_survey whole;
  for (const stored_piece& piece : pieces) {
    move_problem problem = problem_of(piece);
    whole.add(problem);
  }
  piece_launcher launcher(tables, whole, options, kept);
  for (const stored_piece& piece : pieces) {
    move_problem problem = problem_of(piece);
    if (status launched = launcher.add(problem, on.of(piece)); !launched.ok()) return launched;
  }
  return launcher.finish();
}

/// The buffers have been checked.
inline status run_step(const std::vector<stored_piece>& pieces, const rank_buffers& on, const piece_tables& tables,
                       const call_options& options) {
  if (pieces.empty()) return {};
  piece_key key(piece_key::caller::redistribution, options.planning);
  for (const stored_piece& piece : pieces) {
    key.add(address_of(on.of(piece).in), address_of(on.of(piece).out), piece.axes.size());
    for (const move_axis& axis : piece.axes) key.add(axis.extent, axis.in_stride, axis.out_stride);
  }
  return piece_memo::of_the_process().recall(
      key, tables, options, [&](kept_launches* kept) { return launch_step(pieces, on, tables, options, kept); });
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
