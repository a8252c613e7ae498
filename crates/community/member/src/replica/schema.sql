-- All of this follows from the log.

CREATE TABLE IF NOT EXISTS head (only INTEGER PRIMARY KEY CHECK (only = 1), charter BLOB, state BLOB);
CREATE TABLE IF NOT EXISTS epochs (epoch INTEGER PRIMARY KEY, time INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS tools (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE);

CREATE TABLE IF NOT EXISTS identities (
  who INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, ticket BLOB NOT NULL UNIQUE, name TEXT NOT NULL,
  sequence INTEGER NOT NULL, previous BLOB NOT NULL, finding TEXT
);

-- `shelf` is 0 for promoted, 1 for a candidate, 2 for disputed, and 3 for gone.
CREATE TABLE IF NOT EXISTS items (
  id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, state BLOB,
  shelf INTEGER NOT NULL DEFAULT 3, weight INTEGER, due INTEGER, invited INTEGER
);
CREATE INDEX IF NOT EXISTS items_by_shelf ON items (shelf);
CREATE INDEX IF NOT EXISTS items_by_due ON items (due) WHERE due IS NOT NULL;
CREATE INDEX IF NOT EXISTS items_invited ON items (id) WHERE invited;
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, tool BLOB NOT NULL, text BLOB);

-- Two indexes, so that a candidate cannot shift what recall finds.
CREATE VIRTUAL TABLE IF NOT EXISTS promoted_index USING fts5 (stems, tokenize = ascii);
CREATE VIRTUAL TABLE IF NOT EXISTS candidate_index USING fts5 (stems, tokenize = ascii);
