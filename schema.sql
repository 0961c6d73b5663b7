-- attnjudge's database, version 1. It is compiled into the program, which sets user_version.
-- Times are seconds since 1970 in UTC, and every column that holds one ends in _at.

CREATE TABLE users (
  id          INTEGER PRIMARY KEY,
  name        TEXT NOT NULL UNIQUE COLLATE NOCASE,  -- the login
  is_ta       INTEGER NOT NULL,
  token_hash  TEXT NOT NULL UNIQUE,                 -- BLAKE2b; a token is 256 random bits
  disabled    INTEGER NOT NULL DEFAULT 0,           -- cannot sign in, and is not ranked
  on_roster   INTEGER NOT NULL DEFAULT 0,           -- was in an imported roster
  nickname    TEXT UNIQUE COLLATE NOCASE,           -- if set, what other students see
  full_name   TEXT NOT NULL DEFAULT '',
  email       TEXT NOT NULL DEFAULT '',
  last_turn   INTEGER NOT NULL DEFAULT 0,           -- of the user's latest job; see jobs.turn
  created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX users_by_turn ON users (last_turn);

CREATE TABLE datasets (
  hash    TEXT PRIMARY KEY,  -- BLAKE2b of the floats
  floats  BLOB NOT NULL      -- keys, values, queries and answers, as little-endian binary32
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
  starter           TEXT NOT NULL DEFAULT ''  -- empty for the built-in one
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
  idempotency_key  TEXT,
  disqualified     TEXT,  -- the reason, if it is
  result_id        INTEGER REFERENCES results  -- its current result; null until it has one
) STRICT;
CREATE INDEX submissions_by_user ON submissions (user_id, assignment_id, submitted_at);
CREATE INDEX submissions_by_assignment ON submissions (assignment_id);
CREATE UNIQUE INDEX submissions_by_key ON submissions (user_id, idempotency_key)
  WHERE idempotency_key IS NOT NULL;

-- Apart from submissions, so that the rows that are searched and updated stay small.
CREATE TABLE sources (
  submission_id  INTEGER PRIMARY KEY REFERENCES submissions,
  bytes          BLOB NOT NULL  -- as they were sent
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
  report         TEXT NOT NULL  -- JSON; last, so that reading the other columns skips it
) STRICT;
CREATE INDEX results_by_submission ON results (submission_id, rejudge_id);
CREATE TRIGGER results_never_change BEFORE UPDATE ON results
  BEGIN SELECT raise(ABORT, 'a result is never updated'); END;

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
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE overrides (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  points         REAL NOT NULL,
  reason         TEXT NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
  id       INTEGER PRIMARY KEY,
  done_at  INTEGER NOT NULL,
  actor    TEXT NOT NULL,  -- an account on the server
  action   TEXT NOT NULL   -- the command line, and what came of it
) STRICT;
CREATE TRIGGER audit_never_changes BEFORE UPDATE ON audit
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_is_never_replaced BEFORE INSERT ON audit  -- REPLACE skips the other two
  WHEN EXISTS (SELECT 1 FROM audit WHERE id = NEW.id)
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_never_shrinks BEFORE DELETE ON audit
  BEGIN SELECT raise(ABORT, 'the audit log is append-only'); END;

-- The submissions that may stand on a leaderboard.
CREATE VIEW rankable AS
  SELECT s.id, s.assignment_id, s.user_id, s.submitted_at, s.result_id, a.freeze_at
  FROM submissions s INDEXED BY submissions_by_user
  JOIN users u ON u.id = s.user_id
  JOIN assignments a ON a.id = s.assignment_id
  LEFT JOIN extensions e ON e.assignment_id = a.id AND e.user_id = u.id
  WHERE NOT s.practice AND s.disqualified IS NULL AND NOT u.is_ta AND NOT u.disabled
    AND s.submitted_at <= coalesce(max(a.due_at, coalesce(e.until_at, 0)),
                                   max(a.closes_at, coalesce(e.closes_at, e.until_at, 0)), 1 << 62);

-- Each student's best submission. It follows from the tables above, and is kept so that a page of
-- the leaderboard costs the same however long the history is.
CREATE TABLE standings (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  frozen         INTEGER NOT NULL DEFAULT 0,  -- 1 for the board as it was at the freeze
  user_id        INTEGER NOT NULL REFERENCES users,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  score          REAL NOT NULL,
  error_rate     REAL NOT NULL,
  max_hbm        INTEGER NOT NULL,
  max_sram       INTEGER NOT NULL,
  cycles         INTEGER NOT NULL,
  submitted_at   INTEGER NOT NULL,
  PRIMARY KEY (assignment_id, user_id, frozen)
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_in_order
  ON standings (assignment_id, frozen, score DESC, cycles, max_sram, submitted_at, submission_id);
