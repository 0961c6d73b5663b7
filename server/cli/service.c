/* Commands about the service as a whole. */
#include "sandbox/walls.h"
#include "server/cli/commands.h"
#include "server/daemon.h"

static Exit init(Call *call) {
  call->store = store_open(call->folder, STORE_MAY_CREATE, &call->error);
  if (!call->store) return EXIT_BROKEN;
  remark("%s is ready", path_join(call->folder, DATABASE_NAME).text);
  return EXIT_DONE;
}

static const char *option_or(const Call *call, const char *name, const char *otherwise) {
  return call_option(call, name) ? call_option(call, name) : otherwise;
}

static Exit serve(Call *call) {
  DaemonOptions options = {
      .folder = call->folder,
      .http = {option_or(call, "--listen", "127.0.0.1:8080"), call_option(call, "--tls-cert"),
               call_option(call, "--tls-key")}};
  if (!options.http.tls_certificate != !options.http.tls_key)
    return misused(call, "--tls-cert and --tls-key go together");
  int64_t workers = core_count() < MOST_WORKERS ? core_count() : MOST_WORKERS;
  if (!call_integer(call, "--workers", 0, MOST_WORKERS, &workers) ||
      (workers > 0 &&
       !walls_choose(option_or(call, "--sandbox", "auto"), &options.walls, &call->error)))
    return EXIT_BROKEN;
  options.workers = (int)workers;
  return daemon_run(&options, &call->error) ? EXIT_DONE : EXIT_BROKEN;
}

static Exit backup(Call *call) {
  if (!store_backup(call->store, call->operands[0], &call->error)) return EXIT_REFUSED;
  call_tell(call, "wrote %s; to restore it, copy it into an empty folder as " DATABASE_NAME,
            call->operands[0]);
  store_begin(call->store);
  call_audit(call);
  if (!store_commit(call->store, &call->error))
    remark("the backup is good, but is not in the audit log: %s", call->error.text);
  return EXIT_DONE;
}

const Command SERVICE_COMMANDS[] = {
    {"init", "", "Create the data folder and the database", OWN_DATA, init, {{0}}},
    {"serve",
     "",
     "Run the daemon",
     OWN_DATA,
     serve,
     {{"--listen HOST:PORT", "by default 127.0.0.1:8080; port 0 picks a free one"},
      {"--workers N", "how many jobs are graded at once; by default one a core"},
      SANDBOX_OPTION,
      {"--tls-cert FILE", "serve HTTPS with this PEM certificate chain"},
      {"--tls-key FILE", "and this PEM key"}}},
    {"backup", "FILE", "Copy the database to a new file, even under load", OPENED, backup, {{0}}},
    {0},
};
