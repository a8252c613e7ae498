-- A row's key is (user << 40) + id, so that one tree holds each table and a user's rows lie together.

CREATE TABLE users (
  user INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  checkpoint TEXT NOT NULL,
  head TEXT NOT NULL,
  untrusted_indexed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE sets (
  user INTEGER PRIMARY KEY,
  withdrawn BLOB NOT NULL, gone BLOB NOT NULL, erased BLOB NOT NULL, revoked BLOB NOT NULL
);

CREATE TABLE log (
  key INTEGER PRIMARY KEY, hashes BLOB NOT NULL, signature BLOB NOT NULL, leaf BLOB NOT NULL
);

CREATE TABLE readable (
  key INTEGER PRIMARY KEY, user INTEGER, id INTEGER, record INTEGER,
  label TEXT, scope TEXT, type TEXT, day TEXT, withdrawn INTEGER,
  salt BLOB, text TEXT
);

CREATE TABLE untrusted (
  key INTEGER PRIMARY KEY, user INTEGER, id INTEGER, record INTEGER,
  handle INTEGER, origin TEXT, day TEXT,
  salt BLOB, text TEXT, about TEXT, extra TEXT
);
CREATE INDEX untrusted_by_handle ON untrusted (user, handle) WHERE handle IS NOT NULL;
-- These marks lie within a block's content, so they leave the indexes when that is erased or evicted.
CREATE INDEX untrusted_by_fingerprint ON untrusted (user, json_extract(extra, '$.structured.fingerprint'))
  WHERE origin = 'import' AND json_valid(extra);
CREATE INDEX untrusted_by_import ON untrusted (user, json_extract(extra, '$.structured.import'))
  WHERE origin = 'import' AND json_valid(extra);
CREATE INDEX untrusted_notes ON untrusted (user) WHERE origin IN ('note', 'salvage') AND salt IS NOT NULL;

-- How many records of an import still have their content. The key is that of its head.
CREATE TABLE import_sizes (key INTEGER PRIMARY KEY, records INTEGER NOT NULL);

CREATE TABLE events (
  key INTEGER PRIMARY KEY, user INTEGER, id INTEGER, record INTEGER,
  pane INTEGER, transcript INTEGER, token TEXT,
  salt BLOB, text TEXT, about TEXT
);
CREATE INDEX events_by_pane ON events (user, pane) WHERE pane IS NOT NULL;
CREATE INDEX events_by_token ON events (user, token) WHERE token IS NOT NULL;

-- One index for each tier, so that untrusted text cannot shift what recall finds.
CREATE VIRTUAL TABLE readable_index USING fts5 (
  tokens, content = '', tokenize = "ascii tokenchars '_'"
);
INSERT INTO readable_index (readable_index, rank) VALUES ('usermerge', 2);
CREATE TABLE readable_index_recent (key INTEGER PRIMARY KEY, tokens TEXT);
CREATE VIRTUAL TABLE untrusted_index USING fts5 (
  tokens, content = '', detail = none, tokenize = "ascii tokenchars '_'"
);

-- Filled only if there is an embedding model. A row of codes is for a run of blocks.
CREATE TABLE vector_models (user INTEGER PRIMARY KEY, model TEXT NOT NULL);
CREATE TABLE readable_vectors (key INTEGER PRIMARY KEY, signature BLOB, vectors BLOB);
CREATE TABLE readable_codes (key INTEGER PRIMARY KEY, codes BLOB);
CREATE TABLE untrusted_vectors (key INTEGER PRIMARY KEY, signature BLOB, vectors BLOB);
CREATE TABLE untrusted_codes (key INTEGER PRIMARY KEY, codes BLOB);

-- The review page's listings.
CREATE INDEX readable_withdrawn ON readable (user) WHERE withdrawn AND salt IS NOT NULL;
CREATE INDEX readable_by_tool ON readable (user, scope)
  WHERE scope <> 'read' AND NOT withdrawn AND salt IS NOT NULL;
CREATE INDEX events_in_transcript ON events (user) WHERE transcript;
