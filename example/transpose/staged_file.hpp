#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/output.hpp"
#include "temporary_name.hpp"

namespace transpose_example {

/// New contents for a file, which keeps its old ones unless commit() is reached. A link is followed, and the file keeps
/// its permissions. A descriptor, a device or a pipe is written at once. Failures throw common::write_error.
class staged_file {
 public:
  explicit staged_file(const common::destination& to);

  void write(std::string_view bytes) { file_->write(bytes); }
  /// After the last write.
  void close();
  /// After close().
  void commit();

 private:
  std::string label_;
  std::filesystem::path replaced_;
  std::optional<temporary_name> temporary_;
  std::optional<common::output_file> file_;
};

/// Whether two paths lead to one file, which need not exist yet.
bool same_file(const std::string& a, const std::string& b);

}  // namespace transpose_example
