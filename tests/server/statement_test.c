/* Statements: their Markdown, and the built-in one and the starter under other rules. */
#include "server/course/assignments/markdown.h"
#include "tests/support/course.h"

/* As "tag attribute(children)". */
static void outline(const cJSON *nodes, Text *out) {
  for (const cJSON *node = nodes->child; node; node = node->next) {
    if (cJSON_IsString(node)) {
      text_add_string(out, node->valuestring);
      continue;
    }
    for (const cJSON *member = node->child; !cJSON_IsArray(member); member = member->next)
      text_printf(out, "%s%s", member == node->child ? "" : " ", text_at(member, ""));
    text_add_string(out, "(");
    outline(json_get(node, "children"), out);
    text_add_string(out, ")");
  }
}

static const char *outlined(const cJSON *nodes) {
  Text text = {0};
  outline(nodes, &text);
  return keep_text(&text);
}

static const char *rendered(const char *markdown) {
  AUTO_JSON cJSON *nodes = cJSON_CreateArray();
  markdown_render(markdown, nodes);
  return outlined(nodes);
}

static const char *const RENDERED[][2] = {
    {"# A\r\n\r\n*b* **c** `d`\r\ne", "h1(A)p(em(b) strong(c) code(d)\ne)"},
    {"3. a\n   - b\n\n> c\n\n```c\nd\n```", "ol 3(li(p(a)ul(li(p(b)))))blockquote(p(c))pre(d\n)"},
    {"$a*b*c_1 \\{$ and $$\\sum_i\nx$$", "p(math(a*b*c_1 \\{) and display_math(\\sum_i\nx))"},
    {"$5 or $6, $ a $ \\$b$, `$c$`\n\n    $d$\n\n```math\ne\n```",
     "p($5 or $6, $ a $ $b$, code($c$))pre($d$\n)display_math(e\n)"},
    {"a|b\n-|-\n$|x|$|2", "table(tr(th(a)th(b))tr(td(math(|x|))td(2)))"},
    {"$a$ \uE0000\uE001&#xE000;99", "p(math(a) )"},
    {"a|b\n-|-:\n1|2", "table(tr(th(a)th right(b))tr(td(1)td right(2)))"},
    {"[a](https://example.org) <b@example.org>",
     "p(a https://example.org(a) a mailto:b@example.org(b@example.org))"},
    {"![a](http://example.org/a.png)", "p(a http://example.org/a.png(a))"},
    {"[a](javascript:f()) [b](JaVa&#x53;cript:f()) [c](data:text/html,x) [d](//example.org)",
     "p(a b c d)"},
    {"<script>f()</script>\n\nvector<Matrix> <!-- a -->",
     "pre(<script>f()</script>\n)p(vector<Matrix> )"},
};

START_TEST(markdown_becomes_a_tree_with_no_html_or_unsafe_link) {
  for (size_t i = 0; i < COUNT_OF(RENDERED); ++i)
    ck_assert_str_eq(rendered(RENDERED[i][0]), RENDERED[i][1]);
}
END_TEST

static const char *repeated(const char *part, int times) {
  Text text = {0};
  while (times-- > 0) text_add_string(&text, part);
  return keep_text(&text);
}

START_TEST(what_would_be_slow_to_parse_is_left_as_text) {
  const char *slow[] = {
      repeated("![[]()", 10000),
      repeated("a<?", 20000),
      str("%s\n%s\n%s", repeated("|a", 500), repeated("|-", 500), repeated("a\r", 2000)),
      str("%sa%s", repeated("- ", 900), repeated("\n", 30000)),
      str("[a]: http://%s\n\n%s", repeated("x", 30000), repeated("[a]\n\n", 6000)),
      repeated("a\n\n", 30000)};
  for (size_t i = 0; i < COUNT_OF(slow); ++i)
    ck_assert_msg(strncmp(rendered(slow[i]), "pre(", 4) == 0, "text %zu was parsed", i);
  const char *deep = rendered(str("%sword", repeated(">", 500)));
  ck_assert_int_eq(count_of(deep, "blockquote("), 24);
  assert_has(deep, "(word)");
  const char *usual = repeated(read_file("examples/sparse/statement.md"), 10);
  ck_assert(!markdown_is_too_intricate(usual));
}
END_TEST

/* Keys, and the formula and the mask that they give. */
static const char *const PROBLEMS[][3] = {
    {"scale = none", "softmax(Q * transpose(K)) * V", "row by row"},
    {"scale = sqrt", "softmax(Q * transpose(K) / sqrt(9)) * V", "row by row"},
    {"mask = causal", "softmax(Q * transpose(K) + M) * V", "0 for keys 0 to r,"},
    {"scale = sqrt\nmask = window 3", "(K) / sqrt(9) + M) * V", "the last 3 of keys 0 to r"},
    {"mask = random 0.5 7", "(K) + M) * V", "a random 0.5 of the others, by seed 7"},
    {"mask = random 0.5 7\n[machine]\nextensions = masks", "(K) + M) * V", "rater_mask(rater, r)"},
};

START_TEST(the_built_in_statement_and_starter_follow_the_rules) {
  Service service = {0};
  course_create(&service, "");
  const Ran noted = cli(&service, "assignment set lab assignment.statement=%s",
                        write_temp("slow.md", repeated("a<?", 20000)));
  assert_has(noted.err, "as plain text");
  service_start(&service);
  for (size_t i = 0; i < COUNT_OF(PROBLEMS); ++i) {
    const char *ini =
        str("[assignment]\nname = p%zu\n[problem]\ndimension = 9\n%s\n", i, PROBLEMS[i][0]);
    cli_ok(&service, "assignment add %s", write_temp("p.ini", ini));
    const cJSON *shown =
        at(get(&service, NULL, "/api/v1/assignments").json, str("assignments.%zu", i + 1));
    assert_at(shown, "statement", "null");
    const char *texts[] = {outlined(at(shown, "statement_tree")),
                           get(&service, NULL, text_at(shown, "links.starter")).body};
    for (size_t j = 0; j < COUNT_OF(texts); ++j) {
      assert_has(texts[j], PROBLEMS[i][1]);
      assert_has(texts[j], PROBLEMS[i][2]);
      ck_assert_int_eq(count_of(texts[j], "softmax("), 1);
    }
  }
  service_stop(&service);
}
END_TEST

SUITE("server/statement") {
  tcase_add_test(tests, markdown_becomes_a_tree_with_no_html_or_unsafe_link);
  tcase_add_test(tests, what_would_be_slow_to_parse_is_left_as_text);
  tcase_add_test(tests, the_built_in_statement_and_starter_follow_the_rules);
}
