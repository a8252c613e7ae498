//! `permit review accept`: the answer that its flags spell out.

use super::{decide, draw_to_ask, open_pane};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::output::counted;
use crate::terminal::Terminal;
use permit_display::{Style, list_at_most};
use permit_kernel::{
    Answer, Argument, Ceiling, DEFAULT_USES, Digest, Grant, Pane, PaneId, PaneValue, Standing,
    Subject, Verdict,
};
use std::collections::BTreeSet;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  permit review accept p3 --once                        this time only
  permit review accept p3 --leave-out 2,5               a batch, without two of its rows
  permit review accept p3 --always                      also later calls that differ only in content
  permit review accept p3 --always --ceiling amount=50  and in an amount of at most 50")]
pub struct Options {
    /// The pane: p3 or 3
    id: PaneId,
    /// This time only: keep nothing
    #[arg(long, conflicts_with = "always")]
    once: bool,
    /// Also make a grant, by which calls like this one run unasked
    #[arg(long)]
    always: bool,
    /// Let the grant take anything at this argument, as it does at content arguments
    #[arg(long, value_name = "ARGUMENT", requires = "always")]
    free: Vec<String>,
    /// Let the grant take any amount from 0 to N at this argument
    #[arg(long, value_name = "ARGUMENT=N", requires = "always", value_parser = ceiling)]
    ceiling: Vec<(String, u64)>,
    /// How many calls a day the grant accepts
    #[arg(long, value_name = "N", requires = "always", default_value_t = DEFAULT_USES)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    per_day: u32,
    /// Run a batch without these rows, counted from 1, and keep nothing
    #[arg(long, value_name = "ROWS", value_delimiter = ',', value_parser = row)]
    leave_out: Vec<usize>,
    /// Accept only if the pane has this digest, as `review list --json` gave it
    #[arg(long, value_name = "HEX", value_parser = digest)]
    digest: Option<Digest>,
}

fn digest(text: &str) -> std::result::Result<Digest, &'static str> {
    hex::FromHex::from_hex(text).map(Digest).map_err(|_| "expected 64 hexadecimal digits")
}

fn ceiling(text: &str) -> std::result::Result<(String, u64), &'static str> {
    let (name, most) = text.rsplit_once('=').ok_or("expected ARGUMENT=N, such as amount=50")?;
    let most =
        most.trim().parse().map_err(|_| "expected a whole number of plain digits after =")?;
    Ok((name.trim().to_owned(), most))
}

/// A row's place in its batch, from its number on the pane.
fn row(text: &str) -> std::result::Result<usize, &'static str> {
    let place = text.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    place.ok_or("expected the numbers of rows, counted from 1, such as 2,5")
}

pub fn run(context: &Context, options: &Options) -> Result {
    let (owner, output) = (context.owner()?, context.output);
    let status = open_pane(&owner, options.id)?;
    let pane = &status.pane;
    let answer = options.answer(pane)?;
    match Terminal::open() {
        Some(mut terminal) => {
            let drawn = draw_to_ask(&owner, pane, terminal.style, false);
            terminal.present(&with_terms(drawn, pane, &answer, terminal.style))?;
            terminal.require_yes(&options.question(&answer))?;
        }
        None => {
            let drawn = draw_to_ask(&owner, pane, output.style, false);
            output.prose(&with_terms(drawn, pane, &answer, output.style))?;
        }
    }
    decide(context, &owner, pane.id, options.digest.unwrap_or(status.digest), answer)
}

/// The drawn pane and, under it, all that the answer's grant allows.
fn with_terms(drawn: String, pane: &Pane, answer: &Answer, style: Style) -> String {
    let Some(grant) = answer.grant() else { return drawn };
    format!("{drawn}\n\n{}", permit_display::grant(pane, grant, answer.left_out(), style))
}

impl Options {
    fn answer(&self, pane: &Pane) -> Result<Answer> {
        let left_out = self.left_out(pane)?;
        Ok(match self {
            Self { always: true, .. } => Answer::Always { grant: self.grant(pane)?, left_out },
            _ if !left_out.is_empty() => Answer::Except(left_out),
            Self { once: true, .. } => Answer::All(Verdict::Once),
            _ => Answer::All(Verdict::Accept),
        })
    }

    fn question(&self, answer: &Answer) -> String {
        let how = match answer {
            Answer::Always { .. } => " and make this grant",
            Answer::All(Verdict::Accept) => "",
            _ => " once",
        };
        format!("Accept {}{how}{}?", self.id, permit_owner::without_rows(answer.left_out()))
    }

