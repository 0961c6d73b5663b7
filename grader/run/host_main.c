/* The program that a solution runs in. It confines itself, waits for a shared object, loads it and
 * calls it. Besides the trace, it leaves a note on why a run ended badly.
 *
 * Nothing here is trusted once the solution is loaded; the kernel keeps the filter in force. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "grader/run/host.h"
#include "grader/run/host_overruns.h"
#include "grader/run/host_places.h"
#include "sandbox/filter.h"
#include "sim/solution/client.h"
#include "sim/solution/cxx_api.h"
#include "sim/solution/debug_info.h"
#include "sim/solution/sites.h"
#include "sim/solution/tiles_api.h"

#if defined(__x86_64__)
#define CALL_ARGUMENT(context, n) \
  (context)->uc_mcontext.gregs[(int[]){REG_RDI, REG_RSI, REG_RDX}[n]]
#define CALL_RESULT(context) (context)->uc_mcontext.gregs[REG_RAX]
#define STACK_POINTER(context) (context)->uc_mcontext.gregs[REG_RSP]
#elif defined(__aarch64__)
#define CALL_ARGUMENT(context, n) (context)->uc_mcontext.regs[n]
#define CALL_RESULT(context) (context)->uc_mcontext.regs[0]
#define STACK_POINTER(context) (context)->uc_mcontext.sp
#else
#error "attnjudge runs on x86-64 and AArch64"
#endif

/* Signal handlers and libc's stand-ins take no context. */
static HostPage *page;
static bool image_is_offered;
static uintptr_t stack_top;
static int64_t trace_bytes;

static _Noreturn void leave(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

static void note_place(void) {
  if (!page || page->ended_at.count) return;
  places_unwind(&page->ended_at);
  overruns_release_all();
}

/* The first cause stands, since the others follow from it. */
static void note(Cause cause, const char *text) {
  if (!page || page->cause != CAUSE_NONE) return;
  page->cause = cause;
  memcpy(page->text, text, strnlen(text, sizeof page->text - 1));
  note_place();
}

static void send_trace(const Record *records, size_t count) {
  trace_bytes += (int64_t)(count * sizeof *records);
  if (write_fully(HOST_TRACE, records, count * sizeof *records)) return;
  note(CAUSE_LOST_TRACE, "");
  leave(1);
}

static void flush_all(void) {
  overruns_release_all();
  cxx_flush_streams();
  fflush(stdout); /* if it fails, only the solution's own output is lost */
  writer_flush();
}

static _Noreturn void give_up(Cause cause, const char *text) {
  note(cause, text);
  writer_flush();
  fflush(stdout);
  leave(1);
}

static void note_exit(int status, void *unused) {
  (void)unused;
  if (status != 0) note_place();
}

static void stop_after_fault(void) {
  flush_all();
  leave(0);
}

static void out_of_memory(void) { give_up(CAUSE_MEMORY, ""); }

static void uncaught(const char *description) { note(CAUSE_UNCAUGHT, description); }

// NOLINTBEGIN(*-reserved-*identifier): these stand in for libc's own
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);
void __libc_free(void *);

/* A failed allocation is the memory limit, and not the crash that would follow it. */
static void *granted(void *block, bool wanted) {
  if (!block && wanted) out_of_memory();
  return block;
}

/* Each of these passes its own frame, which says who asked. */
APART void *malloc(size_t size) {
  void *block = granted(__libc_malloc(size), true);
  overruns_watch(block, size, __builtin_frame_address(0));
  return block;
}

APART void *calloc(size_t count, size_t size) {
  void *block = granted(__libc_calloc(count, size), true);
  overruns_watch(block, count * size, __builtin_frame_address(0));
  return block;
}

APART void *realloc(void *old, size_t size) {
  overruns_release(old);
  void *block = granted(__libc_realloc(old, size), size > 0);
  overruns_watch(block, size, __builtin_frame_address(0));
  return block;
}

/* C++'s new[]. */
APART void *_Znam(size_t size) {
  void *block = granted(__libc_malloc(size), true);
  overruns_watch(block, size, __builtin_frame_address(0));
  return block;
}

void free(void *block) {
  overruns_release(block);
  __libc_free(block);
}

