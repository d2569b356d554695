#include "staged_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

namespace transpose_example {
namespace {

mode_t new_file_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

staged_file::staged_file(const common::destination& to) : label_(to.label) {
  struct stat old = {};
  const bool exists = stat(to.path.c_str(), &old) == 0;
  if (to.descriptor >= 0 || (exists && !S_ISREG(old.st_mode))) {
    file_.emplace(to);
    return;
  }
  if (exists ? access(to.path.c_str(), W_OK) != 0 : errno != ENOENT) throw common::write_error(label_);

  replaced_ = common::follow_links(to.path);
  file_.emplace(temporary_.emplace(replaced_).create(), label_);
  fchmod(file_->descriptor(), exists ? old.st_mode & 0777 : new_file_mode());  // some file systems have no permissions
}

void staged_file::close() {
  if (temporary_ && fsync(file_->descriptor()) != 0) throw common::write_error(label_);
  file_->close();
}

void staged_file::commit() {
  if (temporary_ && !temporary_->rename_to(replaced_)) throw common::write_error(label_);
}

bool same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  struct stat first = {};
  struct stat second = {};
  if (stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0) {
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
  }
  std::error_code error;
  const auto resolve = [&](const std::string& path) {
    return weakly_canonical(absolute(common::follow_links(path), error), error);
  };
  return resolve(a) == resolve(b) && !error;
}

}  // namespace transpose_example