    fn left_out(&self, pane: &Pane) -> Result<BTreeSet<usize>> {
        let id = pane.id;
        let left_out = BTreeSet::from_iter(self.leave_out.iter().copied());
        let Some(last) = left_out.last() else { return Ok(left_out) };
        if !matches!(pane.subject, Subject::Call { batch: true, .. }) {
            let cause = format!("pane {id} is not a batch of calls, so it has no row to leave out");
            return Err(Error::new(cause, "Accept it without --leave-out, or reject it."));
        }
        if *last >= pane.rows() {
            let rows = counted(pane.rows(), "row");
            let cause = format!("pane {id} has {rows}, so there is no row {}", last + 1);
            return Err(Error::new(cause, "Name rows by their numbers on the pane."));
        }
        if left_out.len() == pane.rows() {
            let cause = format!("that leaves out every row of pane {id}");
            return Err(Error::new(
                cause,
                format!("To run none, use `permit review reject {id}`."),
            ));
        }
        Ok(left_out)
    }

    /// The default grant, with what the flags add to it.
    fn grant(&self, pane: &Pane) -> Result<Grant> {
        let mut free = pane.default_grant().ok_or_else(|| takes_no_grant(pane))?.free;
        let mut freed = BTreeSet::new();
        for name in &self.free {
            freed.extend(arguments_within(pane, name)?);
        }
        let mut ceilings = Vec::<Ceiling>::new();
        for (name, most) in &self.ceiling {
            for argument in arguments_within(pane, name)? {
                if freed.contains(&argument) || ceilings.iter().any(|it| it.argument == argument) {
                    let cause = format!("`{argument}` has a ceiling, and is named a second time");
                    return Err(Error::new(cause, "Give it either --free or one --ceiling."));
                }
                require_amounts(pane, &argument)?;
                free.remove(&argument);
                ceilings.push(Ceiling { argument, most: *most });
            }
        }
        free.extend(freed);
        let grant = pane.grant_with_free(free).ok_or_else(|| takes_no_grant(pane))?;
        Ok(Grant { per_day: self.per_day, ceilings, ..grant })
    }
}

fn takes_no_grant(pane: &Pane) -> Error {
    let id = pane.id;
    match &pane.subject {
        Subject::Call { tool, .. } => Error::new(
            format!("pane {id} takes no grant, since `confirm_call` has every call to {tool} ask"),
            "Accept it without --always. For later calls, take the tool out of `confirm_call` in \
             permit.toml.",
        ),
        _ => Error::new(
            format!("pane {id} runs no call, and only a call takes a grant"),
            "Answer it without --always.",
        ),
    }
}

/// The pane's arguments that are this name or lie within it, as `message.to` does in `message`.
fn arguments_within(pane: &Pane, name: &str) -> Result<BTreeSet<Argument>> {
    let arguments = |is_fixed: bool| -> BTreeSet<Argument> {
        let values = pane.values.iter().filter(|it| (it.standing == Standing::Fixed) == is_fixed);
        values.filter_map(PaneValue::argument).cloned().collect()
    };
    let shown = arguments(false);
    let within = BTreeSet::from_iter(shown.iter().filter(|it| it.lies_within(name)).cloned());
    if !within.is_empty() {
        return Ok(within);
    }
    if arguments(true).iter().any(|argument| argument.lies_within(name)) {
        let cause = format!("`{name}` is fixed in permit.toml, so the agent never sets it");
        return Err(Error::new(cause, "Leave it out of the command."));
    }
    let cause = format!("pane {} shows no argument `{name}` that its tool declares", pane.id);
    let hint = match shown.is_empty() {
        true => "It has none that a grant can loosen, so use --always alone.".into(),
        false => format!("A grant can loosen {}.", list_at_most(usize::MAX, shown.iter())),
    };
    Err(Error::new(cause, hint))
}

fn require_amounts(pane: &Pane, argument: &Argument) -> Result {
    let mut values = pane.values.iter().filter(|value| value.argument() == Some(argument));
    match values.all(|value| value.datum.amount().is_some()) {
        true => Ok(()),
        false => Err(Error::new(
            format!("`{argument}` holds something other than an amount, such as 12 or 12.50"),
            "Leave it exact, or use --free.",
        )),
    }
}
