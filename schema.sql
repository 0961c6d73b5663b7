-- attnjudge's database, as a new one is made. It is compiled into the program, which sets
-- user_version. The files in server/store/migrations/ bring an older one to the same shape.
-- Times are seconds since 1970 in UTC, and every column that holds one ends in _at.

CREATE TABLE users (
  id          INTEGER PRIMARY KEY,
  name        TEXT NOT NULL UNIQUE COLLATE NOCASE,  -- the login
  is_ta       INTEGER NOT NULL,
  disabled    INTEGER NOT NULL DEFAULT 0,           -- cannot sign in, and is not ranked
  on_roster   INTEGER NOT NULL DEFAULT 0,           -- was in an imported roster
  nickname    TEXT UNIQUE COLLATE NOCASE,           -- what other students see
  full_name   TEXT NOT NULL DEFAULT '',
  email       TEXT NOT NULL DEFAULT '',
  last_turn   INTEGER NOT NULL DEFAULT 0,           -- of the user's latest job; see jobs.turn
  created_at  INTEGER NOT NULL,
  section     TEXT NOT NULL DEFAULT '',
  late_days   INTEGER,                              -- their own pool; null for the course's
  extra_days  INTEGER NOT NULL DEFAULT 0,           -- these two are a standing accommodation
  time_factor REAL NOT NULL DEFAULT 1,              -- on the time from opening to due
  staff_role  INTEGER NOT NULL DEFAULT 0,           -- of a TA: 0 observer, 1 assistant, 2 instructor
  school_sign_in  INTEGER NOT NULL DEFAULT 0        -- the school's account of this login is theirs
) STRICT;
CREATE INDEX users_by_email ON users (email COLLATE NOCASE);
CREATE INDEX users_by_turn ON users (last_turn);

CREATE TABLE tokens (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  user_id     INTEGER NOT NULL REFERENCES users,
  name        TEXT NOT NULL COLLATE NOCASE,
  hash        TEXT NOT NULL UNIQUE,                         -- BLAKE2b; a token is 256 random bits
  made_with   INTEGER REFERENCES tokens ON DELETE CASCADE,  -- so a stolen one leaves no heirs
  created_at  INTEGER,                                      -- null if it is older than this table
  by_assistant  INTEGER NOT NULL DEFAULT 0,                 -- who has seen it, so it must never be staff's
  expires_at  INTEGER,                                      -- only for a launch from the platform
  UNIQUE (user_id, name)
) STRICT;
CREATE INDEX tokens_by_maker ON tokens (made_with);

-- Hidden data: either fixed floats, or a secret from which each submission gets its own.
CREATE TABLE datasets (
  hash    TEXT PRIMARY KEY,  -- BLAKE2b of the floats, or of the secret
  floats  BLOB NOT NULL,     -- keys, values, queries and answers, as little-endian binary32; or empty
  secret  TEXT
) STRICT;

CREATE TABLE assignments (
  id                INTEGER PRIMARY KEY,
  name              TEXT NOT NULL UNIQUE COLLATE NOCASE,
  title             TEXT NOT NULL DEFAULT '',
  languages         INTEGER NOT NULL DEFAULT 3,  -- 1 for C, 2 for C++, 3 for both
  needs_token       INTEGER NOT NULL DEFAULT 0,  -- to look at the leaderboard
  timezone          TEXT NOT NULL DEFAULT '',
  opens_at          INTEGER,
  due_at            INTEGER,  -- the last second that is on time
  closes_at         INTEGER,  -- the last second at which work is taken
  freeze_at         INTEGER,
  daily_quota       INTEGER NOT NULL DEFAULT 0,  -- 0 for none
  points            REAL NOT NULL DEFAULT 0,
  full_marks_score  REAL NOT NULL DEFAULT 1,
  max_error_rate    REAL NOT NULL DEFAULT 0,
  late_penalty      REAL NOT NULL DEFAULT 0,  -- a fraction, for each started day
  revision_id       INTEGER REFERENCES revisions,  -- the one in force
  next_revision_id  INTEGER REFERENCES revisions,  -- one that waits for a rejudge to be applied
  statement         TEXT NOT NULL DEFAULT '',
  starter           TEXT NOT NULL DEFAULT '',  -- empty for the built-in one
  most_late_days    INTEGER NOT NULL DEFAULT 365,  -- that one student may spend on it
  published_at      INTEGER,  -- null for a draft, which only staff see
  case_points       REAL NOT NULL DEFAULT 0
) STRICT;

