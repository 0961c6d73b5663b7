/* The database's versions, and where it may live. */
#include <linux/magic.h>
#include <unistd.h>

#include "server/store/folder.h"
#include "tests/support/service.h"

START_TEST(a_newer_or_foreign_database_is_refused_untouched) {
  const char *const changes[][2] = {{"PRAGMA user_version = 99", "newer attnjudge"},
                                    {"PRAGMA application_id = 5", "not a database of"}};
  Service service = {0};
  cli_ok(&service, "init");
  sql(&service, changes[_i][0]);
  const char *before = sh_ok("sha256sum %s/*", service.data);
  const char *const commands[] = {"init", "serve --listen 127.0.0.1:0", "user add ada"};
  for (size_t i = 0; i < COUNT_OF(commands); ++i) {
    const Ran ran = cli(&service, "%s", commands[i]);
    ck_assert_int_eq(ran.status, 2);
    assert_has(ran.err, changes[_i][1]);
  }
  ck_assert_str_eq(sh_ok("sha256sum %s/*", service.data), before);
}
END_TEST

START_TEST(a_migration_applies_whole_or_not_at_all) {
  Service service = {0};
  cli_ok(&service, "init");
  cli_ok(&service, "user add ada");
  Error error;
  Store *store = store_open(service.data, STORE_MUST_EXIST, &error);
  ck_assert_ptr_nonnull(store);
  const char *steps[] = {"not run again", "ALTER TABLE users ADD COLUMN shoe INTEGER",
                         "UPDATE nowhere SET x = 1"};
  const char *state =
      "SELECT user_version, (SELECT count(*) FROM pragma_table_info('users') WHERE name = 'shoe'), "
      "name FROM pragma_user_version, users";
  ck_assert(!store_migrate(store, steps, 3, &error));
  assert_has(error.text, "nowhere");
  ck_assert_str_eq(sql(&service, state), "1|0|ada");
  steps[2] = "UPDATE users SET shoe = 38";
  ck_assert(store_migrate(store, steps, 3, &error));
  ck_assert_str_eq(sql(&service, state), "3|1|ada");
  store_close(store);
}
END_TEST

START_TEST(network_file_systems_are_refused) {
  Error error;
  ck_assert(data_folder_check_file_system(EXT4_SUPER_MAGIC, "here", &error));
  ck_assert(!data_folder_check_file_system(NFS_SUPER_MAGIC, "there", &error));
  assert_has(error.text, "there is on NFS, where SQLite's write-ahead log is unsafe");
}
END_TEST

START_TEST(root_leaves_the_folder_usable_by_its_owner) {
  Service root = {0}, owner = {.as_ordinary_user = true};
  sh_ok("install -d -o 65534 -g 65534 %s", temp("home/data"));
  service_start(&root);
  cli_ok(&owner, "user add ada");
  service_stop(&root);
  service_start(&owner);
  service_stop(&owner);
}
END_TEST

SUITE("server/store") {
  if (geteuid() == 0) tcase_add_test(tests, root_leaves_the_folder_usable_by_its_owner);
  tcase_add_loop_test(tests, a_newer_or_foreign_database_is_refused_untouched, 0, 2);
  tcase_add_test(tests, a_migration_applies_whole_or_not_at_all);
  tcase_add_test(tests, network_file_systems_are_refused);
}
