-- The tables of sqlite/schema.sql. Content is UTF-8 in BYTEA, since TEXT cannot hold U+0000.

CREATE SCHEMA permit;
CREATE TABLE format AS SELECT 0::bigint AS version;

CREATE TABLE users (
  "user" BIGINT PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  checkpoint TEXT NOT NULL,
  head TEXT NOT NULL,
  untrusted_indexed BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE sets (
  "user" BIGINT PRIMARY KEY,
  withdrawn BYTEA NOT NULL, gone BYTEA NOT NULL, erased BYTEA NOT NULL, revoked BYTEA NOT NULL
);

CREATE TABLE log (
  key BIGINT PRIMARY KEY, hashes BYTEA NOT NULL, signature BYTEA NOT NULL, leaf BYTEA NOT NULL
);

CREATE TABLE readable (
  key BIGINT PRIMARY KEY, "user" BIGINT, id BIGINT, record BIGINT,
  label TEXT, scope BYTEA, type TEXT, day TEXT, withdrawn BOOLEAN,
  salt BYTEA, text BYTEA
);
CREATE INDEX ON readable ("user", key) WHERE withdrawn AND salt IS NOT NULL;
CREATE INDEX ON readable ("user", scope, key) WHERE scope <> 'read' AND NOT withdrawn AND salt IS NOT NULL;

CREATE TABLE untrusted (
  key BIGINT PRIMARY KEY, "user" BIGINT, id BIGINT, record BIGINT,
  handle BIGINT, origin TEXT, day TEXT,
  salt BYTEA, text BYTEA, about BYTEA, extra BYTEA,
  fingerprint BYTEA, import BIGINT
);
CREATE INDEX ON untrusted ("user", handle) WHERE handle IS NOT NULL;
CREATE INDEX ON untrusted ("user", fingerprint, key) WHERE fingerprint IS NOT NULL;
CREATE INDEX ON untrusted ("user", import, key) WHERE import IS NOT NULL;
CREATE INDEX ON untrusted ("user", key) WHERE origin IN ('note', 'salvage') AND salt IS NOT NULL;

CREATE TABLE import_sizes (key BIGINT PRIMARY KEY, records BIGINT NOT NULL);

CREATE TABLE events (
  key BIGINT PRIMARY KEY, "user" BIGINT, id BIGINT, record BIGINT,
  pane BIGINT, transcript BOOLEAN, token TEXT,
  salt BYTEA, text BYTEA, about BYTEA
);
CREATE INDEX ON events ("user", pane, key) WHERE pane IS NOT NULL;
CREATE INDEX ON events ("user", token, key) WHERE token IS NOT NULL;
CREATE INDEX ON events ("user", key) WHERE transcript;

-- A row for each token of a block, so that the newest holders of a token are the end of a range.
CREATE TABLE readable_index (token BYTEA, key BIGINT, places INTEGER[] NOT NULL, PRIMARY KEY (token, key));
CREATE TABLE untrusted_index (LIKE readable_index INCLUDING INDEXES);
CREATE INDEX ON readable_index (key);
CREATE INDEX ON untrusted_index (key);

CREATE TABLE vector_models ("user" BIGINT PRIMARY KEY, model TEXT NOT NULL);
CREATE TABLE readable_vectors (key BIGINT PRIMARY KEY, signature BYTEA, vectors BYTEA);
CREATE TABLE readable_codes (key BIGINT PRIMARY KEY, codes BYTEA);
CREATE TABLE untrusted_vectors (LIKE readable_vectors INCLUDING INDEXES);
CREATE TABLE untrusted_codes (LIKE readable_codes INCLUDING INDEXES);

-- The planner's statistics hold samples of a column, which no erasure would reach.
ALTER TABLE readable ALTER text SET STATISTICS 0, ALTER salt SET STATISTICS 0;
ALTER TABLE untrusted ALTER text SET STATISTICS 0, ALTER salt SET STATISTICS 0,
  ALTER about SET STATISTICS 0, ALTER extra SET STATISTICS 0, ALTER fingerprint SET STATISTICS 0;
ALTER TABLE events ALTER text SET STATISTICS 0, ALTER salt SET STATISTICS 0,
  ALTER about SET STATISTICS 0, ALTER token SET STATISTICS 0;
ALTER TABLE readable_index ALTER token SET STATISTICS 0;
ALTER TABLE untrusted_index ALTER token SET STATISTICS 0;
ALTER TABLE readable_vectors ALTER vectors SET STATISTICS 0;
ALTER TABLE untrusted_vectors ALTER vectors SET STATISTICS 0;
ALTER TABLE readable_codes ALTER codes SET STATISTICS 0;
ALTER TABLE untrusted_codes ALTER codes SET STATISTICS 0;
