//! Listings by the page, newest first. Each reads an index, or a range that its caller bounds.

use super::{Index, Tables, Value, limit_of, values};
use crate::Result;
use std::ops::Range;

impl Tables<'_> {
    pub fn live_in(&self, ids: Range<u64>, lapsed_through: u64, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM readable WHERE key >= $1 AND key < $2
                   AND NOT withdrawn AND salt IS NOT NULL AND (label = 'typed' OR key > $3)
                   ORDER BY key DESC LIMIT $4";
        let [start, end, lapsed] = [ids.start, ids.end, lapsed_through].map(|id| self.key(id));
        self.ids(sql, values![start, end, lapsed, limit_of(limit)])
    }

    pub fn untrusted_in(&self, ids: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM untrusted WHERE key >= $1 AND key < $2 AND salt IS NOT NULL
                   ORDER BY key DESC LIMIT $3";
        self.ids(sql, values![self.key(ids.start), self.key(ids.end), limit_of(limit)])
    }

    /// Visits the texts of a tier's rows until `visit` says to stop.
    pub fn each_text(
        &self,
        tier: Index,
        ids: Range<u64>,
        mut visit: impl FnMut(u64, &str) -> bool,
    ) -> Result<()> {
        let sql = format!(
            "SELECT key, text FROM {tier} WHERE key >= $1 AND key < $2 AND salt IS NOT NULL
             ORDER BY key DESC"
        );
        self.link.each(&sql, values![self.key(ids.start), self.key(ids.end)], &mut |row| {
            Ok(visit(row.id(0)?, &String::from_utf8_lossy(row.get(1).bytes())))
        })
    }

    pub fn withdrawn_before(&self, before: u64, limit: usize) -> Result<Vec<u64>> {
        let hint = self.link.either("INDEXED BY readable_withdrawn", "");
        let sql = format!(
            r#"SELECT key FROM readable {hint}
               WHERE "user" = $1 AND key < $2 AND withdrawn AND salt IS NOT NULL
               ORDER BY key DESC LIMIT $3"#
        );
        self.ids(&sql, values![self.user, self.key(before), limit_of(limit)])
    }

    pub fn granted_in(&self, scope: &str, ids: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let hint = self.link.either("INDEXED BY readable_by_tool", "");
        let sql = format!(
            r#"SELECT key FROM readable {hint}
               WHERE "user" = $1 AND scope = $2 AND key >= $3 AND key < $4
               AND scope <> 'read' AND NOT withdrawn AND salt IS NOT NULL
               ORDER BY key DESC LIMIT $5"#
        );
        let start = self.key(ids.start);
        let end = self.key(ids.end);
        self.ids(&sql, values![self.user, scope, start, end, limit_of(limit)])
    }

    /// The first scope of a tool that sorts after this one.
    pub fn next_granted_scope(&self, after: &str) -> Result<Option<String>> {
        let hint = self.link.either("INDEXED BY readable_by_tool", "");
        let sql = format!(
            r#"SELECT scope FROM readable {hint}
               WHERE "user" = $1 AND scope > $2
               AND scope <> 'read' AND NOT withdrawn AND salt IS NOT NULL
               ORDER BY scope LIMIT 1"#
        );
        let scope = self.link.first(&sql, values![self.user, after], |row| match row.get(0) {
            Value::Text(scope) => Ok(Some(scope.to_owned())),
            _ => Ok(None),
        });
        Ok(scope?.flatten())
    }

    /// The transcript, the calls and the changes of policy: every event but the memos.
    pub fn events_in(&self, records: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let sql = "SELECT key FROM events WHERE key >= $1 AND key < $2
                   AND (transcript OR token IS NULL) ORDER BY key DESC LIMIT $3";
        self.ids(sql, values![self.key(records.start), self.key(records.end), limit_of(limit)])
    }

    /// The latest event that may be a policy. A call's text is a list, and a policy's an object.
    pub fn possible_policy_before(&self, before: u64) -> Result<Option<u64>> {
        let sql = "SELECT key FROM events WHERE key >= $1 AND key < $2
                   AND NOT transcript AND token IS NULL AND (text IS NULL OR substr(text, 1, 1) = $3)
                   ORDER BY key DESC LIMIT 1";
        Ok(self.ids(sql, values![self.key(0), self.key(before), "{"])?.pop())
    }

    pub fn transcript_before(&self, before: u64, limit: usize) -> Result<Vec<u64>> {
        let hint = self.link.either("INDEXED BY events_in_transcript", "");
        let sql = format!(
            r#"SELECT key FROM events {hint}
               WHERE "user" = $1 AND key < $2 AND transcript ORDER BY key DESC LIMIT $3"#
        );
        self.ids(&sql, values![self.user, self.key(before), limit_of(limit)])
    }
}