void *aligned_alloc(size_t alignment, size_t size) {
  return granted(__libc_memalign(alignment, size), true);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
  *block = aligned_alloc(alignment, size);
  return 0;
}

void *mmap(void *at, size_t size, int access, int flags, int fd, off_t offset) {
  const long mapped = syscall(SYS_mmap, at, size, access, flags, fd, offset);
  if (mapped == -1 && errno == ENOMEM) out_of_memory();
  return (void *)mapped; // NOLINT(performance-no-int-to-ptr)
}

void _exit(int status) {
  note_exit(status, NULL);
  flush_all();
  leave(status);
}
void _Exit(int status) { _exit(status); }

/* libc has these two only in its static part, which solutions are not linked with. */
int __cxa_atexit(void (*)(void), void *, void *), __cxa_at_quick_exit(void (*)(void), void *);
int at_quick_exit(void (*function)(void)) { return __cxa_at_quick_exit(function, NULL); }
int atexit(void (*function)(void)) { return __cxa_atexit(function, NULL, NULL); }

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  (void)function;
  if (!strchr(file, '/')) page->cause_line = line; /* the student's own file has no folder */
  note(CAUSE_ASSERT, condition);
  abort();
}
// NOLINTEND(*-reserved-*identifier)

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  enum { DEEP = 60 << 20 }; /* of the 64 MiB that a box allows */
  (void)info;
  if (number == SIGSEGV && stack_top - (uintptr_t)STACK_POINTER((ucontext_t *)context) > DEEP)
    note(CAUSE_STACK, "");
  note_place();
  if (number != GRACE_SIGNAL) writer_flush(); /* after that, no call counts any more */
  fflush(stdout); /* not safe in a handler, but nothing is left to lose */
  raise(number);
}

/* libc takes no notice of the refusal, and later restores the mask that it asked for. */
static long refuse_to_block(const ucontext_t *context) {
  void *old_mask = (void *)CALL_ARGUMENT(context, 2); // NOLINT(performance-no-int-to-ptr)
  if (old_mask) memcpy(old_mask, &context->uc_sigmask, sizeof(uint64_t));
  return -EPERM;
}

/* libc's clone has no unwind table on x86-64, so this pretends that it has returned. */
static void step_out_of_clone(int call, ucontext_t *context) {
#if defined(__x86_64__)
  if (call != SCMP_SYS(clone) && call != SCMP_SYS(clone3)) return;
  const greg_t *top = (const greg_t *)STACK_POINTER(context); // NOLINT(performance-no-int-to-ptr)
  context->uc_mcontext.gregs[REG_RIP] = *top - 1;
  STACK_POINTER(context) += sizeof *top;
#else
  (void)call, (void)context;
#endif
}

static long answer_trapped_call(int call, ucontext_t *context) {
  if (call == SYS_rt_sigprocmask) return refuse_to_block(context);
  if (call == SYS_openat) {
    const bool offered = image_is_offered;
    image_is_offered = false;
    return offered ? HOST_IMAGE : -EACCES;
  }
  if (call == SYS_newfstatat) {
    const int fd = (int)CALL_ARGUMENT(context, 0);
    return fd >= 0 && syscall(SYS_fstat, fd, CALL_ARGUMENT(context, 2)) == 0 ? 0 : -EACCES;
  }
  step_out_of_clone(call, context);
  note(CAUSE_FORBIDDEN, filter_forbidden_purpose(call));
  writer_flush();
  fflush(stdout);
  return syscall(SYS_reboot, 0, 0, 0, 0); /* on no list, so the filter kills the process */
}

static void on_trapped_call(int number, siginfo_t *info, void *context) {
  (void)number;
  const int saved = errno;
  CALL_RESULT((ucontext_t *)context) = answer_trapped_call(info->si_syscall, context);
  errno = saved;
}

static bool catch_signals(void) {
  static const int FATAL[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,
                              SIGABRT, SIGTRAP, SIGXCPU, GRACE_SIGNAL};
  static char spare_stack[64 * 1024];
  const struct sigaction fatal = {.sa_sigaction = on_fatal_signal,
                                  .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
  const struct sigaction trapped = {.sa_sigaction = on_trapped_call, .sa_flags = SA_SIGINFO};
  for (size_t i = 0; i < COUNT_OF(FATAL); ++i)
    if (sigaction(FATAL[i], &fatal, NULL) != 0) return false;
  return sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL) == 0 &&
         sigaction(SIGSYS, &trapped, NULL) == 0;
}

