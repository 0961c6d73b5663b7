ALTER TABLE tokens ADD COLUMN expires_at INTEGER;

CREATE TABLE platform (
  id               INTEGER PRIMARY KEY CHECK (id = 1),
  own_url          TEXT NOT NULL,
  secret           TEXT NOT NULL,
  invitation       TEXT NOT NULL,
  invited_at       INTEGER NOT NULL,
  issuer           TEXT NOT NULL,
  client_id        TEXT NOT NULL,
  auth_url         TEXT NOT NULL,
  token_url        TEXT NOT NULL,
  token_audience   TEXT NOT NULL,
  keys_url         TEXT NOT NULL,
  course_id        INTEGER NOT NULL,
  keys             TEXT NOT NULL DEFAULT '',
  keys_fetched_at  INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE platform_courses (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  deployment   TEXT NOT NULL,
  context      TEXT NOT NULL,
  title        TEXT NOT NULL,
  members_url  TEXT NOT NULL,
  columns_url  TEXT NOT NULL,
  seen_at      INTEGER NOT NULL,
  UNIQUE (deployment, context)
) STRICT;

CREATE TABLE signing_keys (
  id          INTEGER PRIMARY KEY,
  jwk         TEXT NOT NULL,
  retired_at  INTEGER
) STRICT;

CREATE TABLE platform_accounts (
  user_id  INTEGER PRIMARY KEY REFERENCES users,
  subject  TEXT NOT NULL UNIQUE,
  role     TEXT NOT NULL
) STRICT;

CREATE TABLE used_nonces (
  nonce       TEXT PRIMARY KEY,
  expires_at  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE deliveries (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  audit_id       INTEGER NOT NULL,
  points         REAL,
  replaces       REAL,
  delivered      REAL,
  state          TEXT NOT NULL CHECK (state IN ('waiting', 'held', 'delivered')),
  failures       INTEGER NOT NULL DEFAULT 0,
  next_try_at    INTEGER NOT NULL DEFAULT 0,
  trouble        TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_waiting ON deliveries (next_try_at) WHERE state = 'waiting';
