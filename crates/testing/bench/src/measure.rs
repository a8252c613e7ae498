//! One store of a given size, and the work that is timed on it.

use crate::Result;
use crate::corpus::Corpus;
use crate::peer::Host;
use permit_kernel::{Answer, Channel, Verdict};
use permit_owner::{Home, Owner, audit};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;
use tempfile::TempDir;

const BARE: &str = "bare SQLite commit (ms)";
const WRITE: &str = "`memory_remember` over MCP (ms)";
const RATIO: &str = "the same, in bare commits";
const RECALL: &str = "`memory_recall` over MCP, top 10 (ms)";
const PASSES: &str = "sensitive call whose value is kept (ms)";
const ASKS: &str = "sensitive call with a pane, its decision and the retry (ms)";
const START: &str = "start-up to the first recall (ms)";
const IDLE: &str = "resident memory after start-up (MiB)";
const EARLY: &str = "resident memory after a tenth of the run (MiB)";
const MIDWAY: &str = "resident memory after half of it (MiB)";
const BUSY: &str = "resident memory after the run (MiB)";
const AUDIT: &str = "`audit verify`, for each record (µs)";
pub const ROWS: [&str; 12] =
    [BARE, WRITE, RATIO, RECALL, PASSES, ASKS, START, IDLE, EARLY, MIDWAY, BUSY, AUDIT];

/// Start-up is slow beside the rest, so it is timed only this often.
const STARTS: u32 = 20;
/// How many addresses are accepted beforehand, for the calls that open no pane.
const KEPT: u32 = 100;

/// A filled store with its gateway, and the times that were taken on it.
pub struct Bench {
    permit: PathBuf,
    host: Host,
    /// Stands in for `permit review`.
    owner: Owner,
    bare: rusqlite::Connection,
    corpus: Corpus,
    sentences: Vec<String>,
    samples: Samples,
    _folder: TempDir,
}

#[derive(Default)]
struct Samples(BTreeMap<&'static str, Vec<f64>>);

impl Samples {
    fn time<T>(&mut self, row: &'static str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let value = work()?;
        self.push(row, start.elapsed().as_secs_f64() * 1e3);
        Ok(value)
    }

    fn push(&mut self, row: &'static str, figure: f64) {
        self.0.entry(row).or_default().push(figure);
    }

    fn medians(self) -> BTreeMap<&'static str, f64> {
        let median = |(row, mut figures): (_, Vec<f64>)| {
            figures.sort_by(f64::total_cmp);
            Some((row, *figures.get(figures.len() / 2)?))
        };
        self.0.into_iter().filter_map(median).collect()
    }
}

impl Bench {
    pub fn prepare(permit: &Path, within: &Path, blocks: usize) -> Result<Self> {
        let folder = TempDir::new_in(within)?;
        let home = Home::locate(Some(folder.path().join("home")))?;
        let program = json!(std::env::current_exe()?);
        let server = format!("[servers.mail]\ncommand = {program}\nargs = [\"--upstream\"]\n");
        std::fs::write(home.config_path(), server + "[gate]\nwait = \"0s\"\n")?;

        let mut corpus = Corpus::new(1);
        let sentences: Vec<String> = (0..blocks).map(|_| corpus.sentence()).collect();
        let owner = Owner::open(&home, "bench")?;
        sentences.chunks(500).try_for_each(|chunk| owner.add(chunk).map(drop))?;
        (0..blocks.div_ceil(10))
            .try_for_each(|_| owner.agent().paste(corpus.sentence(), "").map(drop))?;

        let bare = rusqlite::Connection::open(folder.path().join("bare.db"))?;
        bare.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             CREATE TABLE notes (text TEXT)",
        )?;
        // A log that is still growing is slower to sync, which would flatter us.
        (0..1500).try_for_each(|_| insert(&bare, &corpus.sentence()))?;

        let mut host = Host::connect(permit, home.root())?;
        (0..KEPT).try_for_each(|nth| send_accepted(&mut host, &owner, &to_kept(nth)))?;
        let permit = permit.into();
        let samples = Samples::default();
        Ok(Self { permit, host, owner, bare, corpus, sentences, samples, _folder: folder })
    }

    pub fn sample(&mut self, round: u32, rounds: u32) -> Result<()> {
        let Self { permit, host, owner, bare, corpus, sentences, samples, .. } = self;
        let note = corpus.sentence();
        samples.time(BARE, || insert(bare, &note))?;

        let query = json!({"query": corpus.phrase(sentences, 3), "limit": 10});
        let recalled = samples.time(RECALL, || host.call("memory_recall", &query, "ok"))?;
        recalled.pointer("/blocks/0").ok_or("recall found nothing")?;

        let note = json!({"text": note});
        let noted = samples.time(WRITE, || host.call("memory_remember", &note, "ok"))?;

        let kept = to_kept(round % KEPT);
        samples.time(PASSES, || host.call("mail__send", &kept, "ok"))?;

        let gated = json!({"to": noted.get("handle").unwrap_or(&Value::Null)});
        samples.time(ASKS, || send_accepted(host, owner, &gated))?;

        for (row, _) in
            [(EARLY, 10), (MIDWAY, 2)].into_iter().filter(|(_, part)| round == rounds / part)
        {
            samples.push(row, host.resident_mib()?);
        }
        if round.is_multiple_of(rounds.div_ceil(STARTS)) {
            let fresh = samples.time(START, || {
                let mut fresh = Host::connect(permit, owner.home().root())?;
                fresh.call("memory_recall", &query, "ok")?;
                Ok(fresh)
            })?;
            samples.push(IDLE, fresh.resident_mib()?);
            fresh.hang_up()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<BTreeMap<&'static str, f64>> {
        self.samples.push(BUSY, self.host.resident_mib()?);
        self.host.hang_up()?;
        let start = Instant::now();
        let audit = audit::verify(self.owner.home(), &mut |_, _| {})?;
        self.samples.push(AUDIT, start.elapsed().as_secs_f64() * 1e6 / audit.records as f64);
        if !audit.passed() {
            return Err(format!("the audit failed: {audit:?}").into());
        }
        let transcript = self.owner.history(0, usize::MAX, false)?;
        let notices =
            transcript.iter().filter(|at| at.change.entry == permit_kernel::Entry::Notice);
        // The first says that the definitions are pinned. Any other says that a call failed.
        if let Some(notice) = notices.into_iter().nth(1) {
            return Err(format!(
                "a call went wrong: {}",
                permit_display::change_json(&notice.change)
            )
            .into());
        }
        let mut medians = self.samples.medians();
        let ratio = medians.get(WRITE).zip(medians.get(BARE)).map(|(write, bare)| write / bare);
        medians.extend(ratio.map(|ratio| (RATIO, ratio)));
        Ok(medians)
    }
}

fn to_kept(nth: u32) -> Value {
    json!({"to": format!("user{nth}@example.com")})
}

fn send_accepted(host: &mut Host, owner: &Owner, arguments: &Value) -> Result<()> {
    host.call("mail__send", arguments, "pending")?;
    let status = owner.open_panes()?.last().ok_or("no pane opened")??;
    owner.decide(status.pane.id, status.digest, Answer::All(Verdict::Accept), Channel::Terminal)?;
    host.call("mail__send", arguments, "ok").map(drop)
}

fn insert(bare: &rusqlite::Connection, text: &str) -> Result<()> {
    bare.prepare_cached("INSERT INTO notes VALUES (?)")?.execute([text])?;
    Ok(())
}
