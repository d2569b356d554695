// The host calls with their types erased. Each is instantiated once, in calls.cpp, and the suites are plain C++.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace support {

using indices = std::vector<std::int64_t>;

struct view {
  void* data;
  indices extents, strides;
};

struct job {
  const void* in;
  void* out;
  std::int64_t rows, cols;
};

/// What a host call returned and launched.
struct outcome {
  std::string code;  ///< The status_code's name.
  std::string message;
  int launches = 0;
  std::string kernel;  ///< This and the rest describe the last launch.
  int unit_bytes = 0;
  unsigned blocks = 0;
  bool transposing_reads = false;
  std::string policy = {};

  bool ok() const { return code == "success"; }
};

/// Where and how the calling thread's calls run. On a GPU, `target` and `thread_order` have no effect.
struct conditions {
  enum class order { forwards, backwards, shuffled };

  std::string target = "sm_90";
  order thread_order = order::forwards;
  bool small_tiles = false;       ///< Overrides the tuning row: small tensors take the tiled kernels, in many tiles.
  int pipeline = -1;              ///< As the command line has it.
  int variant = 0;                ///< 0 to 3: which tile sizes and seams `small_tiles` gives.
  bool as_large = true;           ///< With `small_tiles`, tensors are planned as large ones, not as medium ones.
  bool few_blocks = false;        ///< Allows 3 blocks a launch, so that small tensors are split as the largest are.
  std::uint64_t tuning_seed = 0;  ///< Unless 0, it draws every tuning field from the values that the field allows.
  std::int64_t small_workspace_bytes = 0;  ///< Unless 0, it stands for 32 MiB in place, and limits shared memory.
  void* stream = nullptr;
};
conditions& current_conditions();
std::ostream& operator<<(std::ostream& out, const conditions& shown);

/// The conditions last until the end of the scope.
class scoped_conditions {
 public:
  explicit scoped_conditions(const conditions& chosen) : before_(current_conditions()) {
    current_conditions() = chosen;
  }
  scoped_conditions(const scoped_conditions&) = delete;
  scoped_conditions& operator=(const scoped_conditions&) = delete;
  ~scoped_conditions() { current_conditions() = before_; }

 private:
  conditions before_;
};

/// Cycles through every mix of target, thread order and tuning. Odd turns have small tiles.
conditions conditions_for_turn(std::size_t turn);
/// The same, but every tensor is planned as one of medium size.
conditions medium_conditions_for_turn(std::size_t turn);

bool is_emulated();

/// One element type, and the calls on it.
struct element_type {
  std::size_t size, alignment;
  outcome (*batched_transpose)(const void* in, void* out, std::int64_t batch, std::int64_t rows, std::int64_t cols);
  outcome (*convert_layout)(const void* in, void* out, const indices& extents, std::string_view from,
                            std::string_view to);
  outcome (*permute_dense)(const void* in, void* out, const indices& extents, const indices& axes);
  outcome (*permute)(const view& in, const view& out, const indices& axes);
  outcome (*grouped_transpose)(const std::vector<job>& jobs);
  /// These two are null for elements of over 16 bytes.
  std::size_t (*in_place_workspace_bytes)(const indices& extents);
  outcome (*transpose_in_place)(void* data, const indices& extents, void* workspace, std::size_t workspace_bytes);
  void (*reference_permute)(const view& in, const view& out, const indices& axes);
};
std::ostream& operator<<(std::ostream& out, const element_type& shown);

/// Sizes 1, 2, 4, 8 and 16 at their full alignment, then types that are less aligned or of other sizes.
const std::vector<element_type>& element_types();
/// The most aligned type of that size.
const element_type& element_of_size(std::size_t size);

/// permute on raw_views, whose strides count bytes.
outcome permute_raw(const view& in, std::int64_t in_bytes, const view& out, std::int64_t out_bytes,
                    const indices& axes);

outcome transpose_4bit(const void* in, void* out, const indices& extents);

/// batched_transpose with one explicit policy.
struct policy_call {
  std::string name;
  std::size_t element_size;
  std::int64_t tile_rows, tile_cols;
  outcome (*batched_transpose)(const void* in, void* out, std::int64_t batch, std::int64_t rows, std::int64_t cols);
};
const std::vector<policy_call>& policy_calls();

}  // namespace support
