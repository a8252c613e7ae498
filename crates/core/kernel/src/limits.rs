//! Bounds on what one operation may bring or cause.

/// One message from a host or an upstream server.
pub const MESSAGE_BYTES: usize = 32 << 20;
/// One block, and all the arguments of one call or batch.
pub const BLOCK_BYTES: usize = 8 << 20;
/// Nesting in arguments and in stored values. Twice this, plus a pane around it, stays below the
/// 128 levels that the JSON parser reads back.
pub const JSON_DEPTH: usize = 50;
/// Text that one operation holds parsed, for references such as `$h3.id`. Past it, it parses again.
pub const PARSED_BYTES: usize = 2 * BLOCK_BYTES;
/// Elements in a `map`, and handles or choices in a `query`.
pub const LIST_LENGTH: usize = 1000;
/// Values in one call or batch.
pub const CALL_VALUES: usize = 20_000;
/// Panes that wait for a decision, or for the agent to come back for one.
pub const OPEN_PANES: usize = 100;
/// A `recall` query, a question, a path, and all the choices of a `query`.
pub const QUESTION_BYTES: usize = 64 << 10;
/// Blocks in one `recall` reply.
pub const RECALL_BLOCKS: usize = 100;
/// Block text in one `recall` reply.
pub const RECALL_BYTES: usize = 32 << 10;
/// Untrusted blocks that the owner reviews on one pane, and notes in one `remember`.
pub const REVIEW_BLOCKS: usize = 100;
/// Pinned blocks.
pub const PINNED_BLOCKS: usize = 32;
/// The text of all pinned blocks.
pub const PINNED_BYTES: usize = 4 << 10;
/// Ancestors that one pane describes, for each block if it is the owner's review.
pub const PANE_SOURCES: usize = 64;
/// Blocks through which a rule or a grant follows a value back to its servers.
pub const TRACED_BLOCKS: usize = 64;
/// Live grants.
pub const GRANTS: usize = 100;
/// Named fields in one `query`.
pub const QUERY_FIELDS: usize = 32;
/// Context quoted beside a value: an instruction, a question, a call's arguments, an error.
pub const EXCERPT_CHARS: usize = 400;
/// A string that `accept` keeps as one word.
pub const WORD_BYTES: usize = 256;
/// Its characters of scripts that are written without spaces.
pub const WORD_UNSPACED_CHARS: usize = 20;
