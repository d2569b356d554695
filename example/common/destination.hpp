// Where a path that a program writes to leads: to a file, or to a descriptor that the program was started with.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace common {

/// The programs exit with 2 for it.
struct write_error : std::runtime_error {
  explicit write_error(const std::string& label, int reason = errno)
      : std::runtime_error(label + ": cannot be written: " + std::strerror(reason)) {}
};

struct destination {
  std::string label;    ///< for messages
  std::string path;     ///< empty for none
  int descriptor = -1;  ///< if the path leads to one, it is written through that, never truncated or replaced
};

inline destination standard_output() { return {"standard output", "/dev/stdout", STDOUT_FILENO}; }
inline destination standard_error() { return {"standard error", "/dev/stderr", STDERR_FILENO}; }

/// Call it first. It fills closed standard descriptors with ones that refuse writes, or the next file to be opened
/// would take their place and receive the program's text.
inline void reserve_standard_descriptors() {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/dev/null", O_RDONLY);
  if (descriptor >= 0) close(descriptor);
}

/// N for /dev/fd/N, however its folder is spelled, or else -1.
inline int descriptor_named_by(const std::filesystem::path& path) {
  std::error_code missing;
  if (!equivalent(absolute(path, missing).parent_path(), "/dev/fd", missing)) return -1;
  const std::string name = path.filename();
  int number = -1;
  return std::from_chars(name.data(), name.data() + name.size(), number).ptr == name.data() + name.size() ? number : -1;
}

/// Unlike std::filesystem::canonical, this follows a link to a file that does not exist yet, and stops at a descriptor.
inline std::filesystem::path follow_links(std::filesystem::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && is_symlink(symlink_status(path, error)) && descriptor_named_by(path) < 0; ++hops) {
    path = path.parent_path() / read_symlink(path, error);
  }
  return path;
}

/// Whether what goes to `to` and to the descriptor would be mixed in one file or pipe. A terminal and /dev/null keep
/// nothing, so they can be shared.
inline bool takes(const destination& to, int descriptor) {
  if (to.descriptor == descriptor) return true;
  struct stat named = {};
  struct stat opened = {};
  return stat(to.path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && !S_ISCHR(named.st_mode) &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/// Call it before the program opens files of its own, which /dev/fd/N must not name. Throws write_error.
inline destination find_destination(const std::string& label, const std::string& path) {
  destination to{label, path, descriptor_named_by(follow_links(path))};
  if (to.descriptor >= 0 && fcntl(to.descriptor, F_GETFD) < 0) throw write_error(label);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (to.descriptor < 0 && takes(to, stream)) to.descriptor = stream;
  }
  return to;
}

/// Where text goes: the first of stdout and stderr that none of `files` takes, or else nowhere.
inline destination text_destination(std::initializer_list<destination> files) {
  for (const destination& stream : {standard_output(), standard_error()}) {
    bool taken = false;
    for (const destination& file : files) taken = taken || takes(file, stream.descriptor);
    if (!taken) return stream;
  }
  return {"/dev/null", "/dev/null"};
}

}  // namespace common
