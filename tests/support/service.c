#include "tests/support/service.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t start_background(const char *line, const char *out, const char *err) {
  const char *whole =
      str("export TMPDIR=%s; exec %s >>%s 2>>%s </dev/null", temp("scratch"), line, out, err);
  const pid_t pid = fork();
  ck_assert_int_ge(pid, 0);
  if (pid > 0) return pid;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0) execl("/bin/sh", "sh", "-c", whole, (char *)NULL);
  _exit(127);
}

int stop_background(pid_t pid, int signal) {
  int status;
  ck_assert(pid > 0 && kill(pid, signal) == 0 && waitpid(pid, &status, 0) == pid);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void fill_defaults(Service *service) {
  if (!service->data) service->data = temp("home/data");
  if (!service->call) service->call = program(service->as_ordinary_user);
}

static const char *log_path(const Service *service) {
  return temp(str("%s.log", file_base_name(service->data)));
}

const char *service_log(const Service *service) { return read_file(log_path(service)); }

void service_start(Service *service) {
  fill_defaults(service);
  const char *out = write_temp(str("%s.ready", file_base_name(service->data)), "");
  service->pid = start_background(str("%s serve --listen 127.0.0.1:%d --data %s %s", service->call,
                                      service->keeps_port ? service->port : 0, service->data,
                                      service->options ? service->options : "--workers 2"),
                                  out, log_path(service));
  for (; !strchr(read_file(out), '\n'); pause_briefly())
    ck_assert_msg(waitpid(service->pid, NULL, WNOHANG) == 0, "the daemon did not start: %.2000s",
                  service_log(service));
  const char *line = read_file(out);
  assert_has(line, "listening on http");
  service->url = str("%.*s", (int)strcspn(strstr(line, "http"), "\n"), strstr(line, "http"));
  service->port = (int)strtol(strrchr(line, ':') + 1, NULL, 10);
}

void service_stop(Service *service) {
  const int status = stop_background(service->pid, SIGTERM);
  const char *log = service_log(service), *sanitizer = strstr(log, "Sanitizer")
                                                           ? strstr(log, "==")
                                                           : strstr(log, "runtime error");
  ck_assert_msg(status == 0 && !sanitizer, "the daemon ended with %d: %.3000s", status,
                sanitizer ? sanitizer : log);
}

/* Two signals of one kind could be merged. */
void service_stop_at_once(Service *service) {
  ck_assert_int_eq(kill(service->pid, SIGINT), 0);
  service_stop(service);
}

static const char *command_line(Service *service, const char *format, va_list arguments) {
  char words[4096];
  vformat_into(words, sizeof words, format, arguments);
  fill_defaults(service);
  return str("ATTNJUDGE_DATA=%s %s %s", service->data, service->call, words);
}

Ran cli(Service *service, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = command_line(service, format, arguments);
  va_end(arguments);
  return sh("%s", line);
}

const char *cli_ok(Service *service, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *line = command_line(service, format, arguments);
  va_end(arguments);
  return sh_ok("%s", line);
}

const char *sql(Service *service, const char *statement) {
  fill_defaults(service);
  return sh_ok("sqlite3 -cmd '.timeout 20000' %s/attnjudge.db <%s", service->data,
               write_temp("statement.sql", statement));
}

Answer curl(const Service *service, const char *token, const char *path, const char *options) {
  const char *headers = temp(str("%d.headers", getpid()));
  const Ran ran =
      sh("curl -q -sSg --noproxy '*' -D %s -w '%%{stderr}%%{http_code}' %s %s '%s%s'", headers,
         token ? str("-H 'Authorization: Bearer %s'", token) : "", options, service->url, path);
  ck_assert_msg(ran.status == 0, "curl %s: %s", path, ran.err);
  Answer answer = {(int)strtol(ran.err, NULL, 10), read_file(headers), ran.out, NULL};
  if (strstr(answer.headers, "application/json") && *answer.body == '{')
    answer.json = parse_json(answer.body);
  return answer;
}

Answer get(const Service *service, const char *token, const char *path) {
  return curl(service, token, path, "");
}

Answer post(const Service *service, const char *token, const char *file, const char *query) {
  return curl(service, token, str("/api/v1/submissions?%s", query), str("-F 'source=@%s'", file));
}

const cJSON *graded(const Service *service, const char *token, const char *file) {
  const Answer answer = post(service, token, file, "wait=120");
  ck_assert_msg(answer.status == 200, "status %d: %.1000s", answer.status, answer.body);
  return answer.json;
}

const cJSON *await_submission(const Service *service, const char *token, int64_t id) {
  for (;;) {
    const Answer answer =
        get(service, token, str("/api/v1/submissions/%lld?wait=120", (long long)id));
    ck_assert_msg(answer.status == 200, "status %d: %.1000s", answer.status, answer.body);
    if (!at(answer.json, "queue_position")) return answer.json;
  }
}

const cJSON *at(const cJSON *json, const char *path) {
  while (json && *path) {
    const size_t length = strcspn(path, ".");
    json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(path, NULL, 10))
                               : json_get(json, phrase("%.*s", (int)length, path).text);
    path += length + (path[length] == '.');
  }
  return json;
}

const char *text_at(const cJSON *json, const char *path) {
  const cJSON *found = at(json, path);
  if (!found || cJSON_IsString(found)) return found ? found->valuestring : "(missing)";
  Text text = {0};
  json_write(found, &text);
  return keep_text(&text);
}

void check_example_figures(const cJSON *submission) {
  assert_at(submission, "status", "graded");
  assert_at(submission, "error_rate", "0");
  assert_at(submission, "max_hbm", "572928");
  assert_at(submission, "max_sram", "50176");
  assert_at(submission, "cycles", "15881075944");
  ck_assert_double_eq_tol(json_real(submission, "score"), 913448.14, 0.005);
}

void let_solutions_sleep(Service *service) {
  sql(service,
      "UPDATE revisions SET rules = json_set(rules, '$.limits.solution_wall_seconds', 3600)");
}
