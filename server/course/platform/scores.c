/* Grades for the platform's gradebook. An instructor's operation decides what goes, and stores
 * that. The daemon then delivers it, and tries again until it has arrived. */
#include <glib.h>
#include <math.h>

#include "server/course/changes.h"
#include "server/course/platform/platform.h"

/* The longer a round, the older what it knows of teachers' changes. */
enum { ROUND_SECONDS = 10 };

#define MEDIA_TYPE(name) "application/vnd.ims.lis." name "+json"

void line_item_describe(const Assignment *assignment, cJSON *object) {
  json_add_string(object, "label", assignment->title);
  json_add_real(object, "scoreMaximum", assignment->grading.points);
  json_add_string(object, "resourceId", assignment->name);
}

/* An assignment's column in the platform's gradebook. */
typedef struct {
  Platform platform;
  Assignment assignment;
  Text token;
  char url[URL_SIZE]; /* empty if there is no such column */
  cJSON *points;      /* by each person's id, on our scale; nothing for those with no grade */
} Column;

static void column_free(Column *column) {
  text_free(&column->token);
  json_free(&column->points);
}

#define AUTO_COLUMN __attribute__((cleanup(column_free)))

static bool take_url(Column *column, const cJSON *item, Error *error) {
  const char *url = json_string(item, "id");
  FORMAT(column->url, "%s", url);
  return url_check(url, error) &&
         (urls_share_origin(url, column->platform.course.columns_url) ||
          fail(error, "the gradebook's column is on another server, %s", url_origin(url).text));
}

/* The path goes before any query. */
static char *url_of_part(const Column *column, const char *path) {
  const int length = (int)strcspn(column->url, "?");
  return g_strdup_printf("%.*s%s%s", length, column->url, path, column->url + length);
}

static bool fetch_points(Column *column, Error *error) {
  AUTO_JSON cJSON *results = cJSON_CreateArray();
  g_autofree char *url = url_of_part(column, "/results");
  json_free(&column->points);
  column->points = cJSON_CreateObject();
  if (!client_fetch_list((Exchange){url, column->token.bytes, MEDIA_TYPE("v2.resultcontainer")},
                         NULL, results, error))
    return false;
  const cJSON *result;
  cJSON_ArrayForEach(result, results) {
    const cJSON *id = json_get(result, "userId");
    const double most = json_real(result, "resultMaximum");
    if (!cJSON_IsNumber(json_get(result, "resultScore"))) continue;
    const double share = fmax(0, json_real(result, "resultScore") / (most > 0 ? most : 1));
    json_add_real(
        column->points, /* Moodle's id is a number here */
        cJSON_IsNumber(id) ? phrase("%.0f", id->valuedouble).text : json_string(result, "userId"),
        round_to_cents(share * column->assignment.grading.points));
  }
  return true;
}

/* The platform and the assignment must be filled in. */
static bool column_fetch(Store *store, Column *column, Error *error) {
  AUTO_JSON cJSON *items = cJSON_CreateArray();
  AUTO_TEXT Text url = {0};
  text_add_string(&url, column->platform.course.columns_url);
  url_add_argument(&url, "resource_id", column->assignment.name);
  if (!platform_access_token(store, &column->platform, GRADE_SCOPES, &column->token, error) ||
      !client_fetch_list(
          (Exchange){text_string(&url), column->token.bytes, MEDIA_TYPE("v2.lineitemcontainer")},
          NULL, items, error))
    return false;
  const cJSON *item;
  cJSON_ArrayForEach(item, items) {
    if (strcmp(json_string(item, "resourceId"), column->assignment.name) == 0)
      return take_url(column, item, error) && fetch_points(column, error);
  }
  return true;
}

static bool column_create(Column *column, Error *error) {
  AUTO_JSON cJSON *item = cJSON_CreateObject(), *made = NULL;
  AUTO_TEXT Text body = {0};
  line_item_describe(&column->assignment, item);
  if (!json_write(item, &body)) return fail_memory(error);
  const Exchange exchange = {column->platform.course.columns_url, column->token.bytes,
                             MEDIA_TYPE("v2.lineitem"), body.bytes};
  return client_exchange(exchange, &made, error) && take_url(column, made, error);
}

static double points_of(const cJSON *points, const char *subject) {
  return json_get(points, subject) ? json_real(points, subject) : NAN;
}

/* Whether the platform shows what we sent. It may round, and Moodle cuts at the maximum. */
static bool shows(double theirs, double ours, double possible) {
  if (isnan(theirs) || isnan(ours)) return isnan(theirs) && isnan(ours);
  return fabs(theirs - ours) < 0.0051 || (ours > possible && theirs == round_to_cents(possible));
}

