#include "support/checks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace support {
namespace {

/// The bytes from a tensor's lowest address to its highest, and where among them element 0 lies.
struct footprint {
  std::size_t size = 0, origin = 0;

  footprint(const tensor& shape, std::size_t element_size) {
    if (product(shape.extents) == 0) return;
    size = element_size;
    for (std::size_t axis = 0; axis < shape.extents.size(); ++axis) {
      const std::size_t reach = (shape.extents[axis] - 1) * std::abs(shape.strides[axis]) * element_size;
      size += reach;
      if (shape.strides[axis] < 0) origin += reach;
    }
  }
};

std::string text_of(const tensor& shape, std::size_t element_size) {
  return std::to_string(element_size) + "-byte elements, extents " + testing::PrintToString(shape.extents) +
         ", strides " + testing::PrintToString(shape.strides) +
         (shape.where.at_end ? ", at the end" : ", offset " + std::to_string(shape.where.offset));
}

}  // namespace

tensor dense(const indices& extents, placement where) {
  indices strides(extents.size(), 1);
  for (std::size_t axis = extents.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * extents[axis];
  return {extents, strides, where};
}

indices permuted(const indices& list, const indices& axes) {
  indices result;
  for (const std::int64_t axis : axes) result.push_back(list.at(axis < 0 ? axis + list.size() : axis));
  return result;
}

std::int64_t product(const indices& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>());
}

bytes random_bytes(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  bytes result(count + 7);
  for (std::size_t i = 0; i < count; i += 8) {
    const std::uint64_t word = engine();
    std::memcpy(&result[i], &word, 8);
  }
  result.resize(count);
  return result;
}

chooser::chooser(std::uint64_t seed) {
  const char* other = std::getenv("TILEPOSE_TEST_SEED");
  engine_.seed(seed + (other == nullptr ? 0 : std::stoull(other) << 16));
}

indices chooser::full_tiles() {
  const indices sides{112, 128, 128, 256};
  return {between(1, 2), among(sides), among(sides)};
}

tensor chooser::aligned_rows(const indices& extents, bool may_repeat) {
  tensor result = dense(extents);
  std::int64_t reach = extents[2];
  for (const int axis : one_in(3) ? std::array{0, 1} : std::array{1, 0}) {
    const std::int64_t stride = ((reach + 127) / 128 + between(0, 1)) * 128;
    result.strides[axis] = may_repeat && one_in(8) ? 0 : stride * (one_in(3) ? -1 : 1);
    reach = stride * extents[axis];
  }
  return result;
}

tensor chooser::with_gaps(const indices& extents, std::size_t alignment, bool whole_vectors) {
  tensor result = dense(extents, whole_vectors ? placement{0, one_in(2)} : place(alignment));
  if (!one_in(3)) return result;
  std::int64_t stride = extents.back();
  for (std::size_t axis = extents.size() - 1; axis-- > 0;) {
    if (stride > 15 && one_in(2)) stride += whole_vectors ? 16 : between(1, 5);
    result.strides[axis] = stride > 15 && one_in(5) ? -stride : stride;
    stride *= extents[axis];
  }
  return result;
}

layout_change chooser::odd_or_narrow_matrices(std::size_t in_alignment, std::size_t out_alignment) {
  const bool narrow = !one_in(3);
  const bool whole_vectors = narrow && one_in(2);
  indices matrix{between(45, 250), between(28, 130)};
  if (narrow) matrix = {between(2, one_in(4) ? 15 : 4), whole_vectors ? 16 * between(1, 90) : between(256, 1300)};
  if (narrow && one_in(2)) std::swap(matrix[0], matrix[1]);
  indices extents(one_in(4) ? between(2, 3) : between(0, 1), 2);
  if (!extents.empty()) extents[0] = between(2, 3);
  indices axes = permutation(extents.size());
  const auto rows = static_cast<std::int64_t>(extents.size());
  extents.insert(extents.end(), matrix.begin(), matrix.end());
  axes.insert(one_in(4) ? axes.begin() : axes.end(), rows + 1);
  axes.push_back(rows);
  const tensor in = with_gaps(extents, in_alignment, whole_vectors);
  return {in, with_gaps(permuted(extents, axes), out_alignment, whole_vectors), axes};
}

