//! `permit embeddings`: the optional model that lets a search go by meaning.

use crate::context::{Context, block_on};
use crate::error::{Error, Result};
use crate::init::Draft;
use crate::output::{counted, inert_path};
use crate::progress;
use clap::Subcommand;
use permit_embed::hub::{DEFAULT, Hub};
use permit_owner::{Owner, check_owner};
use serde_json::json;

#[derive(Subcommand)]
pub enum Embeddings {
    /// Fetch all-MiniLM-L6-v2 (91 MB) from the Hugging Face hub, and switch it on
    ///
    /// It runs on this machine, and no text leaves it. The files are checked against pinned digests.
    Download,
    /// Embed every block that has no vector yet, such as those of a large import
    Update,
}

pub fn run(context: &Context, command: Embeddings) -> Result {
    let is_new = matches!(command, Embeddings::Download) && download(context)?;
    let owner = context.owner()?;
    let Some(folder) = &owner.config().memory.embedding_model else {
        return Err(Error::new(
            "this home has no embedding model",
            "Run `permit embeddings download`, or name a folder as `embedding_model` in permit.toml.",
        ));
    };
    let folder = owner.home().root().join(folder);
    // The untrusted tier may be vast, and searches work through its newest blocks by themselves.
    let embedded = progress::during("Embedding", |progress| match command {
        Embeddings::Download => owner.embed_readable(progress),
        Embeddings::Update => owner.embed_all(progress),
    })?;
    let restart = if is_new { "\nRunning permit processes use it once restarted." } else { "" };
    let as_text = || {
        format!("Embedded {} with {}.{restart}", counted(embedded, "block"), inert_path(&folder))
    };
    context
        .output
        .result(|| json!({ "model": folder.to_string_lossy(), "embedded": embedded }), as_text)
}

/// Does with a progress bar what the next search would do in silence.
pub fn catch_up(owner: &Owner) -> Result {
    if owner.config().memory.embedding_model.is_some() {
        progress::during("Embedding", |progress| owner.embed_readable(progress))?;
    }
    Ok(())
}

/// Says whether the settings changed.
fn download(context: &Context) -> Result<bool> {
    let home = check_owner(context.owner()?.home())?.clone();
    let (hub, folder) =
        (Hub::new(|name| std::env::var(name).ok()), format!("models/{}", DEFAULT.name));
    progress::during("Downloading", |progress| {
        let path = home.root().join(&folder);
        let fetched = hub.download(&DEFAULT, &path, progress);
        block_on(async { Ok(fetched.await?) })
    })?;
    let mut draft = Draft::open(&home.config_path())?;
    draft.set_embedding_model(&folder)?;
    draft.save()
}
