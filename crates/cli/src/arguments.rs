//! The command line's grammar and help.

use clap::{Args, Parser, Subcommand, ValueEnum};
use permit_chat::ConversationId;
use permit_kernel::{Digest, PaneId, ReadableId, UntrustedId};
use std::{num::NonZeroUsize, path::PathBuf};

/// Lasting memory for LLM agents that cannot be poisoned behind your back.
#[derive(Parser)]
#[command(name = "permit", version, max_term_width = 100)]
#[command(after_help = "Examples:
  permit demo                    watch an attack work, and then fail
  permit init .mcp.json          put your MCP servers behind the gate
  permit add \"Ana likes tea\"     tell the agent something to remember
  permit review                  answer the agent's requests as they come")]
pub struct Arguments {
    /// The folder of permit.toml, the keys and memory.db [default: $PERMIT_HOME, or the platform's
    /// data folder]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    pub home: Option<PathBuf>,
    /// Act as this user of the home [default: $PERMIT_USER, or the owner]
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    pub user: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Watch a planted mail fool a naive memory, and fail against this one
    ///
    /// It needs no key, model or network, and runs in a throwaway home. Its agent and its user are
    /// scripted.
    Demo,
    /// Adopt a host's MCP servers, and print the lines that connect the host
    #[command(after_help = "Examples:
  permit init                                memory alone, with no other server
  permit init ~/.cursor/mcp.json             adopt Cursor's servers
  permit init .mcp.json --rule outcome       also tell the agent whether its calls worked")]
    Init(Init),
    /// Show where the store is, what it holds, and what is protected
    Status,
    /// Store your own words, for the agent to recall
    ///
    /// The agent may follow the text, so add only what you wrote yourself. It authorises no call:
    /// for that, list a value under `[memory] declared` in permit.toml.
    #[command(after_help = "Examples:
  permit add \"My accountant is dana@example.com\"
  permit add --lines facts.txt")]
    Add {
        /// The words, in quotes
        #[arg(allow_hyphen_values = true, required_unless_present = "lines")]
        text: Option<String>,
        /// Store each line of this file as a block, all or none; `-` is standard input
        #[arg(long, value_name = "FILE", conflicts_with = "text")]
        lines: Option<PathBuf>,
    },
    /// Search what the agent may read
    #[command(after_help = "Example:\n  permit recall green tea --limit 3 --json")]
    Recall {
        /// Words to look for, in any order; nothing in them is an operator
        #[arg(allow_hyphen_values = true)]
        query: String,
        #[arg(hide = true)]
        more: Vec<String>,
        /// Show at most this many blocks
        #[arg(long, value_name = "N", default_value = "10", value_parser = limit)]
        limit: NonZeroUsize,
    },
    /// List the agent's unconfirmed notes, or confirm them
    Notes {
        #[command(subcommand)]
        command: Option<Notes>,
        /// Show at most this many, newest first
        #[arg(long, value_name = "N", default_value = "50", value_parser = limit)]
        limit: NonZeroUsize,
    },
    /// Replace a block's text; `restore` brings the old one back
    ///
    /// Your edit of a typed block is typed. Any other edit is untrusted until you accept its pane.
    #[command(after_help = "Example:\n  permit correct r12 \"My accountant is eli@example.com\"")]
    Correct(crate::curate::Correct),
    /// Propose to merge near-duplicates and to replace outdated facts
    ///
    /// Nothing changes until you accept a proposal's pane. It asks the reader model, if one is set.
    Tidy(crate::curate::Tidy),
    /// Put a block at the start of every conversation, or list those that are
    Pin {
        /// The block: r12 or 12
        id: Option<ReadableId>,
    },
    /// Take a pinned block out of conversations; it can still be recalled
    Unpin {
        /// The block: r12 or 12
        id: ReadableId,
    },
    /// Bring in another memory, notes or mail; all of it is untrusted until you confirm it
    Import(crate::import::Import),
    /// List the imports, or confirm one in pages
    Imports {
        #[command(subcommand)]
        command: Option<crate::import::Imports>,
    },
    /// Write the memory out, as JSON Lines with provenance or in the Open Knowledge Format
    Export(crate::export::Export),
    /// Withdraw a block from the agent; `restore` brings it back
    Forget {
        /// The block, as `permit recall` names it: r12 or 12
        id: ReadableId,
    },
    /// Bring back a forgotten block
    Restore {
        /// The block: r12 or 12
        id: ReadableId,
    },
    /// Destroy a block and every copy of its text in the home; this cannot be undone
    #[command(after_help = format!("{}

Examples:
  permit erase r12 --dry-run           see what would go
  permit erase u7 --derived            a mail, and all that came of it
  permit erase text:- < secret.txt     these words, wherever they are", crate::lineage::SOURCES))]
    Erase(crate::lineage::Erase),
    /// Show where something came from, and every note, confirmation and call that it led to
    #[command(after_help = crate::lineage::SOURCES)]
    Lineage {
        /// What to follow
        #[arg(value_name = "SOURCE", value_parser = crate::lineage::named, required = true)]
        sources: Vec<crate::lineage::Named>,
        /// Show at most this many; confirmations and calls are the last to be left out
        #[arg(long, value_name = "N", default_value = "200", value_parser = limit)]
        limit: NonZeroUsize,
    },
    /// Take back, in one step, the notes and confirmations that descend from a source
    #[command(after_help = crate::lineage::SOURCES)]
    Revoke(crate::lineage::Revoke),
    /// Share confirmations with other people: found a community, run it, or take part in one
    #[command(subcommand)]
    Community(crate::community::Command),
    /// Print a script that completes these commands in your shell
    #[command(after_help = "Example:
  permit completions bash > ~/.local/share/bash-completion/completions/permit")]
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Distil lessons from conversations, confirm them, and share the general ones
    Learn(crate::learn::Learn),
    /// Work out a community's risks, or the cheapest geometry that meets your targets
    Plan(Box<crate::plan::Plan>),
    /// Solve and simulate attacks on a community, with the protocol's own code
    Sim(Box<permit_sim::Command>),
    /// Show what each tool may take without asking
    Allowed {
        /// Only this tool, by the name that the agent sees
        tool: Option<String>,
        /// Show at most this many values of each, newest first
        #[arg(long, value_name = "N", default_value = "50", value_parser = limit)]
        limit: NonZeroUsize,
    },
    /// Answer the agent's requests, and see its previews and notices live
    #[command(after_help = "Examples:
  permit review                      follow panes as they open
  permit review list --json          the open panes, for a script
  permit review accept p3 --once     allow this one request")]
    Review {
        #[command(subcommand)]
        command: Option<Review>,
    },
    /// Show the history: calls to sensitive tools, panes, decisions, previews and notices
    Log {
        /// Also show the other records: blocks, calls to data tools, and settings
        #[arg(long)]
        all: bool,
        /// Show the latest N records
        #[arg(long, value_name = "N", default_value = "50", value_parser = limit)]
        limit: NonZeroUsize,
    },
    /// Measure a verifier model on labelled panes
    ///
    /// It asks the model once for each pane. The result is kept, and `permit status` shows it.
    Calibrate {
        /// Panes as JSON Lines, each with a `label`; `-` is standard input [default: 200 built-in,
        /// model-labelled panes]
        file: Option<PathBuf>,
        /// `verifier` or `agent` [default: the first verifier among the deciders, else `verifier`]
        #[arg(long, value_name = "ROLE", value_parser = crate::calibrate::judge)]
        model: Option<permit_engine::Judge>,
    },
    /// Talk to an agent that has this memory, and your MCP servers as tools
    ///
    /// What you type is remembered, and for an hour passes this conversation's gate. What you paste or attach reaches the agent as a handle.
    #[command(after_help = "Examples:
  permit chat                a new conversation
  permit chat --continue     go on with the last one
  permit chat --list         those that --resume takes")]
    Chat(Chat),
    /// Have the agent do one task; standard input reaches it as a handle
    #[command(after_help = "Example:
  permit run \"Show me the total of this invoice\" < invoice.txt

Exit codes: 0 done, 1 error, 3 a pane waits, 4 a call was declined, 5 a call failed, 6 out of \
steps, 130 stopped.")]
    Run {
        /// Your own words, in quotes: they are stored and trusted, so pipe in all other text
        text: String,
        #[command(flatten)]
        task: Task,
    },
    /// Serve MCP on standard input and output; a host runs this
    Mcp,
    /// Serve the review page at /, MCP at /mcp and the model proxy at /v1
    #[command(after_help = "Agents send `Authorization: Bearer TOKEN`; `permit token` prints it.")]
    Serve {
        /// Where to listen; port 0 picks a free port
        #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7437")]
        listen: String,
        /// Also serve Prometheus metrics at /metrics on this address, with no token
        #[arg(long, value_name = "ADDR")]
        metrics: Option<String>,
    },
    /// Print a one-time link that signs a browser in to the review page
    Page {
        /// Instead, sign every browser out and void the links that are not used yet
        #[arg(long)]
        sign_out: bool,
    },
    /// Print the bearer token that agents send to `permit serve`
    Token {
        /// Replace it first; the old one stops working
        #[arg(long)]
        rotate: bool,
    },
    /// Look after a team's users, each with a memory of their own
    #[command(subcommand)]
    Users(crate::users::Users),
    /// Move the store to PostgreSQL
    #[command(subcommand)]
    Store(Store),
    /// Let searches go by meaning too, with a local model
    #[command(subcommand)]
    Embeddings(crate::embeddings::Embeddings),
    /// Measure permit on public data
    #[command(subcommand)]
    Eval(permit_eval::Command),
    /// Check the store against its signed log
    #[command(subcommand)]
    Audit(Audit),
    /// Manage the key that signs the log
    #[command(subcommand)]
    Key(Key),
    /// Copy the store to a file, or go back to such a copy
    #[command(subcommand)]
    Backup(Backup),
}

