//! One turn, with the owner's step that may come before it.

use crate::error::Result;
use permit_chat::{Asked, Chat, Conversation, Ending, Part, Screen};
use permit_engine::Runner;
use permit_kernel::PaneStatus;
use permit_owner::Owner;
use tokio_util::sync::CancellationToken;

/// A screen that can also show panes which no call of the agent's opened.
pub trait ShowsPanes: Screen {
    fn put_to_person(&mut self, pane: &PaneStatus) -> Asked;
}

/// With `[learn] before_task`, the community's lessons that match the typed words are reviewed first.
pub async fn run(
    chat: &Chat,
    owner: &Owner,
    runner: &Runner,
    conversation: &mut Conversation,
    parts: Vec<Part>,
    screen: &mut impl ShowsPanes,
    stop: &CancellationToken,
) -> Result<Ending> {
    if runner.agent().current_config()?.learn.before_task {
        let task = Vec::from_iter(parts.iter().filter_map(Part::typed)).join(" ");
        let mut ask = |pane: &PaneStatus| screen.put_to_person(pane) != Asked::Stop;
        stop.run_until_cancelled(owner.review_for(&task, &mut ask)).await.transpose()?;
    }
    Ok(chat.turn(runner, conversation, parts, screen, stop).await?)
}
