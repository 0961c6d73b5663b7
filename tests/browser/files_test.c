/* What the pages need from the server, which can be checked without a browser. */
#include <glob.h>

#include "tests/support/service.h"

START_TEST(every_file_of_the_pages_is_served) {
  Service service = {0};
  service_start(&service);
  glob_t files;
  ck_assert_int_eq(glob("server/pages/{,staff/}*.{js,css,svg}", GLOB_BRACE, NULL, &files), 0);
  for (size_t i = 0; i < files.gl_pathc; ++i) {
    const char *path = files.gl_pathv[i];
    ck_assert_msg(strcmp(get(&service, NULL, strchr(path, '/')).body, read_file(path)) == 0,
                  "%s is not served", path);
  }
  globfree(&files);
  const Answer front = get(&service, NULL, "/");
  assert_has(front.headers, "text/html");
  assert_has(front.headers, "default-src 'none'");
  const char *etag = strstr(front.headers, "ETag: ");
  ck_assert_ptr_nonnull(etag);
  const char *known = str("-H 'If-None-Match: %.34s'", etag + strlen("ETag: "));
  ck_assert_int_eq(curl(&service, NULL, "/", known).status, 304);
  const char *as_apache_has_it = str("-H 'If-None-Match: %.33s-gzip\"'", etag + strlen("ETag: "));
  ck_assert_int_eq(curl(&service, NULL, "/", as_apache_has_it).status, 304);
  ck_assert_int_eq(curl(&service, NULL, "/pages/main.js", known).status, 200);
  assert_refused(get(&service, NULL, "/pages/tsconfig.json"), 404, "no such file");
  service_stop(&service);
}
END_TEST

START_TEST(a_source_is_given_as_sent_or_as_text) {
  static const char LATIN1[] = "// caf\xE9\r\nint a;\rint b;\n";
  Service service = {0};
  service_start(&service);
  const char *token = cli_ok(&service, "user add ada");
  graded(&service, token, write_temp("latin1.c", LATIN1));
  ck_assert_str_eq(get(&service, token, "/api/v1/submissions/1/source").body, LATIN1);
  const Answer text = get(&service, token, "/api/v1/submissions/1/source?format=text");
  ck_assert_str_eq(text.body, "// café\nint a;\nint b;\n");
  assert_has(text.headers, "charset=utf-8");
  service_stop(&service);
}
END_TEST

SUITE("browser/files") {
  tcase_add_test(tests, every_file_of_the_pages_is_served);
  tcase_add_test(tests, a_source_is_given_as_sent_or_as_text);
}
