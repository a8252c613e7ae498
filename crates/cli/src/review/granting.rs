//! The step in which the person shapes a grant on a terminal, and sees what it will allow.

use crate::error::Result;
use crate::terminal::Terminal;
use permit_display::{Details, GrantArgument, grant_arguments};
use permit_kernel::{Ceiling, Grant, Pane};

/// The grant that is offered on a pane, with the person's changes.
pub struct Draft<'a> {
    pane: &'a Pane,
    arguments: Vec<GrantArgument>,
    pub grant: Grant,
}

impl<'a> Draft<'a> {
    pub fn of(pane: &'a Pane, details: &Details) -> Option<Self> {
        Some(Self { pane, arguments: grant_arguments(pane, details), grant: pane.default_grant()? })
    }

    pub fn has_arguments(&self) -> bool {
        !self.arguments.is_empty()
    }

    pub fn has_amounts(&self) -> bool {
        self.arguments.iter().any(|it| it.amount.is_some())
    }

    /// Frees an argument, or makes a free one exact.
    pub fn ask_free(&mut self, terminal: &mut Terminal) -> Result {
        let all = Vec::from_iter(&self.arguments);
        let Some(picked) = pick(terminal, "Free which argument, or make which exact?", &all)?
        else {
            return Ok(());
        };
        let (argument, mut free) = (picked.argument.clone(), self.grant.free.clone());
        self.grant.ceilings.retain(|ceiling| ceiling.argument != argument);
        if !free.remove(&argument) {
            free.insert(argument);
        }
        self.take_free(self.pane.grant_with_free(free));
        Ok(())
    }

    pub fn ask_ceiling(&mut self, terminal: &mut Terminal) -> Result {
        let amounts = Vec::from_iter(self.arguments.iter().filter(|it| it.amount.is_some()));
        let picked = match amounts.as_slice() {
            [only] => Some(*only),
            several => pick(terminal, "A ceiling for which argument?", several)?,
        };
        let Some(GrantArgument { argument, name, .. }) = picked else { return Ok(()) };
        let Some(most) = ask_number(terminal, &format!("The most that {name} may be:"), 0)? else {
            return Ok(());
        };
        let (argument, mut free) = (argument.clone(), self.grant.free.clone());
        free.remove(&argument);
        self.take_free(self.pane.grant_with_free(free));
        self.grant.ceilings.retain(|ceiling| ceiling.argument != argument);
        self.grant.ceilings.push(Ceiling { argument, most });
        Ok(())
    }

    pub fn ask_uses(&mut self, terminal: &mut Terminal) -> Result {
        let uses = ask_number(terminal, "How many calls a day?", 1)?;
        self.grant.per_day = uses.unwrap_or(self.grant.per_day);
        Ok(())
    }

    /// The servers follow from what is free.
    fn take_free(&mut self, other: Option<Grant>) {
        if let Some(Grant { free, servers, .. }) = other {
            (self.grant.free, self.grant.servers) = (free, servers);
        }
    }
}

/// By its number or its name.
fn pick<'a>(
    terminal: &mut Terminal,
    question: &str,
    arguments: &[&'a GrantArgument],
) -> Result<Option<&'a GrantArgument>> {
    for (nth, argument) in arguments.iter().enumerate() {
        terminal.show(&format!("  {} {}", nth + 1, argument.name))?;
    }
    let typed = terminal.ask(question)?.unwrap_or_default();
    let is_meant = |(nth, it): &(usize, &&GrantArgument)| {
        typed == (nth + 1).to_string() || it.argument.to_string().eq_ignore_ascii_case(&typed)
    };
    let picked = arguments.iter().enumerate().find(is_meant).map(|(_, argument)| *argument);
    if picked.is_none() {
        terminal.show("That is none of them, so nothing is changed.")?;
    }
    Ok(picked)
}

fn ask_number<Number>(
    terminal: &mut Terminal,
    question: &str,
    least: Number,
) -> Result<Option<Number>>
where
    Number: std::str::FromStr + std::fmt::Display + PartialOrd,
{
    let number =
        terminal.ask(question)?.unwrap_or_default().parse().ok().filter(|number| *number >= least);
    if number.is_none() {
        terminal
            .show(&format!("It takes a whole number from {least} up, so nothing is changed."))?;
    }
    Ok(number)
}
