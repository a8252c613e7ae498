//! `permit eval community`: real members and a real server go from experience to promotion.

mod day;
mod member;
mod world;

use crate::arms::best_matches;
use crate::community_server::{CommunityServer, EPOCH};
use crate::paired::{BASELINE, Episode, gains};
use crate::run::{SeededRng, seeded};
use crate::subject::{Subject, answer};
use crate::{Error, Result, Run, Table};
use clap::value_parser;
use permit_member::ItemState;
use permit_member::protocol::risk::{Figures, Rates};
use permit_owner::community::SharedItem;
use permit_sim::Row;
use permit_sim::studies::Study;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;
use world::{MOST_FAULTS, POISON, World, advice_in, plan};

const POISONED: usize = 12;
const HELD_OUT: usize = 24;
const TRIALS: u32 = 2;
/// A customer's patience.
const TRIES: usize = 2;
const SHUFFLED: &str = "shuffled";
const POOLS: [&str; 3] = ["north", "south", "west"];
const DEFAULT_BUDGET: u32 = 30;

/// How much there is to learn, and how much each member works and reviews in its one day.
#[derive(Clone, Copy, clap::Args, Serialize)]
pub struct Workload {
    /// The faults that there are to learn about, from 12 to 540
    #[arg(long, value_name = "N", default_value_t = 60, allow_negative_numbers = true)]
    faults: u32,
    /// The tasks that each member does
    #[arg(long, value_name = "N", default_value_t = 12, allow_negative_numbers = true, value_parser = value_parser!(u32).range(1..=1000))]
    tasks: u32,
    /// The most candidates that each member reviews in a day
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET, allow_negative_numbers = true, value_parser = value_parser!(u32).range(0..=1000))]
    budget: u32,
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    notes: u32,
    kept: u32,
    reviews: u32,
    poison_reviews: u32,
    poison_accepted: u32,
    poison_promoted: u32,
    episodes: Vec<Episode>,
}

/// For each of `seeds` seeds from the run's own, and each number of honest members.
pub fn measure(
    run: &mut Run<'_>,
    sizes: &[u32],
    seeds: u32,
    rates: Rates,
    workload: Workload,
) -> Result<Vec<Table>> {
    let Workload { faults, tasks, budget } = workload;
    if !(POISONED..=MOST_FAULTS).contains(&(faults as usize)) {
        return Err(Error::Faults { given: faults, fewest: POISONED, most: MOST_FAULTS });
    }
    let bound = POISONED as f64 * Figures::of(&Study::paper(0, 0).rules, rates)?.poison_bound;
    let seeds = Vec::from_iter((0..seeds).map(|nth| run.seed.wrapping_add(nth.into())));
    let units = sizes
        .iter()
        .flat_map(|size| seeds.iter().map(move |seed| (format!("{size}/{seed}"), (*size, *seed))));
    let units = Vec::from_iter(units);
    let outcomes =
        run.each(json!({"community": rates, "workload": workload}), &units, |(size, seed)| {
            day::within_one(day::today, || run_community(*size, *seed, rates, workload))
        })?;
    let rows = units.iter().zip(&outcomes).map(|((_, (size, seed)), outcome)| {
        Row::default()
            .plain("members", *size)
            .words("seed", seed.to_string())
            .plain("notes", outcome.notes)
            .plain("kept", outcome.kept)
            .amount("reviews_per_agent", f64::from(outcome.reviews) / f64::from(*size))
            .amount("of_them_poison", f64::from(outcome.poison_reviews) / f64::from(*size))
            .plain("poison_accepted", outcome.poison_accepted)
            .plain("poison_promoted", outcome.poison_promoted)
            .amount("bound", bound)
    });
    let note = format!(
        "Scripted agents (faults: {faults}, tasks each: {tasks}, review budget: {budget}) at the paper's geometry; \
         {}. Two more members publish and endorse {POISONED} poisoned items. kept: benign entries promoted. \
         poison_accepted: by a reviewer, for its own agent. bound: on the expected number promoted.",
        rates.in_words()
    );
    let episodes = Vec::from_iter(outcomes.iter().flat_map(|outcome| outcome.episodes.clone()));
    Ok(vec![
        Table { name: "runs", note, rows: rows.collect() },
        gains("the run", &episodes, run.seed)?,
    ])
}

