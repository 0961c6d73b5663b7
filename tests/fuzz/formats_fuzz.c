/* The other readers of outside bytes. Each gets the same input. */
#include "base/encoding.h"
#include "grader/job/job.h"
#include "grader/job/outcome.h"
#include "grader/report/report_json.h"
#include "server/course/assignments/file.h"
#include "server/gradebook/filling.h"
#include "tests/fuzz/fuzz.h"

static void read_as_source(Bytes bytes, const char *string) {
  Error error;
  AUTO_TEXT Text decoded = {0}, clean = {0};
  const bool fine = source_check(bytes, &error) == SOURCE_FINE;
  require(source_decode(bytes, &decoded, &error) || !fine);
  require(!strpbrk(source_file_name(string, source_language(string, bytes)).text, "/\\\"\n"));
  text_add_clean(&clean, bytes.start, bytes_size(bytes));
  require(utf8_is_valid(text_string(&clean), clean.length) &&
          !strpbrk(text_string(&clean), "\033\r"));
}

static void read_as_messages(Bytes bytes) {
  Job job;
  Error error;
  AUTO_TEXT Text again = {0};
  if (job_decode(bytes, &job, &error))
    require(job_encode(&job, &again) && job_decode(text_bytes(&again), &job, &error));
  AUTO_FREE Report *report = report_decode(outcome_decode(bytes).report);
  if (report) report_write_text(report, (Listing){"a.c", bytes.start, bytes_size(bytes)}, &again);
}

static void read_as_gradebook(Bytes bytes) {
  AUTO_GRADEBOOK Gradebook book = {0};
  AUTO_TEXT Text filled = {0};
  Filling filling;
  Error error;
  if (!gradebook_parse(bytes, &book, &error) || !filling_start(&filling, &book, "a", "b", &error))
    return;
  for (size_t i = 0; i < book.people_count; ++i) filling_set(&filling, book.people[i].row, 1.5);
  require(filling_finish(&filling, &filled));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const Bytes bytes = {(const char *)data, (const char *)data + size};
  AUTO_TEXT Text copy = {0};
  text_add_bytes(&copy, bytes);
  float numbers[4];
  Error error;
  read_as_source(bytes, text_string(&copy));
  read_as_messages(bytes);
  read_as_gradebook(bytes);
  AssignmentFile file;
  assignment_file_parse(text_string(&copy), &file, &error);
  dataset_parse_numbers(text_string(&copy), numbers, COUNT_OF(numbers), &error);
  return 0;
}
