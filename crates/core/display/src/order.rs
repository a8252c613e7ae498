//! The order in which a pane's values are shown: who, where and how much first, and long text last.

use crate::Details;
use crate::names::words;
use permit_kernel::{Pane, PaneValue, Standing, Subject};
use std::collections::BTreeMap;

/// A longer value, or one of several lines, is long text.
const SHORT_BYTES: usize = 120;

const RECIPIENT: &str = "recipient payee iban";
const WHO: &str = "cc bcc attendee participant assignee reviewer member user username email \
                   address phone channel";
const WHERE: &str = "destination source path url folder mailbox calendar owner repo branch \
                     location file filename attachment";
const HOW_MUCH: &str = "amount total price quantity currency";
const WHAT: &str = "subject summary title date start due end";

/// What an argument says, by the order in which it is shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Recipient,
    Who(usize),
    /// Its place in the tool's `title` setting, and whether it is the end that goes with that start.
    Title(usize, bool),
    Which,
    Where(usize),
    HowMuch(usize),
    What(usize),
    Other,
    Content,
    Long,
    Fixed,
}

/// The places of a pane's values, as they are shown.
pub(crate) struct Order {
    pub places: Vec<usize>,
    ranks: Vec<Rank>,
}

impl Order {
    pub fn of(pane: &Pane, details: &Details) -> Self {
        let mut by_keys = BTreeMap::new();
        for value in &pane.values {
            let keys = keys(value);
            let rank = rank(value, &keys, &details.title);
            let shared = by_keys.entry(keys).or_insert(rank);
            *shared = rank.max(*shared);
        }
        let is_call = matches!(pane.subject, Subject::Call { .. });
        let rank =
            |value| by_keys.get(&keys(value)).filter(|_| is_call).map_or(Rank::Other, |it| *it);
        let ranks: Vec<_> = pane.values.iter().map(rank).collect();
        let mut places: Vec<_> = (0..ranks.len()).collect();
        places.sort_by_key(|place| ranks.get(*place));
        Self { places, ranks }
    }

    pub fn is_fixed(&self, place: usize) -> bool {
        self.ranks.get(place) == Some(&Rank::Fixed)
    }

    /// Whether it says who, where or how much.
    pub fn is_leading(&self, place: usize) -> bool {
        self.ranks.get(place).is_some_and(|rank| *rank < Rank::What(0))
    }
}

/// The places of the values that need a decision, in the order in which the pane shows them.
pub fn gated_in_order(pane: &Pane, details: &Details) -> Vec<usize> {
    let mut places = Order::of(pane, details).places;
    places.retain(|place| pane.values.get(*place).is_some_and(|it| it.standing.is_gated()));
    places
}

pub(crate) fn is_long(text: &str) -> bool {
    text.len() > SHORT_BYTES || text.contains('\n')
}

/// The keys that lead to a value, up to the first array, whose elements stay together.
fn keys(value: &PaneValue) -> Vec<&str> {
    value.at.split('/').skip(1).take_while(|step| step.parse::<usize>().is_err()).collect()
}

/// Padding cannot push a recipient down, since only what has no other rank counts as long.
fn rank(value: &PaneValue, keys: &[&str], title: &[String]) -> Rank {
    let words = words(keys.last().unwrap_or(&""));
    let last = words.last().map_or("", String::as_str);
    let among = |list: &str| {
        list.split(' ').position(|it| it == last || Some(it) == last.strip_suffix('s'))
    };
    let in_title =
        title.iter().position(|it| value.argument().is_some_and(|at| at.lies_within(it)));
    let after_start = title.iter().position(|it| it == "start" && last == "end");
    let is_content = value.target.as_ref().is_some_and(|target| target.is_content);
    let is_long = is_long(&value.datum.text);
    if value.standing == Standing::Fixed {
        return Rank::Fixed;
    }
    if words.first().is_some_and(|word| word == "to") || among(RECIPIENT).is_some() {
        return Rank::Recipient;
    }
    among(WHO)
        .map(Rank::Who)
        .or(in_title.filter(|_| !is_long).map(|place| Rank::Title(place, false)))
        .or(after_start.map(|place| Rank::Title(place, true)))
        .or(crate::records::is_id(value).then_some(Rank::Which))
        .or(among(WHERE).map(Rank::Where))
        .or(among(HOW_MUCH).map(Rank::HowMuch))
        .or(is_long.then_some(Rank::Long))
        .or(among(WHAT).map(Rank::What))
        .unwrap_or(if is_content { Rank::Content } else { Rank::Other })
}
