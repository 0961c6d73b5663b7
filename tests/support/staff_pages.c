#include "tests/support/staff_pages.h"

/* The first visible text with less than WCAG's contrast of 4.5 to 1 against what is behind it. */
static const char FAINT_TEXT[] =
    "(() => {"
    "  const parts = (colour) => colour.match(/[0-9.]+/g).map(Number);"
    "  const light = (colour) => parts(colour).slice(0, 3).reduce((sum, part, i) =>"
    "    sum + [0.2126, 0.7152, 0.0722][i] * ((part / 255 + 0.055) / 1.055) ** 2.4, 0.05);"
    "  const behind = (each) => parts(getComputedStyle(each).backgroundColor).length === 3"
    "    ? getComputedStyle(each).backgroundColor : behind(each.parentElement);"
    "  return all('body *').find((each) => {"
    "    if (!each.checkVisibility({opacityProperty: true}) || each.closest('title') ||"
    "        ![...each.childNodes].some((node) => node.data?.trim())) return false;"
    "    const style = getComputedStyle(each);"
    "    const ratio = light(each instanceof SVGElement ? style.fill : style.color) / "
    "light(behind(each));"
    "    return Math.max(ratio, 1 / ratio) < 4.5;"
    "  })?.outerHTML || '';"
    "})()";

void pages_check(Browser *browser) {
  ck_assert_str_eq(browser_eval(browser, "all('main img, main b').length"), "0");
  ck_assert_str_eq(browser_eval(browser, "document.documentElement.scrollWidth <= innerWidth"),
                   "true");
  ck_assert_str_eq(browser_eval(browser, FAINT_TEXT), "");
}

void pages_sign_in_as(Browser *browser, Service *service, const char *role) {
  const char *token = cli_ok(service, "user add %s", role);
  cli_ok(service, "user role %s %s", role, role);
  browser_visit(browser, str("%s/?other", service->url)); /* so that the next visit loads anew */
  browser_eval(browser, "sessionStorage.clear()");
  browser_visit(browser, str("%s/#/staff", service->url));
  browser_type(browser, "#token", str("%s" KEY_ENTER, token));
  browser_await(browser, ".staff h1, .problem");
}

void pages_visit(Browser *browser, const Service *service, const char *route,
                 const char *selector) {
  browser_eval(browser, "one('main').replaceChildren(), history.replaceState(null, '', '#/gone')");
  browser_visit(browser, str("%s/#/%s", service->url, route));
  browser_await(browser, selector);
  pages_check(browser);
}

void pages_press(Browser *browser, const char *label) {
  const char *found =
      str("[...all('dialog button'), ...all('main button, main a')].find((each) => "
          "each.firstChild?.textContent === '%s')",
          label);
  AWAIT(strcmp(browser_eval(browser, str("[%s].some((each) => each && !each.click())", found)),
               "true") == 0);
}

void pages_await_text(Browser *browser, const char *selector, const char *part) {
  AWAIT(strstr(browser_texts(browser, selector), part));
}
