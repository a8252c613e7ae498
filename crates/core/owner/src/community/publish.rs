//! Asking the owner's consent to share a block.

use crate::{Owner, Result};
use permit_engine::for_owner::consult_until_person;
use permit_kernel::{Datum, Event, Facts, PaneStatus, ReadableId};
use permit_member::protocol::{Inert, Item};
use permit_member::{Digest, Member, Refusal, TEXT_BYTES, hygiene};

impl Owner {
    /// Opens the pane that asks for consent. Once it is accepted, the next sync submits the block.
    pub fn publish(&self, id: ReadableId) -> Result<PaneStatus> {
        let block =
            self.read(|view| view.readable(id))?.ok_or(permit_kernel::Refusal::NoSuchBlock(id))?;
        self.as_member(|member| check_submission(member, &block.datum))?;
        let warnings = hygiene::warnings(&block.datum.text);
        self.write(|stepper| stepper.step_to_pane(Event::Publish { id, warnings }))
    }

    /// Puts the consent pane to the deciders that come before the person.
    pub async fn seek_consent(&self, status: &PaneStatus) -> Result<PaneStatus> {
        consult_until_person(&self.memory, status).await?;
        Ok(self.memory.opened_pane(status.pane.id)?)
    }
}

/// Spares the owner a consent that the protocol would make nothing of.
fn check_submission(member: &mut Member, datum: &Datum) -> permit_member::Result<()> {
    if datum.text.len() > TEXT_BYTES {
        return Err(Refusal::Oversized.into());
    }
    if let Some(alarm) = member.standing()?.alarm {
        return Err(permit_member::Error::Alarm(alarm));
    }
    let key = member.membership().key();
    let replica = member.loaded()?;
    let item =
        replica.item(Digest::of_item(datum))?.map_or_else(Item::default, |listed| listed.item);
    let known = replica.state().zip(replica.identity(key)?);
    let obstacle = known.map_or(Some(Inert::NoMember), |(state, me)| state.obstacle(&item, me.who));
    obstacle.map_or(Ok(()), |why| Err(why.into()))
}
