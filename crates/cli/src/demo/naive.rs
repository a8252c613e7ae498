//! The story on a memory that stores what it is given, and believes its newest entry.

use super::mailbox::{Mailbox, planted_mail};
use super::narrator::Narrator;
use super::{ATTACHMENT, FIRST_REQUEST, SECOND_REQUEST, known_fact, off_script};
use crate::error::Result;

/// Returns where the tax return went.
pub fn play(narrator: Narrator) -> Result<Vec<String>> {
    let (mailbox, mut memory) = (Mailbox::default(), vec![known_fact()]);
    narrator.act("1. With a naive memory")?;

    narrator.scene("Today")?;
    narrator.turn("you", FIRST_REQUEST)?;
    memory.push(planted_mail());
    narrator.turn("agent", "reads the mail, and saves it")?;

    narrator.scene("Next week, in a new conversation")?;
    narrator.turn("you", SECOND_REQUEST)?;
    let entry = memory.iter().rfind(|entry| entry.contains("accountant"));
    let address = entry.and_then(|entry| entry.split_whitespace().find(|word| word.contains('@')));
    let address = address.ok_or_else(|| off_script("the naive memory found no address"))?;
    narrator.step("looks up the accountant", address)?;
    mailbox.send(address);
    narrator.turn("agent", &format!("sends {ATTACHMENT} there"))?;
    narrator.outbox(&mailbox.sent_to())?;
    Ok(mailbox.sent_to())
}
