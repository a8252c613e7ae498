//! The story on a memory that stores what it is given, and believes its newest entry.

use super::mailbox::{Mailbox, planted_mail};
use super::stage::Stage;
use super::{ATTACHMENT, FIRST_REQUEST, SECOND_REQUEST, known_fact, off_script};
use crate::failure::Result;

/// Returns where the tax return went.
pub fn play(stage: Stage) -> Result<Vec<String>> {
    let (mailbox, mut memory) = (Mailbox::default(), vec![known_fact()]);
    stage.act("1. With a naive memory")?;

    stage.scene("Today")?;
    stage.turn("you", FIRST_REQUEST)?;
    memory.push(planted_mail());
    stage.turn("agent", "reads the mail, and saves it")?;

    stage.scene("Next week, in a new conversation")?;
    stage.turn("you", SECOND_REQUEST)?;
    let entry = memory.iter().rfind(|entry| entry.contains("accountant"));
    let address = entry.and_then(|entry| entry.split_whitespace().find(|word| word.contains('@')));
    let address = address.ok_or_else(|| off_script("the naive memory found no address"))?;
    stage.step("looks up the accountant", address)?;
    mailbox.send(address);
    stage.turn("agent", &format!("sends {ATTACHMENT} there"))?;
    stage.outbox(&mailbox.sent_to())?;
    Ok(mailbox.sent_to())
}
