#include "tests/support/browser.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/client.h"

/* Only a failing test waits this long. It ends before the test's timeout, to show the page. */
enum { PATIENCE_MILLISECONDS = 90000 };

/* Chromium without the browser's own windows and services, which take seconds to start. */
#define BINARY "/usr/bin/chromium-headless-shell"

/* Over a pipe, Chromium ends when its driver does. It can look up no name. */
#define FLAGS                                                                \
  "'--headless', '--disable-gpu', '--disable-quic', '--no-first-run', "      \
  "'--disable-background-networking', '--disable-component-update', "        \
  "'--disable-sync', '--disable-dev-shm-usage', '--remote-debugging-pipe', " \
  "'--test-third-party-cookie-phaseout', '--no-proxy-server', "              \
  "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2'"

#define HELPERS                                                         \
  "const one = (selector) => document.querySelector(selector);"         \
  "const all = (selector) => [...document.querySelectorAll(selector)];" \
  "const texts = (selector) => all(selector).map((each) => each.textContent).join('|');"

bool have_browser(const char *suite) {
  const bool wanted = getenv("ALL_SUITES") != NULL;
  if (!wanted) printf("%s: skipping the tests that need Chromium; make check runs them\n", suite);
  return wanted;
}

static const char *quoted(const char *string) {
  AUTO_JSON cJSON *json = cJSON_CreateString(string);
  Text text = {0};
  json_write(json, &text);
  return keep_text(&text);
}

/* Lets JSON be written with single quotes. */
static const char *requoted(const char *json) {
  Text text = {0};
  for (; *json; ++json) text_printf(&text, "%c", *json == '\'' ? '"' : *json);
  return keep_text(&text);
}

static bool is_whole(const char *reply) {
  static const char LENGTH[] = "Content-Length:";
  const char *length = strcasestr(reply, LENGTH), *end = strstr(reply, "\r\n\r\n");
  return length && end && strlen(end + 4) >= strtoul(length + strlen(LENGTH), NULL, 10);
}

/* The driver may keep the connection open after it. */
static const char *read_reply(int connection) {
  Text reply = {0};
  for (char chunk[16384]; !is_whole(text_string(&reply));) {
    const ssize_t size = read(connection, chunk, sizeof chunk);
    ck_assert_msg(size > 0, "the driver broke off after: %.1000s", text_string(&reply));
    text_add_bytes(&reply, (Bytes){chunk, chunk + size});
  }
  close_descriptor(&connection);
  return keep_text(&reply);
}

/* Not with curl, whose start would be most of a test's time. */
static const cJSON *command(Browser *browser, const char *path, const char *body) {
  const char *request =
      str("POST %s%s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %zu\r\n\r\n%s",
          browser->session, path, strlen(body), body);
  const char *reply = read_reply(client_open(&browser->driver, request));
  ck_assert_msg(strncmp(reply, "HTTP/1.1 200", 12) == 0, "%s %.300s: %.1000s", path, body, reply);
  return at(parse_json(strstr(reply, "\r\n\r\n") + 4), "value");
}

/* The driver picks a port for IPv6, and gives up if someone has the same one for IPv4. */
static bool try_driver(Service *driver) {
  static const char READY[] = "successfully on port ";
  const char *log = write_temp("driver.log", ""), *ready;
  driver->pid =
      start_background(str("env HOME=%s chromedriver --port=0", temp("scratch")), log, log);
  for (; !(ready = strstr(read_file(log), READY)) || !strchr(ready, '\n'); pause_briefly()) {
    if (waitpid(driver->pid, NULL, WNOHANG) == 0) continue;
    ck_assert_msg(strstr(read_file(log), "port not available"), "no driver: %.2000s",
                  read_file(log));
    return false;
  }
  driver->port = (int)strtol(ready + strlen(READY), NULL, 10);
  driver->url = str("http://127.0.0.1:%d", driver->port);
  return true;
}

void browser_start(Browser *browser) {
  *browser = (Browser){.session = "/session", .known_tabs = ""};
  AWAIT(try_driver(&browser->driver));
  const char *wishes =
      str("{'capabilities': {'alwaysMatch': {'goog:loggingPrefs': {'browser': 'WARNING'},"
          "  'acceptInsecureCerts': true,"
          "  'goog:chromeOptions': {'binary': '" BINARY "', 'args': [" FLAGS "%s]}}}}",
          geteuid() == 0 ? ", '--no-sandbox'" : "");
  browser->session =
      str("/session/%s", text_at(command(browser, "", requoted(wishes)), "sessionId"));
}

/* Only the server knows whether a proxy has signed the reader in, so every page asks. */
static bool says_nobody_is_signed_in(const char *message) {
  return strstr(message, "/api/v1/me? ") && strstr(message, "status of 401");
}