-- What an assignment's files were before each change, numbered from 1.
CREATE TABLE earlier_files (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  version        INTEGER NOT NULL,
  replaced_at    INTEGER NOT NULL,
  ini            TEXT NOT NULL,
  statement      TEXT NOT NULL,
  starter        TEXT NOT NULL,
  reference      TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (assignment_id, version)
) STRICT;

-- All that decides a result besides the source. A revision is never changed.
CREATE TABLE revisions (
  id             INTEGER PRIMARY KEY,
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  rules          TEXT NOT NULL,  -- JSON, by section; a missing key has its default
  dataset_hash   TEXT NOT NULL REFERENCES datasets
) STRICT;

CREATE TABLE submissions (
  id               INTEGER PRIMARY KEY AUTOINCREMENT,
  user_id          INTEGER NOT NULL REFERENCES users,
  assignment_id    INTEGER NOT NULL REFERENCES assignments,
  language         TEXT NOT NULL,
  file_name        TEXT NOT NULL,
  practice         INTEGER NOT NULL,
  submitted_at     INTEGER NOT NULL,  -- when it arrived
  disqualified     TEXT,  -- the reason, if it is
  result_id        INTEGER REFERENCES results,  -- its current result; null until it has one
  original_id      INTEGER  -- the submission that it repeats, whose data it gets and whose try it shares
) STRICT;
CREATE INDEX submissions_by_user ON submissions (user_id, assignment_id, practice, submitted_at);
CREATE INDEX submissions_of_user ON submissions (user_id);  -- this and the next are in order of id
CREATE INDEX submissions_of_enrolment ON submissions (user_id, assignment_id);
CREATE INDEX submissions_unfinished ON submissions (user_id) WHERE result_id IS NULL;
CREATE INDEX submissions_by_assignment ON submissions (assignment_id);

-- Apart from submissions, so that the rows that are searched and updated stay small.
CREATE TABLE sources (
  submission_id  INTEGER PRIMARY KEY REFERENCES submissions,
  packed         BLOB NOT NULL  -- the bytes as they were sent, as one zstd frame
) STRICT;

-- A second grading of some submissions. Its results are kept beside the current ones, and replace
-- them only when it is applied.
CREATE TABLE rejudges (
  id             INTEGER PRIMARY KEY,
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  revision_id    INTEGER NOT NULL REFERENCES revisions,
  user_id        INTEGER REFERENCES users,        -- if it is only for one user
  submission_id  INTEGER REFERENCES submissions,  -- or only for one submission
  fresh_data     INTEGER NOT NULL DEFAULT 0,      -- whether it generated its own hidden data
  state          TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'applied', 'discarded'))
) STRICT;
CREATE UNIQUE INDEX one_open_rejudge ON rejudges (assignment_id) WHERE state = 'open';

