//! Downloads, from a hub that the test serves on loopback.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use permit_embed::Error;
use permit_embed::hub::{Hub, Pinned, Release};
use std::fs;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

/// Its one file holds "abc".
const RELEASE: Release = Release {
    owner: "ana",
    name: "tiny",
    revision: "r1",
    files: &[Pinned {
        name: "pool/weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }],
};

struct Rig {
    endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
    folder: TempDir,
}

impl Rig {
    async fn serving(status: StatusCode, body: &'static str) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let router = Router::new().fallback(async move |uri: Uri, headers: HeaderMap| {
            let token = headers.get("authorization").map_or("", |value| value.to_str().unwrap());
            seen.lock().unwrap().push(format!("{uri} {token}"));
            (status, body)
        });
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { endpoint, requests, folder: TempDir::new().unwrap() }
    }

    async fn download(&self, more: (&str, &str)) -> Result<(), Error> {
        let hub = Hub::new(|name| match name {
            "HF_ENDPOINT" => Some(self.endpoint.clone()),
            "HF_HOME" => Some(self.folder.path().join("hf").display().to_string()),
            _ => (name == more.0).then(|| more.1.into()),
        });
        hub.download(&RELEASE, &self.folder.path().join("model"), &mut |_, _| {}).await
    }

    fn kept(&self) -> Option<String> {
        fs::read_to_string(self.folder.path().join("model/pool/weights")).ok()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

const NOTHING: (&str, &str) = ("", "");

#[tokio::test]
async fn a_file_is_fetched_once_and_again_only_if_it_was_changed() {
    let rig = Rig::serving(StatusCode::OK, "abc").await;
    rig.download(("HF_TOKEN", "hf_example")).await.unwrap();
    rig.download(NOTHING).await.unwrap();
    rig.write("model/pool/weights", "abd");
    rig.download(NOTHING).await.unwrap();
    assert_eq!(rig.kept().unwrap(), "abc");
    let path = "/ana/tiny/resolve/r1/pool/weights";
    assert_eq!(
        *rig.requests.lock().unwrap(),
        [format!("{path} Bearer hf_example"), format!("{path} ")]
    );
}

#[tokio::test]
async fn other_bytes_than_the_pinned_ones_are_not_kept() {
    for body in ["abd", "ab", "abcd"] {
        let rig = Rig::serving(StatusCode::OK, body).await;
        assert!(matches!(rig.download(NOTHING).await, Err(Error::Digest(_))), "{body}");
        assert_eq!(rig.kept(), None);
    }
    let rig = Rig::serving(StatusCode::NOT_FOUND, "abc").await;
    assert!(rig.download(NOTHING).await.unwrap_err().to_string().contains("404"));
}

#[tokio::test]
async fn offline_it_takes_only_a_sound_file_from_the_cache() {
    let rig = Rig::serving(StatusCode::OK, "abc").await;
    let cached = "hf/hub/models--ana--tiny/snapshots/r1/pool/weights";
    rig.write(cached, "abd");
    assert!(matches!(rig.download(("HF_HUB_OFFLINE", "1")).await, Err(Error::Offline(_))));
    rig.write(cached, "abc");
    rig.download(("HF_HUB_OFFLINE", "True")).await.unwrap();
    assert_eq!((rig.kept().unwrap(), rig.requests.lock().unwrap().len()), ("abc".into(), 0));
}
