/* Local times, deadlines and what follows from them. */
#include "server/course/times.h"

#include "server/course/grades/grade.h"
#include "tests/support/shell.h"

#define NEW_YORK "America/New_York"

static int64_t parsed(const char *text, const char *zone, TimeKind kind) {
  int64_t seconds;
  Error error;
  ck_assert_msg(time_parse(text, zone, kind, &seconds, &error), "%s", error.text);
  return seconds;
}

static const struct {
  const char *text, *zone;
  TimeKind kind;
  const char *utc;
} READ[] = {
    {"2027-03-14 01:59", NEW_YORK, AS_MOMENT, "2027-03-14T06:59:00Z"},
    {"2027-03-14 3:00", NEW_YORK, AS_MOMENT, "2027-03-14T07:00:00Z"},
    {"2027-11-07 00:59", NEW_YORK, AS_MOMENT, "2027-11-07T04:59:00Z"},
    {"2027-11-07 02:00", NEW_YORK, AS_MOMENT, "2027-11-07T07:00:00Z"},
    {"2027-11-07 01:30-04:00", NEW_YORK, AS_MOMENT, "2027-11-07T05:30:00Z"},
    {"2027-11-07 01:30 -0500", NEW_YORK, AS_MOMENT, "2027-11-07T06:30:00Z"},
    {"2027-03-13 23:59", NEW_YORK, AS_DEADLINE, "2027-03-14T04:59:59Z"},
    {"2027-03-14 23:59", NEW_YORK, AS_DEADLINE, "2027-03-15T03:59:59Z"},
    {"2027-01-25 23:59:10", "Asia/Kolkata", AS_DEADLINE, "2027-01-25T18:29:10Z"},
    {"2027-1-5", NEW_YORK, AS_DEADLINE, "2027-01-06T04:59:59Z"},
    {"2027-1-5", NEW_YORK, AS_OPENING, "2027-01-05T05:00:00Z"},
    {"2027-01-25 24:00", NEW_YORK, AS_DEADLINE, "2027-01-26T04:59:59Z"},
    {"2027-01-25T24:00:00Z", "", AS_OPENING, "2027-01-26T00:00:00Z"},
    {"2027-01-25 11:59\u202fPM", NEW_YORK, AS_DEADLINE, "2027-01-26T04:59:59Z"},
    {"2027/01/25 12:30am UTC", NEW_YORK, AS_MOMENT, "2027-01-25T00:30:00Z"},
    {"Monday, January 25th, 2027 at 5 p.m. EST", NEW_YORK, AS_MOMENT, "2027-01-25T22:00:00Z"},
    {"25 Sept. 2027 noon Europe/Berlin", "", AS_MOMENT, "2027-09-25T10:00:00Z"},
    {"1/25/2027 9:00 GMT+8", "", AS_MOMENT, "2027-01-25T01:00:00Z"},
    {"25/1/2027 9:00 +05:30", "", AS_MOMENT, "2027-01-25T03:30:00Z"},
    {"11:59 PM on March 5, 2027", NEW_YORK, AS_MOMENT, "2027-03-06T04:59:00Z"},
    {"Thurs, March 11, 2027 12 noon UTC +1", "", AS_MOMENT, "2027-03-11T11:00:00Z"},
    {"2027-03-12 noon Z", "", AS_MOMENT, "2027-03-12T12:00:00Z"},
    {"1.2.2027 UTC", "", AS_DEADLINE, "2027-02-01T23:59:59Z"},
    {"2027-11-07 01:30 EDT", NEW_YORK, AS_MOMENT, "2027-11-07T05:30:00Z"},
    {"2028-02-29t12:00:00.75z", "", AS_MOMENT, "2028-02-29T12:00:00Z"},
};

START_TEST(times_are_read_on_both_sides_of_each_change) {
  ck_assert_str_eq(str("%s", phrase_time(parsed(READ[_i].text, READ[_i].zone, READ[_i].kind)).text),
                   READ[_i].utc);
}
END_TEST

