// Sets one process's wall clock off by CLOCK_OFFSET seconds, which the process may change as it runs.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *time) {
  static __typeof__(&clock_gettime) real;
  if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
  int result = real(clock, time);
  if (clock == CLOCK_REALTIME) {
    const char *offset = getenv("CLOCK_OFFSET");
    time->tv_sec += offset ? atol(offset) : 0;
  }
  return result;
}