CREATE TABLE results (
  id             INTEGER PRIMARY KEY,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  revision_id    INTEGER NOT NULL REFERENCES revisions,
  rejudge_id     INTEGER REFERENCES rejudges,
  dataset_hash   TEXT,  -- null for the sample data
  graded_at      INTEGER NOT NULL,
  status         TEXT NOT NULL,
  error_rate     REAL,  -- the five figures are null unless the status is 'graded'
  max_hbm        INTEGER,
  max_sram       INTEGER,
  cycles         INTEGER,
  score          REAL,
  fingerprint    TEXT,  -- of the instructions, to find copies
  message        TEXT NOT NULL,
  rules_version  INTEGER NOT NULL,  -- of the program that graded it
  dataflow       TEXT,  -- a second fingerprint, of only what the answers depend on
  compiler       TEXT,  -- such as 'gcc 12.2.0'; null if it is not known
  code           TEXT,  -- of its report's first diagnostic, if it has one
  cases          INTEGER NOT NULL DEFAULT 0,  -- 0 on the course's machine
  right_cases    INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX results_by_submission ON results (submission_id, rejudge_id);
CREATE TRIGGER results_never_change BEFORE UPDATE ON results
  BEGIN SELECT raise(ABORT, 'a result is never updated'); END;

-- Apart from results, which grades and lists read by the thousand.
CREATE TABLE reports (
  result_id  INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
  packed     BLOB NOT NULL  -- JSON, as one zstd frame
) STRICT;

-- The queue. A job is deleted in the transaction that stores its result, and its id is never used
-- again, so a result is stored once however often it arrives. Which jobs are running is known only
-- to the daemon, so after a crash they are simply waiting again.
CREATE TABLE jobs (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  revision_id    INTEGER NOT NULL REFERENCES revisions,
  rejudge_id     INTEGER REFERENCES rejudges,
  turn           INTEGER NOT NULL,  -- lowest first; a user has one job a turn, and rejudges come last
  failures       INTEGER NOT NULL DEFAULT 0,  -- ours, not the solution's
  queued_at      INTEGER NOT NULL
) STRICT;
CREATE INDEX jobs_in_order ON jobs (turn);
CREATE INDEX jobs_by_submission ON jobs (submission_id);

CREATE TABLE extensions (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  until_at       INTEGER NOT NULL,  -- the user's own due time
  closes_at      INTEGER,           -- as it was granted; later changes to the schedule never cut it
  reason         TEXT NOT NULL DEFAULT '',
  days           INTEGER NOT NULL DEFAULT 0,  -- these two come on top of all else
  hours          INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE overrides (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  points         REAL NOT NULL,
  reason         TEXT NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

-- What holds for the whole term. It has one row.
CREATE TABLE course (
  id         INTEGER PRIMARY KEY CHECK (id = 1),
  late_days  INTEGER NOT NULL,  -- each student's pool
  timezone   TEXT NOT NULL DEFAULT ''  -- that new assignments get
) STRICT;
INSERT INTO course (id, late_days) VALUES (1, 0);

CREATE TABLE excusals (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  reason         TEXT NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

-- Points that staff add to the automatic ones. A second mark with the same reason replaces the first.
CREATE TABLE marks (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  reason         TEXT NOT NULL COLLATE NOCASE,
  points         REAL NOT NULL,
  submission_id  INTEGER,  -- the one that counted when it was given
  audit_id       INTEGER,  -- the entry that gave it, and so its author
  PRIMARY KEY (assignment_id, user_id, reason)
) STRICT, WITHOUT ROWID;

-- An item that a student gets is a mark, with its name as the reason and with its points.
CREATE TABLE rubric (
  id             INTEGER PRIMARY KEY,
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  name           TEXT NOT NULL COLLATE NOCASE,
  points         REAL NOT NULL,
  UNIQUE (assignment_id, name)
) STRICT;

-- The submission that staff have finished marking. If another comes to count, it is unmarked.
CREATE TABLE marked (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  submission_id  INTEGER NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE comments (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  submission_id  INTEGER NOT NULL REFERENCES submissions ON DELETE CASCADE,
  line           INTEGER NOT NULL,  -- 0 for the whole submission
  author         TEXT NOT NULL,     -- as in the audit log
  written_at     INTEGER NOT NULL,
  text           TEXT NOT NULL
) STRICT;
CREATE INDEX comments_by_submission ON comments (submission_id, line);

-- The assignments whose marks and comments students may see.
CREATE TABLE released_marks (
  assignment_id  INTEGER PRIMARY KEY REFERENCES assignments ON DELETE CASCADE,
  released_at    INTEGER NOT NULL
) STRICT;

CREATE TABLE teams (
  id             INTEGER PRIMARY KEY,
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  name           TEXT NOT NULL DEFAULT ''
) STRICT;

CREATE INDEX teams_by_name ON teams (assignment_id, name COLLATE NOCASE);

CREATE TABLE team_members (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  team_id        INTEGER NOT NULL REFERENCES teams ON DELETE CASCADE,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_team ON team_members (team_id);

CREATE TABLE audit (
  id       INTEGER PRIMARY KEY,
  done_at  INTEGER NOT NULL,
  actor    TEXT NOT NULL,  -- an account on the server, or the login of the user `actor_id`
  action   TEXT NOT NULL,  -- the call as it was written, and what came of it; only for people to read
  operation  TEXT NOT NULL DEFAULT '',
  actor_id   INTEGER
) STRICT;
CREATE TRIGGER audit_never_changes BEFORE UPDATE ON audit
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_is_never_replaced BEFORE INSERT ON audit  -- REPLACE skips the other two
  WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id)
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_never_shrinks BEFORE DELETE ON audit
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;

-- Whom each entry's action names.
CREATE TABLE audit_people (
  user_id   INTEGER NOT NULL REFERENCES users,
  audit_id  INTEGER NOT NULL REFERENCES audit DEFERRABLE INITIALLY DEFERRED,
  PRIMARY KEY (user_id, audit_id)
) STRICT, WITHOUT ROWID;

-- The sections that a user's `section` names.
CREATE TABLE sections (
  user_id  INTEGER NOT NULL REFERENCES users,
  name     TEXT NOT NULL COLLATE NOCASE,
  PRIMARY KEY (user_id, name)
) STRICT, WITHOUT ROWID;

-- What each entry of the audit log changed. A value is null, a text, a number as a real or a time as
-- an integer.
CREATE TABLE changes (
  id          INTEGER PRIMARY KEY,
  audit_id    INTEGER NOT NULL REFERENCES audit DEFERRABLE INITIALLY DEFERRED,
  user_id     INTEGER REFERENCES users,
  assignment  TEXT,  -- its name, since the record outlasts it
  field       TEXT NOT NULL,
  item        TEXT COLLATE NOCASE,  -- which of several: a mark's reason, or an id
  old         ANY,
  new         ANY
) STRICT;
CREATE INDEX changes_by_entry ON changes (audit_id);
CREATE INDEX changes_by_field ON changes (user_id, assignment, field, item);

-- The writes that came with an idempotency key, so that a repeat acts once. A reply may hold tokens,
-- so it is encrypted with the key, of which only a hash is kept.
CREATE TABLE receipts (
  id             INTEGER PRIMARY KEY,
  user_id        INTEGER REFERENCES users,  -- null for a command
  key_hash       TEXT NOT NULL,
  written_at     INTEGER NOT NULL,
  submission_id  INTEGER REFERENCES submissions ON DELETE CASCADE,  -- the one it made, or else
  request_hash   TEXT,
  reply          BLOB  -- null once a user has been erased, whom it may name
) STRICT;
CREATE INDEX receipts_by_key ON receipts (user_id, key_hash);
CREATE INDEX receipts_by_submission ON receipts (submission_id, user_id);

-- The school's learning platform, which launches us by LTI 1.3. There is one row, or none.
CREATE TABLE platform (
  id               INTEGER PRIMARY KEY CHECK (id = 1),
  own_url          TEXT NOT NULL,     -- where our pages are, with no slash at the end
  secret           TEXT NOT NULL,     -- for what a browser carries back to us: nonces and tickets
  invitation       TEXT NOT NULL,     -- a hash of the code and the origin of a registration to come
  invited_at       INTEGER NOT NULL,
  issuer           TEXT NOT NULL,     -- empty until it is registered
  client_id        TEXT NOT NULL,
  auth_url         TEXT NOT NULL,
  token_url        TEXT NOT NULL,
  token_audience   TEXT NOT NULL,
  keys_url         TEXT NOT NULL,
  course_id        INTEGER NOT NULL,  -- in platform_courses: the one that is this course; or 0
  keys             TEXT NOT NULL DEFAULT '',    -- its public ones, as they were last fetched
  keys_fetched_at  INTEGER NOT NULL DEFAULT 0   -- or when that last failed
) STRICT;

-- The courses from which a teacher has launched us. Only the connected one gets anyone in.
CREATE TABLE platform_courses (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  deployment   TEXT NOT NULL,
  context      TEXT NOT NULL,
  title        TEXT NOT NULL,
  members_url  TEXT NOT NULL,  -- these two are empty if the platform does not offer the service
  columns_url  TEXT NOT NULL,
  seen_at      INTEGER NOT NULL,
  UNIQUE (deployment, context)
) STRICT;

-- Our private keys. The newest signs.
CREATE TABLE signing_keys (
  id          INTEGER PRIMARY KEY,
  jwk         TEXT NOT NULL,
  retired_at  INTEGER
) STRICT;

CREATE TABLE platform_accounts (
  user_id  INTEGER PRIMARY KEY REFERENCES users,
  subject  TEXT NOT NULL UNIQUE,  -- the platform's id of the person
  role     TEXT NOT NULL          -- there, when it was last seen; ours follows it if they were the same
) STRICT;

CREATE TABLE used_nonces (
  nonce       TEXT PRIMARY KEY,
  expires_at  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Each grade that was, or is to be, sent to the platform. Null points are no grade.
CREATE TABLE deliveries (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  audit_id       INTEGER NOT NULL,  -- the entry that asked for it
  points         REAL,
  replaces       REAL,  -- what the platform had then; anything else is a teacher's change
  delivered      REAL,  -- the last points that arrived
  state          TEXT NOT NULL CHECK (state IN ('waiting', 'held', 'delivered')),
  failures       INTEGER NOT NULL DEFAULT 0,
  next_try_at    INTEGER NOT NULL DEFAULT 0,
  trouble        TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_waiting ON deliveries (next_try_at) WHERE state = 'waiting';

-- The last three tables follow from those above, by the one function in server/course/grade.c. No
-- rule of the course is known here: the triggers only note whose facts have changed, and whoever
-- commits works those grades out again.
CREATE TABLE stale_grades (
  assignment_id  INTEGER NOT NULL,
  user_id        INTEGER NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

-- What each student had at the last commit, so that a change can be told from what to what.
CREATE TABLE grades (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  points         REAL NOT NULL,
  due_at         INTEGER,
  closes_at      INTEGER,
  submission_id  INTEGER,        -- the one that counts
  earned         REAL NOT NULL,  -- by it, whatever an override says
  is_overridden  INTEGER NOT NULL,
  is_excused     INTEGER NOT NULL DEFAULT 0,
  late_days      INTEGER NOT NULL DEFAULT 0,  -- spent on it
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

-- Kept so that a page of the leaderboard costs the same however long the history is.
CREATE TABLE leaderboard (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  frozen         INTEGER NOT NULL,  -- 1 for the board as it was at the freeze
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  sort_key       BLOB NOT NULL,     -- the lowest ranks first
  PRIMARY KEY (assignment_id, user_id, frozen)
) STRICT, WITHOUT ROWID;
CREATE INDEX leaderboard_in_order ON leaderboard (assignment_id, frozen, sort_key, submission_id);

CREATE TRIGGER user_added AFTER INSERT ON users
  BEGIN INSERT INTO stale_grades SELECT id, NEW.id FROM assignments WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER user_changed AFTER UPDATE OF is_ta, disabled ON users
  WHEN NEW.is_ta != OLD.is_ta OR NEW.disabled != OLD.disabled
  BEGIN INSERT INTO stale_grades SELECT id, NEW.id FROM assignments WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER assignment_added AFTER INSERT ON assignments
  BEGIN INSERT INTO stale_grades SELECT NEW.id, id FROM users WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER assignment_changed AFTER UPDATE ON assignments
  BEGIN INSERT INTO stale_grades SELECT NEW.id, id FROM users WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER submission_changed AFTER UPDATE ON submissions WHEN NOT NEW.practice
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER extension_added AFTER INSERT ON extensions
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER extension_removed AFTER DELETE ON extensions
  BEGIN INSERT INTO stale_grades VALUES (OLD.assignment_id, OLD.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER override_added AFTER INSERT ON overrides
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER override_removed AFTER DELETE ON overrides
  BEGIN INSERT INTO stale_grades VALUES (OLD.assignment_id, OLD.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER user_terms_changed AFTER UPDATE OF late_days, extra_days, time_factor ON users
  WHEN NEW.late_days IS NOT OLD.late_days OR NEW.extra_days != OLD.extra_days OR NEW.time_factor != OLD.time_factor
  BEGIN INSERT INTO stale_grades SELECT id, NEW.id FROM assignments WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER course_changed AFTER UPDATE ON course
  BEGIN INSERT INTO stale_grades SELECT a.id, u.id FROM assignments a, users u WHERE true ON CONFLICT DO NOTHING; END;
CREATE TRIGGER excusal_added AFTER INSERT ON excusals
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER excusal_removed AFTER DELETE ON excusals
  BEGIN INSERT INTO stale_grades VALUES (OLD.assignment_id, OLD.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER mark_added AFTER INSERT ON marks
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER mark_changed AFTER UPDATE ON marks
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER mark_removed AFTER DELETE ON marks
  BEGIN INSERT INTO stale_grades VALUES (OLD.assignment_id, OLD.user_id) ON CONFLICT DO NOTHING; END;
CREATE TRIGGER marks_released AFTER INSERT ON released_marks
  BEGIN INSERT INTO stale_grades SELECT assignment_id, user_id FROM marks WHERE assignment_id = NEW.assignment_id ON CONFLICT DO NOTHING; END;
CREATE TRIGGER marks_hidden AFTER DELETE ON released_marks
  BEGIN INSERT INTO stale_grades SELECT assignment_id, user_id FROM marks WHERE assignment_id = OLD.assignment_id ON CONFLICT DO NOTHING; END;
CREATE TRIGGER member_added AFTER INSERT ON team_members
  BEGIN INSERT INTO stale_grades SELECT assignment_id, user_id FROM team_members WHERE team_id = NEW.team_id ON CONFLICT DO NOTHING; END;
CREATE TRIGGER member_removed AFTER DELETE ON team_members BEGIN
  INSERT INTO stale_grades VALUES (OLD.assignment_id, OLD.user_id) ON CONFLICT DO NOTHING;
  INSERT INTO stale_grades SELECT assignment_id, user_id FROM team_members WHERE team_id = OLD.team_id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER teammate_changed AFTER INSERT ON stale_grades BEGIN
  INSERT INTO stale_grades SELECT mate.assignment_id, mate.user_id FROM team_members own JOIN team_members mate USING (team_id)
    WHERE own.assignment_id = NEW.assignment_id AND own.user_id = NEW.user_id ON CONFLICT DO NOTHING;
END;
