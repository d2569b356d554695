#include "reference.hpp"

#include <cstring>

#include "conversion.hpp"

namespace transpose_example {
namespace {

// Counts through the output's units, and knows where in the input each comes from.
class output_cursor {
 public:
  output_cursor(const stored_move& move, std::int64_t first_unit) {
    for (auto axis = move.axes.rbegin(); axis != move.axes.rend(); ++axis) {
      std::int64_t stride = 1;
      for (std::size_t inner = *axis + 1; inner < move.extents.size(); ++inner) stride *= move.extents[inner];
      if (*axis == move.indexed_axis) indexed_ = digits_.size();
      const std::int64_t extent = *axis == move.indexed_axis ? move.padded_extent : move.extents[*axis];
      digits_.push_back({first_unit % extent, extent, stride});
      source_ += first_unit % extent * stride;
      first_unit /= extent;
    }
  }

  [[nodiscard]] std::int64_t source() const { return source_; }
  [[nodiscard]] std::int64_t channel() const { return digits_[indexed_].index; }

  void advance() {
    for (digit& each : digits_) {
      source_ += each.stride;
      if (++each.index < each.extent) return;
      source_ -= each.extent * each.stride;
      each.index = 0;
    }
  }

 private:
  struct digit {
    std::int64_t index, extent, stride;
  };
  std::vector<digit> digits_;  // the output's fastest axis first
  std::size_t indexed_ = 0;
  std::int64_t source_ = 0;
};

template <class In, class Out, class Convert>
void gather(const stored_move& move, const char* input, std::int64_t offset, std::int64_t bytes, char* chunk,
            const Convert& convert) {
  output_cursor at(move, offset / move.unit_bytes);
  for (char* to = chunk; to != chunk + bytes; to += sizeof(Out), at.advance()) {
    Out out{};  // padding
    if (at.channel() < move.extents[move.indexed_axis]) {
      In in;
      std::memcpy(&in, input + at.source() * sizeof(In), sizeof(In));
      out = convert(in, at.channel());
    }
    std::memcpy(to, &out, sizeof(Out));
  }
}

}  // namespace

void reference_chunk(const problem& p, const stored_move& move, const char* input, std::int64_t offset,
                     std::int64_t bytes, char* chunk) {
  if (!p.converts) {
    return with_unit(move.unit_bytes, [&](auto zero) {
      using Unit = decltype(zero);
      gather<Unit, Unit>(move, input, offset, bytes, chunk, [](Unit in, std::int64_t) { return in; });
    });
  }
  const int axis = move.indexed_axis;
  const float* scale = move.scale.empty() ? nullptr : move.scale.data();
  with_bits(p.type, p.out_type, [&](auto in, auto out) {
    using In = decltype(in);
    using Out = decltype(out);
    const conversion<In, Out> convert{axis, p.type.format, p.out_type.format, {axis, scale, move.bias.data()}};
    gather<In, Out>(move, input, offset, bytes, chunk, convert);
  });
}

}  // namespace transpose_example
