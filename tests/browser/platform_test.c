/* A platform that frames us, in a browser that blocks cookies in frames. */
#include "tests/support/platform.h"
#include "tests/support/staff_pages.h"

static Service service = {.options = "--workers 1"}, platform;
static Browser browser;

static void confirm(void) {
  browser_await(&browser, ".dry-run h3");
  browser_click(&browser, "dialog .primary");
}

static void register_by_link(void) {
  pages_visit(&browser, &service, "staff/platform", ".decisions");
  pages_press(&browser, "Make a registration link");
  browser_type(&browser, "[name=platform]", str("%s" KEY_ENTER, platform.url));
  confirm();
  const char *link = browser_texts(&browser, "dialog .token");
  const char *elsewhere =
      str("%s&openid_configuration=%s/healthz", strchr(link, '?') + 1, service.url);
  assert_error(post_form(&service, NULL, "registration", elsewhere), 403, "bad_invitation");
  link = str("%s&registration_token=registering&openid_configuration=%s/configuration", link,
             platform.url);
  browser_visit(&browser, link);
  pages_await_text(&browser, "h2", "Registered");
  assert_error(post_form(&service, NULL, "registration", strchr(link, '?') + 1), 403,
               "bad_invitation");
}

static void open_course_page(const char *query) {
  browser_visit(&browser, str("%s/course?%s", platform.url, query));
  browser_enter_frame(&browser);
}

/* Gives the tab that it came from. */
static const char *launch_from_frame(const char *user, const char *role) {
  open_course_page(str("hint=%s", launch_hint(user, role, "")));
  browser_click(&browser, "button.primary");
  return browser_follow_new_tab(&browser);
}

START_TEST(a_course_is_registered_linked_and_launched) {
  platform = platform_start();
  course_create(&service, "");
  service_start(&service);
  browser_start(&browser);
  pages_sign_in_as(&browser, &service, "instructor");
  register_by_link();
  const char *staff_tab = launch_from_frame("tess", TEACHER);
  ck_assert_str_eq(browser_texts(&browser, "main strong"), "1");
  browser_switch_tab(&browser, staff_tab);
  browser_visit(&browser, str("%s/#/staff/platform", service.url));
  pages_press(&browser, "Connect");
  confirm();
  pages_await_text(&browser, ".facts", "Kernels");

  const char *picking = ", 'claims': {'lti:message_type': 'LtiDeepLinkingRequest'}";
  open_course_page(str("pick=1&hint=%s", launch_hint("tess", TEACHER, picking)));
  browser_click(&browser, "button.wrap");
  AWAIT(at(platform_state(&platform, "{}"), "picked.custom"));
  assert_at(platform_state(&platform, "{}"), "picked.lineItem.resourceId", "lab");

  const char *bob = cli_ok(&service, "user add bob");
  launch_from_frame("bob", LEARNER);
  browser_type(&browser, "#token", str("%s" KEY_ENTER, bob));
  pages_await_text(&browser, ".reader", "bob");
  launch_from_frame("ada", LEARNER);
  pages_await_text(&browser, ".reader", "ada");
  browser_await(&browser, ".CodeMirror");
  browser_stop(&browser);
  service_stop(&service);
}
END_TEST

SUITE("browser/platform") {
  if (have_browser("browser/platform"))
    tcase_add_test(tests, a_course_is_registered_linked_and_launched);
}
