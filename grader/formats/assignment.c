#include "grader/formats/assignment.h"

Assignment assignment_default(void) {
  return (Assignment){.name = "attention",
                      .title = "Attention on a simulated GPU",
                      .languages = (1 << LANGUAGE_COUNT) - 1,
                      .rules = rules_default()};
}
