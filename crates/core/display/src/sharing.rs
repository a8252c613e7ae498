//! What a pane says of the community.

use crate::canvas::{Canvas, Tone};
use permit_kernel::{Listing, Pane, PaneValue};

/// How the value stands, and whether the answer will leave this machine.
pub(crate) fn standing(pane: &Pane, value: &PaneValue) -> Option<String> {
    let Listing { item, endorsements, quorum, disputed, .. } = value.listing.as_ref()?;
    let dispute = if *disputed { "DISPUTED: a member has rejected it. " } else { "" };
    let shared = match pane.gated().count() {
        _ if !pane.takes_each() => "An answer to a batch is not shared.",
        _ if !pane.can_be_verdict(value) => "Your decision on it here is not shared.",
        1 => "Your decision will be shared with its members.",
        _ => "Your decision will be shared if you answer each value on its own.",
    };
    Some(format!(
        "{dispute}It is {} in your community, with {endorsements} of the {quorum} endorsements needed \
         here. {shared}",
        crate::line(item)
    ))
}

pub(crate) fn draw_consent(canvas: &mut Canvas, pane: &Pane, warnings: &[String]) {
    let terms = "Every member, now and later, can read exactly this, and see that you published it. \
                 You cannot take it back.";
    canvas.say(0, Tone::Normal, terms);
    canvas.gap();
    pane.values.iter().for_each(|value| canvas.zone(2, &value.datum.text));
    for warning in warnings {
        canvas.say(0, Tone::Alert, &format!("It seems to hold {}.", crate::line(warning)));
    }
}
