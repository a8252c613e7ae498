-- A member's own rows.

CREATE TABLE IF NOT EXISTS standing (
  only INTEGER PRIMARY KEY CHECK (only = 1),
  -- How far the member's personal log has been searched for things to share.
  cursor INTEGER,
  -- The last checkpoint that the copy matched, and the time at which it was the whole log.
  checkpoint TEXT, time INTEGER,
  trouble TEXT, alarm TEXT
);
INSERT OR IGNORE INTO standing (only) VALUES (1);

-- `offered` is the log's epoch just after the first attempt to send the record.
CREATE TABLE IF NOT EXISTS outbox (
  sequence INTEGER PRIMARY KEY, record BLOB NOT NULL, text BLOB NOT NULL, offered INTEGER
);