/* Prepares each person's points on the platform, or nothing if it has no column. */
bool fetch_results(Call *call) {
  AUTO_COLUMN Column column = {0};
  const Assignment *assignment = &column.assignment;
  Error error;
  if (!find_connected_platform(call, &column.platform) ||
      !find_chosen_assignment(call, &column.assignment))
    return false;
  if (!*column.platform.course.columns_url)
    return deny_conflict(call,
                         "the platform takes no grades; let attnjudge manage columns in its "
                         "Assignment and Grade Services, and launch it once more");
  if (!schedule_has_opened(&assignment->schedule, call->now) || assignment->grading.points == 0)
    return deny_conflict(call, "'%s' has not opened, or has no points", assignment->name);
  if (!column_fetch(call->store, &column, &error)) return deny_platform(call, error);
  if (*column.url) json_write(column.points, &call->prepared);
  return true;
}

/* As students see it. Someone who has sent nothing has no grade until it is too late. */
static double points_to_send(const Grade *grade, int64_t now) {
  const int64_t end = schedule_end(&grade->schedule);
  const bool has_any = grade->activity.latest || grade->is_overridden || grade->points_released > 0;
  return !grade->is_excused && (has_any || (end && now > end)) ? grade->points_released : NAN;
}

static Datum datum_of(double points) { return isnan(points) ? (Datum){0} : datum_number(points); }

static Phrase in_words(double points) {
  return isnan(points) ? phrase("no grade") : phrase("%.2f", points);
}

typedef struct {
  Assignment assignment;
  cJSON *theirs; /* NULL if there is no column, and so nothing of a teacher's */
  size_t queued, same, kept;
} Sync;

static void plan_delivery(Call *call, Sync *sync, const User *user, const char *subject,
                          double ours) {
  const double possible = sync->assignment.grading.points,
               theirs = points_of(sync->theirs, subject);
  Delivery old;
  const bool was_asked =
      deliveries_find(call->store, (Enrolment){sync->assignment.id, user->id}, &old);
  Delivery delivery = {old.who, call->audit_id, ours, theirs, old.delivered, DELIVERY_WAITING};
  const bool is_untouched =
      !sync->theirs || shows(theirs, old.delivered, possible) ||
      (was_asked && old.state == DELIVERY_WAITING &&
       (shows(theirs, old.replaces, possible) || shows(theirs, old.points, possible)));
  if (shows(theirs, ours, possible)) {
    delivery.state = DELIVERY_DELIVERED;
    delivery.delivered = ours;
    sync->same += !isnan(ours);
  } else if (!is_untouched && !call_argument(call, "overwrite")) {
    call_note(call,
              "kept: %s has %s on the platform, which was set there, and %s here; " ARGUMENT(
                  "overwrite") " replaces it",
              user->name, in_words(theirs).text, in_words(ours).text);
    delivery.state = DELIVERY_HELD;
    sync->kept++;
  } else {
    call_record(call, (Change){user->id, sync->assignment.name, PLATFORM_FIELD, datum_of(theirs),
                               datum_of(ours)});
    call->result.is_drastic |= !is_untouched || !(ours >= theirs || isnan(theirs));
    sync->queued++;
  }
  if (isnan(ours) && isnan(theirs))
    deliveries_remove(call->store, delivery.who);
  else
    deliveries_set(call->store, &delivery);
}

static void plan_student(Call *call, Sync *sync, const User *user, const Grade *grade) {
  const double ours = points_to_send(grade, call->now);
  PlatformAccount account;
  /* Work that waits to be graded has not earned 0. */
  if (user->disabled || (ours == 0 && grade->activity.pending)) return;
  if (!accounts_find_by_user(call->store, user->id, &account)) {
    if (ours > 0)
      call_note(
          call,
          "unmatched: %s, with %.2f points, is linked to nobody on the platform; see " OPERATION(
              "lti roster"),
          user->name, ours);
    return;
  }
  if (ours > sync->assignment.grading.points)
    call_note(call, "above: %s has %.2f points, and the platform may cut that to its maximum",
              user->name, ours);
  plan_delivery(call, sync, user, account.subject, ours);
}

