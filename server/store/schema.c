#include "server/store/schema.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/embed.h"
#include "base/journal.h"
#include "server/store/folder.h"
#include "server/store/query.h"

EMBED(schema, "schema.sql")
EMBED(to_version_2, "server/store/migrations/002_grades.sql")
EMBED(to_version_3, "server/store/migrations/003_own_data.sql")
EMBED(to_version_4, "server/store/migrations/004_packed_reports.sql")
EMBED(to_version_5, "server/store/migrations/005_compiler.sql")
EMBED(to_version_6, "server/store/migrations/006_policy.sql")
EMBED(to_version_7, "server/store/migrations/007_codes.sql")
EMBED(to_version_8, "server/store/migrations/008_roles.sql")
EMBED(to_version_9, "server/store/migrations/009_tokens.sql")
EMBED(to_version_10, "server/store/migrations/010_changes.sql")
EMBED(to_version_11, "server/store/migrations/011_audit.sql")
EMBED(to_version_12, "server/store/migrations/012_cases.sql")
EMBED(to_version_13, "server/store/migrations/013_rubric.sql")
EMBED(to_version_14, "server/store/migrations/014_platform.sql")

static Bytes (*const MIGRATIONS[])(void) = {
    to_version_2,  to_version_3,  to_version_4, to_version_5,  to_version_6,
    to_version_7,  to_version_8,  to_version_9, to_version_10, to_version_11,
    to_version_12, to_version_13, to_version_14};

enum { APPLICATION_ID = 0x6174746e /* "attn" */, NEWEST_VERSION = 1 + COUNT_OF(MIGRATIONS) };

int64_t schema_version(Store *store) { return RUN(store, "PRAGMA user_version"); }

bool schema_is_newest(Store *store) { return schema_version(store) == NEWEST_VERSION; }

void schema_set_version(Store *store, int64_t version) {
  store_script(store, phrase("PRAGMA user_version = %lld", (long long)version).text);
}

bool schema_check_identity(Store *store, const char *path, Error *error) {
  store_begin_reading(store);
  const int64_t version = schema_version(store);
  const bool ours = version > 0 && RUN(store, "PRAGMA application_id") == APPLICATION_ID;
  const bool empty = version == 0 && RUN(store, "SELECT count(*) FROM sqlite_schema") == 0;
  store_end_reading(store);
  if (!store_check(store, error)) return fail(error, "cannot open %s: %s", path, error->text);
  if (!ours && !empty) return fail(error, "%s is not a database of attnjudge's", path);
  return version <= NEWEST_VERSION ||
         fail(error,
              "%s is from a newer attnjudge (its version is %lld, and this program knows up to "
              "%d); upgrade the program",
              path, (long long)version, NEWEST_VERSION);
}

static bool create(Store *store, Completion *complete, Error *error) {
  store_begin(store);
  if (schema_version(store) == 0) { /* again, since another process may have been first */
    store_script(store, schema().start);
    store_script(store, phrase("PRAGMA application_id = %d", APPLICATION_ID).text);
    schema_set_version(store, NEWEST_VERSION);
    complete(store, true);
  }
  return store_commit(store, error);
}

static void check_foreign_keys(Store *store) {
  AUTO_QUERY Query broken = QUERY(store, "SELECT \"table\", parent FROM pragma_foreign_key_check");
  const char *table, *parent;
  if (READ_ROW(&broken, INTO(table), INTO(parent)))
    store_fail(store, "a row of '%s' would refer to none in '%s'", table, parent);
}

/* With foreign keys on, a table that is dropped to be rebuilt would take others' rows with it. They
 * cannot be switched inside a transaction. */
static bool run_steps(Store *store, Migration migration, Error *error) {
  store_script(store, "PRAGMA foreign_keys = OFF");
  store_begin(store);
  for (int64_t step = schema_version(store) - 1; step >= 0 && step < migration.step_count; ++step)
    store_script(store, migration.steps[step]);
  schema_set_version(store, migration.step_count + 1);
  migration.complete(store, false);
  check_foreign_keys(store);
  store_script(store, "COMMIT"); /* store_commit would unlock the folder */
  store_end_reading(store);
  const bool done = store_check(store, error);
  store_script(store, "PRAGMA foreign_keys = ON");
  return done;
}

#define COPY_NAME "version-%lld-at-%lld.db"

int64_t schema_remove_copies(Store *store, int64_t since) {
  DIR *folder = opendir(phrase("/proc/self/fd/%d", store->folder).text);
  if (!folder) store_fail(store, "cannot list the data folder: %s", strerror(errno));
  int64_t removed = 0;
  for (const struct dirent *file; folder && (file = readdir(folder));) {
    if (fnmatch("version-[0-9]*-at-[0-9]*.db*", file->d_name, 0) != 0 ||
        strtoll(strstr(file->d_name, "-at-") + strlen("-at-"), NULL, 10) < since)
      continue;
    if (unlinkat(store->folder, file->d_name, 0) != 0)
      store_fail(store, "cannot remove %s: %s", file->d_name, strerror(errno));
    ++removed;
  }
  if (folder) closedir(folder);
  return removed;
}

static bool copy_and_migrate(Store *store, const char *folder, Migration migration, Error *error) {
  const long long version = schema_version(store);
  AUTO_CLOSE int daemon_lock = -1;
  if (!data_folder_claim(folder, &daemon_lock, error)) {
    if (!data_folder_is_served(folder)) return false;
    return fail(error, "an older attnjudge is serving it; restart the service, or stop it");
  }
  const Path copy = path_join(folder, phrase(COPY_NAME, version, (long long)time_now()).text);
  if (!store_backup(store, copy.text, error)) return false;
  if (!data_folder_adopt(folder, copy.text, error) || !run_steps(store, migration, error)) {
    unlink(copy.text); /* the database itself is as it was */
    return false;
  }
  journal("migrated the database from version %lld; %s is a copy from before", version, copy.text);
  return true;
}

bool schema_migrate(Store *store, const char *folder, Migration migration, Error *error) {
  store_lock(store); /* so that of two new programs one migrates, and the other finds it done */
  const bool done =
      schema_version(store) > migration.step_count ||
      (store_check(store, error) && copy_and_migrate(store, folder, migration, error));
  store_rollback(store);
  return done || fail(error, "the database in %s needs a migration, and is unchanged: %s", folder,
                      error->text);
}

bool schema_bring_up_to_date(Store *store, const char *folder, Completion *complete, Error *error) {
  const int64_t version = schema_version(store);
  if (version == NEWEST_VERSION) return true;
  if (version == 0) return create(store, complete, error);
  const char *steps[COUNT_OF(MIGRATIONS)];
  for (size_t i = 0; i < COUNT_OF(steps); ++i) steps[i] = MIGRATIONS[i]().start;
  return schema_migrate(store, folder, (Migration){steps, COUNT_OF(steps), complete}, error);
}
