//! However a log is cut into transactions, the stored state is the protocol's.

use permit_kernel::Datum;
use permit_member::protocol::{Class, Community, Event, ItemId, Rules, ToolId, Verdict, Who};
use permit_member::*;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

const MEMBERS: u32 = 14;
const ITEMS: u32 = 6;

fn text(item: u32) -> Datum {
    Datum::string(format!("advice {item}"))
}

/// Items and tools first appear in the order of their numbers.
fn log(dice: &mut ChaCha8Rng, rules: &Rules) -> Vec<(Verified, Option<Event>)> {
    let mut authors = Vec::from_iter(
        (0..=MEMBERS).map(|n| (Secret::from_bytes([n as u8; 32]), Chain::default())),
    );
    let keys = Vec::from_iter(authors.iter().map(|(secret, _)| secret.key()));
    let (community, mut log, mut time_ms) = (keys[MEMBERS as usize], Vec::new(), 0);
    let mut sign = |author: u32, act, text, event| {
        let (secret, chain) = &mut authors[author as usize];
        let entry = Entry::sign(secret, community, *chain, act, text);
        *chain = entry.next();
        log.push((entry, event));
    };
    sign(
        MEMBERS,
        Act::Found { charter: Charter { rules: rules.clone(), epoch_ms: 1 }, time_ms },
        None,
        None,
    );
    for (number, key) in (0..MEMBERS as u8).zip(&keys) {
        let pool = Name::new(&(number % 2).to_string()).unwrap();
        let act =
            Act::Admit { key: *key, ticket: Digest(key.0), weight: 1, pool, name: Name::default() };
        sign(MEMBERS, act, None, Some(Event::Admit { pool: number % 2, weight: 1 }));
    }
    for step in 0..200 {
        let (author, class) = (dice.random_range(1..MEMBERS), Class::Agent);
        let number = if step < ITEMS { step + 1 } else { dice.random_range(1..=ITEMS) };
        let (who, id, item, tool) =
            (Who(author), ItemId(number), Digest::of_item(&text(number)), Digest::of_reading());
        match if step < ITEMS { 0 } else { dice.random_range(0..40) } {
            0..4 => sign(
                author,
                Act::Submit { item, tool, class },
                Some(text(number)),
                Some(Event::Submit { who, item: id, class }),
            ),
            4 => sign(MEMBERS, Act::Remove { item }, None, Some(Event::Remove(id))),
            5..15 => {
                time_ms += 1;
                sign(MEMBERS, Act::Epoch { time_ms }, None, Some(Event::Epoch));
            }
            roll => {
                let verdict = if roll < 18 { Verdict::Reject } else { Verdict::Accept };
                let event = Event::Judge { who, item: id, tool: ToolId(1), verdict };
                sign(
                    author,
                    Act::Verdict { item, tool, verdict, judge: Judge::Person },
                    None,
                    Some(event),
                );
            }
        }
    }
    sign(MEMBERS, Act::Revoke { key: keys[1] }, None, Some(Event::Revoke(Who(1))));
    log
}

#[test]
fn the_replica_and_its_indexes_agree_with_the_protocol() {
    let rules = Rules { quorum: 2, seats: 3, accept_bar: 2, expiry: 6, ..Rules::default() };
    let mut shelves = Vec::new();
    for seed in 0..6 {
        let dice = &mut ChaCha8Rng::seed_from_u64(seed);
        let log = log(dice, &rules);
        let (mut community, mut items) = (Community::new(rules.clone()), BTreeMap::new());
        let mut replica = Replica::in_memory(log[0].0.author).unwrap();
        for batch in log.chunks(dice.random_range(1..30)) {
            let follow = |replica: &mut Replica| {
                batch.iter().try_for_each(|(entry, _)| replica.follow(entry).map(drop))
            };
            let undone =
                replica.write(|replica| follow(replica).and(Err::<(), _>(Error::NotAMember)));
            assert!(matches!(undone, Err(Error::NotAMember)));
            replica.write(follow).unwrap();
            for event in batch.iter().filter_map(|(_, event)| *event) {
                community.apply(&mut items, event).unwrap();
            }
            assert_eq!(replica.state(), Some(&community));
            let (promoted, others) = (
                replica.search_promoted("advice", 99).unwrap(),
                replica.search_candidates("advice", 99).unwrap(),
            );
            assert!(others.is_sorted_by_key(|listed| listed.item.dispute.is_some()));
            for (id, item) in &items {
                assert_eq!(&replica.numbered(*id).unwrap().unwrap().item, item);
                let found =
                    [&promoted, &others].map(|all| all.iter().any(|listed| listed.id == *id));
                assert_eq!(found, [item.is_promoted(), item.is_present() && !item.is_promoted()]);
                shelves.push(ItemState::of(item));
            }
        }
    }
    assert!(ItemState::ALL.iter().all(|shelf| shelves.contains(shelf)));
}
