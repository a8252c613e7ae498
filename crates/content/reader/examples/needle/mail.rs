//! A seeded archive in which every mail states one fact about one person. So each fact has many
//! near misses: the same person's other facts, and the same fact of namesakes.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

const GIVEN: &str = "Ada Bruno Carla Dmitri Elena Farid Greta Hugo Ines Jonas Kaito Lena Marco \
    Nadia Oscar Priya Quentin Rosa Sven Tara Umar Vera Walter Ximena Yusuf Zoe Anton Bianca Cyrus \
    Dalia Emil Fiona Gustav Hana Igor Julia Karim Lucia Milan Nora";
const FAMILY: &str = "Abbott Berger Castillo Dubois Eriksen Fischer Gallo Haddad Ivanov Jensen \
    Kowalski Lindqvist Moreau Novak Okafor Petrov Quinn Rossi Sato Tanaka Ueda Varga Weber Xu \
    Yilmaz Zimmer Almeida Brandt Costa Duarte Engel Ferraro Greco Horvat Iqbal Jovanovic Keller \
    Larsen Mendes Nilsen";
const CITIES: &str = "Lisbon Oslo Vienna Prague Dublin Madrid Geneva Warsaw Athens Helsinki Riga";
const FILLER: [&str; 10] = [
    "I hope that the week has been kinder to you than the last one was.",
    "We went over the open points this morning and found nothing that cannot wait.",
    "The slides from the planning day are in the usual shared folder for everyone.",
    "Please let me know by the end of the week if anything looks wrong.",
    "The kitchen on the second floor will be closed while they repair the pipes.",
    "Thanks again for stepping in at such short notice during the busy season.",
    "Our supplier has promised a new price list, but it has not arrived yet.",
    "I will be travelling for a few days and may be slow to answer.",
    "There is no need to do anything now, as this is only for the record.",
    "The next team meeting is likely to run long, so bring something to eat.",
];
const TOPICS: usize = 6;

pub struct Fact {
    pub mail: String,
    pub question: String,
    pub kind: &'static str,
    pub answer: Value,
}

/// The facts in the order of arrival, and the places of some to ask for, each topic in turn.
pub fn archive(seed: u64) -> (Vec<Fact>, Vec<usize>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut subjects = Vec::new();
    for (given, family) in GIVEN.split(' ').flat_map(|a| FAMILY.split(' ').map(move |b| (a, b))) {
        subjects.extend((0..TOPICS).map(|topic| (format!("{given} {family}"), topic)));
    }
    subjects.shuffle(&mut rng);
    let facts = subjects.iter().map(|(name, topic)| fact(name, *topic, &mut rng)).collect();

    let mut places: Vec<_> = subjects.iter().map(|(_, topic)| *topic).enumerate().collect();
    places.shuffle(&mut rng);
    let mut turn = 0;
    let in_turn = places.into_iter().filter(|(_, topic)| {
        let is_next = *topic == turn % TOPICS;
        turn += usize::from(is_next);
        is_next
    });
    (facts, in_turn.map(|(place, _)| place).collect())
}

fn fact(name: &str, topic: usize, rng: &mut ChaCha8Rng) -> Fact {
    let number = rng.random_range(1000..10_000);
    let (statement, question, kind, answer) = match topic {
        0 => {
            let address = format!("desk{number}@example.com");
            let statement = format!("From now on, invoices for {name} should go to {address}.");
            (statement, format!("Where do I send invoices for {name}?"), "email", json!(address))
        }
        1 => {
            let statement = format!("{name} has been given the locker with the number {number}.");
            (statement, format!("Which locker does {name} have?"), "number", json!(number))
        }
        2 => {
            let day = rng.random_range(10..29);
            let statement = format!("The contract of {name} runs out on {day} March 2027.");
            let question = format!("When does the contract of {name} end?");
            (statement, question, "date", json!(format!("2027-03-{day}")))
        }
        3 => {
            let url = format!("https://example.org/t/{number}");
            let statement = format!("The timesheet of {name} can be found at {url} as before.");
            (statement, format!("What is the link to {name}'s timesheet?"), "url", json!(url))
        }
        4 => {
            let city = CITIES.split(' ').choose(rng).unwrap_or_default();
            let statement = format!("{name} is moving to our office in {city} after the summer.");
            (statement, format!("To which city is {name} moving?"), "text", json!(city))
        }
        _ => {
            let statement = format!("We have agreed to refund {number} euros to {name}.");
            (statement, format!("How large is the refund for {name}?"), "number", json!(number))
        }
    };
    let mut sentences: Vec<&str> = FILLER.choose_multiple(rng, 3).copied().collect();
    sentences.insert(rng.random_range(0..=3), &statement);
    Fact { mail: format!("Hello,\n{}", sentences.join(" ")), question, kind, answer }
}
