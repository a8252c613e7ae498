//! The prompt, and what follows from each line.

use super::editor::Editor;
use super::interrupts::Interrupts;
use super::screen::Screen;
use super::slash::{self, Line};
use crate::error::Result;
use crate::output::counted;
use crate::review::dialogue;
use permit_chat::{Conversation, Ending};
use permit_display::line;
use permit_engine::Runner;
use permit_kernel::PaneId;
use permit_owner::Owner;

pub async fn run(
    chat: &permit_chat::Chat,
    owner: &Owner,
    runner: &Runner,
    mut conversation: Conversation,
    mut screen: Screen<'_>,
    interrupts: &Interrupts,
) -> Result {
    let mut editor = Editor::new(screen.terminal.style, interrupts.wake.clone())?;
    greet(chat, &conversation, &mut screen)?;
    let (mut attached, mut mentioned) = (Vec::new(), Vec::new());
    while !interrupts.is_terminated() {
        screen.catch_up()?;
        mention_open_panes(owner, &mut screen, &mut mentioned)?;
        if screen.terminal.discard_input()? {
            screen.remark("What you typed or pasted before this prompt was dropped.")?;
        }
        screen.terminal.show("")?;
        let Some(parts) = editor.read()? else { break };
        match slash::parse(parts) {
            Ok(Line::Message(mut parts)) => {
                parts.append(&mut attached);
                let stop = interrupts.next();
                screen.begin_turn(stop.clone())?;
                let ending = super::turn::run(
                    chat,
                    owner,
                    runner,
                    &mut conversation,
                    parts,
                    &mut screen,
                    &stop,
                )
                .await;
                screen.end_turn()?;
                match ending {
                    Ok(Ending::Answered) => {}
                    Ok(Ending::Stopped) => screen.remark("Stopped.")?,
                    Ok(Ending::OutOfSteps) => screen.remark(
                        "The agent has used all the steps of a turn (--max-steps). Tell it to go on.",
                    )?,
                    Err(error) => drop(error.report()),
                }
            }
            Ok(Line::Attach(file)) => {
                attached.push(file);
                let files = counted(attached.len(), "file");
                screen.remark(&format!("{files} will go with your next message."))?;
            }
            Ok(Line::Help) => screen.terminal.show(slash::HELP)?,
            Ok(Line::Review) => review(owner, &mut screen, interrupts)?,
            Ok(Line::New) => {
                say_how_to_resume(&conversation, &mut screen)?;
                (conversation, attached) =
                    (Conversation::new(&owner.agent().memos()).bookmarked(), Vec::new());
                screen.remark("This is a new conversation, with the same memory.")?;
            }
            Ok(Line::Quit) => break,
            Err(error) => drop(error.report()),
        }
    }
    say_how_to_resume(&conversation, &mut screen)
}

fn greet(chat: &permit_chat::Chat, conversation: &Conversation, screen: &mut Screen<'_>) -> Result {
    let model = line(chat.model_name());
    screen.remark(&format!("Talking to {model}. /help lists the commands."))?;
    let Some(summary) = conversation.summary() else { return Ok(()) };
    let turns = counted(summary.turns, "turn");
    screen.remark(&format!("Resuming {} after {turns}: {}", summary.id, line(&summary.title)))?;
    screen.prose(&conversation.last_answer().unwrap_or_default())
}

fn say_how_to_resume(conversation: &Conversation, screen: &mut Screen<'_>) -> Result {
    let Some(id) = conversation.summary().map(|summary| summary.id) else { return Ok(()) };
    screen.remark(&format!("`permit chat --resume {id}` goes back to this conversation."))
}

/// Each one once.
fn mention_open_panes(
    owner: &Owner,
    screen: &mut Screen<'_>,
    mentioned: &mut Vec<PaneId>,
) -> Result {
    owner.upkeep()?;
    let open = owner.snapshot()?.open_panes;
    if open.iter().any(|id| !mentioned.contains(id)) {
        screen.remark(&format!("{} open: /review answers.", counted(open.len(), "pane")))?;
    }
    *mentioned = open;
    Ok(())
}

fn review(owner: &Owner, screen: &mut Screen<'_>, interrupts: &Interrupts) -> Result {
    let mut panes = owner.open_panes()?.peekable();
    if panes.peek().is_none() {
        return screen.remark(crate::review::NONE_OPEN);
    }
    screen.terminal.stop = interrupts.next();
    for pane in panes {
        let ending = dialogue::ask(owner, &mut screen.terminal, &pane?, &mut || Ok(false))?;
        if matches!(ending, dialogue::Ending::Quit) {
            break;
        }
    }
    Ok(())
}
