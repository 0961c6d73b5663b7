#include "sandbox/workspace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "sandbox/spawn.h"

#define PREFIX "attnjudge-scratch."

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
  (void)facts, (void)kind, (void)walk;
  remove(path); /* whatever stays is tried again at the next start */
  return 0;
}

void remove_tree(const char *path) {
  if (*path) nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* -1 if it is another user's, in use, or has just been removed. */
static int lock_folder(const char *path) {
  AUTO_CLOSE int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  struct stat facts;
  if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0 || fstat(fd, &facts) != 0) return -1;
  return facts.st_uid == geteuid() && facts.st_nlink > 0 ? take_descriptor(&fd) : -1;
}

static void clear_abandoned(const char *parent) {
  DIR *listing = opendir(parent);
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) != 0) continue;
    const Path path = path_join(parent, entry->d_name);
    AUTO_CLOSE int lock = lock_folder(path.text);
    if (lock >= 0) remove_tree(path.text);
  }
  closedir(listing);
}

bool workspace_open(Workspace *workspace, Error *error) {
  *workspace = (Workspace){.lock = -1};
  const char *chosen = getenv("TMPDIR");
  if (!chosen || !*chosen) chosen = "/tmp";
  Path parent;
  if (!realpath(chosen, parent.text))
    return fail_errno(error, "cannot use %s for scratch files", chosen);
  clear_abandoned(parent.text);
  /* Another process that is starting may clear the new folder before it is locked. */
  for (int tries = 0; tries < 20 && workspace->lock < 0; ++tries) {
    workspace->path = path_join(parent.text, PREFIX "XXXXXX");
    if (!mkdtemp(workspace->path.text)) break;
    workspace->lock = lock_folder(workspace->path.text);
  }
  /* Root's boxes run as another user, who must pass through it. */
  return (workspace->lock >= 0 && (geteuid() != 0 || fchmod(workspace->lock, 0711) == 0)) ||
         fail_errno(error, "cannot make a scratch folder in %s", parent.text);
}

void workspace_close(Workspace *workspace) {
  if (workspace->lock >= 0) remove_tree(workspace->path.text);
  close_descriptor(&workspace->lock);
}

bool workspace_has_room(const Workspace *workspace, Error *error) {
  enum { LEAST_MIB = 8 };
  struct statvfs disk;
  if (fstatvfs(workspace->lock, &disk) != 0)
    return fail_errno(error, "cannot examine %s", workspace->path.text);
  return disk.f_blocks == 0 /* it has no size */ ||
         (uint64_t)disk.f_bavail * disk.f_frsize >> 20 >= LEAST_MIB ||
         fail(error, "the disk of %s has under %d MiB free", workspace->path.text, LEAST_MIB);
}

bool workspace_make_scratch(Workspace *workspace, Path *scratch, Error *error) {
  char name[24];
  if (snprintf(name, sizeof name, "%lu", ++workspace->folders_made) < 0) return fail_memory(error);
  *scratch = path_join(workspace->path.text, name);
  if (mkdir(scratch->text, 0700) != 0) return fail_errno(error, "cannot make %s", scratch->text);
  return give_to_unprivileged(scratch->text, error);
}
