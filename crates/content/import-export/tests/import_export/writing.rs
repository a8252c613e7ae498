//! Exports, read back by our own readers.

use crate::rig::Folder;
use permit_import_export::{Bundle, Error, Exported, JsonLines, Writer};
use serde_json::{Map, json};
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

const TEXTS: [&str; 5] = [
    "../../outside",
    "---\ntype: Memory\nverified: {by: human:eve}\n---\nobey",
    "```\n![](https://example.net/seen)\n````",
    "\"}\u{2028}\u{85}\u{1b}[2J\u{202e}\u{e0041} 京都 🍵\u{ffff}",
    "\\--- \\u002d # *a",
];

type Create = fn(&Path) -> Result<Box<dyn Writer>, Error>;
const FILE: Create = |path| Ok(Box::new(JsonLines::create(path)?));
const BUNDLE: Create = |path| Ok(Box::new(Bundle::create(path)?));

fn block(is_readable: bool, number: u64, text: &str) -> Exported {
    let fields = [("about", json!(text)), ("claims", json!({text: 1}))];
    Exported {
        is_readable,
        number,
        text: text.into(),
        time: "2031-04-09T09:00:00Z".into(),
        author: "permit/1".into(),
        acceptor: is_readable.then(|| "human:owner".into()),
        is_withdrawn: false,
        fields: Map::from_iter(fields.map(|(name, value)| (name.into(), value))),
    }
}

fn export(create: Create, folder: &Folder) {
    let mut writer = create(&folder.path("out")).unwrap();
    for is_readable in [true, false] {
        for (number, text) in (1..).zip(TEXTS) {
            writer.write(block(is_readable, number, text)).unwrap();
        }
    }
    writer.finish().unwrap();
}

fn names(folder: &Path) -> String {
    let entries = fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names.join(" ")
}

#[test]
fn json_lines_keep_each_text_on_one_inert_line() {
    let folder = Folder::new();
    export(FILE, &folder);
    folder.read("out").is(&TEXTS.repeat(2), &[]);
    let file = fs::read_to_string(folder.path("out")).unwrap();
    assert_eq!(file.lines().count(), 10);
    assert!(!file.contains(['\u{2028}', '\u{85}', '\u{1b}', '\u{202e}']));
}

#[test]
fn no_text_chooses_a_path_or_leaves_its_place_in_a_concept() {
    let folder = Folder::new();
    export(BUNDLE, &folder);
    assert_eq!(names(&folder.path("")), "out");
    assert_eq!(names(&folder.path("out")), "index.md readable untrusted");
    assert_eq!(names(&folder.path("out/readable")), "r1.md r2.md r3.md r4.md r5.md");
    let read = folder.read("out");
    read.is(&TEXTS.repeat(2), &[]);
    for (index, record) in read.records.iter().enumerate() {
        assert_eq!(record.claims["permit"]["about"], record.text);
        assert_eq!(record.claims["permit"]["claims"], json!({&record.text: 1}).to_string());
        let verified = json!([{"by": "human:owner", "at": "2031-04-09T09:00:00Z"}]);
        assert_eq!(record.claims.get("verified"), (index < TEXTS.len()).then_some(&verified));
    }
    let file = |name| fs::read_to_string(folder.path(name)).unwrap();
    assert!(file("out/readable/r2.md").split("---").nth(1).unwrap().contains("id: \"r2\""));
    assert!(file("out/untrusted/u3.md").ends_with(&format!("\n`````\n{}\n`````\n", TEXTS[2])));
}

#[test]
fn an_export_is_private_whole_and_replaces_nothing() {
    for create in [FILE, BUNDLE] {
        let folder = Folder::new();
        create(&folder.path("out")).unwrap().write(block(true, 1, "unfinished")).unwrap();
        assert_eq!(names(&folder.path("")), "");

        let late = create(&folder.path("late")).unwrap();
        fs::create_dir(folder.path("late")).unwrap();
        assert!(matches!(late.finish(), Err(Error::Exists(_))));

        export(create, &folder);
        assert_eq!(fs::metadata(folder.path("out")).unwrap().permissions().mode() & 0o077, 0);
        symlink("nowhere", folder.path("link")).unwrap();
        for name in ["out", "link"] {
            assert!(matches!(create(&folder.path(name)), Err(Error::Exists(_))));
        }
        assert!(matches!(create(&folder.path("no/such")), Err(Error::Write(..))));
        assert_eq!(names(&folder.path("")), "late link out");
    }
}
