/* An operation is one thing that a person can do to the course. It takes an actor and arguments,
 * with files as bytes, and gives a result or a refusal. It prints nothing and opens no file. */
#ifndef SERVER_COURSE_OPERATION_H
#define SERVER_COURSE_OPERATION_H

#include "base/bundle.h"
#include "server/course/access.h"

/* What an operation or a command takes. Options, query arguments and help all come from this. */
typedef enum {
  KIND_TEXT,
  KIND_FLAG,
  KIND_INTEGER,
  KIND_FORMAT, /* text or JSON, which each adapter asks for in its own way */
  /* For these the value is a path, and the adapter sends the bytes along. */
  KIND_FILE,
  KIND_ASSIGNMENT_FILE, /* with the files that it names */
  KIND_DATASET,         /* the four files in a folder */
  KIND_SETTING,         /* section.key=value, where the value of two keys is a path */
} Kind;

/* In a command, all but an operand are options. In a route, an operand is a part of the path. */
typedef enum { AS_OPTION, AS_OPERAND, AS_BODY } Position;

typedef struct {
  const char *name;
  const char *placeholder; /* for its value, in the help; NULL for a flag */
  const char *help;
  Kind kind;
  Position position;
  bool is_required; /* an operand always is, unless the next says otherwise */
  bool may_be_left_out;
  bool repeats;        /* only the last operand may */
  int64_t least, most; /* of an integer; `most` is also a file's size */
} Parameter;

enum { MOST_PARAMETERS = 12 };

typedef struct {
  const char *name; /* one word or two */
  const char *summary;
  Parameter parameters[MOST_PARAMETERS + 1]; /* up to one with no name */
} Signature;

/* Its name over HTTP. */
const char *query_name(const Parameter *parameter);
bool is_a_file(const Parameter *parameter);
bool is_needed(const Parameter *parameter);

/* Arguments are text, under their parameters' names. A flag is there only if it is set. */
bool signature_check(const Signature *signature, const Bundle *arguments, Refusal *refusal);

/* For a parameter of KIND_INTEGER. */
bool parameter_check_integer(const Parameter *parameter, const char *digits, Refusal *refusal);

/* Of arguments that have been checked. */
int64_t argument_integer(const Bundle *arguments, const char *name, int64_t otherwise);

// clang-format off
#define OPERAND(name, placeholder) {name, placeholder, .position = AS_OPERAND}
#define FLAG(name, help) {name, NULL, help, KIND_FLAG}
#define FORMAT_PARAMETER {"json", NULL, "print JSON", KIND_FORMAT}
#define SECTION_PARAMETER {"section", "NAME", "only the students of this section"}
#define ASSIGNMENT_PARAMETER {"assignment", "NAME", "may be left out if there is only one"}
#define REVISION_PARAMETER {"revision", "N", "the course's revision when you looked; what has changed since is not replaced", \
                            KIND_INTEGER, .least = 1, .most = INT64_MAX}
// clang-format on

enum { MOST_HOST_BYTES = 120, MOST_KEY_BYTES = 200 };

typedef struct Call Call;

/* Fills in the call's result and returns true, or its refusal and returns false. */
typedef bool Step(Call *call);

/* The table gives the first three without their names, so they keep this order. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding)
  Signature signature;
  Permission permission;
  /* "GET /path", with a * for each operand. Without one it is a command, and has a staff route. */
  const char *route;
  /* Either may be NULL. The first sees one state of the database and holds nobody up, so slow work
   * belongs there. The second runs after it, in a transaction. */
  Step *read, *write;
  Step *after_commit; /* of a real run, for what no transaction can hold; usually NULL */
  Step *repeat; /* answers a repeat of a call that made the result's submission; usually NULL */
  bool guards_others;   /* without a revision, it may not replace what another actor has set */
  bool is_export;       /* it only reads, but is noted in the audit log as a TA's writes are */
  bool gives_tokens;    /* which are nowhere but in its result */
  bool revokes_tokens;  /* and so changes who can sign in */
  bool is_shared;       /* all of one role get the same result, so it is worth keeping */
  bool tells_of_daemon; /* and so gets its state */
  bool runs_live;       /* its reading step prepares a job, whose report a worker then gives */
  bool calls_platform;  /* in its reading step, which must then hold no reader of the daemon's */
  bool is_a_part;       /* of a command that does more, and so no command by itself */
  bool is_local;        /* it is about the server's own files, and so has no route */
} Operation;

