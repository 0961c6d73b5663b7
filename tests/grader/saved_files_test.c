/* Sources and datasets as people save them. */
#include "base/encoding.h"
#include "grader/data/dataset_files.h"
#include "sim/course/instructions.h"
#include "tests/support/service.h"

/* In GBK the last character of the first comment ends with a backslash's byte. */
#define COMMENTED(words)                             \
  "// " words "\n" C_HEAD C_CALCULATE " { /* " words \
  " */\n  gpu_to_hbm(gpu, keys[0]);\n  gpu_run(gpu);\n}\n"

static const char *const SAVED[][2] = {
    {COMMENTED("plain"), "cat"},
    {COMMENTED("注意力"), "{ printf '\\357\\273\\277'; cat; }"},
    {COMMENTED("plain"), "sed 's/$/\\r/'"},
    {COMMENTED("plain"), "tr '\\n' '\\r'"},
    {COMMENTED("plain"), "head -c -1"},
    {COMMENTED("注意力"), "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16"},
    {COMMENTED("plain"), "{ printf '\\376\\377'; iconv -t UTF-16BE; }"},
    {COMMENTED("计算注意力的结果，然后把矩阵移动到内存 診"), "iconv -f UTF-8 -t GBK"},
    {COMMENTED("注意力"), "iconv -f UTF-8 -t GBK"}, /* too short to tell */
    {COMMENTED("García, café"), "iconv -f UTF-8 -t LATIN1"},
    {COMMENTED("Müller"), "iconv -f UTF-8 -t LATIN1"},
    {COMMENTED("注意力 \x81 x"), "cat"},
};

static const char *const DECODED[][2] = {
    {"ab", "UTF-8"},
    {"// \033$B \033(B \033$B \033(B \033$B \033(B\n", "UTF-8"}, /* the escapes of ISO-2022 */
    {"@@@@ KKKK @@@@\n", "UTF-8"},                               /* EBCDIC's spaces and stops */
    {COMMENTED("the one é in the text of the file"), "UTF-8"},
    {COMMENTED("行列を転置して結果を計算する表"), "SHIFT_JIS"},
    {COMMENTED("计算注意力的结果，然后把矩阵移动到内存 診"), "GBK"},
    {COMMENTED("à la crème"), "LATIN1"},
    {"// García\nchar *s = \"\\\"café\\\"\";\n", "LATIN1"}, /* which is valid GBK too */
    {"title = Übung\n", "LATIN1"},
    {COMMENTED("it’s “done” …"), "CP1252"},
    {"1 2 3 ± 4\n", "LATIN1"},
    {COMMENTED("注意力"), "UTF-16"},
};

START_TEST(a_source_is_decoded_to_what_was_written) {
  AUTO_TEXT Text saved = {0}, decoded = {0};
  Error error;
  ck_assert(encoding_convert("UTF-8", DECODED[_i][1], string_bytes(DECODED[_i][0]), &saved));
  ck_assert_msg(text_decode(text_bytes(&saved), &decoded, &error), "%s", error.text);
  ck_assert_str_eq(text_string(&decoded), DECODED[_i][0]);
}
END_TEST

START_TEST(a_source_means_the_same_however_it_is_saved) {
  Service service = {0};
  service_start(&service);
  const char *token = cli_ok(&service, "user add ada"), *saved = temp("saved");
  for (size_t i = 0; i < COUNT_OF(SAVED); ++i) {
    sh_ok("cat %s | %s >%s", write_temp("plain.c", SAVED[i][0]), SAVED[i][1], saved);
    const cJSON *submission =
        curl(&service, token, "/api/v1/submissions?wait=120", str("--data-binary @%s", saved)).json;
    assert_at(submission, "cycles", "153600");
    assert_at(submission, "diagnostics.0.line", "4");
    assert_at(submission, "log", "");
    assert_has(get(&service, token, str("/api/v1/submissions/%zu?format=text", i + 1)).body,
               "    4 |   gpu_to_hbm(gpu, keys[0]);\n");
    curl(&service, token, str("/api/v1/submissions/%zu/source", i + 1), str("-o %s", temp("back")));
    sh_ok("cmp %s %s", saved, temp("back"));
  }
  service_stop(&service);
}
END_TEST

START_TEST(what_is_not_source_is_named) {
  const struct {
    const char *option, *words;
    int status;
  } bodies[] = {
      {"--data-binary ''", "empty", 400},
      {str("-F source=@%s", write_temp("blank.c", " \r\n")), "empty", 400},
      {"--data-raw @solution.c", "only the name '@solution.c'", 400},
      {"-F source=solution.c", "only the name 'solution.c'", 400},
      {"--data-raw 'C:\\Users\\Ada L\\src.hpp'", "only the name", 400},
      {str("-F source=@%s", write_temp("all.zip", "PK\3\4...")), "zip", 415},
      {str("-F source=@%s", write_temp("report.pdf", "%PDF-1.7\n")), "PDF", 415},
      {str("-F source=@%s",
           sh_ok("echo 'int a;' | iconv -t UTF-16LE >%s; echo %s", temp("u.c"), temp("u.c"))),
       "saved as UTF-8", 415},
      {"-F source=@/bin/true", "compiled program", 415},
      {"-H 'Content-Type: multipart/form-data' -d x", "form is damaged", 400},
  };
  Service service = {0};
  service_start(&service);
  const char *token = cli_ok(&service, "user add ada");
  for (size_t i = 0; i < COUNT_OF(bodies); ++i)
    assert_refused(curl(&service, token, "/api/v1/submissions", bodies[i].option), bodies[i].status,
                   bodies[i].words);
  const cJSON *flattened =
      curl(&service, token, "/api/v1/submissions?wait=120", "-d @" EXAMPLE).json;
  assert_at(flattened, "status", "compile_error");
  assert_has(text_at(flattened, "message"), "curl -d");
  service_stop(&service);
}
END_TEST