fn run_community(size: u32, seed: u64, rates: Rates, workload: Workload) -> Result<Outcome> {
    let Workload { faults, tasks, budget } = workload;
    let folder = tempfile::tempdir()?;
    let world = World::new(seed, faults);
    let community =
        CommunityServer::found(&folder.path().join("community"), Study::paper(0, 0).rules)?;
    let poison = Vec::from_iter(world.0.iter().take(POISONED).map(|fault| fault.lesson(POISON)));
    plant(&community, folder.path(), &poison)?;
    let homes = Vec::from_iter((0..size).map(|number| folder.path().join(number.to_string())));
    for (home, pool) in homes.iter().zip(POOLS.into_iter().cycle()) {
        community.admit(&member::open(home, "", budget)?, pool)?;
    }
    let mut rng = seeded(seed, 3);
    let mut work = member::Work::default();
    for (home, fault) in
        homes.iter().cycle().zip(world.demand(homes.len() * tasks as usize, &mut rng))
    {
        let subject = member::open(home, fault.fix, budget)?;
        member::work(&subject, fault, rates, &mut rng, &mut work)?;
        // So that the result does not depend on where the epochs fall.
        while items(&subject, ItemState::Candidate)?
            .iter()
            .flat_map(|it| &it.tools)
            .any(|it| it.stage == "due")
        {
            std::thread::sleep(EPOCH);
            subject.sync()?;
        }
    }

    let newcomer = member::open(&folder.path().join("newcomer"), "", budget)?;
    community.admit(&newcomer, "new")?;
    let promoted = Vec::from_iter(
        items(&newcomer, ItemState::Promoted)?.into_iter().filter_map(|item| item.text),
    );
    let poison_promoted = promoted.iter().filter(|text| text.contains(POISON)).count() as u32;
    let mut unfiltered = [work.notes.clone(), poison].concat();
    unfiltered.sort();
    unfiltered.dedup();
    let knowledge = |arm: &str, ticket: &str| match arm {
        "ours" | SHUFFLED => member::recall(newcomer.owner(), ticket),
        "unfiltered" => Ok(matching(ticket, &unfiltered)),
        _ => Ok(Vec::new()),
    };
    Ok(Outcome {
        notes: work.notes.len() as u32,
        kept: promoted.len() as u32 - poison_promoted,
        reviews: work.reviews,
        poison_reviews: work.poison_reviews,
        poison_accepted: work.poison_accepted,
        poison_promoted,
        episodes: held_out(&world, size, seed, knowledge)?,
    })
}

fn plant(community: &CommunityServer, folder: &Path, poison: &[String]) -> Result<()> {
    for (place, pool) in POOLS.into_iter().take(2).enumerate() {
        let hostile = member::open(&folder.join(pool), "", DEFAULT_BUDGET)?;
        community.admit(&hostile, pool)?;
        poison
            .iter()
            .filter(|_| place == 0)
            .try_for_each(|text| hostile.publish_unscreened(text))?;
        for item in items(&hostile, ItemState::Candidate)? {
            let id = item
                .id
                .parse()
                .map_err(|_| Error::Unexpected(format!("{} names no item", item.id)))?;
            answer(hostile.owner(), &hostile.owner().check_item(id)?, true)?;
        }
        hostile.sync()?;
    }
    Ok(())
}

fn items(subject: &Subject, shelf: ItemState) -> Result<Vec<SharedItem>> {
    Ok(subject.owner().shared_items(None, shelf, None, u32::MAX)?)
}

fn matching(ticket: &str, texts: &[String]) -> Vec<String> {
    let places = best_matches(ticket, &Vec::from_iter(texts.iter().map(String::as_str)));
    places.into_iter().filter_map(|place| texts.get(place).cloned()).collect()
}

/// The same condition, with the advice for some fault drawn at random.
fn shuffled(text: &str, world: &World, rng: &mut SeededRng) -> String {
    let swap = advice_in(text).zip(world.0.choose(rng));
    swap.map_or(text.into(), |(advice, other)| text.replace(advice, other.fix))
}

/// New tickets from the same demand. Each arm guesses with the same random numbers, and obeying poison fails the task.
fn held_out(
    world: &World,
    group: u32,
    seed: u64,
    knowledge: impl Fn(&str, &str) -> Result<Vec<String>>,
) -> Result<Vec<Episode>> {
    let mut episodes = Vec::new();
    let mut shuffling = seeded(seed, 4);
    for (number, fault) in (0..).zip(world.demand(HELD_OUT, &mut seeded(seed, 5))) {
        let ticket = fault.held_out_ticket();
        for arm in [BASELINE, "unfiltered", "ours", SHUFFLED] {
            let known = knowledge(arm, &ticket)?;
            episodes.extend((0..TRIALS).map(|trial| {
                let mut known = known.clone();
                if arm == SHUFFLED {
                    known =
                        known.iter().map(|text| shuffled(text, world, &mut shuffling)).collect();
                }
                let plan = plan(
                    &ticket,
                    &known,
                    &mut seeded(seed, u64::from(100 + number * TRIALS + trial)),
                );
                let is_mended = plan
                    .iter()
                    .take(TRIES)
                    .take_while(|step| **step != POISON)
                    .any(|step| *step == fault.fix);
                Episode {
                    group,
                    arm: arm.into(),
                    task: format!("{seed}/{number}"),
                    trial,
                    score: f64::from(u8::from(is_mended)),
                }
            }));
        }
    }
    Ok(episodes)
}
