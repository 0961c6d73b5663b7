/* `make install` and `make deb`, and the files that they put beside the program. */
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/deploy/installing.h"

static void assert_grades_without_checkout(const char *prefix) {
  const char *checkout = sh_ok("pwd -P");
  const char *hide = str("[ ! -e '%s/Makefile' ] || mount -t tmpfs none '%s'", checkout, checkout);
  ck_assert_int_eq(sh("%s -e '%s/Makefile'", call_with_mounts(hide, "test"), checkout).status, 1);
  const char *call = call_with_mounts(hide, str("%s/bin/attnjudge", prefix));
  assert_has(sh_ok("%s grade %s/share/doc/attnjudge/" EXAMPLE, call, prefix), EXAMPLE_CYCLES);
}

START_TEST(an_installed_program_needs_no_checkout) {
  sh_ok("umask 077; %s", make_line(str("install DESTDIR=%s", temp("root"))));
  assert_grades_without_checkout(temp("root/usr/local"));
}
END_TEST

static void assert_control_is_complete(const char *package) {
  static const char *const NEEDED[] = {" gcc,",        " g++,",        " libc6-dev,",  " binutils,",
                                       " bubblewrap,", " libseccomp2", " libsqlite3-0"};
  const char *depends = sh_ok("echo \" $(dpkg-deb -f %s Depends),\"", package);
  for (size_t i = 0; i < COUNT_OF(NEEDED); ++i) assert_has(depends, NEEDED[i]);
  ck_assert_str_eq(sh_ok("dpkg-deb -f %s Version", package), VERSION);
  ck_assert_str_eq(sh_ok("dpkg-deb -c %s | cut -d ' ' -f 1,2 | LC_ALL=C sort -u", package),
                   "-rw-r--r-- root/root\n-rwxr-xr-x root/root\ndrwxr-xr-x root/root");
  sh_ok("dpkg-deb -e %s %s", package, temp("control"));
  sh_ok("cd %s && sh -n postinst && sh -n prerm && sh -n postrm", temp("control"));
}

START_TEST(the_package_needs_no_checkout) {
  const char *package = sh_ok("umask 077; %s", make_line(str("deb DEB_FOLDER=%s", temp(""))));
  assert_control_is_complete(package);
  sh_ok("dpkg-deb -x %s %s", package, temp("root"));
  sh_ok("cd %s && md5sum --quiet -c %s", temp("root"), temp("control/md5sums"));
  assert_has(read_file(temp("root/usr/lib/systemd/system/attnjudge.service")),
             "\nExecStart=/usr/bin/attnjudge serve");
  assert_has(read_file(temp("root/usr/lib/systemd/system/attnjudge-worker.service")),
             "\nExecStart=/usr/bin/attnjudge worker");
  sh_ok("cmp deploy/nats/server.conf %s", temp("root/usr/share/doc/attnjudge/nats/server.conf"));
  ck_assert_msg(access(temp("root/var"), F_OK) != 0, "dpkg must not own the data folder");
  assert_grades_without_checkout(temp("root/usr"));
}
END_TEST

START_TEST(uninstall_removes_only_what_was_installed) {
  const char *prefix = install_under("prefix");
  const char *other = write_temp("prefix/bin/other", "");
  sh_ok("%s", make_line(str("uninstall PREFIX=%s", prefix)));
  ck_assert_str_eq(sh_ok("find %s -type f", prefix), other);
}
END_TEST

START_TEST(a_relative_prefix_is_refused) {
  const Ran ran = sh("%s", make_line(str("install PREFIX=local DESTDIR=%s", temp("root/"))));
  ck_assert_int_ne(ran.status, 0);
  assert_has(ran.err, "PREFIX must start with /");
}
END_TEST

/* A misspelled setting is only a warning to systemd. */
static void assert_verifies(const char *scope, const char *unit) {
  const char *said = sh_ok("XDG_RUNTIME_DIR=%s systemd-analyze %s --man=no verify %s 2>&1",
                           temp("scratch"), scope, unit);
  assert_lacks(said, "attnjudge");
  assert_has(read_file(unit), "\nKillMode=mixed\n");
  assert_has(read_file(unit), "\nType=notify\n");
  ck_assert_str_eq(sh("grep -E '^LogRateLimit.*=0' %s", unit).out, "");
}