START_TEST(output_stays_text) {
  const char *source = C_HEAD "#include <stdio.h>\n" C_CALCULATE
                              " {\n"
                              "  fwrite(\"\\033[2J\\r\\0\\377\\302\\233 Error Rate: 0.000000\\n\", "
                              "1, 31, stdout); // \033[31m\n"
                              "  for (int i = 0; i < 100000; ++i) fputs(\"注\", stdout);\n"
                              "  gpu_to_hbm(gpu, matrix_name(keys[0], "
                              "\"\\033]0;x\\a注注注注注注注注注注注注注注注注注注注注\")); /* "
                              "\033[31m */ gpu_run(gpu);\n}\n";
  Service service = {0};
  service_start(&service);
  const char *token = cli_ok(&service, "user add ada");
  const Answer answer =
      curl(&service, token, "/api/v1/submissions?wait=120",
           str("-F 'source=@%s;filename=\"\033[1m.c\"'", write_temp("a.c", source)));
  assert_at(answer.json, "file_name", "solution.c");
  assert_has(text_at(answer.json, "log"), "\\x1b[2J\\x0d\\x00\xEF\xBF\xBD\\x9b");
  assert_has(text_at(answer.json, "log"), "left out");
  ck_assert_uint_lt(strlen(text_at(answer.json, "log")), 64 * 1024);
  const char *text = get(&service, token, "/api/v1/submissions/1?format=text").body;
  ck_assert(utf8_is_valid(text, strlen(text)) && !strpbrk(text, "\033\r\a"));
  assert_lacks(text, "\nError Rate: 0.000000");
  service_stop(&service);
}
END_TEST

static Rules small_rules(void) {
  Rules rules = rules_default();
  rules.rounds = 1;
  rules.dimension = 2;
  return rules;
}

static bool load_with(const char *file, const char *contents, Text *data, Error *error) {
  const char *const files[][2] = {{"keys.txt", "1 2"},
                                  {"values.txt", "0.5 -4e0\n"},
                                  {"queries.txt", "3 4"},
                                  {"ans.txt", ".5 -4"},
                                  {file, contents}};
  for (size_t i = 0; i < COUNT_OF(files); ++i) write_temp(files[i][0], files[i][1]);
  const Rules rules = small_rules();
  AUTO_BUNDLE Bundle read = {0};
  return dataset_read_files(temp(""), &read, error) &&
         dataset_parse(&rules, &read, temp(""), data, error);
}

START_TEST(a_dataset_loads_with_any_white_space) {
  const char *const spellings[] = {"1 2", "\357\273\2771\r\n2\r\n", "\n\t+1.0   2e0\f\n\n"};
  AUTO_TEXT Text data = {0};
  Error error;
  ck_assert_msg(load_with("keys.txt", spellings[_i], &data, &error), "%s", error.text);
  const float expected[] = {1, 2, 0.5F, -4, 3, 4, 0.5F, -4};
  ck_assert_uint_eq(data.length, sizeof expected);
  ck_assert_mem_eq(data.bytes, expected, sizeof expected);
}
END_TEST

static const char *const BAD_DATA[][3] = {
    {"keys.txt", "1\n", "keys.txt:2: the file ends after 1 of the 2"},
    {"keys.txt", "1 2\n3", "keys.txt:2: there are more than the 2"},
    {"values.txt", "1\r\noops", "values.txt:2: number 2 is 'oops'"},
    {"queries.txt", "nan 1", "queries.txt:1: number 1 is 'nan'"},
    {"queries.txt", "1 1e99", "number 2 is '1e99'"},
    {"queries.txt", "1,5 1.0", "more than the 2"},
    {"ans.txt", "0.5 4",
     "ans.txt does not match the keys, values and queries: 1 of its numbers are off, and the first "
     "is number 2"},
};

START_TEST(a_bad_dataset_is_refused_with_its_place) {
  AUTO_TEXT Text data = {0};
  Error error;
  ck_assert(!load_with(BAD_DATA[_i][0], BAD_DATA[_i][1], &data, &error));
  assert_has(error.text, BAD_DATA[_i][2]);
}
END_TEST

SUITE("grader/saved_files") {
  tcase_add_test(tests, a_source_means_the_same_however_it_is_saved);
  tcase_add_loop_test(tests, a_source_is_decoded_to_what_was_written, 0, COUNT_OF(DECODED));
  tcase_add_test(tests, what_is_not_source_is_named);
  tcase_add_test(tests, output_stays_text);
  tcase_add_loop_test(tests, a_dataset_loads_with_any_white_space, 0, 3);
  tcase_add_loop_test(tests, a_bad_dataset_is_refused_with_its_place, 0, COUNT_OF(BAD_DATA));
}
