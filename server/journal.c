#include "server/journal.h"

#include <string.h>
#include <unistd.h>

#include "grader/formats/times.h"

void journal(const char *format, ...) {
  char event[1024];
  va_list arguments;
  va_start(arguments, format);
  vformat_into(event, sizeof event, format, arguments);
  va_end(arguments);
  AUTO_TEXT Text line = {0};
  text_printf(&line, "%s ", phrase_time(time_now()).text);
  text_add_clean_line(&line, event, strlen(event));
  text_add_string(&line, "\n");
  write_fully(STDERR_FILENO, line.bytes, line.length); /* there is nowhere to report a failure */
}
