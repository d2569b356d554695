// Writing to a destination. Whatever fails throws write_error.
#pragma once

#include <optional>
#include <ostream>
#include <sstream>
#include <string_view>
#include <utility>

#include "common/destination.hpp"

namespace common {

/// An open file, without a buffer.
class output_file {
 public:
  /// Takes over `descriptor`, which is what a call such as open() has just returned.
  output_file(int descriptor, const std::string& label) : descriptor_(descriptor) {
    if (descriptor < 0) throw write_error(label);
    label_ = label;
  }

  /// Empties a file. A descriptor goes on where it stands.
  explicit output_file(const destination& to)
      : output_file(to.descriptor >= 0 ? dup(to.descriptor) : open(to.path.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666),
                    to.label) {}

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void write(std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0) throw write_error(label_);
      bytes.remove_prefix(written);
    }
  }

  /// Some file systems report a failure only here.
  void close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) throw write_error(label_);
  }

 private:
  int descriptor_;
  std::string label_;
};

/// Text that is written at each flush. The destination is not touched before the first.
class text_output : public std::ostream {
 public:
  explicit text_output(destination to) : std::ostream(nullptr) {
    buffer_.to = std::move(to);
    rdbuf(&buffer_);
    exceptions(badbit);
  }

  void close() {
    flush();
    buffer_.file->close();
  }

 private:
  struct buffer : std::stringbuf {
    destination to;
    std::optional<output_file> file;

    int sync() override {
      if (!file) file.emplace(to);
      file->write(str());
      str("");
      return 0;
    }
  } buffer_;
};

/// Writes all that goes to a destination.
inline void write_text(const destination& to, std::string_view text) {
  output_file file(to);
  file.write(text);
  file.close();
}

}  // namespace common
