//! Measures a community's server on PostgreSQL, and a newcomer. `docs/benchmarks.md` gives the method.

use clap::Parser;
use permit_base::now_ms;
use permit_bench::http::Connection;
use permit_bench::{Result, Server, permit};
use permit_kernel::Datum;
use permit_member::protocol::{Class, Rules, Verdict};
use permit_member::{
    Act, Chain, Charter, Digest, Entry, Grant, Judge, Key, Name, Pass, Secret, Verified,
};
use permit_sequencer::{Issuer, Sequencer};
use postgres::{Client, NoTls};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

/// An item is submitted, and then judged this often.
const VERDICTS: usize = 40;
const HOUR: Duration = Duration::from_hours(1);

#[derive(Parser)]
struct Options {
    /// The URL of an empty PostgreSQL database
    database: String,
    #[arg(long, default_value_t = 1000)]
    identities: usize,
    /// How many verdicts are timed, each in a request of its own
    #[arg(long, default_value_t = 100_000)]
    verdicts: usize,
    /// How many requests are under way at once
    #[arg(long, default_value_t = 50)]
    connections: usize,
    /// The size of the log that the newcomer meets
    #[arg(long, default_value_t = 1_000_000)]
    entries: u64,
}

#[derive(Clone)]
struct Request {
    pass: String,
    body: Vec<u8>,
}

/// Members who take turns to publish an item and to judge it.
struct Crowd {
    community: Key,
    members: Vec<(Secret, Chain)>,
    turn: usize,
    items: usize,
    verdicts: usize,
}

impl Crowd {
    /// The entry, and the number of its author.
    fn sign(&mut self, act: Act, text: Option<Datum>) -> Result<(usize, Verified)> {
        self.turn = (self.turn + 1) % self.members.len();
        let (secret, chain) = self.members.get_mut(self.turn).ok_or("no members")?;
        let entry = Entry::sign(secret, self.community, *chain, act, text);
        *chain = entry.next();
        Ok((self.turn, entry))
    }

    /// Those that the next `verdicts` need.
    fn submissions(&mut self, verdicts: usize) -> Result<Vec<(usize, Verified)>> {
        let first = self.items;
        self.items = first.max((self.verdicts + verdicts).div_ceil(VERDICTS));
        let numbers = first..self.items;
        let submit = |text| {
            let item = Digest::of_item(&text);
            let tool = Digest::of_reading();
            self.sign(Act::Submit { item, tool, class: Class::Agent }, Some(text))
        };
        numbers.map(item).map(submit).collect()
    }

    /// One item in twenty is disputed, and then vindicated.
    fn verdict(&mut self) -> Result<(usize, Verified)> {
        let is_against = self.verdicts % (20 * VERDICTS) == 3;
        let verdict = if is_against { Verdict::Reject } else { Verdict::Accept };
        let item = Digest::of_item(&item(self.verdicts / VERDICTS));
        let tool = Digest::of_reading();
        self.verdicts += 1;
        self.sign(Act::Verdict { item, tool, verdict, judge: Judge::Person }, None)
    }

