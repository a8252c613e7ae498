//! Looking after the store: the token, the audit, the key, backups and the move.

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::{GREEN, RED, counted, inert_path, lines, print, tell};
use crate::progress::during;
use crate::status;
use crate::terminal::make_sure;
use permit_display::line;
use permit_owner::Home;
use permit_owner::audit::{self, Finding, Losses};
use serde_json::{Value, json};
use std::path::Path;

pub fn token(context: &Context, rotate: bool) -> Result {
    let home = context.home()?;
    let token = if rotate {
        make_sure("Agents that hold the present token will be locked out. Replace it?")?;
        permit_owner::Credentials::of(&home).rotate_token()?
    } else {
        permit_owner::Credentials::of(&home).token()?
    };
    context.output.result(|| json!({ "token": token }), || line(&token))
}

pub fn verify(context: &Context) -> Result {
    let (home, output) = (context.home()?, context.output);
    let audit = during("Replaying the log", |progress| audit::verify(&home, progress))?;
    let alarms = audit::alarms(&home)?;
    let as_json = || {
        json!({
            "passed": audit.passed(),
            "records": audit.records,
            "root": audit.root,
            "readable_of_untrusted_origin": audit.readable_of_untrusted_origin,
            "accepting_decisions": audit.accepting_decisions,
            "bits_released": audit.bits_released,
            "findings": findings_json(&audit.findings),
            "alarms": status::alarms_json(&alarms),
            "repair_would_lose": losses_json(&audit.losses),
        })
    };
    let as_text = || {
        let verdict = match audit.passed() {
            true if !alarms.is_empty() => {
                output.paint(RED, "An alarm is up, though the audit finds no difference now.")
            }
            true => output.paint(GREEN, "The store equals its replayed log."),
            false => output.paint(RED, "The store differs from its replayed log."),
        };
        let counts = [
            format!("Records replayed                     {}", audit.records),
            format!("Root                                 {}", line(&audit.root)),
            format!("Readable blocks of untrusted origin  {}", audit.readable_of_untrusted_origin),
            format!("Accepting decisions that back them   {}", audit.accepting_decisions),
            format!("Bits released by rules               {}", audit.bits_released),
            verdict,
        ];
        let advice = (!audit.passed() || !alarms.is_empty()).then(|| losses_text(&audit.losses));
        let rest = status::raised(&alarms, "", output).into_iter().chain(advice);
        lines(counts) + &findings_text(&audit.findings) + &lines(rest)
    };
    output.result(as_json, as_text)?;
    if audit.passed() {
        return Ok(());
    }
    let salvage = if audit.losses.needs_salvage { " --salvage" } else { "" };
    Err(Failure::new(
        format!("the audit failed, with {}", counted(audit.findings.len(), "finding")),
        format!("`permit audit repair{salvage}` rebuilds the tables from the log."),
    ))
}

pub fn repair(context: &Context, salvage: bool) -> Result {
    let home = context.home()?;
    let losses = foreseen_losses(&home);
    losses.iter().for_each(|losses| tell(&losses_text(losses)));
    if salvage {
        make_sure("Records that no longer verify will be dropped from the log. Go on?")?;
    } else if losses.is_some_and(|losses| !losses.is_empty() && !losses.needs_salvage) {
        make_sure("Go on?")?;
    }
    let repair = during("Rebuilding", |progress| audit::repair(&home, salvage, progress))?;
    let as_json = || {
        json!({
            "findings": findings_json(&repair.findings),
            "salvaged": repair.salvaged,
            "lost": repair.lost,
            "kept_copy": repair.kept_copy.to_string_lossy(),
        })
    };
    let as_text = || {
        let found = counted(repair.findings.len(), "difference");
        let rest = [
            format!("Kept as unconfirmed notes  {} (see `permit notes`)", repair.salvaged),
            format!("Lost                       {}", repair.lost),
            format!("The file as it was         {}", inert_path(&repair.kept_copy)),
        ];
        let findings = findings_text(&repair.findings);
        format!("Rebuilt the tables from the log, and found {found}.\n{findings}{}", lines(rest))
    };
    context.output.result(as_json, as_text)
}

