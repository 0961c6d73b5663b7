/* The school's learning platform, by LTI 1.3: its registration, launches from it, its roster, and
 * the grades that go to it. */
#ifndef SERVER_COURSE_PLATFORM_PLATFORM_H
#define SERVER_COURSE_PLATFORM_PLATFORM_H

#include "server/course/people/people.h"
#include "server/lti/client.h"
#include "server/store/platform.h"

Step make_signing_key, register_platform, invite_platform, fetch_registration, store_registration;
Step show_platform, connect_course, rotate_key, remove_platform, give_public_keys;
Step start_login, check_launch, admit_launch, refuse_failed_launch, claim_account;
Step fetch_members, admit_members, link_account;
Step fetch_results, queue_grades, send_grades, conclude_deliveries;

/* The one address that a platform sends browsers to, and the same for choosing an assignment. */
#define LAUNCH_PATH "/lti"
#define PICK_PATH LAUNCH_PATH "?pick"
#define KEYS_PATH "/api/v1/lti/keys"

#define CLAIM(name) "https://purl.imsglobal.org/spec/lti/claim/" name
#define MEMBERS_SCOPE "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
#define GRADE_SCOPE(name) "https://purl.imsglobal.org/spec/lti-ags/scope/" name
#define GRADE_SCOPES \
  GRADE_SCOPE("lineitem") " " GRADE_SCOPE("result.readonly") " " GRADE_SCOPE("score")

/* For an Error that came of calling the platform. */
#define deny_platform(call, error) deny(call, 424, "platform_failed", "%s", (error).text)

bool find_platform(Call *call, Platform *platform);
/* The same, if one of its courses is connected too. */
bool find_connected_platform(Call *call, Platform *platform);

/* Adds the key that signs. */
void platform_signing_key(Store *store, Text *key);
bool platform_access_token(Store *store, const Platform *platform, const char *scopes, Text *token,
                           Error *error);

/* A field of the form that is the call's argument "form"; empty if it has none. Free it with
 * g_free. */
char *form_field(const Call *call, const char *name);

/* Someone as the platform describes them. */
typedef struct {
  PlatformAccount account; /* without its user; the role is empty for none that we admit */
  char login[MOST_NAME_BYTES + 1], name[256], email[256];
} Member;

/* From a launch's claims or a row of the roster. False if it has no usable id. */
bool member_read(const cJSON *json, const char *subject, const cJSON *roles, Member *member);

typedef enum {
  MEMBER_KNOWN,
  MEMBER_NEW,
  MEMBER_DEMOTED,   /* `user` is staff here, and now a student there; nothing was done */
  MEMBER_RESEMBLES, /* `user` has their login or email, and nothing was done */
} Admission;

/* Finds or makes their user, whose role follows a change of theirs on the platform. */
Admission member_admit(Call *call, const Member *member, User *user);
/* Refuses if either has another link. */
bool member_link(Call *call, PlatformAccount account, const User *user);

/* Adds the fields of a gradebook's column for the assignment. */
void line_item_describe(const Assignment *assignment, cJSON *object);

#endif
