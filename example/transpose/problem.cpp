#include "problem.hpp"

#include <algorithm>

#include "bad_input.hpp"
#include "stored_move.hpp"

namespace transpose_example {
namespace {

bool has_size_flags(const options& flags) { return flags.n || flags.c || flags.h || flags.w; }

void choose_shape(problem& p, const options& flags, const std::optional<npy_header>& file) {
  if (file) {
    p.shape = file->shape;
    p.fortran_order = file->fortran_order;
    p.source = "-in=" + flags.in_path;
    if (flags.shape || has_size_flags(flags)) p.notes.emplace_back("the shape comes from -in, not from the size flags");
    return;
  }
  if (flags.shape) {
    if (has_size_flags(flags)) throw bad_input("-shape and -N, -C, -H or -W both give sizes: expected only one kind");
    p.shape = *flags.shape;
    p.source = "-shape=" + join(p.shape, ",");
    return;
  }
  const std::optional<std::int64_t> given[] = {flags.n, flags.c, flags.h, flags.w};
  const std::int64_t defaults[] = {2, 64, 1, 64};
  const std::string letters = "NCHW";
  for (const char letter : p.layout_in) {
    const std::size_t i = letters.find(letter);
    if (i == std::string::npos) {
      throw bad_input("-layout_in=" + p.layout_in + ": expected the letters N, C, H and W, or sizes from -shape");
    }
    p.shape.push_back(given[i].value_or(defaults[i]));
    p.source += (p.source.empty() ? "-" : " -") + std::string(1, letter) + "=" + std::to_string(p.shape.back());
  }
  for (std::size_t i = 0; i < letters.size(); ++i) {
    if (given[i].value_or(1) != 1 && p.layout_in.find(letters[i]) == std::string::npos) {
      throw bad_input("-" + letters.substr(i, 1) + ": expected such an axis in -layout_in=" + p.layout_in);
    }
  }
}

void check_layout_rank(const problem& p) {
  if (p.layout_in.size() == p.shape.size()) return;
  throw bad_input(p.source + " has " + std::to_string(p.shape.size()) + " axes and -layout_in=" + p.layout_in +
                  " names " + std::to_string(p.layout_in.size()) + ": expected a letter for each axis, or -perm");
}

void order_by_layouts(problem& p, const options& flags) {
  p.layout_out = flags.layout_out.value_or("NHWC");
  if (!std::is_permutation(p.layout_in.begin(), p.layout_in.end(), p.layout_out.begin(), p.layout_out.end())) {
    throw bad_input("-layout_out=" + p.layout_out + ": expected an order of the letters of -layout_in=" + p.layout_in);
  }
  check_layout_rank(p);
  for (const char letter : p.layout_out) p.perm.push_back(static_cast<std::int64_t>(p.layout_in.find(letter)));
}

void order_by_perm(problem& p, const options& flags) {
  const auto rank = static_cast<std::int64_t>(p.shape.size());
  for (const std::int64_t axis : *flags.perm) p.perm.push_back(axis < 0 ? axis + rank : axis);
  bool complete = p.perm.size() == p.shape.size();
  for (std::int64_t axis = 0; axis < rank; ++axis) complete &= std::count(p.perm.begin(), p.perm.end(), axis) == 1;
  if (!complete) {
    throw bad_input("-perm=" + join(*flags.perm, ",") + ": expected each of the " + std::to_string(rank) + " axes of " +
                    p.source + " once");
  }

  // A bare shape has no letters, and so no channels, until -layout_in gives it some.
  if (flags.layout_in) check_layout_rank(p);
  if (!flags.layout_in && (flags.shape || !flags.in_path.empty())) p.layout_in.clear();
  if (!p.layout_in.empty()) {
    for (const std::int64_t axis : p.perm) p.layout_out += p.layout_in[axis];
  }
  if (flags.layout_out && *flags.layout_out != p.layout_out) {
    throw bad_input("-perm and -layout_out both give the output's order: expected only one of them");
  }
}

void choose_types(problem& p, const options& flags, const std::optional<npy_header>& file) {
  p.type = flags.type.value_or(type_from_name("-pr", "fp16"));
  if (file) {
    const element_type stored = type_from_descr(file->descr, file->item_bytes);
    const bool named_by_flag = flags.type && stored.name[0] == 'V' && stored.bytes == p.type.bytes;
    if (named_by_flag) p.type.descr = stored.descr;
    if (!named_by_flag) p.type = stored;
    if (flags.type && flags.type->name != p.type.name) p.notes.emplace_back("the type comes from -in, not from -pr");
  }

  p.converts = !flags.scale.empty() || !flags.bias.empty() || (flags.out_type && flags.out_type->name != p.type.name);
  p.out_type = p.type;
  if (!p.converts) return;
  if (p.type.format == number_format::opaque) {
    throw bad_input("-pr_out, -scale and -bias cannot convert " + p.type.name +
                    ": expected fp8, fp8_e5m2, fp16, bf16, fp32, fp64, or integers of 8 or 16 bits");
  }
  p.out_type = flags.out_type.value_or(type_from_name("-pr", p.type.name));
  if (p.out_type.bytes > 4) {
    throw bad_input("-pr_out: conversions work in fp32, so expected a type of up to 32 bits, not " + p.out_type.name);
  }
}

void require_channels(const problem& p, const std::string& flag) {
  if (p.channel_axis < 0) throw bad_input(flag + " needs channels: expected a -layout_in with the letter C");
}

std::vector<float> per_channel(const problem& p, const std::string& flag, const std::vector<float>& values,
                               float neutral) {
  if (values.size() <= 1) return {values.empty() ? neutral : values[0]};
  require_channels(p, flag);
  if (static_cast<std::int64_t>(values.size()) != p.channels()) {
    throw bad_input(flag + " has " + std::to_string(values.size()) + " values: expected 1, or one for each of the " +
                    std::to_string(p.channels()) + " channels");
  }
  return values;
}

void choose_channel_work(problem& p, const options& flags) {
  const std::size_t c = p.layout_in.find('C');
  p.channel_axis = c == std::string::npos ? -1 : static_cast<int>(c);
  if (!flags.scale.empty() || !flags.bias.empty()) {
    p.scale = per_channel(p, "-scale", flags.scale, 1.0f);
    p.bias = per_channel(p, "-bias", flags.bias, -0.0f);  // adding +0 would turn -0 into +0
  }
  if (flags.pad_c != 1) require_channels(p, "-pad_c");
  const std::int64_t extra = (flags.pad_c - p.channels() % flags.pad_c) % flags.pad_c;
  if (__builtin_add_overflow(p.channels(), extra, &p.padded_channels)) throw bad_input("-pad_c: C passes 2^63 - 1");
}

void choose_in_place(problem& p) {
  if (p.converts || p.pads()) throw bad_input("-in_place=1 only moves: expected no -pr_out, -scale, -bias or -pad_c");
  if (p.type.bytes > 16) throw bad_input("-in_place=1: expected elements of at most 16 bytes, not " + p.type.name);
  if (p.in_bytes == 0) return;
  stored_move move = make_stored_move(p);
  if (move.unit_bytes != p.type.bytes) move.axes.pop_back();  // the pieces of an element
  p.in_place = common::as_batched_transpose(move.extents, move.axes);
  if (p.in_place) return;
  throw bad_input("-in_place=1: expected an order that transposes a batch of matrices, as NCHW to NHWC does, not " +
                  join(p.perm, ",") + (p.fortran_order ? " of a file in Fortran order" : ""));
}

}  // namespace

problem make_problem(const options& flags, const std::optional<npy_header>& file) {
  problem p;
  p.layout_in = flags.layout_in.value_or("NCHW");
  choose_shape(p, flags, file);
  if (flags.perm) {
    order_by_perm(p, flags);
  } else if (p.shape.size() == 2 && !flags.layout_in && !flags.layout_out) {
    p.perm = {1, 0};
    p.layout_in.clear();
  } else {
    order_by_layouts(p, flags);
  }
  choose_types(p, flags, file);
  choose_channel_work(p, flags);

  for (const std::int64_t axis : p.perm)
    p.out_shape.push_back(axis == p.channel_axis ? p.padded_channels : p.shape[axis]);
  const auto in_bytes = checked_bytes(p.shape, p.type.bytes);
  const auto out_bytes = checked_bytes(p.out_shape, p.out_type.bytes);
  if (!in_bytes || !out_bytes) throw bad_input(p.source + ": the tensor does not fit in memory, at over 2^63 bytes");
  p.in_bytes = *in_bytes;
  p.out_bytes = *out_bytes;
  if (flags.in_place) choose_in_place(p);
  return p;
}

}  // namespace transpose_example
