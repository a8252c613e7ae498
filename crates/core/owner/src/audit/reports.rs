//! The reports of an audit, a repair and a backup.

use super::{Alarm, Audit, Finding, Repair, Restored};
use crate::Home;
use crate::report::{Offer, Report, Section, Tone, timestamp};
use permit_display::count;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use std::path::Path;

/// What a backup lacks, if the home has it.
const BESIDE_THE_STORE: [(&str, &str); 5] = [
    ("permit.toml", "your settings"),
    ("registry", "accounts, and the list that keeps erased records from coming back"),
    ("member", "your membership of a community"),
    ("users", "your users' memberships"),
    ("community", "the community that you run"),
];

/// An audit, with the alarms that are up.
#[derive(Debug, Serialize)]
pub struct Verification {
    pub passed: bool,
    #[serde(flatten)]
    pub audit: Audit,
    #[serde(serialize_with = "alarms_as_json")]
    pub alarms: Vec<Alarm>,
}

/// An audit in the form in which it is kept. What is optional was not kept by every release.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// When it began, how many records the log had, and how many alarms were up.
    pub time: u64,
    pub size: Option<u64>,
    pub(super) alarms: Option<usize>,
    pub passed: bool,
    records: u64,
    root: String,
    confirmed: u64,
    decisions: u64,
    bits: u64,
    pub(super) findings: Vec<String>,
    finding_count: usize,
    losses: Option<Vec<String>>,
}

/// A backup that was written, and what must be kept beside it.
#[derive(Debug, Serialize)]
pub struct Backup {
    pub file: String,
    #[serde(skip)]
    lacks: Vec<String>,
}

impl Summary {
    pub fn of(audit: &Audit) -> Self {
        let Audit {
            records,
            root,
            findings,
            readable_of_untrusted_origin,
            accepting_decisions,
            bits_released,
            losses,
        } = audit;
        Self {
            passed: audit.passed(),
            records: *records,
            root: root.clone(),
            confirmed: *readable_of_untrusted_origin,
            decisions: *accepting_decisions,
            bits: *bits_released,
            findings: findings.iter().map(finding).collect(),
            finding_count: findings.len(),
            losses: Some(losses.sentences()),
            ..Self::default()
        }
    }

    /// Whether it speaks of all the alarms that are up now. It says nothing of a later one.
    pub fn covers(&self, alarms: usize) -> bool {
        alarms == 0 || self.alarms == Some(alarms)
    }

    pub fn report(&self, is_alarmed: bool) -> Report {
        let (tone, headline) = match (self.passed, is_alarmed) {
            (true, false) => (Tone::Good, "The store equals its replayed log."),
            (true, true) => {
                (Tone::Bad, "An alarm is up, though the audit finds no difference now.")
            }
            (false, _) => (Tone::Bad, "The store differs from its replayed log."),
        };
        let facts = vec![
            ("Records replayed", self.records.to_string()),
            ("Root", self.root.clone()),
            ("Readable blocks of untrusted origin", self.confirmed.to_string()),
            ("Accepting decisions that back them", self.decisions.to_string()),
            ("Bits released by rules and grants", self.bits.to_string()),
        ];
        let unlisted = self.finding_count.saturating_sub(self.findings.len());
        let unlisted = (unlisted > 0).then(|| format!("and {unlisted} more"));
        let findings = differences(self.findings.iter().cloned().chain(unlisted));
        let repair = (tone == Tone::Bad).then(|| match self.losses.clone() {
            Some(sentences) => losses(sentences).offering(Offer::Repair),
            None => Section::says("Run the audit again to see what a repair would lose"),
        });
        let remarks = findings.into_iter().chain(repair).collect();
        Report { tone, facts, remarks, ..Report::says(headline) }
    }
}

impl Backup {
    pub(super) fn of(home: &Home, file: &Path) -> Self {
        let keys = home.root().join("keys.json");
        let keys = format!(
            "The keys are not in it. To restore it elsewhere, also keep {}",
            keys.display()
        );
        let present = BESIDE_THE_STORE.iter().filter(|(name, _)| home.root().join(name).exists());
        let others = present.map(|(name, what)| format!("Nor is {name}: {what}."));
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        Self { file: file.display().to_string(), lacks: [keys].into_iter().chain(others).collect() }
    }
}

impl From<&Backup> for Report {
    fn from(Backup { file, lacks }: &Backup) -> Self {
        Self { warnings: lacks.clone(), ..Self::says(format!("Wrote {file}")) }
    }
}

impl From<&Repair> for Report {
    fn from(Repair { findings, salvaged, lost, kept_copy }: &Repair) -> Self {
        let found = count(findings.len(), "difference");
        Self {
            facts: vec![
                ("Kept as unconfirmed notes", salvaged.to_string()),
                ("Lost", lost.to_string()),
                ("The file as it was", kept_copy.display().to_string()),
            ],
            remarks: Vec::from_iter(differences(findings.iter().map(finding))),
            ..Self::says(format!("Rebuilt the tables from the log, and found {found}."))
        }
    }
}

impl Report {
    /// For a backup that was restored or, if `is_move`, a store that was moved.
    pub fn of_restored(Restored { records, kept_copy }: &Restored, is_move: bool) -> Self {
        let records = count(records, "record");
        let headline = match is_move {
            true => format!("Moved {records} to PostgreSQL."),
            false => format!("Restored {records}."),
        };
        let kept = kept_copy.iter().map(|copy| ("The store as it was", copy.display().to_string()));
        Self { facts: kept.collect(), ..Self::says(headline) }
    }
}

/// What a repair would do, given the sentences of its [`super::Losses`].
pub fn losses(points: Vec<String>) -> Section {
    let cost = if points.is_empty() { "and loses nothing" } else { "at this cost" };
    Section { points, ..Section::says(format!("A repair clears any alarms, {cost}")) }
}

fn differences(findings: impl Iterator<Item = String>) -> Option<Section> {
    let points = Vec::from_iter(findings);
    (!points.is_empty()).then(|| Section { points, ..Section::says("The differences") })
}

fn finding(Finding { subject, problem }: &Finding) -> String {
    format!("{subject}: {problem}")
}

pub(crate) fn alarms_as_json<S: Serializer>(alarms: &[Alarm], to: S) -> Result<S::Ok, S::Error> {
    let one = |alarm: &Alarm| json!({"time": timestamp(alarm.time_ms), "message": alarm.message});
    to.collect_seq(alarms.iter().map(one))
}