indices chooser::permutation(std::size_t rank) {
  indices axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  for (std::size_t i = rank; i > 1; --i) std::swap(axes[i - 1], axes[engine_() % i]);
  return axes;
}

indices chooser::extents(std::int64_t rank, std::int64_t most) {
  indices result;
  for (; rank > 0; --rank) {
    const indices kinds{between(1, 4), between(2, 17), 8 * between(1, 12), between(60, 200)};
    result.push_back(std::min(among(kinds), std::max<std::int64_t>(most >> (rank - 1), 1)));
    most /= result.back();
  }
  return permuted(result, permutation(result.size()));
}

placement chooser::place(std::size_t alignment) {
  if (one_in(3)) return {};
  if (one_in(2)) return {0, true};
  return {alignment * between(1, 33), false};
}

tensor chooser::strided(const indices& extents, std::size_t alignment, bool may_repeat) {
  tensor result = dense(extents, place(alignment));
  indices fastest_first = permutation(extents.size());
  if (!one_in(4)) std::sort(fastest_first.rbegin(), fastest_first.rend());
  std::int64_t stride = one_in(8) ? between(2, 3) : 1;
  for (const std::int64_t axis : fastest_first) {
    if (may_repeat && one_in(10)) {
      result.strides[axis] = 0;
      continue;
    }
    result.strides[axis] = one_in(7) ? -stride : stride;
    stride *= extents[axis];
    if (one_in(3)) stride += one_in(2) ? between(1, 5) : 16 - stride % 16;
  }
  return result;
}

tensor chooser::sliced(const indices& extents, std::size_t alignment) {
  tensor result = dense(extents, place(alignment));
  std::int64_t stride = 1;
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    const bool changes = axis + 3 >= extents.size();
    const std::int64_t step = changes ? among(indices{1, 1, 1, -1, -1, 0, 2, -2, 3}) : 1;
    result.strides[axis] = step * stride;
    if (step != 0) stride *= std::abs(step) * extents[axis] + (changes && one_in(3) ? between(1, 9) : 0);
  }
  return result;
}

indices chooser::image_extents(std::int64_t most) {
  const std::int64_t channels = one_in(3) ? 1 : between(2, 4);
  indices result = extents(between(1, 3), most / channels);
  result.push_back(channels);
  return result;
}

testing::AssertionResult checker::compare(const tensor& in, std::size_t in_size, const tensor& out,
                                          std::size_t out_size, const device_call& call, const host_step& reference,
                                          const host_step& prepare) {
  const footprint from(in, in_size);
  const footprint to(out, out_size);
  bytes input = random_bytes(from.size, ++seed_);
  bytes expected = random_bytes(to.size, ++seed_);
  const view host_in{input.data() + from.origin, in.extents, in.strides};
  const view host_out{expected.data() + to.origin, out.extents, out.strides};
  if (prepare) prepare(host_in, host_out);
  const guarded_buffer device_in(input, in.where, guarded_buffer::role::input);
  const guarded_buffer device_out(expected, out.where, guarded_buffer::role::output);
  reference(host_in, host_out);
  last_ = call({device_in.data() + from.origin, in.extents, in.strides},
               {device_out.data() + to.origin, out.extents, out.strides});

  const auto failure = [&](const std::string& what) {
    return testing::AssertionFailure() << what << "\n  in: " << text_of(in, in_size)
                                       << "\n  out: " << text_of(out, out_size) << "\n  kernel: " << last_.kernel << "/"
                                       << last_.unit_bytes << ", " << current_conditions();
  };
  if (!last_.ok()) return failure(last_.code + ": " + last_.message);
  if ((last_.launches == 0) != (to.size == 0)) return failure(std::to_string(last_.launches) + " launches");
  if (const auto same = same_bytes(device_out.read(), expected); !same) return failure(same.message());
  if (!device_out.guards_intact()) return failure("wrote outside the output");
  if (device_in.read() != input) return failure("wrote to the input");
  reached_.insert({last_.kernel, last_.kernel + "/" + std::to_string(last_.unit_bytes)});
  if (last_.blocks > 4) reached_.insert("many-block " + last_.kernel);
  if (last_.launches > 1) reached_.insert("split " + last_.kernel);
  for (const std::string kind : {"folded", "braided", "echoed", "row-wise"}) {
    if (last_.policy.find(kind) != std::string::npos) reached_.insert(kind + " " + last_.kernel);
  }
  if (last_.transposing_reads) reached_.insert("transposing reads");
  return testing::AssertionSuccess();
}

