/* Multipart forms, as different clients write them. */
#include "server/http/request.h"
#include "tests/support/service.h"

#define TYPE "multipart/form-data; "
#define PART(parameters, content) \
  "--X\r\nContent-Disposition: form-data; " parameters "\r\n\r\n" content "\r\n"
#define FORM(parameters) PART(parameters, "int x;\r\n") "--X--\r\n"
#define FILE_FORM FORM("name=\"source\"; filename=\"a.c\"")

/* The type, the body, and each part's name, file name and content. */
static const char *const FORMS[][3] = {
    {TYPE "boundary=X; charset=UTF-8", FILE_FORM, "source|a.c|int x;\r\n"},
    {TYPE "boundary=\"X\"", FILE_FORM, "source|a.c|int x;\r\n"},
    {TYPE "a=\"; boundary=Y\";BOUNDARY = \"X\" ; b=c", FILE_FORM, "source|a.c|int x;\r\n"},
    {TYPE "boundary=X", FORM("name=source"), "source||int x;\r\n"},
    {TYPE "boundary=X", FORM("filename=a.c ;\r\n\tName=source"), "source|a.c|int x;\r\n"},
    {TYPE "boundary=X", FORM("filename=\"C:\\a;\\\".c\"; name=f"), "f|C:\\a;\".c|int x;\r\n"},
    {TYPE "boundary=X", FORM("filename*=utf-8''%C3%A9.c; filename=e.c; name=f"),
     "f|é.c|int x;\r\n"},
    {TYPE "boundary=X", "preamble\r\n" PART("name=a", "1 --X") PART("name=b", "") "--X--",
     "a||1 --Xb||"},
    {TYPE "boundary=X", "--X \r\n\r\n1\r\n--X\r\nA: b\r\n\r\n--X--", "||1||"},
    {TYPE "boundary=Y", FILE_FORM, "damaged"},
    {TYPE "boundary=", FILE_FORM, "damaged"},
    {TYPE "boundary=X", "--X\r\nno blank line\r\n--X--", "damaged"},
};

static const char *parts_of(const char *type, const char *body, size_t length) {
  Multipart form = multipart_open(type, (Bytes){body, body + length});
  Text seen = {0};
  for (Part part; multipart_next(&form, &part);)
    text_printf(&seen, "%s|%s|%.*s", part.name.text, part.file_name.text,
                (int)(part.content.end - part.content.start), part.content.start);
  const char *parts = keep_text(&seen);
  return form.is_complete ? parts : "damaged";
}

START_TEST(a_form_is_split_into_what_was_sent) {
  for (size_t i = 0; i < COUNT_OF(FORMS); ++i)
    ck_assert_str_eq(parts_of(FORMS[i][0], FORMS[i][1], strlen(FORMS[i][1])), FORMS[i][2]);
}
END_TEST

START_TEST(a_form_that_is_cut_short_is_damaged) {
  for (size_t length = 0; length < strlen(FILE_FORM) - 2; ++length)
    ck_assert_str_eq(parts_of(TYPE "boundary=X", FILE_FORM, length), "damaged");
}
END_TEST

static Answer post_form(Service *service, const char *token, const char *body) {
  return curl(service, token, "/api/v1/submissions",
              str("-H 'Content-Type: " TYPE "boundary=X; charset=UTF-8' --data-binary @%s",
                  write_temp("form", body)));
}

START_TEST(the_daemon_stores_the_source_of_a_form) {
  static const char *const BODIES[] = {
      FORM("name=source"),
      "--X\r\nContent-Type: multipart/mixed; boundary=Y\r\n\r\n--Y\r\n"
      "Content-Disposition: attachment; filename=a.c\r\n\r\nint x;\r\n\r\n--Y--\r\n--X--\r\n"};
  Service service = {.options = "--workers 0"};
  service_start(&service);
  for (size_t i = 0; i < COUNT_OF(BODIES); ++i) {
    const char *token = cli_ok(&service, "user add user%zu", i);
    ck_assert_int_eq(post_form(&service, token, BODIES[i]).status, 202);
    assert_has(get(&service, token, str("/api/v1/submissions/%zu/source", i + 1)).body, "int x;\r");
  }
  const char *token = cli_ok(&service, "user add ada"), *many = "--X--";
  assert_refused(post_form(&service, token, PART("name=practice", "1") FILE_FORM), 400,
                 "field 'practice'");
  assert_refused(post_form(&service, token, PART("name=source", "1") FILE_FORM), 400, "2 files");
  for (int i = 0; i < 65; ++i) many = str(PART("name=source", "") "%s", many);
  assert_refused(post_form(&service, token, many), 400, "over 64 parts");
  assert_refused(post_form(&service, token, str(FORM("name=source%5000s"), "")), 400, "damaged");
  service_stop(&service);
}
END_TEST

SUITE("server/forms") {
  tcase_add_test(tests, a_form_is_split_into_what_was_sent);
  tcase_add_test(tests, a_form_that_is_cut_short_is_damaged);
  tcase_add_test(tests, the_daemon_stores_the_source_of_a_form);
}
