//! Pinning the definitions that servers offer.

use super::Memory;
use crate::Result;
use permit_kernel::{Definitions, Event, Facts, Notice, PaneId, Pin, Request};

impl Memory {
    /// Pins a server's first definitions, and puts any later change to the owner on the pane that
    /// this returns.
    pub(crate) fn offer(&self, server: &str, definitions: Definitions) -> Result<Option<PaneId>> {
        self.write(|stepper| {
            let offer = Event::Offer { server: server.into(), definitions: definitions.clone() };
            stepper.step(offer)?;
            let view = stepper.view();
            let is_news = |pin: &Pin| {
                pin.definitions != definitions && pin.refused.as_ref() != Some(&definitions)
            };
            let pane = view.find_pane(&Request::Server(server.into()));
            if view.policy().pins.get(server).is_some_and(is_news) && pane.is_none() {
                let message = format!(
                    "Server {server} changed its definitions. They are withheld, and cannot be put \
                     to you until fewer panes are open and the gateway has restarted."
                );
                stepper.step(Event::Notice(Notice { message, quote: None }))?;
            }
            Ok(pane.map(|status| status.pane.id))
        })
    }
}
