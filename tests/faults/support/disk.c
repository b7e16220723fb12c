// A disk that fails on cue, for one folder of one process. The tests preload it; disk.ts has the other side.
//
// DISK_FOLDER  the folder's path, or the end of it, with a trailing slash
// DISK_PLAN    a file that holds a `struct plan`, which the test may rewrite at any time
// DISK_SYNCED  a folder that gets each file as it was at its last sync: all that a power cut has to leave
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { READ = 1, WRITE = 2, WRITE_DATABASE = 4, SYNC = 8, CREATE = 16, REMOVE = 32 };
enum { KILL = -1, PRETEND = -2 };

struct plan {
  int32_t kinds;  // of the calls that count
  int32_t spared; // how many of those still succeed
  int32_t struck; // how many then do not
  int32_t fault;  // an errno, or KILL, or PRETEND for a sync that does nothing
  int32_t spread; // further kinds, which count from the first fault on
};

#define REAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static volatile struct plan *plan;
static const char *folder, *synced;

__attribute__((constructor)) static void start(void) {
  synced = getenv("DISK_SYNCED");
  int file = REAL(open)(getenv("DISK_PLAN"), O_RDWR | O_CLOEXEC);
  plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (plan == MAP_FAILED) abort();
  close(file);
  folder = getenv("DISK_FOLDER");
}

// NULL for a file elsewhere.
static const char *name_at(const char *path) {
  const char *found = folder ? strstr(path, folder) : NULL;
  return found ? found + strlen(folder) : NULL;
}

static const char *name_of(int file, char path[PATH_MAX]) {
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  ssize_t length = readlink(link, path, PATH_MAX - 1);
  path[length < 0 ? 0 : length] = 0;
  return name_at(path);
}

static int fault_for(int kind, const char *name) {
  if (!name || !(plan->kinds & kind) || plan->struck == 0) return 0;
  if (plan->spared > 0) return plan->spared--, 0;
  plan->struck--;
  plan->kinds |= plan->spread;
  return plan->fault;
}

static int fail(int fault) {
  if (fault == KILL) kill(getpid(), SIGKILL);
  errno = fault;
  return -1;
}

static int is_database(const char *name) {
  return name && (strcmp(name, "troupe.sqlite") == 0 || strcmp(name, "troupe.db") == 0);
}

static int write_fault(int file) {
  char path[PATH_MAX];
  const char *name = name_of(file, path);
  return fault_for(is_database(name) ? WRITE | WRITE_DATABASE : WRITE, name);
}

// A write that fails is torn: half of it arrives.
ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
  int fault = write_fault(file);
  ssize_t written = REAL(pwrite64)(file, bytes, fault ? count / 2 : count, offset);
  return fault ? fail(fault) : written;
}

ssize_t write(int file, const void *bytes, size_t count) {
  int fault = write_fault(file);
  ssize_t written = REAL(write)(file, bytes, fault ? count / 2 : count);
  return fault ? fail(fault) : written;
}

ssize_t pread64(int file, void *bytes, size_t count, off64_t offset) {
  char path[PATH_MAX];
  int fault = fault_for(READ, name_of(file, path));
  return fault ? fail(fault) : REAL(pread64)(file, bytes, count, offset);
}

int ftruncate64(int file, off64_t length) {
  int fault = write_fault(file);
  return fault ? fail(fault) : REAL(ftruncate64)(file, length);
}

static const char *synced_path(const char *name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "%s/%s", synced, name);
  return path;
}

static void keep(const char *path, const char *name) {
  char draft[PATH_MAX], copy[PATH_MAX];
  int to = REAL(open)(synced_path("draft", draft), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  int from = REAL(open)(path, O_RDONLY);
  while (sendfile(to, from, NULL, 1 << 30) > 0) continue;
  close(to);
  // Closing the database would give up the locks that SQLite has on it.
  if (!is_database(name)) close(from);
  REAL(rename)(draft, synced_path(name, copy));
}

int fsync(int file) {
  char path[PATH_MAX];
  const char *name = name_of(file, path);
  int fault = fault_for(SYNC, name);
  if (fault) return fault == PRETEND ? 0 : fail(fault);
  if (name && synced) keep(path, name);
  return REAL(fsync)(file);
}

int fdatasync(int file) {
  return fsync(file);
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const char *name = name_at(path);
  int fault = name && flags & O_CREAT && access(path, F_OK) != 0 ? fault_for(CREATE, name) : 0;
  return fault ? fail(fault) : REAL(open64)(path, flags, mode);
}

int rename(const char *from, const char *to) {
  char old[PATH_MAX], new[PATH_MAX];
  int fault = fault_for(CREATE, name_at(to));
  if (fault) return fail(fault);
  if (synced && name_at(to)) REAL(rename)(synced_path(name_at(from), old), synced_path(name_at(to), new));
  return REAL(rename)(from, to);
}

int unlink(const char *path) {
  char copy[PATH_MAX];
  int fault = fault_for(REMOVE, name_at(path));
  if (fault) return fail(fault);
  if (synced && name_at(path)) REAL(unlink)(synced_path(name_at(path), copy));
  return REAL(unlink)(path);
}