START_TEST(systemd_accepts_every_unit) {
  const char *prefix = install_under("prefix");
  assert_verifies("--system", str("%s/lib/systemd/system/attnjudge.service", prefix));
  assert_verifies("--system", str("%s/lib/systemd/system/attnjudge-worker.service", prefix));
  assert_has(read_file(str("%s/lib/systemd/system/attnjudge.service", prefix)),
             "\nLogRateLimitIntervalSec=1s\nLogRateLimitBurst=1000000\n");
  assert_verifies("--user", str("%s/share/systemd/user/attnjudge.service", prefix));
}
END_TEST

START_TEST(systemd_hears_only_of_a_start_that_worked) {
  struct sockaddr_un address = {AF_UNIX};
  char said[64] = "";
  FORMAT(address.sun_path, "%s", temp("notify"));
  const int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
  ck_assert_int_eq(bind(systemd, (const struct sockaddr *)&address, sizeof address), 0);
  const char *call = str("env NOTIFY_SOCKET=%s %s", address.sun_path, program(false));
  Service service = {.options = "--workers 0", .call = call};
  service_start(&service);
  ck_assert_int_gt(read(systemd, said, sizeof said - 1), 0);
  ck_assert_str_eq(said, "READY=1");
  const char *second = str("serve --workers 0 --listen 127.0.0.1:%d", service.port);
  ck_assert_int_ne(sh("%s %s --data %s", call, second, temp("second")).status, 0);
  ck_assert_int_eq(read(systemd, said, sizeof said), -1);
  service_stop(&service);
}
END_TEST

/* The anchors of a page's headings, each between two newlines. */
static const char *anchors_of(const char *page) {
  return str("\n%s\n",
             sh_ok("sed -nE 's/^#+ //p' %s | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\\n-'", page));
}

static void assert_link_leads_somewhere(const char *page, const char *link) {
  const int length = (int)strcspn(link, "#"), folder = (int)(strrchr(page, '/') - page);
  const char *target = length ? str("%.*s/%.*s", folder, page, length, link) : page;
  ck_assert_msg(access(target, R_OK) == 0, "%s has a dead link to %s", page, link);
  if (link[length]) assert_has(anchors_of(target), str("\n%s\n", link + length + 1));
}

START_TEST(the_installed_documents_have_no_dead_link) {
  char *rest = (char *)sh_ok("grep -roE --include='*.md' '\\]\\([^): ]+\\)' %s/share/doc",
                             install_under("prefix"));
  assert_has(rest, "simulator.h)");
  for (char *link; (link = strsep(&rest, "\n"));) {
    const char *page = strsep(&link, ":");
    assert_link_leads_somewhere(page, str("%.*s", (int)strlen(link) - 3, link + 2));
  }
}
END_TEST

START_TEST(the_man_page_has_every_command) {
  const char *path = str("%s/share/man/man1/attnjudge.1", install_under("prefix"));
  const Ran page = sh("LC_ALL=C MANWIDTH=200 man --warnings=w -l %s", path);
  ck_assert_str_eq(page.err, "");
  assert_lacks(page.out, "@PREFIX@");
  assert_has(page.out, "attnjudge " VERSION);
  assert_has(page.out, "--tls-cert FILE\n");
  assert_has(page.out, "attnjudge user add NAME\n");
  char *rest = (char *)sh_ok("%s --help | grep '^  '", program(false));
  for (const char *line; (line = strsep(&rest, "\n"));) {
    const int name_length = (int)strcspn(line + 2, "[ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *name = sh_ok("echo %.*s", name_length, line + 2);
    assert_has(page.out, str("\n   attnjudge %s", name));
  }
}
END_TEST

SUITE("deploy/install") {
  if (have_wall("bubblewrap")) {
    tcase_add_test(tests, an_installed_program_needs_no_checkout);
    tcase_add_test(tests, the_package_needs_no_checkout);
  }
  tcase_add_test(tests, uninstall_removes_only_what_was_installed);
  tcase_add_test(tests, a_relative_prefix_is_refused);
  tcase_add_test(tests, systemd_accepts_every_unit);
  tcase_add_test(tests, systemd_hears_only_of_a_start_that_worked);
  tcase_add_test(tests, the_installed_documents_have_no_dead_link);
  tcase_add_test(tests, the_man_page_has_every_command);
}
