//! Performs the kernel's effects: it commits changes, and runs the reader, the deciders and the
//! tools. Every surface goes through it, and it holds no rule.
//!
//! [`Memory`] is the owner's side and [`Engine`] the agent's.

pub mod admin;
mod beacon;
pub mod calibration;
mod catalog;
mod client;
pub mod community;
mod config;
pub mod content;
mod conversation;
mod days;
mod deciders;
mod engine;
mod error;
mod home;
pub mod learn;
mod memory;
mod reading;
mod removal;
mod report;
mod running;
mod team;
pub mod tidy;
mod validator;
mod verbatim;
mod verifier;

/// What [`Memory::lineage`], [`Memory::revoke`] and [`Memory::erase`] take and give.
pub mod lineage {
    pub use crate::removal::{Item, Offer, Report, Section};
    pub use permit_store::erasure::{BEYOND_REACH, EraseOptions, Erased, Erasure, Reason};
    pub use permit_store::lineage::*;
}

/// Where the reader model's programs run.
pub mod sandbox {
    pub use permit_reader::model::sandbox::{serve_if_asked, use_executable};
}

pub use beacon::AddressFile;
pub use catalog::{AgentTool, Catalog, agent_name};
pub use client::{Begun, Client, ClientTools, Dispatch, Handover, is_memory_tool};
pub use config::{
    CommunityOptions, Config, DeciderConfig, Endpoint, Gate, Judge, LearnOptions, MemoryOptions,
    Models, PROJECT, Proxy, Server, StoreOptions, TeamOptions, UserMessages,
};
pub use conversation::Conversation;
pub use engine::{Engine, Progress, Ticket};
pub use error::{Error, Result};
pub use home::Home;
pub use memory::{
    Affected, AutoApprovals, Awaited, Correction, ExportCounts, HistoryItem, ImportWatcher,
    Imported, Memory, Overview, Pulse, Selection, ServerOverview,
};
pub use permit_import_export as exchange;
pub use permit_store::{BlockGroup, ImportPage, ImportSummary, Logged, Paged};
pub use report::report;
pub use running::Tools;
pub use team::{Account, LINK_LIFE, Login, Secret, Team};
