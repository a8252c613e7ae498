//! A member's commands.

use crate::context::{Context, block_on};
use crate::error::{Error, Result};
use crate::output::{counted, tell};
use crate::{progress, review};
use permit_kernel::{PaneStatus, ReadableId};
use permit_member::Error::NotAMember;
use permit_member::protocol::ItemId;
use permit_owner::community::Synced;
use permit_owner::{Owner, Report};
use serde_json::json;

pub fn join(
    context: &Context,
    url: &str,
    mut invitation: Option<String>,
    allow_http: bool,
) -> Result {
    if invitation.as_deref() == Some("-") {
        invitation = Some(permit_base::text::read("-".as_ref(), 1)?);
    }
    let owner = context.owner()?;
    match invitation {
        Some(invitation) => owner.join_community(url, &invitation, allow_http)?,
        None => owner.join_community_by_provider(url, allow_http, &|address| {
            let address = permit_display::line(address);
            tell(&format!(
                "If this is your team's provider, open it in a browser on this machine:\n{address}"
            ));
        })?,
    }
    sync_or_warn(&owner);
    super::listing::status(context)
}

pub fn sync(context: &Context) -> Result {
    let Synced { sent, received } = synced(&context.owner()?)?;
    let words =
        format!("Sent {}, and took {}.", counted(sent, "record"), counted(received, "new record"));
    context.output.show(json!({"sent": sent, "received": received}), &Report::says(words))
}

pub fn publish(context: &Context, id: ReadableId) -> Result {
    let owner = context.owner()?;
    // A stale copy could call the block a duplicate, or miss that it is one.
    let _offline = synced(&owner);
    let opened = owner.publish(id)?;
    let mut status = block_on(async { Ok(owner.seek_consent(&opened).await?) })?;
    if status.is_open() {
        review::offer(context, &owner, &status)?;
        status = owner.pane(status.pane.id)?.unwrap_or(status);
    }
    match &status.decision {
        None if status.is_open() => return Ok(()),
        Some(decision) if decision.answer.accepts_all() => {}
        _ => return Err(declined(id, &status)),
    }
    let is_logged = sync_or_warn(&owner);
    let is_shared = status.pane.values.first().map(|value| owner.is_shared(&value.datum));
    if is_logged && is_shared.transpose()? != Some(true) {
        return Err(Error::new(
            format!("{id} is not published: you accepted, but the community does not hold it"),
            "It was forgotten meanwhile, or the community's rules refused it. Publish it again to see why.",
        ));
    }
    let fate = if is_logged { "is published" } else { "goes out with the next sync" };
    let data = json!({"id": id.to_string(), "logged": is_logged});
    context.output.show(data, &Report::says(format!("{id} {fate}.")))
}

pub fn check(context: &Context, item: Option<ItemId>) -> Result {
    let owner = context.owner()?;
    let asked = owner.community()?.ok_or(NotAMember)?.spot_checks;
    let asked = Vec::from_iter(asked.iter().filter_map(|item| item.id.parse().ok()));
    // JSON is one value, so it gets one pane.
    let most = if context.output.json { 1 } else { usize::MAX };
    let items = item.map_or(asked, |item| vec![item]);
    if items.is_empty() {
        return context.output.result(|| json!(null), || "No spot check waits for you.".into());
    }
    for item in items.into_iter().take(most) {
        if !review::offer(context, &owner, &owner.check_item(item)?)? {
            break;
        }
    }
    sync_or_warn(&owner);
    Ok(())
}

pub fn leave(context: &Context) -> Result {
    let told = context.owner()?.leave_community()?;
    if let Err(error) = &told {
        let cause = permit_display::line(&error.to_string());
        tell(&format!(
            "warning: the server was not told, so ask its operator to revoke your identity: {cause}"
        ));
    }
    let data = json!({"left": true, "logged": told.is_ok()});
    context.output.show(data, &Report::says("You have left the community."))
}

fn synced(owner: &Owner) -> Result<Synced> {
    Ok(progress::during("Following the log", |progress| owner.sync_community(progress))?)
}

/// For a command whose own work is durable already.
fn sync_or_warn(owner: &Owner) -> bool {
    let warn = |error: Error| tell(&format!("warning: {}", permit_display::line(&error.cause)));
    synced(owner).map_err(warn).is_ok()
}

fn declined(id: ReadableId, status: &PaneStatus) -> Error {
    let cause = format!("{id} is not published, since pane {} was not accepted", status.pane.id);
    Error::new(cause, "`permit log` shows who answered it.")
}

pub fn sync_if_member(owner: &Owner) {
    if owner.community().is_ok_and(|member| member.is_some()) {
        sync_or_warn(owner);
    }
}
