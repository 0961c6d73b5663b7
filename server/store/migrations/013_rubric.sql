ALTER TABLE course ADD COLUMN timezone TEXT NOT NULL DEFAULT '';

CREATE TABLE rubric (
  id             INTEGER PRIMARY KEY,
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  name           TEXT NOT NULL COLLATE NOCASE,
  points         REAL NOT NULL,
  UNIQUE (assignment_id, name)
) STRICT;

CREATE TABLE marked (
  assignment_id  INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
  user_id        INTEGER NOT NULL REFERENCES users,
  submission_id  INTEGER NOT NULL,
  PRIMARY KEY (assignment_id, user_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER mark_changed AFTER UPDATE ON marks
  BEGIN INSERT INTO stale_grades VALUES (NEW.assignment_id, NEW.user_id) ON CONFLICT DO NOTHING; END;
