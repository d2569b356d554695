// One rank's side of moving a tensor from the boxes that the ranks hold to those that they want:
//
//     in --- pack ---> send buffer --- any engine ---> receive buffer --- unpack ---> out
//      `------------------------------ the rank's own share --------------------------^
#pragma once

#include "tilepose/distributed/rank_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace distributed {

/// Set it up once, and run it on any buffers. `in` is the memory of the held box, and `out` that of the wanted one.
/// The members that launch kernels are templates only so that files which do not call them compile no kernel.
class redistribution {
 public:
  /// From every rank's boxes, with no communication. Ranks that give the same arguments get the same status.
  status set_up(const index_list& extents, std::int64_t element_bytes, const std::vector<box>& held,
                const std::vector<box>& wanted, int rank) {
    plan_.reset();
    if (held.size() != wanted.size() || held.size() > INT32_MAX || rank < 0 ||
        static_cast<std::size_t>(rank) >= held.size()) {
      return detail::failure(status_code::shape_mismatch,
                             "rank is %d, held has %zu boxes and wanted has %zu; each needs one for every rank", rank,
                             held.size(), wanted.size());
    }
    const auto request_of = [&](int r) { return detail::rank_request{extents, element_bytes, held[r], wanted[r]}; };
    return detail::make_rank_plan(static_cast<int>(held.size()), rank, request_of, plan_);
  }

  /// Device memory of any alignment, but 256 bytes are best. It is 0 if both steps are skipped.
  [[nodiscard]] std::size_t workspace_bytes() const { return plan_ ? plan_->ways.workspace_bytes() : 0; }

  template <class Void = void>
  status pack(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) const {
    return step(&detail::routes::sent, {in, out, workspace, bytes}, detail::tables_for_pieces<Void>(), stream);
  }

  template <class Void = void>
  status unpack(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) const {
    return step(&detail::routes::received, {in, out, workspace, bytes}, detail::tables_for_pieces<Void>(), stream);
  }

  // Between the two, an engine carries send_counts()[r] bytes from send_buffer() + send_offsets()[r] to each rank r,
  // and receives likewise. A rank's count for itself is 0. Where a step is skipped, its buffer is the tensor itself.
  [[nodiscard]] const void* send_buffer(const void* in, const void* workspace) const {
    return sent().is_in_order ? in : workspace;
  }
  [[nodiscard]] void* receive_buffer(void* out, void* workspace) const {
    return received().is_in_order ? out : static_cast<unsigned char*>(workspace) + plan_->ways.received_start;
  }
  [[nodiscard]] const std::vector<std::int64_t>& send_counts() const { return sent().counts; }
  [[nodiscard]] const std::vector<std::int64_t>& send_offsets() const { return sent().offsets; }
  [[nodiscard]] const std::vector<std::int64_t>& receive_counts() const { return received().counts; }
  [[nodiscard]] const std::vector<std::int64_t>& receive_offsets() const { return received().offsets; }

 private:
  friend class mpi_redistribution;
  friend class nccl_redistribution;

  [[nodiscard]] const detail::message_list& sent() const { return plan_ ? plan_->ways.sent : no_messages_; }
  [[nodiscard]] const detail::message_list& received() const { return plan_ ? plan_->ways.received : no_messages_; }

  static status not_set_up() { return detail::failure(status_code::shape_mismatch, "set_up has not succeeded"); }
  [[nodiscard]] status check(const detail::rank_buffers& on) const { return plan_ ? plan_->check(on) : not_set_up(); }

  status step(detail::message_list detail::routes::* messages, const detail::rank_buffers& on,
              const detail::piece_tables& tables, stream_t stream) const {
    if (status checked = check(on); !checked.ok()) return checked;
    return detail::run_step((plan_->ways.*messages).pieces, on, tables, detail::call_options(stream));
  }

  std::optional<detail::rank_plan> plan_;
  detail::message_list no_messages_;
};

}  // namespace distributed
TILEPOSE_DETAIL_COMPACT_END