/// Evidence is for other programs, so it is JSON with or without `--json`.
pub fn proof(context: &Context, record: Option<u64>, since: Option<u64>) -> Result {
    let evidence = audit::evidence(&context.home()?, record, since)?;
    print(&permit_display::json(&json!(evidence)))
}

pub fn rotate_key(context: &Context) -> Result {
    let home = context.home()?;
    make_sure("Copies of keys.json made before now will be out of date. Rotate the key?")?;
    let key = audit::rotate_key(&home)?;
    context.output.result(
        || json!({ "verifier_key": key }),
        || {
            format!(
                "The log is now signed by {}\nCopy keys.json to a safe place again.",
                line(&key)
            )
        },
    )
}

pub fn back_up(context: &Context, file: &Path) -> Result {
    let home = context.home()?;
    during("Copying", |progress| audit::back_up(&home, file, progress))?;
    let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
    context.output.result(
        || json!({ "file": file.to_string_lossy() }),
        || format!("Wrote {}", inert_path(&file)),
    )?;
    let keys = inert_path(&home.root().join("keys.json"));
    tell(&format!("The keys are not in it. To restore it elsewhere, also keep {keys}"));
    let beside = [
        ("permit.toml", "your settings"),
        ("registry", "accounts, and the list that keeps erased records from coming back"),
        ("member", "your membership of a community"),
        ("users", "your users' memberships"),
        ("community", "the community that you run"),
    ];
    for (name, what) in beside.into_iter().filter(|(name, _)| home.root().join(name).exists()) {
        tell(&format!("Nor is {name}: {what}."));
    }
    Ok(())
}

pub fn restore_backup(context: &Context, file: &Path, keys: Option<&Path>) -> Result {
    let home = context.home()?;
    make_sure(&format!(
        "What was stored since the backup will go, and the facts that were forgotten since will be back.\n\
         What was erased, revoked or taken from a tool since stays so.\n\
         Replace the store in {} with {}?",
        inert_path(home.root()),
        inert_path(file),
    ))?;
    let restored =
        during("Restoring", |progress| audit::restore_backup(&home, file, keys, progress))?;
    let kept = restored.kept_copy.as_deref();
    context.output.result(
        || json!({ "records": restored.records, "kept_copy": kept.map(Path::to_string_lossy) }),
        || {
            let done = format!("Restored {}.", counted(restored.records, "record"));
            let kept = kept.map(|copy| format!("The store as it was: {}", inert_path(copy)));
            lines([done].into_iter().chain(kept))
        },
    )
}

pub fn move_store(context: &Context) -> Result {
    let home = context.home()?;
    let moved = during("Moving", |progress| audit::move_to_postgres(&home, progress))?;
    let kept = moved.kept_copy.as_deref();
    context.output.result(
        || json!({ "records": moved.records, "kept_copy": kept.map(Path::to_string_lossy) }),
        || {
            let done = format!("Moved {} to PostgreSQL.", counted(moved.records, "record"));
            let kept = kept.map(|copy| format!("The file as it was: {}", inert_path(copy)));
            lines([done].into_iter().chain(kept))
        },
    )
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

fn losses_text(losses: &Losses) -> String {
    let cost = if losses.is_empty() { "and loses nothing." } else { "at this cost:" };
    let each = losses.sentences().into_iter().map(|sentence| format!("  {}", line(&sentence)));
    lines([format!("A repair clears any alarms, {cost}")].into_iter().chain(each))
}

fn losses_json(losses: &Losses) -> Value {
    let Losses { contents, notes, panes, needs_salvage, records, confirmations } = losses;
    json!({
        "contents": contents, "notes": notes, "panes": panes,
        "needs_salvage": needs_salvage, "records": records, "confirmations": confirmations,
    })
}

fn findings_json(findings: &[Finding]) -> Value {
    let one = |finding: &Finding| json!({ "subject": finding.subject, "problem": finding.problem });
    findings.iter().map(one).collect()
}

pub fn findings_text(findings: &[Finding]) -> String {
    let one =
        |finding: &Finding| format!("  {}: {}", line(&finding.subject), line(&finding.problem));
    lines(findings.iter().map(one))
}