#[derive(Args)]
pub struct Chat {
    /// Go on with the conversation that you last wrote in
    #[arg(long = "continue", short = 'c', conflicts_with = "resume")]
    pub latest: bool,
    #[command(flatten)]
    pub task: Task,
    /// List the conversations, newest first, and start none
    #[arg(long, conflicts_with_all = ["latest", "resume", "max_steps"])]
    pub list: bool,
    /// List at most this many
    #[arg(long, value_name = "N", default_value = "50", value_parser = limit, requires = "list")]
    pub limit: NonZeroUsize,
}

#[derive(Args)]
pub struct Task {
    /// Go on with this conversation, as `permit chat --list` names it: c3 or 3
    #[arg(long, value_name = "ID")]
    pub resume: Option<ConversationId>,
    /// Ask the model at most this many times in one turn
    #[arg(long, value_name = "N", default_value = "25", value_parser = limit)]
    pub max_steps: NonZeroUsize,
}

#[derive(Args)]
pub struct Init {
    /// A host's JSON file with `mcpServers`, or VS Code's `servers`; it is only read
    pub file: Option<PathBuf>,
    /// Make data tools of those that their server calls read-only and closed to the outside world
    #[arg(long, conflicts_with = "no_probe")]
    pub trust_hints: bool,
    /// Switch this rule on; may be repeated
    #[arg(long = "rule", value_name = "RULE")]
    pub rules: Vec<Rule>,
    /// Do not start the servers to list their tools
    #[arg(long)]
    pub no_probe: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Rule {
    /// The agent may read a yes or no, a choice, a number or a date, within a daily budget
    SmallAnswers,
    /// An id from a server's output may go back to a data tool of that server
    RoundTrip,
    /// The agent is told whether a call succeeded
    Outcome,
}

#[derive(Subcommand)]
pub enum Notes {
    /// Open one pane on which each of these notes can be made readable, and answer it if on a
    /// terminal
    Confirm {
        /// The notes, as `permit notes` names them: u7 or 7
        #[arg(required_unless_present = "all", value_name = "ID")]
        ids: Vec<UntrustedId>,
        /// The newest notes that wait, as many as `permit notes` lists and one pane holds
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

#[derive(Subcommand)]
pub enum Review {
    /// List the open panes
    List,
    /// Print a pane and accept it; only a terminal is asked first
    Accept {
        /// The pane: p3 or 3
        id: PaneId,
        /// This time only: keep nothing
        #[arg(long)]
        once: bool,
        /// Accept only if the pane has this digest, as `review list --json` gave it
        #[arg(long, value_name = "HEX", value_parser = digest)]
        digest: Option<Digest>,
    },
    /// Print a pane and reject it
    Reject {
        /// The pane: p3 or 3
        id: PaneId,
    },
}

#[derive(Subcommand)]
pub enum Audit {
    /// Replay the log; exit 0 only if the store equals it. It shows alarms, and what a repair would lose
    Verify,
    /// Rebuild the tables from the log, keeping a copy of the old file
    Repair {
        /// If the log itself is damaged or rolled back, keep the part that still verifies
        #[arg(long)]
        salvage: bool,
    },
    /// Print the signed checkpoint, and proofs that other tools can check, as JSON
    Proof {
        /// Prove that this record is in the log; `permit log --all` numbers them
        #[arg(long, value_name = "N")]
        record: Option<u64>,
        /// Prove that the log has only grown since it had this many records
        #[arg(long, value_name = "SIZE")]
        since: Option<u64>,
    },
}

#[derive(Subcommand)]
pub enum Store {
    /// Move memory.db, with every log whole, to the database under [store] in permit.toml
    Move,
}

#[derive(Subcommand)]
pub enum Key {
    /// Sign with a new key from now on; the log records the change
    Rotate,
}

#[derive(Subcommand)]
pub enum Backup {
    /// Write the store to a new file; the keys are not in it
    Create {
        /// Where to write; it is never overwritten
        file: PathBuf,
    },
    /// Replace the store with a backup, keeping a copy of the present one
    Restore {
        /// A file that `backup create` wrote
        file: PathBuf,
        /// The keys.json of the home that it came from, if that is not this one
        #[arg(long, value_name = "FILE")]
        keys: Option<PathBuf>,
    },
}

fn limit(text: &str) -> Result<NonZeroUsize, String> {
    let limit =
        text.parse::<u32>().ok().and_then(|limit| NonZeroUsize::new(limit.try_into().ok()?));
    limit.ok_or_else(|| format!("expected a whole number from 1 to {}", u32::MAX))
}

fn digest(text: &str) -> Result<Digest, &'static str> {
    hex::FromHex::from_hex(text).map(Digest).map_err(|_| "expected 64 hexadecimal digits")
}

#[test]
fn every_command_is_well_defined() {
    <Arguments as clap::CommandFactory>::command().debug_assert();
}
