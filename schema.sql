-- attnjudge's database, version 1. It is compiled into the program, which sets user_version.
-- Times are seconds since 1970 in UTC, and every column that holds one ends in _at.

CREATE TABLE users (
  id          INTEGER PRIMARY KEY,
  name        TEXT NOT NULL UNIQUE COLLATE NOCASE,  -- the login
  is_ta       INTEGER NOT NULL,
  token_hash  TEXT NOT NULL UNIQUE,                 -- BLAKE2b; a token is 256 random bits
  last_turn   INTEGER NOT NULL DEFAULT 0,           -- of the user's latest job; see jobs.turn
  created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX users_by_turn ON users (last_turn);

CREATE TABLE datasets (
  hash    TEXT PRIMARY KEY,  -- BLAKE2b of the floats
  floats  BLOB NOT NULL      -- keys, values, queries and answers, as little-endian binary32
) STRICT;

CREATE TABLE assignments (
  id           INTEGER PRIMARY KEY,
  name         TEXT NOT NULL UNIQUE COLLATE NOCASE,
  title        TEXT NOT NULL,
  languages    INTEGER NOT NULL,  -- 1 for C, 2 for C++, 3 for both
  opens_at     INTEGER,
  due_at       INTEGER,
  closes_at    INTEGER,
  revision_id  INTEGER REFERENCES revisions  -- the one in force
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

CREATE TABLE results (
  id             INTEGER PRIMARY KEY,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  revision_id    INTEGER NOT NULL REFERENCES revisions,
  dataset_hash   TEXT,  -- null for the sample data
  graded_at      INTEGER NOT NULL,
  status         TEXT NOT NULL,
  error_rate     REAL,  -- the five figures are null unless the status is 'graded'
  max_hbm        INTEGER,
  max_sram       INTEGER,
  cycles         INTEGER,
  score          REAL,
  message        TEXT NOT NULL,
  report         TEXT NOT NULL  -- JSON; last, so that reading the other columns skips it
) STRICT;
CREATE INDEX results_by_submission ON results (submission_id);
CREATE TRIGGER results_never_change BEFORE UPDATE ON results
  BEGIN SELECT raise(ABORT, 'a result is never updated'); END;

-- The queue. A job is deleted in the transaction that stores its result, and its id is never used
-- again, so a result is stored once however often it arrives. Which jobs are running is known only
-- to the daemon, so after a crash they are simply waiting again.
CREATE TABLE jobs (
  id             INTEGER PRIMARY KEY AUTOINCREMENT,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  revision_id    INTEGER NOT NULL REFERENCES revisions,
  turn           INTEGER NOT NULL,  -- lowest first; no user has two jobs in one turn
  failures       INTEGER NOT NULL DEFAULT 0,  -- ours, not the solution's
  queued_at      INTEGER NOT NULL
) STRICT;
CREATE INDEX jobs_in_order ON jobs (turn);
CREATE INDEX jobs_by_submission ON jobs (submission_id);

-- Each student's best submission. It follows from the tables above, and is kept so that a page of
-- the leaderboard costs the same however long the history is.
CREATE TABLE standings (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  submission_id  INTEGER NOT NULL REFERENCES submissions,
  score          REAL NOT NULL,
  error_rate     REAL NOT NULL,
  max_hbm        INTEGER NOT NULL,
  max_sram       INTEGER NOT NULL,
  cycles         INTEGER NOT NULL,
  submitted_at   INTEGER NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_in_order
  ON standings (assignment_id, score DESC, cycles, max_sram, submitted_at, submission_id);
