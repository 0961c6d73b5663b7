/* A worker's side of the queue: the trial that every worker uses, and the local worker's process.
 */
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/journal.h"
#include "server/queue/queue.h"
#include "sim/course/instructions.h"

static const char *const SOURCES[LANGUAGE_COUNT] = {
    [LANGUAGE_C] =
        "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n"
        "#include <stdlib.h>\n#include <string.h>\n#include \"simulator.h\"\n"
        "void Calculate(Matrix **k, Matrix **v, size_t n, Rater *r, Gpu *g) {}\n",
    [LANGUAGE_CXX] =
        "void sjtu::Calculate(std::vector<Matrix *>, std::vector<Matrix *>, Rater &, "
        "GpuSimulator &, MatrixMemoryAllocator) {}\n",
};

/* The rules are the default ones, so that no assignment's limits or data can fail it. Data from a
 * seed takes no dataset's place in the cache. */
bool trial_passes(Grader *grader, Language language, Error *error) {
  const Job job = {.rules = rules_default(),
                   .language = language,
                   .file_name = source_file_name("", language),
                   .seed = hash_of(string_bytes("trial")),
                   .source = string_bytes(SOURCES[language])};
  AUTO_TEXT Text encoded = {0}, answer = {0};
  if (!job_encode(&job, &encoded) || !grader_grade(grader, text_bytes(&encoded), &answer))
    return fail_memory(error);
  const Outcome outcome = outcome_decode(text_bytes(&answer));
  AUTO_FREE Report *report = report_decode(outcome.report);
  return (report && report->status == STATUS_GRADED) ||
         fail(error, "a sound solution fails here: %s",
              report ? report->message : outcome.failure.text);
}

bool trial_get_ready(Grader *grader, bool needs_trial, Error *error) {
  const bool has_passed = !needs_trial || trial_passes(grader, LANGUAGE_C, error);
  return grader_get_ready(grader, error) && has_passed; /* its reason is the plainer one */
}

/* With either of these, the solution was compiled, ran and was replayed. */
static bool proves_fitness(Bytes answer) {
  AUTO_FREE Report *report = report_decode(outcome_decode(answer).report);
  return report && (report->status == STATUS_GRADED || report->status == STATUS_FAULT);
}

bool trial_grade(Grader *grader, Bytes job, Text *answer) {
  AUTO_TEXT Text outcome = {0};
  if (!grader_grade(grader, job, &outcome)) return false;
  Job decoded;
  Error error;
  if (proves_fitness(text_bytes(&outcome)) || !job_decode(job, &decoded, &error) ||
      trial_passes(grader, decoded.language, &error)) {
    text_add_bytes(answer, text_bytes(&outcome));
  } else {
    journal("a worker hands its job back: %s", error.text);
  }
  return !answer->failed;
}

void tell_systemd_ready(void) {
  const int result = sd_notify(0, "READY=1");
  if (result < 0) journal("cannot tell systemd of the start: %s", strerror(-result));
}

static bool send_frame(FrameKind kind, Bytes body) {
  AUTO_TEXT Text whole = {0};
  frame_add(&whole, kind, body);
  return !whole.failed && write_fully(STDIN_FILENO, whole.bytes, whole.length);
}

static bool receive_frame(FrameKind kind, Text *body) {
  Frame frame;
  return read_fully(STDIN_FILENO, &frame, sizeof frame) && frame.kind == kind &&
         text_make_zeros(body, frame.size) && read_fully(STDIN_FILENO, body->bytes, body->length);
}

static bool fetch_dataset(void *context, const char *hash, Text *out, Error *error) {
  (void)context;
  return (send_frame(FRAME_WANT, string_bytes(hash)) && receive_frame(FRAME_DATASET, out) &&
          out->length > 0) ||
         fail(error, "the daemon did not send dataset %s", hash);
}

static bool grade_next(Grader *grader, bool *needs_trial) {
  AUTO_TEXT Text job = {0}, outcome = {0};
  Error error;
  if (!trial_get_ready(grader, *needs_trial, &error)) {
    journal("a worker cannot grade: %s", error.text);
    return false; /* the daemon starts another, a little later */
  }
  if (!send_frame(FRAME_READY, (Bytes){0}) || !receive_frame(FRAME_JOB, &job) ||
      !trial_grade(grader, text_bytes(&job), &outcome))
    return false;
  *needs_trial = outcome.length == 0;
  return send_frame(FRAME_OUTCOME, text_bytes(&outcome));
}

/* It grades what the daemon sends, one job at a time, until the socket closes. It starts by exec,
 * so it holds no token, connection or database. */
int local_worker_main(void) {
  AUTO_TEXT Text first = {0};
  if (!receive_frame(FRAME_SETUP, &first) || first.length != sizeof(WorkerSetup)) return 2;
  const WorkerSetup *setup = (const WorkerSetup *)first.bytes;
  Error error;
  Grader *grader =
      grader_open(&(GraderOptions){setup->walls, {fetch_dataset, NULL}, setup->cache.text}, &error);
  if (!grader) {
    journal("a worker cannot start: %s", error.text);
    return 2;
  }
  bool needs_trial = setup->needs_trial;
  while (grade_next(grader, &needs_trial)) continue;
  grader_close(grader);
  return 0;
}
