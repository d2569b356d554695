// Seeded redistributions, and each rank's memory with what a reference on the whole tensor says it should hold.
#pragma once

#include <tilepose/distributed/box.hpp>

#include "support/checks.hpp"

namespace support {

namespace distributed = tilepose::distributed;
using boxes = std::vector<distributed::box>;

struct scenario {
  indices extents;
  std::int64_t element_bytes;
  boxes held, wanted;
};

/// Uneven and empty boxes, pencils and pinwheels, in any axis order or with any strides.
scenario random_scenario(chooser& choose, int ranks, std::int64_t most_elements);

boxes pencils(const indices& extents, const indices& grid, const indices& order = {});

/// One box's memory on the device, between guard bands. Its gaps hold random bytes.
class box_memory {
 public:
  /// An input starts with its part of `whole`, the dense global tensor. An output should end with that.
  box_memory(const scenario& all, const distributed::box& box, const bytes& whole, guarded_buffer::role use,
             placement where = {});

  /// Of element `begin`. Null for an empty box.
  std::uint8_t* data() const { return expected_.empty() ? nullptr : buffer_->data() + origin_; }
  testing::AssertionResult is_right() const;

  /// Clears an input, and queues slow work on the stream that ends with putting it back.
  void write_late(tilepose::stream_t stream);

 private:
  std::int64_t origin_ = 0;
  bytes expected_;
  std::shared_ptr<guarded_buffer> buffer_, spare_;
};

/// It failed with this code, and its message holds these words.
testing::AssertionResult failed(const tilepose::status& result, tilepose::status_code code, const std::string& words);

}  // namespace support
