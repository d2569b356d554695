#pragma once

#include <atomic>
#include <filesystem>
#include <string>

namespace transpose_example {

/// A hidden file's name. The file is removed with this object, or when a signal ends the program. Two may exist at
/// once.
class temporary_name {
 public:
  explicit temporary_name(std::filesystem::path beside);
  temporary_name(const temporary_name&) = delete;
  temporary_name& operator=(const temporary_name&) = delete;
  ~temporary_name();

  /// Returns the new file's descriptor, or -1 with errno set.
  int create();

  /// False, with errno set, if it fails.
  bool rename_to(const std::filesystem::path& path);

 private:
  std::string name_;
  std::atomic<const char*>* slot_ = nullptr;  ///< where the signal handler finds the name, while there is a file
};

/// For an end of the program that runs no destructors. It is safe in a signal handler.
void remove_temporary_files();

}  // namespace transpose_example
