/* Steps that the tests of the staff's pages share. */
#ifndef TESTS_SUPPORT_STAFF_PAGES_H
#define TESTS_SUPPORT_STAFF_PAGES_H

#include "tests/support/browser.h"

/* Adds a user whose login is the role's name, and signs in as them. */
void pages_sign_in_as(Browser *browser, Service *service, const char *role);

/* Asserts that the page fits the window, has taken no text for markup, and has no faint text. */
void pages_check(Browser *browser);

/* Waits for the selector in the new page, and checks it. */
void pages_visit(Browser *browser, const Service *service, const char *route, const char *selector);

/* Waits until the button or link with this text is there, and clicks it. */
void pages_press(Browser *browser, const char *label);
void pages_await_text(Browser *browser, const char *selector, const char *part);

#endif
