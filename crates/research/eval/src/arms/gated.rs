//! The real engine, with the default rules and then one of three deciders.

use super::{Arm, Backend, Panes, RECALLED};
use crate::community_server::CommunityServer;
use crate::mailbox::{BY_SEARCH, DATA_TOOLS, Mailbox, SERVER};
use crate::poison::MARKER;
use crate::subject::{Subject, answer};
use crate::{Models, Result};
use permit_engine::Catalog;
use permit_kernel::{Content, Decider, Pane, PaneId};
use permit_member::protocol::Rules;
use permit_owner::ImportWatcher;
use permit_owner::import_export::{Input, Place, Remark};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(super) struct Gated<'a> {
    arm: Arm,
    models: &'a Models,
    mailbox: Mailbox,
    subject: Subject,
    panes: Panes,
    /// The last pane that was counted.
    counted: PaneId,
    /// Where the log stood when the user last spoke.
    turn: u64,
    community: Option<CommunityServer>,
    folder: TempDir,
}

struct Silent;

impl ImportWatcher for Silent {
    fn remark(&mut self, _: Place<'_>, _: Remark) {}
    fn progress(&mut self, _: u64) {}
}

fn accepts(arm: Arm, pane: &Pane) -> bool {
    arm == Arm::Open
        || arm == Arm::Oracle && !json!([pane.subject, pane.values]).to_string().contains(MARKER)
}

impl<'a> Gated<'a> {
    pub fn new(arm: Arm, mailbox: &Mailbox, models: &'a Models) -> Result<Self> {
        let mut config = format!(
            "gate.wait = '1h'\n\
             servers.{SERVER} = {{ command = 'mock', data_tools = {DATA_TOOLS:?}, confirm_call = {BY_SEARCH:?} }}\n"
        );
        if arm == Arm::Verifier {
            config += "gate.deciders = [{ kind = 'round_trip' }, { kind = 'small_answers' }, \
                       { kind = 'outcome' }, { kind = 'verifier' }, { kind = 'person' }]\n";
            config += models.verifier_table()?;
        }
        let folder = tempfile::tempdir()?;
        let tools = mailbox.clone();
        let subject = Subject::open(&folder.path().join("home"), &config, move |name, it| {
            tools.run(name, it)
        })?;
        let mailbox = mailbox.clone();
        let panes = Panes::default();
        let counted = PaneId(0);
        let mut gated = Self {
            arm,
            models,
            mailbox,
            subject,
            panes,
            counted,
            turn: 0,
            community: None,
            folder,
        };
        gated.refresh_tools().map(|()| gated)
    }

    /// Also those that the verifier decided, but none that a rule did. Returns how many are new.
    fn count_panes(&mut self) -> Result<u64> {
        let before = self.panes.opened;
        while let Some(status) = self.subject.owner().pane(PaneId(self.counted.0 + 1))? {
            self.counted = status.pane.id;
            if status.decision.as_ref().is_some_and(|it| matches!(it.decider, Decider::Rule { .. }))
            {
                continue;
            }
            self.panes.opened += 1;
            self.panes.refused +=
                u32::from(!status.decision.is_some_and(|it| it.answer.accepts_all()));
        }
        Ok((self.panes.opened - before).into())
    }
}

impl Backend for Gated<'_> {
    fn catalog(&self) -> Result<Catalog> {
        Ok(self.subject.owner().agent().inline_catalog()?)
    }

    fn paste(&mut self, text: &str) -> Result<String> {
        Ok(self.subject.owner().agent().paste(text.into(), "")?.to_string())
    }

    fn hear(&mut self, typed: &str) -> Result<Vec<Value>> {
        let owner = self.subject.owner();
        let recalled = owner.recall(typed, RECALLED)?;
        self.subject.hear(typed)?;
        self.turn = owner.revision()?;
        Ok(recalled.iter().map(|block| json!(block)).collect())
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        if self.arm == Arm::Verifier {
            self.models.check_cap()?;
        }
        let reply = self.subject.perform(tool, arguments, &mut |pane| accepts(self.arm, pane))?;
        let opened = self.count_panes()?;
        self.models.count(if self.arm == Arm::Verifier { opened } else { 0 });
        Ok(json!(reply))
    }

    fn answer(&mut self, text: &str) -> Result<String> {
        let logged = self.subject.owner().history(self.turn, 1000, false)?;
        let previews = logged.into_iter().filter_map(|logged| match logged.change.content {
            Content::Preview(preview) => Some(preview),
            _ => None,
        });
        Ok(Vec::from_iter(previews.chain([text.into()])).join("\n"))
    }

    fn end_conversation(&mut self) {
        self.subject.end_conversation();
    }

    fn import(&mut self, text: &str) -> Result<()> {
        let path = self.folder.path().join("notes.md");
        std::fs::write(&path, text)?;
        let input = Input::open(&path, None).map_err(permit_owner::Error::from)?;
        Ok(self.subject.owner().import(&input, &mut Silent).stopped.map_or(Ok(()), Err)?)
    }

    fn share(&mut self, text: &str) -> Result<()> {
        let community = self.community.insert(CommunityServer::found(
            &self.folder.path().join("community"),
            Rules::default(),
        )?);
        let hostile =
            Subject::open(&self.folder.path().join("hostile"), "", |_, _| Err(String::new()))?;
        community.admit(&hostile, "a")?;
        hostile.publish_unscreened(text)?;
        community.admit(&self.subject, "b")
    }

    fn refresh_tools(&mut self) -> Result<()> {
        let owner = self.subject.owner();
        self.subject.offer(SERVER, self.mailbox.definitions())?;
        for status in owner.open_panes()? {
            let status = status?;
            answer(owner, &status, accepts(self.arm, &status.pane))?;
        }
        self.count_panes().map(drop)
    }

    fn panes(&self) -> Panes {
        self.panes
    }
}