static const char *const REFUSED[][3] = {
    {"2027-03-14 02:00", NEW_YORK, "does not exist"},
    {"2027-03-14 02:59", NEW_YORK, "does not exist"},
    {"2027-11-07 01:00", NEW_YORK, "ambiguous"},
    {"2027-11-07 01:59", NEW_YORK, "ambiguous"},
    {"2027-04-04 01:45", "Australia/Lord_Howe", "ambiguous"},
    {"2027-01-25 23:59", "", "no timezone"},
    {"2027-02-29 10:00", NEW_YORK, "no such day"},
    {"2027-01-25 24:01", NEW_YORK, "not a time"},
    {"2027-01-25 13:00 PM", NEW_YORK, "not a time"},
    {"2027-01-25 17", NEW_YORK, "not a time"},
    {"2027-01-25 10:00:60", NEW_YORK, "not a time"},
    {"2027-01-255", NEW_YORK, "not a time"},
    {"27-01-25", NEW_YORK, "not a time"},
    {"Jan 25", NEW_YORK, "not a time"},
    {"01/02/2027 10:00", NEW_YORK, "day or the month"},
    {"Friday 2027-01-25", NEW_YORK, "day of the week"},
    {"2027-01-25 12am", NEW_YORK, "start or the end"},
    {"2027-01-25 midnight", NEW_YORK, "start or the end"},
    {"2027-07-01 10:00 EST", NEW_YORK, "not the abbreviation in force"},
    {"2027-07-01 10:00 Mars/Base", NEW_YORK, "no time zone"},
};

START_TEST(lengths_are_read_in_words) {
  static const char *const LENGTHS[][2] = {
      {"2D", "2 0"},     {"36 Hours", "0 36"}, {"a week", "7 0"},
      {"1d12h", "1 12"}, {"1.5 days", "1 12"}, {"Two days and 3 hrs", "2 3"},
      {"2", "no"},       {"90 minutes", "no"}, {"-2d", "no"},
      {"0d", "no"},      {"1.5h", "no"},       {"2 dogs", "no"}};
  for (size_t i = 0; i < COUNT_OF(LENGTHS); ++i) {
    Length length;
    const bool is_read = length_parse(LENGTHS[i][0], &length);
    ck_assert_str_eq(
        is_read ? str("%lld %lld", (long long)length.days, (long long)length.hours) : "no",
        LENGTHS[i][1]);
  }
}
END_TEST

START_TEST(doubtful_times_are_refused) {
  int64_t seconds;
  Error error;
  ck_assert(!time_parse(REFUSED[_i][0], REFUSED[_i][1], AS_DEADLINE, &seconds, &error));
  assert_has(error.text, REFUSED[_i][2]);
}
END_TEST

static int64_t days_late(const char *due, const char *arrived) {
  return grade_assess(&(Grading){0},
                      &(Schedule){NEW_YORK, .due = parsed(due, NEW_YORK, AS_DEADLINE)}, 0,
                      (Candidate){.arrived = parsed(arrived, NEW_YORK, AS_MOMENT)})
      .days_late;
}

START_TEST(a_late_day_is_24_hours_or_a_day_on_the_clock) {
  ck_assert_int_eq(days_late("2027-01-25 23:59", "2027-01-25 23:59:59"), 0);
  ck_assert_int_eq(days_late("2027-01-25 23:59", "2027-01-26 00:00"), 1);
  ck_assert_int_eq(days_late("2027-03-13 23:59", "2027-03-15 00:59:59"), 1);
  ck_assert_int_eq(days_late("2027-03-13 23:59", "2027-03-15 01:00"), 2);
  ck_assert_int_eq(days_late("2027-11-06 23:59", "2027-11-07 23:59:59"), 1);
  ck_assert_int_eq(days_late("2027-11-06 23:59", "2027-11-08 00:00"), 2);
  ck_assert_int_eq(days_late("2026-10-31 20:00", "2026-11-01 19:30"), 1);
  ck_assert_int_eq(days_late("2026-10-29 20:00", "2026-11-02 20:00"), 4);
  ck_assert_int_eq(days_late("2026-10-29 20:00", "2026-11-02 20:01"), 5);
}
END_TEST

SUITE("server/times") {
  tcase_add_loop_test(tests, times_are_read_on_both_sides_of_each_change, 0, COUNT_OF(READ));
  tcase_add_test(tests, lengths_are_read_in_words);
  tcase_add_loop_test(tests, doubtful_times_are_refused, 0, COUNT_OF(REFUSED));
  tcase_add_test(tests, a_late_day_is_24_hours_or_a_day_on_the_clock);
}