static bool prepare(Error *error) {
  HostPage *mapped = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, HOST_PAGE, 0);
  if (mapped == MAP_FAILED || close(HOST_PAGE) != 0 || !catch_signals() ||
      setvbuf(stdout, NULL, _IOLBF, BUFSIZ) != 0 || atexit(flush_all) != 0 ||
      at_quick_exit(flush_all) != 0 || on_exit(note_exit, NULL) != 0)
    return fail_errno(error, "cannot prepare the host");
  page = mapped;
  cxx_on_uncaught(uncaught);
  writer_start((Outlet){send_trace, stop_after_fault, out_of_memory, &page->last_line});
  if (!has_tiles(&page->rules)) client_start(&page->rules);
  return filter_solution(HOST_TRACE, HOST_IMAGE, error);
}

static bool await_image(Error *error) {
  return (write_fully(HOST_SIGNAL, &trace_bytes, sizeof trace_bytes) &&
          poll(&(struct pollfd){HOST_SIGNAL, POLLIN, 0}, 1, -1) == 1 && close(HOST_SIGNAL) == 0) ||
         fail_errno(error, "cannot wait for a solution");
}

/* It sends no more trace, since the grader would then not believe it. */
static _Noreturn void fail_to_load(Cause cause, const char *text) {
  note(cause, text);
  leave(1);
}

static _Noreturn void explain_load_failure(const char *words) {
  const char *symbol = strstr(words, "undefined symbol: ");
  if (!symbol && (strstr(words, "map ") || strstr(words, "allocate"))) give_up(CAUSE_MEMORY, "");
  if (!symbol) fail_to_load(CAUSE_UNLOADABLE, words);
  char readable[sizeof page->text];
  cxx_demangle(strchr(symbol, ':') + 2, readable, sizeof readable);
  fail_to_load(CAUSE_UNDEFINED, readable);
}

/* All else that the compiler read is the system's, or ours. */
static bool is_students_file(const char *path) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  return strncmp(path, "/usr/", strlen("/usr/")) != 0 && strcmp(name, "simulator.h") != 0 &&
         strcmp(name, "simulator.hpp") != 0 && strcmp(name, "tiles.h") != 0 &&
         strcmp(name, "prelude.hpp") != 0;
}

typedef void Entry(void);

static Entry *find_entry(void *solution, const char *symbol, const char *name) {
  Entry *entry;
  *(void **)&entry = dlsym(solution, symbol);
  if (!entry) fail_to_load(CAUSE_UNDEFINED, name);
  return entry;
}

static void run_solution(bool is_c) {
  SourceMap map = debug_info_read(HOST_IMAGE, is_students_file);
  image_is_offered = true;
  void *solution = dlopen("/solution", RTLD_NOW);
  if (!solution) explain_load_failure(dlerror());
  struct link_map *loaded;
  if (dlinfo(solution, RTLD_DI_LINKMAP, &loaded) == 0) {
    map.load_bias = loaded->l_addr;
    sites_start(map, __builtin_frame_address(0));
    places_start(map);
    if (page->is_practice) overruns_start(&page->overruns, stack_top);
  }
  Entry *entry = find_entry(solution, is_c ? "Calculate" : "attnjudge_enter", "Calculate");
  if (has_tiles(&page->rules)) {
    Entry *declare = *page->rules.reference ? NULL : find_entry(solution, "Declare", "Declare");
    tiles_call(&page->problem, (size_t)page->rules.cores, declare, entry);
  } else {
    (is_c ? client_call_c : client_call_cxx)(entry);
  }
}

int main(void) {
  Error error;
  stack_top = (uintptr_t)__builtin_frame_address(0);
  if (!prepare(&error) || !await_image(&error)) {
    fputs(error.text, stderr);
    leave(1);
  }
  run_solution(page->language == LANGUAGE_C);
  _exit(0);
}