bool queue_grades(Call *call) {
  AUTO_JSON cJSON *theirs = json_parse(text_bytes(&call->prepared));
  Sync sync = {.theirs = theirs};
  if (call->prepared.length && !theirs) return deny_memory(call);
  if (!find_chosen_assignment(call, &sync.assignment)) return false;
  AUTO_CLASS_GRADES ClassGrades class = class_grades(call->store, &sync.assignment, 0);
  leave_out_unreleased(call, &sync.assignment, &class, "");
  for (size_t i = 0; i < class.count; ++i)
    plan_student(call, &sync, &class.students[i], &class.grades[i]);
  note_doubts(call, &sync.assignment, &class);
  call_sum_up(call,
              "%zu to send, %zu there already, %zu kept; " OPERATION(
                  "lti show") " lists any that have not arrived",
              sync.queued, sync.same, sync.kept);
  return true;
}

/* A platform ignores a score that is not newer than its last. */
static bool post_score(const Column *column, const char *subject, double points, Error *error) {
  AUTO_JSON cJSON *score = cJSON_CreateObject();
  AUTO_TEXT Text body = {0};
  g_autofree char *url = url_of_part(column, "/scores");
  const int64_t now = g_get_real_time() / 1000;
  json_add_string(score, "userId", subject);
  json_add_string(score, "timestamp",
                  phrase("%.19s.%03dZ", phrase_time(now / 1000).text, (int)(now % 1000)).text);
  if (!isnan(points)) json_add_real(score, "scoreGiven", points);
  json_add_real(score, "scoreMaximum", column->assignment.grading.points);
  json_add_string(score, "activityProgress", isnan(points) ? "Initialized" : "Completed");
  json_add_string(score, "gradingProgress", isnan(points) ? "NotReady" : "FullyGraded");
  if (!json_write(score, &body)) return fail_memory(error);
  return client_exchange((Exchange){url, column->token.bytes, MEDIA_TYPE("v1.score"), body.bytes},
                         NULL, error);
}

static PlatformAccount account_of(Store *store, const Delivery *delivery) {
  PlatformAccount account = {0};
  accounts_find_by_user(store, delivery->who.user_id, &account);
  return account;
}

/* A teacher may have changed the grade since the instructor looked. */
static bool deliver(Store *store, const Column *column, Delivery *delivery, Error *error) {
  const PlatformAccount account = account_of(store, delivery);
  const double possible = column->assignment.grading.points,
               theirs = points_of(column->points, account.subject);
  if (shows(theirs, delivery->points, possible)) return true;
  if (shows(theirs, delivery->replaces, possible) || shows(theirs, delivery->delivered, possible))
    return post_score(column, account.subject, delivery->points, error);
  delivery->state = DELIVERY_HELD;
  return true;
}

/* Moodle accepts a score for a grade that a teacher has overridden, and goes on showing theirs. */
static void confirm_deliveries(Store *store, Column *column, Text *deliveries) {
  Error error;
  const bool is_read = fetch_points(column, &error);
  for (size_t i = 0; i < deliveries->length / sizeof(Delivery); ++i) {
    Delivery *each = (Delivery *)deliveries->bytes + i;
    if (each->state == DELIVERY_HELD || *each->trouble) continue;
    const double theirs = points_of(column->points, account_of(store, each).subject);
    if (!is_read)
      FORMAT(each->trouble, "%s", error.text);
    else if (shows(theirs, each->points, column->assignment.grading.points))
      each->state = DELIVERY_DELIVERED;
    else
      FORMAT(each->trouble,
             "the platform took it, but shows %s; lift any override or lock on it there",
             in_words(theirs).text);
  }
}

/* One round, for one assignment. It prepares each Delivery that it has tried. */
bool send_grades(Call *call) {
  AUTO_COLUMN Column column = {0};
  Delivery each = {{deliveries_next_assignment(call->store, call->now)}};
  Error error;
  platform_read(call->store, &column.platform);
  if (!assignments_find_by_id(call->store, each.who.assignment_id, &column.assignment)) return true;
  const bool is_open =
      column_fetch(call->store, &column, &error) && (*column.url || column_create(&column, &error));
  const int64_t end = now_milliseconds() + ROUND_SECONDS * 1000;
  while (deliveries_next_due(call->store, call->now, &each) && now_milliseconds() < end) {
    const bool is_done = is_open && deliver(call->store, &column, &each, &error);
    FORMAT(each.trouble, "%s", is_done ? "" : error.text);
    text_add(&call->prepared, &each, sizeof each);
  }
  if (is_open) confirm_deliveries(call->store, &column, &call->prepared);
  return true;
}

bool conclude_deliveries(Call *call) {
  const Delivery *tried = (const Delivery *)call->prepared.bytes;
  for (size_t i = 0; i < call->prepared.length / sizeof *tried; ++i)
    deliveries_conclude(call->store, &tried[i], time_now());
  return true;
}
