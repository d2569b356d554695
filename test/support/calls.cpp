#include "support/calls.hpp"

#include <complex>
#include <stdexcept>

#include "support/recorded.hpp"
#include "tilepose/host/reference_permute.hpp"
#include "tilepose/tilepose.hpp"

namespace support {
namespace {

using tilepose::stream_t;

template <std::size_t Size, std::size_t Alignment = Size>
struct alignas(Alignment) blob {
  unsigned char bytes[Size];
};

template <class T>
struct calls_on {
  using calls = typed_calls<T, T>;

  static outcome batched_transpose(const void* in, void* out, std::int64_t batch, std::int64_t rows,
                                   std::int64_t cols) {
    return calls::batched_transpose(in, out, {batch, rows, cols});
  }

  template <class Policy>
  static outcome with_policy(const void* in, void* out, std::int64_t batch, std::int64_t rows, std::int64_t cols) {
    const tilepose::index_list extents{batch, rows, cols};
    const T* from = calls::input(in);
    T* to = calls::output(out);
    return recorded([&](stream_t on) { return tilepose::batched_transpose<Policy>(from, to, extents, on); },
                    [&](const detail::call_options& how) {
                      return detail::run_batched_transpose(detail::argument_of(from, &extents), detail::argument_of(to),
                                                           detail::work_for_policy<T, Policy>(), how);
                    });
  }

  static outcome grouped_transpose(const std::vector<job>& jobs) {
    std::vector<tilepose::transpose_job<T>> list;
    list.reserve(jobs.size());
    for (const job& each : jobs) list.push_back({calls::input(each.in), calls::output(each.out), each.rows, each.cols});
    return recorded(
        [&](stream_t on) { return tilepose::grouped_transpose(list, on); },
        [&](const detail::call_options& how) { return detail::run_grouped(list.data(), list.size(), how); });
  }

  static std::size_t in_place_workspace_bytes(const indices& extents) {
    const std::int64_t lowered = current_conditions().small_workspace_bytes;
    if (lowered == 0) return tilepose::in_place_workspace_bytes<T>(extents);
    return detail::needed_workspace({extents[0], extents[1], extents[2], sizeof(T)}, lowered);
  }

  static outcome transpose_in_place(void* data, const indices& extents, void* workspace, std::size_t bytes) {
    return recorded(
        [&](stream_t on) { return tilepose::transpose_in_place(calls::output(data), extents, workspace, bytes, on); },
        [&](const detail::call_options& how) {
          return detail::run_in_place(data, extents, workspace, bytes, detail::in_place_kernels_for<T>(), how);
        });
  }

  static void reference_permute(const view& in, const view& out, const indices& axes) {
    using bytes = blob<sizeof(T), 1>;
    const tilepose::status result = tilepose::reference_permute(typed<const bytes>(in), typed<bytes>(out), axes);
    if (!result.ok()) throw std::logic_error(result.message());
  }

  static element_type all() {
    element_type type{sizeof(T),
                      alignof(T),
                      batched_transpose,
                      calls::template convert_layout<>,
                      calls::template permute_dense<>,
                      calls::template permute<>,
                      grouped_transpose,
                      nullptr,
                      nullptr,
                      reference_permute};
    if constexpr (sizeof(T) <= 16) {
      type.in_place_workspace_bytes = in_place_workspace_bytes;
      type.transpose_in_place = transpose_in_place;
    }
    return type;
  }
};

template <std::size_t Size, int Rows, int Cols, int ThreadRows, int ThreadCols, int Load, int Store>
policy_call with_policy() {
  using policy =
      tilepose::transpose_policy<tilepose::block_tile<Rows, Cols>, tilepose::thread_tile<ThreadRows, ThreadCols>,
                                 tilepose::vector_bytes<Load, Store>>;
  std::string name;
  for (const int number : {Rows, Cols, ThreadRows, ThreadCols, Load, Store}) name += " " + std::to_string(number);
  return {name, Size, Rows, Cols, calls_on<blob<Size>>::template with_policy<policy>};
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const element_type& shown) {
  return out << "size " << shown.size << ", alignment " << shown.alignment;
}

// Random bytes in a float or a double hold NaN payloads and denormals, which must come out as they went in.
const std::vector<element_type>& element_types() {
  static const std::vector<element_type> types{calls_on<std::uint8_t>::all(), calls_on<std::uint16_t>::all(),
                                               calls_on<float>::all(),        calls_on<double>::all(),
                                               calls_on<blob<16>>::all(),     calls_on<std::complex<float>>::all(),
                                               calls_on<blob<4, 1>>::all(),   calls_on<blob<3, 1>>::all(),
                                               calls_on<blob<12, 4>>::all(),  calls_on<blob<40, 8>>::all()};
  return types;
}

const element_type& element_of_size(std::size_t size) {
  for (const element_type& type : element_types()) {
    if (type.size == size) return type;
  }
  throw std::logic_error("no element type has " + std::to_string(size) + " bytes");
}

outcome transpose_4bit(const void* in, void* out, const indices& extents) {
  return recorded([&](tilepose::stream_t on) { return tilepose::batched_transpose_4bit(in, out, extents, on); },
                  [&](const detail::call_options& how) { return detail::run_transpose_4bit(in, out, extents, how); });
}

outcome permute_raw(const view& in, std::int64_t in_bytes, const view& out, std::int64_t out_bytes,
                    const indices& axes) {
  const tilepose::raw_view<const void> from{in.data, in_bytes, {in.extents.data(), in.extents.size()}, in.strides};
  const tilepose::raw_view<void> to{out.data, out_bytes, out.extents, out.strides};
  return recorded([&](stream_t on) { return tilepose::permute(from, to, axes, on); },
                  [&](const detail::call_options& how) { return detail::run_raw(from, to, axes, how); });
}

// The first has the smallest tile.
const std::vector<policy_call>& policy_calls() {
  static const std::vector<policy_call> calls{
      with_policy<4, 4, 4, 2, 2, 8, 8>(),     with_policy<1, 128, 64, 16, 16, 16, 16>(),
      with_policy<1, 32, 64, 4, 8, 8, 4>(),   with_policy<2, 64, 64, 8, 8, 16, 16>(),
      with_policy<2, 16, 128, 2, 8, 16, 2>(), with_policy<4, 64, 64, 4, 4, 16, 16>(),
      with_policy<4, 32, 16, 1, 1, 4, 4>(),   with_policy<8, 16, 32, 2, 4, 16, 8>(),
      with_policy<16, 32, 8, 2, 1, 16, 16>()};
  return calls;
}

}  // namespace support
