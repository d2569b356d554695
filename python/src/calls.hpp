// The library's calls with their types known only at run time. Plain C++, with nothing of Python or of a platform.
//
// The package has checked devices, and that an output is writable and of the type that was asked for. Any other bad
// argument throws std::invalid_argument or unsupported_type, and a failure of the runtime std::runtime_error.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace binding {

using indices = std::vector<std::int64_t>;
using stream_handle = std::uintptr_t;

struct unsupported_type : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

struct array {
  void* data = nullptr;
  std::string dtype;  // as NumPy and PyTorch spell it
  std::int64_t itemsize = 0;
  indices shape;
  indices strides;  // in bytes
  int device = 0;

  [[nodiscard]] std::int64_t size() const {
    std::int64_t count = 1;
    for (const std::int64_t extent : shape) count *= extent;
    return count;
  }

  /// {batch, rows, cols} of an array with at least two axes.
  [[nodiscard]] indices as_matrices() const {
    const std::int64_t rows = shape[shape.size() - 2], cols = shape.back();
    return {size() == 0 ? 0 : size() / (rows * cols), rows, cols};
  }

  [[nodiscard]] bool is_dense() const {
    std::int64_t stride = itemsize;
    for (std::size_t i = shape.size(); i-- > 0; stride *= shape[i]) {
      if (shape[i] > 1 && strides[i] != stride) return size() == 0;
    }
    return true;
  }
};

/// Makes a device the calling thread's current one, for as long as this lives.
class device_scope {
 public:
  explicit device_scope(int device);
  ~device_scope();  // NOLINT(performance-trivially-destructible): only on the emulator
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;

 private:
  [[maybe_unused]] std::optional<int> before_;
};

void synchronize(int device, stream_handle stream);

indices permuted_shape(const array& in, const indices& axes);
indices axes_between(const array& in, std::string_view layout_in, std::string_view layout_out);

/// What is done along one axis of the input. It is padded if the output is longer there.
struct channel_work {
  int axis = 0;
  const array* scale = nullptr;  // with `bias`: dense float32, one for each channel
  const array* bias = nullptr;
  double fill = 0;
};

/// Casts if the types differ.
void permute(const array& in, const array& out, const indices& axes, const channel_work* channels,
             stream_handle stream);

/// Copies each source to the target of its shape and type, on one device.
void copy_pieces(const std::vector<const array*>& sources, const std::vector<const array*>& targets,
                 stream_handle stream);

/// Both are dense bytes: [..., M, K/2] and [..., K, M/2].
void transpose_4bit(const array& in, const array& out, stream_handle stream);

/// Of a dense array with at least two axes.
std::size_t in_place_workspace_bytes(const array& data);
void transpose_in_place(const array& data, const array* workspace, stream_handle stream);

struct recipe_choice {
  std::string name, encoding, scale_layout;
  bool rounds_down = false;
  float epsilon = 0;
  bool power_of_two = false;
  // Single floats. The kernel finds an amax or a scale that it needs and is not given, in the two zeros of `scratch`.
  const array* scale = nullptr;
  const array* amax = nullptr;
  const array* tensor_scale = nullptr;
  const array* scratch = nullptr;
};

/// Dense arrays of the recipe's shapes, or null.
struct quantized_arrays {
  const array* data;
  const array* scales;
};

/// The input is dense, or has at most three axes and dense rows.
void quantize_transpose(const array& in, const recipe_choice& recipe, const quantized_arrays& out,
                        const quantized_arrays& out_t, stream_handle stream);

}  // namespace binding
