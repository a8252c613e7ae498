//! Fetches a model from the Hugging Face hub, or from its cache. Only bytes with the pinned digest
//! are kept, so neither need be trusted.

use crate::{CASING, Error, POOLING, Result, SHAPE, VOCABULARY, WEIGHTS};
use permit_base::crypto::sha256;
use permit_base::files::{create_private_folder, folder_of, write_private};
use std::path::{Path, PathBuf};
use std::time::Duration;

const ENDPOINT: &str = "https://huggingface.co";
const TIMEOUT: Duration = Duration::from_secs(30);

/// One revision of a model.
pub struct Release {
    pub owner: &'static str,
    pub name: &'static str,
    pub revision: &'static str,
    pub files: &'static [Pinned],
}

/// One file of a release, with the size and the digest that it must have.
pub struct Pinned {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

/// Apache-2.0, by the Sentence Transformers project.
#[rustfmt::skip]
pub const DEFAULT: Release = Release {
    owner: "sentence-transformers",
    name: "all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[
        pin(SHAPE, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        pin(CASING, 350, "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b"),
        pin(POOLING, 190, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
        pin(VOCABULARY, 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"),
        pin(WEIGHTS, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ],
};

const fn pin(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    Pinned { name, bytes, sha256 }
}

/// Where the hub and its cache are.
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: Option<PathBuf>,
    is_offline: bool,
    timeout: Duration,
}

impl Hub {
    /// `variable` gives the environment, which means what it does to `huggingface_hub`.
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let path = |name| variable(name).map(PathBuf::from);
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
        let home = path("HF_HOME").or(caches.map(|caches| caches.join("huggingface")));
        let is_true = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or(ENDPOINT.into()),
            token: variable("HF_TOKEN"),
            cache: path("HF_HUB_CACHE").or(home.map(|home| home.join("hub"))),
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_true),
            timeout: seconds.map_or(TIMEOUT, |seconds| Duration::from_secs(seconds.into())),
        }
    }

    /// Completes `folder`. `progress` is told how many bytes are there, of how many.
    pub async fn download(
        &self,
        release: &Release,
        folder: &Path,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<()> {
        let mut done = 0;
        let total = release.files.iter().map(|file| file.bytes).sum();
        for file in release.files {
            let path = folder.join(file.name);
            if file.read_from(&path).is_none() {
                let bytes = match self.cached(release, file) {
                    Some(bytes) => bytes,
                    None => self.fetch(release, file, |got| progress(done + got, total)).await?,
                };
                create_private_folder(folder_of(&path))?;
                write_private(&path, &bytes)?;
            }
            done += file.bytes;
            progress(done, total);
        }
        Ok(())
    }

    fn cached(
        &self,
        Release { owner, name, revision, .. }: &Release,
        file: &Pinned,
    ) -> Option<Vec<u8>> {
        let snapshot = format!("models--{owner}--{name}/snapshots/{revision}");
        file.read_from(&self.cache.as_ref()?.join(snapshot).join(file.name))
    }

    async fn fetch(
        &self,
        Release { owner, name, revision, .. }: &Release,
        file: &Pinned,
        mut progress: impl FnMut(u64),
    ) -> Result<Vec<u8>> {
        if self.is_offline {
            return Err(Error::Offline(file.name));
        }
        let failed = |error: reqwest::Error| {
            // The address may hold a password, or a signature from the hub's redirect.
            Error::Download {
                file: file.name,
                problem: permit_base::root_cause(&error.without_url()),
            }
        };
        let client = reqwest::Client::builder().connect_timeout(self.timeout);
        let client = client.read_timeout(self.timeout).build().map_err(failed)?;
        let endpoint = self.endpoint.trim_end_matches('/');
        let mut request =
            client.get(format!("{endpoint}/{owner}/{name}/resolve/{revision}/{}", file.name));
        if let Some(token) = &self.token {
            request = request.bearer_auth(token.trim());
        }
        let response = request.send().await.and_then(reqwest::Response::error_for_status);
        let mut response = response.map_err(failed)?;
        let mut bytes = Vec::new();
        while bytes.len() as u64 <= file.bytes
            && let Some(chunk) = response.chunk().await.map_err(failed)?
        {
            bytes.extend_from_slice(&chunk);
            progress(bytes.len() as u64);
        }
        file.is(&bytes).then_some(bytes).ok_or(Error::Digest(file.name))
    }
}

impl Pinned {
    fn is(&self, bytes: &[u8]) -> bool {
        hex::encode(sha256(bytes)) == self.sha256
    }

    fn read_from(&self, path: &Path) -> Option<Vec<u8>> {
        path.metadata().ok().filter(|about| about.len() == self.bytes)?;
        std::fs::read(path).ok().filter(|bytes| self.is(bytes))
    }
}
