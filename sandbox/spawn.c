#include "sandbox/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_HIGH_FD = 64 }; /* above every number that a child's descriptor gets */

static bool close_others_on_exec(int first) {
  if (close_range((unsigned)first, ~0U, CLOSE_RANGE_CLOEXEC) == 0) return true;
  for (int fd = first, end = (int)sysconf(_SC_OPEN_MAX); fd < end; ++fd) /* before Linux 5.11 */
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 && errno != EBADF) return false;
  return true;
}

static bool move_up(int *fd) {
  *fd = fcntl(*fd, F_DUPFD_CLOEXEC, FIRST_HIGH_FD);
  return *fd >= 0;
}

static bool arrange_descriptors(const Spawn *how) {
  int moved[MOST_SPAWN_FDS];
  for (size_t i = 0; i < how->fd_count; ++i) {
    moved[i] = how->fds[i] >= 0 ? how->fds[i] : open("/dev/null", O_RDWR | O_CLOEXEC);
    if (!move_up(&moved[i])) return false;
  }
  for (size_t i = 0; i < how->fd_count; ++i)
    if (dup2(moved[i], (int)i) < 0) return false;
  return close_others_on_exec((int)how->fd_count);
}

static bool reset_signals(void) {
  for (int number = 1; number < NSIG; ++number)
    if (signal(number, SIG_DFL) == SIG_ERR && errno != EINVAL) return false;
  sigset_t none;
  return sigemptyset(&none) == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/* Bubblewrap would keep root's capabilities, and root ignores RLIMIT_NPROC. */
static bool drop_root(void) {
  if (geteuid() != 0) return true;
  const uid_t id = UNPRIVILEGED_ID;
  return setgroups(0, NULL) == 0 && setresgid(id, id, id) == 0 && setresuid(id, id, id) == 0 &&
         setuid(0) != 0 && chdir("/") == 0;
}

/* A change of user clears this, so it comes last. */
static bool die_with_parent(pid_t parent) {
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}

/* Linux may give each new session an equal share of the processor, whatever its priority. It lets
 * others than root lower ten shares a second, so a failure is no error; in a cgroup with a CPU
 * weight, as the systemd units have, there are no such shares. */
static void keep_idle_priority(void) {
  if (sched_getscheduler(0) != SCHED_IDLE) return;
  AUTO_CLOSE int share = open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC);
  if (share >= 0) write_fully(share, "19", 2);
}

static bool start_session(const Spawn *how) {
  if (setsid() < 0 ||
      (how->uses_idle_time && sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0}) != 0))
    return false;
  keep_idle_priority();
  return true;
}

static void exec_child(const Spawn *how, pid_t parent, int failure) {
  int program = how->program;
  char *const *argv = (char *const *)how->argv, *const *environment =
                                                    (char *const *)how->environment;
  if (move_up(&failure) && (program < 0 || move_up(&program)) && arrange_descriptors(how) &&
      start_session(how) && reset_signals() && (!how->drops_root || drop_root()) &&
      (how->outlives_parent || die_with_parent(parent))) {
    if (program >= 0) fexecve(program, argv, environment);
    if (program < 0) execve(argv[0], argv, environment);
  }
  const int cause = errno;
  write_fully(failure, &cause, sizeof cause);
  _exit(127);
}

bool spawn(const Spawn *how, pid_t *pid, Error *error) {
  AUTO_CLOSE int reader = -1;
  AUTO_CLOSE int writer = -1;
  if (!make_pipe(&reader, &writer, error)) return false;
  const pid_t parent = getpid(), child = fork();
  if (child < 0) return fail_errno(error, "cannot start %s", how->argv[0]);
  if (child == 0) exec_child(how, parent, writer);
  close_descriptor(&writer);
  *pid = child;
  int cause;
  if (!read_fully(reader, &cause, sizeof cause)) return true; /* the exec closed the pipe */
  spawn_kill(pid);
  errno = cause;
  return fail_errno(error, "cannot run %s", how->argv[0]);
}

void spawn_kill(pid_t *pid) {
  if (*pid > 0 && kill(*pid, SIGKILL) == 0)
    while (waitpid(*pid, NULL, 0) < 0 && errno == EINTR) continue;
  *pid = 0;
}

bool give_to_unprivileged(const char *path, Error *error) {
  return geteuid() != 0 || lchown(path, UNPRIVILEGED_ID, UNPRIVILEGED_ID) == 0 ||
         fail_errno(error, "cannot give %s to user %d", path, UNPRIVILEGED_ID);
}
