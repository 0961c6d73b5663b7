/* 300 students typing in the editor at once, and a ranked submission among them. */
#include <poll.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/bench/measure.h"
#include "tests/support/client.h"
#include "tests/support/course.h"

enum { TYPISTS = 300, SECONDS = 40, MOST_OPEN = 3 * TYPISTS, MOST_RUNS = 20000, RANKED = 40 };

#define LAB "assignment=matmul"
#define SOLUTION "examples/labs/matmul/plain.c"

typedef struct {
  struct pollfd open[MOST_OPEN];
  int64_t sent_at[MOST_OPEN]; /* in microseconds */
  size_t open_count, answered, replaced, refused;
  double waits[MOST_RUNS];
} Room;

static void take_answers(Room *room, int patience_milliseconds) {
  ck_assert_int_ge(poll(room->open, room->open_count, patience_milliseconds), 0);
  for (size_t i = room->open_count; i-- > 0;) {
    if (!room->open[i].revents) continue;
    const Answer answer = client_finish(room->open[i].fd);
    if (answer.status == 200) {
      assert_at(answer.json, "wrong_elements", "0");
      room->waits[room->answered++] = milliseconds_since(room->sent_at[i]);
    }
    room->replaced += answer.status == 409;
    room->refused += answer.status != 200 && answer.status != 409;
    room->open[i] = room->open[--room->open_count];
    room->sent_at[i] = room->sent_at[room->open_count];
  }
}

/* Each student pauses once in so many seconds. */
static void type(const Service *service, const char *const *tokens, int pause_seconds,
                 double alone) {
  static Room room;
  const char *source = read_file(SOLUTION);
  const int64_t start = now_milliseconds();
  for (int sent = 0; sent < TYPISTS * SECONDS / pause_seconds; ++sent) {
    while (now_milliseconds() < start + 1000LL * pause_seconds * sent / TYPISTS)
      take_answers(&room, 5);
    const int connection =
        client_run(service, tokens[sent % TYPISTS], LAB, str("%s// %d\n", source, sent));
    room.sent_at[room.open_count] = now_microseconds();
    room.open[room.open_count++] = (struct pollfd){connection, POLLIN, 0};
  }
  while (room.open_count) take_answers(&room, -1);
  const double usual = median(room.waits, room.answered);
  printf(
      "%d students who pause every %d s: %zu runs answered, %zu replaced, %zu refused; the median "
      "takes %.1f x one alone (%.0f ms), and the slowest %.1f x\n",
      TYPISTS, pause_seconds, room.answered, room.replaced, room.refused, usual / alone, usual,
      room.waits[room.answered - 1] / alone);
}

static double time_ranked(const Service *service, const char *token) {
  double times[RANKED];
  for (int i = 0; i < RANKED; ++i) {
    usleep(500 * 1000);
    times[i] = time_submission(service, token, LAB, read_file(SOLUTION));
  }
  return median(times, RANKED);
}

static double time_run_alone(const Service *service, const char *token) {
  double times[RUNS];
  for (int i = 0; i < RUNS; ++i) {
    let_settle();
    const int64_t start = now_microseconds();
    ck_assert_int_eq(client_finish(client_run(service, token, LAB, read_file(SOLUTION))).status,
                     200);
    times[i] = milliseconds_since(start);
  }
  return median(times, RUNS);
}

START_TEST(a_class_types) {
  static const int PAUSES[] = {30, 5};
  Service service = {0};
  course_create(&service, "");
  cli_ok(&service, "lab add matmul --open");
  const char *honest = cli_ok(&service, "user add honest"), *tokens[TYPISTS];
  const char *roster = cli_ok(&service, "roster import %s", roster_file(TYPISTS));
  for (int i = 0; i < TYPISTS; ++i) {
    roster = strstr(roster + 1, ",aj_");
    tokens[i] = str("%.67s", roster + 1);
  }
  service_start(&service);
  const double alone = time_run_alone(&service, honest), idle = time_ranked(&service, honest);
  for (size_t i = 0; i < COUNT_OF(PAUSES); ++i) {
    const pid_t typists = fork();
    if (typists == 0) {
      type(&service, tokens, PAUSES[i], alone);
      _exit(0);
    }
    sleep(SECONDS / 8);
    const double beside = time_ranked(&service, honest);
    int status;
    ck_assert(waitpid(typists, &status, 0) == typists && status == 0);
    printf("  beside them, a ranked submission takes %.2f x as long as alone (%.0f ms)\n",
           beside / idle, idle);
  }
  ck_assert_str_eq(sql(&service, "SELECT count(*) FROM submissions"), str("%d", 3 * RANKED));
  service_stop(&service);
}
END_TEST

SUITE("bench/typing") { tcase_add_test(tests, a_class_types); }