#define STAFF_PATH "/api/v1/staff/"
/* A staff route that writes takes these too. */
#define DRY_RUN_ARGUMENT "dry-run"
#define EXPECT_ARGUMENT "expect"
#define REVISION_ARGUMENT "revision"
/* Every write takes it. */
#define KEY_HEADER "Idempotency-Key"

/* Its route's path, which for `user add` is STAFF_PATH "user/add"; empty if it is local. */
Phrase operation_path(const Operation *operation);

typedef struct {
  char account[256]; /* on the server; empty for one who came over HTTP */
  Hash token;        /* the hash of the token that they gave; empty for none */
  /* Or the user whom the proxy signed in. An id can be used again and a login can move, so both
   * must fit. */
  int64_t user_id;
  char login[MOST_NAME_BYTES + 1];
} Actor;

typedef enum {
  MODE_REAL,
  MODE_REHEARSAL, /* gives just what the real run would, and stores nothing */
  MODE_DRY_RUN,   /* the same, but without tokens, which would not work */
} Mode;

typedef enum {
  BODY_TEXT,
  BODY_JSON,
  BODY_CSV,
  BODY_TAR,
  BODY_AS_SENT,
  BODY_METRICS,
  BODY_FILES
} BodyType;

typedef struct {
  Refusal refusal;
  BodyType type;
  Text body;    /* with BODY_FILES it is a packed Bundle */
  Bundle notes; /* lines for a person, the last of which may sum up what was done */
  Text changes; /* a JSON array of the records that changes.h describes */
  Hash digest;  /* of the changes and any tokens, to hold a real run to its rehearsal; of a shared
                   result, its body's */
  bool is_drastic;    /* it lowered a grade, or reset a setting */
  int64_t submission; /* the one that the body shows, if any */
  bool is_unfinished; /* whether that one still waits for its result */
  int64_t revision;   /* for staff, the course's as this result shows it; else 0 */
} Result;

/* The names of notes. */
#define NOTE_REMARK "remark"
#define NOTE_SUMMARY "summary"

void result_free(Result *result);

/* Adds "records", and as "changes" a line for each grade that they change. */
void result_add_changes(const Result *result, cJSON *object);

/* As a bundle, for another process or for later. The second is false if memory ran out. */
void result_pack(const Result *result, Bundle *out);
bool result_unpack(const Bundle *packed, Result *result);

struct Call {
  const Operation *operation;
  Actor actor;
  Bundle arguments;
  Bundle files; /* by their paths */
  int64_t now;  /* when it was asked */
  Mode mode;
  bool wants_text;
  Hash token_seed;      /* random; new tokens follow from it */
  Hash expected_digest; /* if not empty, a result with another is refused */
  int64_t revision;     /* at which the actor read what they now change; 0 if they did not say */
  char idempotency_key[MOST_KEY_BYTES + 1]; /* may be empty */
  bool is_from_page;
  char origin[sizeof "https://" + MOST_HOST_BYTES]; /* what goes before a link; may be empty */
  char link_root[128];                              /* what links start with */
  Text daemon_state;                                /* JSON; empty if no daemon runs the call */
  Text line; /* the call as its actor wrote it, for the audit log */

  /* The runner fills in the rest. */
  Store *store;
  User user;     /* the one with the actor's token or login, or nobody */
  Text prepared; /* from the reading step, for the writing one */
  /* A long write commits in slices, between which others get their turn. Until the last, the step
   * leaves here how far it has got in `prepared`; then 0. */
  size_t progress;
  int64_t audit_id;      /* of the entry that a write of staff's will make */
  bool is_noteworthy;    /* a step may set it, to get an entry for a write that is not staff's */
  int64_t file_revision; /* at which a given file was exported; its owner may use it again */
  Text summary;
  Result result;
};

#define AUTO_CALL __attribute__((cleanup(call_free)))

/* Asked now, with no arguments yet. */
Call call_new(const Operation *operation);
void call_free(Call *call);

#endif
