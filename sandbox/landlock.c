#include "sandbox/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's landlock_ruleset_attr as of ABI 6, which is newer than Debian 12's headers. */
typedef struct {
  uint64_t files, network, scopes;
} Handled;

#define READ_FILE (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE)
#define TRUNCATE (1ULL << 14)
#define SCRATCH                                                                                 \
  (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_WRITE_FILE | \
   LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE | TRUNCATE)

int landlock_abi(void) {
  const long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  return abi > 0 ? (int)abi : 0;
}

/* Everything that this version can withhold. */
static Handled handled_by(int abi) {
  const int file_rights = 13 + (abi >= 2) + (abi >= 3) + (abi >= 5); /* refer, truncate, ioctl */
  return (Handled){.files = (1ULL << file_rights) - 1,
                   .network = abi >= 4 ? 3 : 0, /* bind and connect */
                   .scopes = abi >= 6 ? 3 : 0}; /* abstract sockets and signals */
}

static bool grant(int ruleset, const char *path, uint64_t rights, Error *error) {
  AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
  if (fd < 0 && errno == ENOENT) return true;
  struct stat facts;
  if (fd < 0 || fstat(fd, &facts) != 0) return fail_errno(error, "cannot open %s", path);
  const struct landlock_path_beneath_attr rule = {
      .allowed_access = S_ISDIR(facts.st_mode) ? rights : rights & READ_FILE, .parent_fd = fd};
  return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0 ||
         fail_errno(error, "Landlock cannot grant %s", path);
}

bool landlock_confine(const Plan *plan, Error *error) {
  static const char *const PATHS[] = {SYSTEM_PATHS, NULL};
  const Handled handled = handled_by(plan->walls.landlock_abi);
  AUTO_CLOSE int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0) return fail_errno(error, "cannot make a Landlock ruleset");
  for (const char *const *path = PATHS; *path; ++path)
    if (!grant(ruleset, *path, READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR, error)) return false;
  if (!grant(ruleset, plan->scratch.text, SCRATCH & handled.files, error) ||
      !grant(ruleset, plan->readable.text, LANDLOCK_ACCESS_FS_READ_FILE, error))
    return false;
  if (syscall(SYS_landlock_restrict_self, ruleset, 0) != 0)
    return fail_errno(error, "cannot enter Landlock");
  AUTO_CLOSE int root = open("/", O_RDONLY | O_CLOEXEC);
  return root < 0 || fail(error, "Landlock did not take hold");
}