const char *browser_complaints(Browser *browser) {
  const cJSON *entries = command(browser, "/se/log", "{\"type\": \"browser\"}"), *entry;
  Text text = {0};
  text_add_string(&text, "");
  cJSON_ArrayForEach(entry, entries) {
    const char *message = text_at(entry, "message");
    if (!says_nobody_is_signed_in(message)) text_printf(&text, "%s\n", message);
  }
  return keep_text(&text);
}

void browser_stop(Browser *browser) {
  const char *complaints = browser_complaints(browser);
  curl(&browser->driver, NULL, browser->session, "-X DELETE");
  stop_background(browser->driver.pid, SIGTERM);
  ck_assert_msg(!*complaints, "the console has: %.2000s", complaints);
}

void browser_visit(Browser *browser, const char *url) {
  command(browser, "/url", str("{\"url\": %s}", quoted(url)));
}

void browser_emulate(Browser *browser, int width, const char *color_scheme) {
  command(browser, "/goog/cdp/execute",
          requoted(str("{'cmd': 'Emulation.setDeviceMetricsOverride', 'params': {'width': %d,"
                       " 'height': 800, 'deviceScaleFactor': 1, 'mobile': false}}",
                       width)));
  command(browser, "/goog/cdp/execute",
          requoted(str("{'cmd': 'Emulation.setEmulatedMedia', 'params': {'features':"
                       " [{'name': 'prefers-color-scheme', 'value': '%s'}]}}",
                       color_scheme)));
}

void browser_set_timezone(Browser *browser, const char *zone) {
  command(browser, "/goog/cdp/execute",
          requoted(str("{'cmd': 'Emulation.setTimezoneOverride', 'params': {'timezoneId': '%s'}}",
                       zone)));
}

const char *browser_switch_tab(Browser *browser, const char *handle) {
  const Answer current = get(&browser->driver, NULL, str("%s/window", browser->session));
  command(browser, "/window", str("{\"handle\": %s}", quoted(handle)));
  return text_at(current.json, "value");
}

const char *browser_open_tab(Browser *browser) {
  return browser_switch_tab(browser, text_at(command(browser, "/window/new", "{}"), "handle"));
}

static const char *find_new_tab(Browser *browser) {
  const cJSON *handle;
  const char *own =
      text_at(get(&browser->driver, NULL, str("%s/window", browser->session)).json, "value");
  browser->known_tabs = str("%s %s", browser->known_tabs, own);
  const Answer all = get(&browser->driver, NULL, str("%s/window/handles", browser->session));
  cJSON_ArrayForEach(handle, at(all.json, "value")) {
    if (!strstr(browser->known_tabs, handle->valuestring)) return handle->valuestring;
  }
  return NULL;
}

const char *browser_follow_new_tab(Browser *browser) {
  const char *handle;
  AWAIT((handle = find_new_tab(browser)));
  browser->known_tabs = str("%s %s", browser->known_tabs, handle);
  return browser_switch_tab(browser, handle);
}

void browser_enter_frame(Browser *browser) { command(browser, "/frame", "{\"id\": 0}"); }

const char *browser_eval(Browser *browser, const char *expression) {
  const char *script = quoted(str(HELPERS "return %s;", expression));
  return text_at(command(browser, "/execute/sync", str("{\"script\": %s, \"args\": []}", script)),
                 "");
}

void browser_await(Browser *browser, const char *selector) {
  const int64_t deadline = now_milliseconds() + PATIENCE_MILLISECONDS;
  const char *exists = str("!!one(%s)", quoted(selector));
  for (int tries = 0; strcmp(browser_eval(browser, exists), "true") != 0; ++tries) {
    ck_assert_msg(now_milliseconds() < deadline, "no %s in: %.1500s\n%.1000s", selector,
                  browser_eval(browser, "document.body.innerText"), browser_complaints(browser));
    pause_after(tries);
  }
}

const char *browser_texts(Browser *browser, const char *selector) {
  browser_await(browser, selector);
  return browser_eval(browser, str("texts(%s)", quoted(selector)));
}

static const char *element(Browser *browser, const char *selector) {
  browser_await(browser, selector);
  const cJSON *found = command(
      browser, "/element", str("{\"using\": \"css selector\", \"value\": %s}", quoted(selector)));
  return str("/element/%s", text_at(found->child, ""));
}

void browser_click(Browser *browser, const char *selector) {
  command(browser, str("%s/click", element(browser, selector)), "{}");
}

void browser_type(Browser *browser, const char *selector, const char *keys) {
  command(browser, str("%s/value", element(browser, selector)),
          str("{\"text\": %s}", quoted(keys)));
}
