#include "temporary_name.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace transpose_example {
namespace {

std::atomic<const char*> live_names[2];

void clean_up_and_die(int number) {
  remove_temporary_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

// A signal that the program was started to ignore, as by nohup, stays ignored.
void catch_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT, SIGXCPU, SIGXFSZ}) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = clean_up_and_die;
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

temporary_name::temporary_name(std::filesystem::path beside) : name_(beside.replace_filename(".tilepose-XXXXXX")) {}

temporary_name::~temporary_name() {
  if (slot_ == nullptr) return;
  unlink(name_.c_str());
  *slot_ = nullptr;
}

int temporary_name::create() {
  catch_signals();
  slot_ = &live_names[live_names[0] == nullptr ? 0 : 1];
  *slot_ = name_.c_str();  // mkstemp fills the name in before it makes the file, so the handler never misses one
  const int descriptor = mkstemp(name_.data());
  if (descriptor < 0) *std::exchange(slot_, nullptr) = nullptr;
  return descriptor;
}

bool temporary_name::rename_to(const std::filesystem::path& path) {
  if (std::rename(name_.c_str(), path.c_str()) != 0) return false;
  *std::exchange(slot_, nullptr) = nullptr;
  return true;
}

void remove_temporary_files() {
  for (const char* name : live_names) {
    if (name != nullptr) unlink(name);
  }
}

}  // namespace transpose_example
