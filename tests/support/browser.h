/* Headless Chromium, driven over WebDriver on a loopback port. It dies with the test. */
#ifndef TESTS_SUPPORT_BROWSER_H
#define TESTS_SUPPORT_BROWSER_H

#include "tests/support/service.h"

/* WebDriver's codes for the keys. */
#define KEY_ENTER "\uE007"
#define KEY_TAB "\uE004"
#define KEY_CONTROL "\uE009"
#define KEY_ESCAPE "\uE00C"
#define KEY_RIGHT "\uE014"

typedef struct {
  Service driver;
  const char *session;
  const char *known_tabs; /* that browser_follow_new_tab has seen */
} Browser;

/* Says so unless ALL_SUITES is set; the caller then adds no test. */
bool have_browser(const char *suite);

void browser_start(Browser *browser);
/* Asserts that the console has had no errors or warnings, which covers the security policy. */
void browser_stop(Browser *browser);

void browser_visit(Browser *browser, const char *url);
void browser_emulate(Browser *browser, int width, const char *color_scheme);
void browser_set_timezone(Browser *browser, const char *zone);

/* Each makes another tab the current one, and gives the handle of the one that was. */
const char *browser_open_tab(Browser *browser);
const char *browser_switch_tab(Browser *browser, const char *handle);

/* Likewise for the one that the page has just opened. */
const char *browser_follow_new_tab(Browser *browser);
/* Its first frame stands for the page, until the next visit. */
void browser_enter_frame(Browser *browser);

/* The value of a JavaScript expression, as text_at gives it. In it, one(selector) is an element
 * or null, all(selector) is an array of them, and texts(selector) is their texts joined by |. */
const char *browser_eval(Browser *browser, const char *expression);

/* Each of these first waits for an element to match. */
void browser_await(Browser *browser, const char *selector);
const char *browser_texts(Browser *browser, const char *selector);
void browser_click(Browser *browser, const char *selector);
void browser_type(Browser *browser, const char *selector, const char *keys);

/* Takes the errors and warnings since the last call, one a line. */
const char *browser_complaints(Browser *browser);

#endif