testing::AssertionResult checker::moves(const element_type& type, const tensor& in, const tensor& out,
                                        const indices& axes, const device_call& call) {
  const auto reference = [&](const view& from, const view& to) { type.reference_permute(from, to, axes); };
  return compare(in, type.size, out, type.size, call, reference)
         << "\n  axes " << testing::PrintToString(axes) << ", " << type;
}

testing::AssertionResult checker::permutes(const element_type& type, const tensor& in, const tensor& out,
                                           const indices& axes) {
  return moves(type, in, out, axes, [&](const view& from, const view& to) { return type.permute(from, to, axes); });
}

testing::AssertionResult checker::transposes(const element_type& type, const indices& batch_rows_cols, placement in,
                                             placement out) {
  const indices& shape = batch_rows_cols;
  const indices axes{0, 2, 1};
  return moves(type, dense(shape, in), dense(permuted(shape, axes), out), axes, [&](const view& from, const view& to) {
    return type.batched_transpose(from.data, to.data, shape[0], shape[1], shape[2]);
  });
}

testing::AssertionResult checker::transposes_4bit(const indices& batch_rows_cols, const device_call& call, placement in,
                                                  placement out) {
  const std::int64_t rows = batch_rows_cols[1], cols = batch_rows_cols[2], count = product(batch_rows_cols);
  const indices size{(count + 1) / 2};
  const auto reference = [&](const view& from, const view& to) {
    const auto* source = static_cast<const std::uint8_t*>(from.data);
    auto* target = static_cast<std::uint8_t*>(to.data);
    std::fill_n(target, size[0], 0);
    for (std::int64_t n = 0; n < count; ++n) {
      const std::int64_t place = n - n % (rows * cols) + n % cols * rows + n / cols % rows;
      target[place / 2] |= (source[n / 2] >> n % 2 * 4 & 0xf) << place % 2 * 4;
    }
  };
  return compare(dense(size, in), 1, dense(size, out), 1, call, reference)
         << " for " << testing::PrintToString(batch_rows_cols);
}

testing::AssertionResult checker::reached(const std::set<std::string>& kernels) const {
  if (std::includes(reached_.begin(), reached_.end(), kernels.begin(), kernels.end())) {
    return testing::AssertionSuccess();
  }
  testing::AssertionResult result = testing::AssertionFailure() << "never reached:";
  for (const std::string& kernel : kernels) {
    if (reached_.count(kernel) == 0) result << " \"" << kernel << "\"";
  }
  return result;
}

testing::AssertionResult same_bytes(const bytes& found, const bytes& expected) {
  if (found == expected) return testing::AssertionSuccess();
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  const auto [is, should] = std::mismatch(found.begin(), found.end(), expected.begin());
  return testing::AssertionFailure() << "byte " << is - found.begin() << " of " << found.size() << " is " << int{*is}
                                     << ", not " << int{*should};
}

testing::AssertionResult refused(const outcome& result, const std::string& code,
                                 const std::vector<std::string>& words) {
  const auto failure = [&] { return testing::AssertionFailure() << result.code << " \"" << result.message << "\" "; };
  if (result.code != code) return failure() << "is not " << code;
  if (result.launches != 0) return failure() << "came after a launch";
  if (result.message.empty()) return failure() << "has no message";
  for (const std::string& word : words) {
    if (result.message.find(word) == std::string::npos) return failure() << "does not mention " << word;
  }
  return testing::AssertionSuccess();
}

view in_bytes(view elements, std::int64_t element_size) {
  for (std::int64_t& stride : elements.strides) stride *= element_size;
  return elements;
}

void for_each_index(const indices& extents, const std::function<void(const indices&)>& visit) {
  indices index(extents.size());
  for (std::int64_t left = product(extents); left > 0; --left) {
    visit(index);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      if (++index[axis] < extents[axis]) break;
      index[axis] = 0;
    }
  }
}

std::uint8_t* address_of(const view& in, const indices& index, std::size_t element_size) {
  const std::int64_t offset = std::inner_product(index.begin(), index.end(), in.strides.begin(), std::int64_t{0});
  return static_cast<std::uint8_t*>(in.data) + offset * static_cast<std::int64_t>(element_size);
}

}  // namespace support