    /// Appends a batch of about `count` entries, past the server.
    fn fill(&mut self, sequencer: &mut Sequencer, count: usize) -> Result<()> {
        let mut entries = self.submissions(count)?;
        entries.extend((0..count).map(|_| self.verdict()).collect::<Result<Vec<_>>>()?);
        append(sequencer, &entries)
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let folder = tempfile::tempdir()?;
    let home = folder.path().join("operator");
    let newcomer = folder.path().join("newcomer");
    let rules = Rules { submissions: u32::MAX, overturns: u32::MAX, ..Rules::default() };
    let issuer =
        Issuer::found(&home, Charter { rules, epoch_ms: 1000 }, Some(options.database.clone()))?;
    let mut sequencer = Sequencer::new(&issuer)?;
    let mut crowd = gather(&mut sequencer, options.identities)?;
    append(&mut sequencer, &crowd.submissions(options.verdicts)?)?;
    let mut shares = vec![Vec::new(); options.connections];
    for _ in 0..options.verdicts {
        let ((author, entry), mut body) = (crowd.verdict()?, Vec::new());
        entry.write(&mut body);
        let (secret, _) = crowd.members.get(author).ok_or("no such member")?;
        let share = shares.get_mut(author % options.connections.max(1)).ok_or("no connections")?;
        share.push(Request { pass: Pass::sign(secret, crowd.community, now_ms()), body });
    }

    let server = Server::start(&home, &["community", "serve"])?;
    let bare = bare_inserts(&options.database, &shares)?;
    let open = || Connection::open(&server.address, "/v1/entries");
    let signed = per_second(&shares, open, |connection, Request { pass, body }| match &connection
        .post_as(pass, body)?[..]
    {
        b"{\"logged\":1}" => Ok(()),
        _ => Err("a verdict was not logged".into()),
    })?;
    while sequencer.current()?.size() < options.entries {
        let missing = options.entries - sequencer.replica().size();
        crowd.fill(&mut sequencer, missing.min(10_000) as usize)?;
    }
    let url = format!("http://{}", server.address);
    let invitation = issuer.invite(grant(0)?, HOUR)?;
    let joining = seconds(&newcomer, &["community", "join", &url, &invitation.to_string()])?;
    crowd.fill(&mut sequencer, 1000)?;
    let syncs = [(); 2].map(|()| seconds(&newcomer, &["community", "sync"]));
    let [later, idle] = syncs;

    let size = options.entries;
    let mut out = std::io::stdout().lock();
    writeln!(out, "| Work | Result |\n|---|---|")?;
    writeln!(out, "| signed, durable verdicts a second | {signed:.0} |")?;
    writeln!(out, "| bare inserts a second | {bare:.0} |")?;
    writeln!(out, "| the first, as a share of the second | {:.2} |", signed / bare)?;
    writeln!(out, "| a newcomer joins, and follows {size} entries (s) | {joining:.1} |")?;
    writeln!(out, "| a later sync, of 1,000 verdicts (s) | {:.2} |", later?)?;
    Ok(writeln!(out, "| a sync with no new verdict (s) | {:.2} |", idle?)?)
}

fn item(number: usize) -> Datum {
    Datum::string(format!(
        "For fault {number}, restart the modem and then check cable {}.",
        number % 97
    ))
}

fn grant(number: usize) -> Result<Grant> {
    let pool = Name::new(&format!("pool {}", number % 4)).ok_or("too long a name")?;
    Ok(Grant { weight: 1, pool, name: Name::default() })
}

fn gather(sequencer: &mut Sequencer, count: usize) -> Result<Crowd> {
    let newcomers = (0..count).map(|number| Ok((Secret::generate()?, grant(number)?)));
    let newcomers = newcomers.collect::<Result<Vec<_>>>()?;
    sequencer.append(now_ms(), |log| {
        newcomers
            .iter()
            .try_for_each(|(it, grant)| log.admit(it.key(), Digest(it.key().0), grant.clone()))
    })?;
    let members = newcomers.into_iter().map(|(secret, _)| (secret, Chain::default())).collect();
    Ok(Crowd {
        community: sequencer.replica().community(),
        members,
        turn: 0,
        items: 0,
        verdicts: 0,
    })
}

fn append(sequencer: &mut Sequencer, entries: &[(usize, Verified)]) -> Result<()> {
    Ok(sequencer.append(now_ms(), |log| {
        entries.iter().try_for_each(|(_, entry)| log.take(entry).map(drop))
    })?)
}

/// The same bytes over as many connections, each row in a durable transaction of its own.
fn bare_inserts(url: &str, shares: &[Vec<Request>]) -> Result<f64> {
    Client::connect(url, NoTls)?
        .batch_execute("CREATE TABLE bare (id BIGSERIAL PRIMARY KEY, record BYTEA)")?;
    let open = || {
        let mut client = Client::connect(url, NoTls)?;
        client.batch_execute("SET synchronous_commit = on")?;
        Ok((client.prepare("INSERT INTO bare (record) VALUES ($1)")?, client))
    };
    per_second(shares, open, |(insert, client), Request { body, .. }| {
        Ok(client.execute(&*insert, &[&body]).map(drop)?)
    })
}

fn per_second<C: Send>(
    shares: &[Vec<Request>],
    open: impl Fn() -> Result<C>,
    send: fn(&mut C, &Request) -> Result<()>,
) -> Result<f64> {
    let mut connections = shares.iter().map(|_| open()).collect::<Result<Vec<_>>>()?;
    let start = Instant::now();
    std::thread::scope(|scope| {
        let senders =
            Vec::from_iter(connections.iter_mut().zip(shares).map(|(connection, share)| {
                scope.spawn(move || share.iter().try_for_each(|request| send(connection, request)))
            }));
        senders.into_iter().try_for_each(|sender| sender.join().map_err(|_| "a sender failed")?)
    })?;
    Ok(shares.iter().map(Vec::len).sum::<usize>() as f64 / start.elapsed().as_secs_f64())
}

/// Only a member that has verified the whole log has authority, so no figure times a failure.
fn seconds(home: &Path, words: &[&str]) -> Result<f64> {
    let start = Instant::now();
    let ran = permit(home, words)?.output()?;
    let seconds = start.elapsed().as_secs_f64();
    let status = permit(home, &["community", "status", "--json"])?.output()?.stdout;
    match ran.status.success() && String::from_utf8(status)?.contains("\"authority\":true") {
        true => Ok(seconds),
        false => Err(String::from_utf8_lossy(&ran.stderr).into()),
    }
}
