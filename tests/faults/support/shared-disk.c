// Has every file system pass for FUSE, as a folder does that Docker Desktop shares through virtiofs.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/magic.h>
#include <sys/vfs.h>

int statfs64(const char *path, struct statfs64 *found) {
  int result = ((__typeof__(&statfs64))dlsym(RTLD_NEXT, "statfs64"))(path, found);
  found->f_type = FUSE_SUPER_MAGIC;
  return result;
}
