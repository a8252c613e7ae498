//! Runs that keep to one subject. A round trip or a grant's use needs so much to go right that the
//! other runs seldom come to its edges.

use super::rng::Rng;
use super::{Generator as G, Stories};
use permit_kernel::{Event, ServerRules, Settings};

#[rustfmt::skip]
const ROUND_TRIPS: Stories = &[
    (3, &[G::list_mail, G::listed, G::read_part, G::round_trip, G::collect]),
    (3, &[G::list_mail, G::listed, G::follow_up, G::answered, G::read_mail, G::round_trip]),
    (4, &[G::list_mail, G::listed, G::follow_up, G::answered, G::follow_up, G::answered,
        G::read_mail, G::round_trip]),
    (1, &[G::list_mail, G::listed, G::query_records, G::answered, G::read_each, G::round_trip]),
    (2, &[G::list_mail, G::listed, G::call_with_digits, G::call_with_digits]),
];

#[rustfmt::skip]
const GRANTS: Stories = &[
    (3, &[G::call_to_grant, G::always, G::collect, G::call_like_grant, G::consult_grants]),
    (2, &[G::query_list, G::answered, G::map_to_grant, G::always, G::collect, G::map_like_grant,
        G::consult_grants]),
    (12, &[G::call_like_grant, G::consult_grants, G::collect]),
    (2, &[G::map_like_grant, G::consult_grants, G::collect]),
    (3, &[G::call_like_grant, G::upset_grant]),
    (2, &[G::list_mail, G::listed]),
];

/// The stories of this seed, if it has a theme.
pub fn stories(seed: u64) -> Option<Stories> {
    match seed % 8 {
        1 => Some(ROUND_TRIPS),
        5 => Some(GRANTS),
        _ => None,
    }
}

impl Rng {
    /// The default chain, or nearly, and servers under which the stories can run their course.
    pub(super) fn themed_setup(&mut self) -> Vec<Event> {
        let with_data = |tools: &[&str]| ServerRules {
            data_tools: tools.iter().map(ToString::to_string).collect(),
            ..ServerRules::default()
        };
        let mut mail = with_data(&["read", "list"]);
        mail.tools.extend(self.maybe(75, |rng| ("read".into(), rng.read_rules())));
        let servers = [("mail".into(), mail), ("bank".into(), with_data(&["ping"]))].into();
        let settings = Settings {
            small_answer_bits: self.one_of(&[None, Some(128), Some(128), Some(9)]),
            round_trip_all: true,
            round_trip_names: self.percent(60),
            outcome: true,
            servers,
            ..Settings::default()
        };
        let mut mail = self.definitions("mail", 0);
        if let Some(read) = mail.tools.get_mut("mail__read").filter(|_| self.percent(40)) {
            read.schema = self.read_schema(0, "url");
        }
        vec![
            Event::Configure(settings),
            Event::Offer { server: "mail".into(), definitions: mail },
            Event::Offer { server: "bank".into(), definitions: self.definitions("bank", 0) },
            Event::Pasted { text: self.word(), about: "clipboard".into() },
        ]
    }
}
