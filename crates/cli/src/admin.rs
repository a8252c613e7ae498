//! Looking after the store: the token, the audit, the key, backups and the move.

use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::{Output, RED, counted, draw, inert_path, lines, local_time, print, tell};
use crate::progress::during;
use crate::terminal::confirm_on_terminal;
use clap::Subcommand;
use permit_display::{Style, line, merge};
use permit_owner::audit::{self, Alarm, Losses, Restored, Summary, Verification};
use permit_owner::{Credentials, Home, Report};
use serde_json::json;
use std::path::{Path, PathBuf};

const ALARMS_SHOWN: usize = 5;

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

pub fn token(context: &Context, rotate: bool) -> Result {
    let home = context.home()?;
    let token = if rotate {
        confirm_on_terminal("Agents that hold the present token will be locked out. Replace it?")?;
        Credentials::of(&home).rotate_token()?
    } else {
        Credentials::of(&home).token()?
    };
    context.output.result(|| json!({ "token": token }), || line(&token))
}

pub fn verify(context: &Context) -> Result {
    let (home, output) = (context.home()?, context.output);
    let audit = during("Replaying the log", |progress| audit::verify(&home, progress))?;
    let verification =
        Verification { passed: audit.passed(), audit, alarms: audit::alarms(&home)? };
    let Verification { passed, audit, alarms } = &verification;
    let report = Summary::of(audit).report(!alarms.is_empty());
    let as_text = || draw(&report, output.style) + &lines(draw_alarms(alarms, "", output));
    output.result(|| json!(verification), as_text)?;
    if *passed {
        return Ok(());
    }
    let salvage = if audit.losses.needs_salvage { " --salvage" } else { "" };
    Err(Error::new(
        format!("the audit failed, with {}", counted(audit.findings.len(), "finding")),
        format!("`permit audit repair{salvage}` rebuilds the tables from the log."),
    ))
}

/// `advice` ends their title.
pub fn draw_alarms(alarms: &[Alarm], advice: &str, output: Output) -> Vec<String> {
    if alarms.is_empty() {
        return Vec::new();
    }
    let title = format!("{}, latest first{advice}", counted(alarms.len(), "alarm"));
    let mut text = vec![output.paint(RED, &title)];
    let one = |alarm: &Alarm| format!("  {}  {}", local_time(alarm.time_ms), line(&alarm.message));
    text.extend(alarms.iter().rev().take(ALARMS_SHOWN).map(one));
    text.extend((alarms.len() > ALARMS_SHOWN).then(|| "  --json lists them all.".into()));
    text
}

pub fn repair(context: &Context, salvage: bool) -> Result {
    let home = context.home()?;
    let losses = foreseen_losses(&home);
    if let Some(losses) = &losses {
        let remarks = vec![audit::losses(losses.sentences())];
        tell(&draw(
            &Report { remarks, ..Report::says("Nothing has been changed yet.") },
            Style::Plain,
        ));
    }
    if salvage {
        confirm_on_terminal("Records that no longer verify will be dropped from the log. Go on?")?;
    } else if losses.is_some_and(|losses| !losses.is_empty() && !losses.needs_salvage) {
        confirm_on_terminal("Go on?")?;
    }
    let repair = during("Rebuilding", |progress| audit::repair(&home, salvage, progress))?;
    let data = merge(json!(repair), json!({"kept_copy": repair.kept_copy.to_string_lossy()}));
    context.output.show(data, &Report::from(&repair))?;
    if repair.salvaged > 0 {
        tell("`permit notes` lists what was kept.");
    }
    Ok(())
}

/// Evidence is for other programs, so it is JSON with or without `--json`.
pub fn proof(context: &Context, record: Option<u64>, since: Option<u64>) -> Result {
    let evidence = audit::evidence(&context.home()?, record, since)?;
    print(&permit_display::json(&json!(evidence)))
}

pub fn rotate_key(context: &Context) -> Result {
    let home = context.home()?;
    confirm_on_terminal(
        "Copies of keys.json made before now will be out of date. Rotate the key?",
    )?;
    let key = audit::rotate_key(&home)?;
    let as_text = || {
        format!(
            "The log is now signed by {key}\nCopy keys.json to a safe place again.",
            key = line(&key)
        )
    };
    context.output.result(|| json!({ "verifier_key": key }), as_text)
}

pub fn back_up(context: &Context, file: &Path) -> Result {
    let home = context.home()?;
    context.output.report(&during("Copying", |progress| audit::back_up(&home, file, progress))?)
}

pub fn restore_backup(context: &Context, file: &Path, keys: Option<&Path>) -> Result {
    let home = context.home()?;
    confirm_on_terminal(&format!(
        "What was stored since the backup will go, and the facts that were forgotten since will be back.\n\
         What was erased, revoked or taken from a tool since stays so.\n\
         Replace the store in {} with {}?",
        inert_path(home.root()),
        inert_path(file),
    ))?;
    let restored =
        during("Restoring", |progress| audit::restore_backup(&home, file, keys, progress))?;
    show_restored(context, &restored, false)
}

pub fn move_store(context: &Context) -> Result {
    let home = context.home()?;
    let moved = during("Moving", |progress| audit::move_to_postgres(&home, progress))?;
    show_restored(context, &moved, true)
}

fn show_restored(context: &Context, restored: &Restored, is_move: bool) -> Result {
    let kept = restored.kept_copy.as_deref().map(Path::to_string_lossy);
    let data = json!({ "records": restored.records, "kept_copy": kept });
    context.output.show(data, &Report::of_restored(restored, is_move))
}

/// `None` where no audit can tell, which is no reason to refuse a repair.
fn foreseen_losses(home: &Home) -> Option<Losses> {
    // With no keys, an audit would set up a new home.
    if !home.is_owner() || !home.root().join("keys.json").exists() {
        return None;
    }
    let audit = during("Replaying the log", |progress| audit::verify(home, progress));
    let unknown = |error: &permit_owner::Error| {
        tell(&format!("What a repair would lose cannot be told: {}.", line(&error.to_string())));
    };
    audit.inspect_err(unknown).ok().map(|audit| audit.losses)
}
