/* The platform of tests/lti/platform.py, and launches from it. It dies with the test. */
#ifndef TESTS_SUPPORT_PLATFORM_H
#define TESTS_SUPPORT_PLATFORM_H

#include "tests/support/course.h"

#define TEACHER "#Instructor"
#define LEARNER "#Learner"

/* SQL that stands in for a teacher's first launch, where there is no platform. */
#define A_COURSE_LAUNCHES "INSERT INTO platform_courses VALUES (1, '1', '1', 'Kernels', '', '', 0)"

Service platform_start(void);
/* Starts the service too, with the assignment "lab", and connects the platform's course. */
Service platform_start_connected(Service *service);

/* Changes its state by JSON in which ' stands for ", and gives all of it. */
const cJSON *platform_state(const Service *platform, const char *changes);

/* URL-encoded. `more` is further members of the hint, each after a comma, as platform.py describes.
 */
const char *launch_hint(const char *user, const char *role, const char *more);
/* Does what the page would up to the launch, and gives that one's form, which ends in the verifier.
 */
const char *launch_form(const Service *service, const Service *platform, const char *hint);
Answer post_form(const Service *service, const char *token, const char *name, const char *form);
Answer launch(const Service *service, const Service *platform, const char *user, const char *role,
              const char *more);

#endif
