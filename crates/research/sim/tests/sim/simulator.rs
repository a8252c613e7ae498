use crate::*;
use permit_sim::report::{Agreement, Report};
use permit_sim::{Method, Workload};

#[test]
fn a_seed_gives_one_result_on_any_number_of_threads() {
    let study = Study::paper(50_000, 20);
    let results = |threads, seed| {
        on_threads(threads, seed, |runner| {
            let blast =
                [Method::Plain, Method::Importance].map(|it| study.blast(runner, 32, it).unwrap());
            (blast, study.effort(runner, Workload::default(), false).unwrap())
        })
    };
    assert_eq!(results(1, 7), results(5, 7));
    assert_ne!(results(1, 7), results(1, 8));
}

#[test]
fn plain_counts_agree_with_the_solver() {
    let rules = Rules { quorum: 4, seats: 7, accept_bar: 4, ..geometry() };
    for strategy in Strategy::POISONING {
        let game = Game::new(&rules, Rates::default().catching(0.5), strategy, 10);
        let sample = on_threads(2, 1, |runner| game.sample(runner, 20_000, Method::Plain)).unwrap();
        assert!(sample.hits > 100, "{strategy:?}");
        assert!(sample.chance.is_near(game.solve().unwrap().chance, 2.0), "{strategy:?}");
    }
}

#[test]
fn importance_sampling_finds_what_counting_cannot() {
    let game = game(Strategy::Blast, 20);
    let sample =
        |method| on_threads(2, 1, |runner| game.sample(runner, 50_000, method)).unwrap().chance;
    let (exact, rare) = (game.solve().unwrap().chance, sample(Method::Importance));
    assert_eq!(sample(Method::Plain).value, 0.0);
    assert!(rare.is_near(exact, 2.0) && rare.high < 1.2 * exact, "{rare:?}");
}

#[test]
fn dropped_rejections_and_shared_errors_each_pass_the_bound() {
    let bound = Figures::of(&geometry(), Rates::default()).unwrap().poison_bound;
    let deaf = Game { drops_rejections: true, ..game(Strategy::Blast, 64) };
    let alike = Game { correlation: 0.3, ..game(Strategy::Bank, 64) };
    assert!(deaf.solve().unwrap().chance > 0.99);
    assert!(alike.solve().unwrap().chance > 10.0 * bound);
}

#[test]
fn the_report_stands_alone_and_owns_up_to_what_differs() {
    let report = on_threads(2, 1, |runner| Report::of_the_paper(runner, 500, 8, 300)).unwrap();
    let verdict =
        |quantity| report.claims.iter().find(|it| it.paper == quantity).unwrap().agreement;
    assert_eq!(verdict("8.96e-3"), Agreement::Agrees);
    assert_ne!(verdict("58"), Agreement::Agrees);
    let files = report.files();
    let (name, page) = &files[0];
    assert_eq!(name, "report.html");
    assert!(page.matches("<svg").count() >= 8);
    for unwanted in ["NaN", "<script", "src=", "<link"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
    assert!(files[1..].iter().all(|(_, csv)| csv.lines().count() > 1 && !csv.contains("null")));
}
