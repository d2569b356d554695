// For LD_PRELOAD: each look at the clock finds it three seconds later, so that every run is a long one.
#include <sys/stat.h>  // for the types. <ctime> would declare the function, with other names for its parameters
#include <sys/types.h>

extern "C" int clock_gettime(clockid_t /*clock*/, timespec* now) noexcept {
  static time_t seconds = 0;
  *now = {seconds += 3, 0};
  return 0;
}
