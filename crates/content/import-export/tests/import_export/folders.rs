//! Which files of a folder are read.

use crate::rig::Folder;
use permit_import_export::limits::DEPTH;
use permit_import_export::{Error, Format, Input};
use std::os::unix::fs::symlink;

#[test]
fn a_folder_is_read_in_order_and_whatever_is_passed_over_is_named() {
    let folder = Folder::new();
    folder.write("secret.txt", "outside").write("in/b/z.txt", "second").write("in/a.md", "first");
    folder
        .write("in/.git/HEAD.txt", "hidden")
        .write("in/photo.png", "x")
        .write("in/Makefile", "all:");
    folder.write("in/cur/1.host:2,S", "From: third\nTo: bo\n\n").write("in/log.md", "fourth");
    symlink(folder.path("secret.txt"), folder.path("in/link.txt")).unwrap();
    symlink(folder.path("in"), folder.path("in/loop")).unwrap();
    let pipe = folder.path("in/pipe.txt");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let remarks = [
        "skipped: in/.git: it is hidden",
        "skipped: in/Makefile: it is of no kind",
        "skipped: in/link.txt: it is a symbolic link",
        "skipped: in/loop: it is a symbolic link",
        "skipped: in/photo.png: it is of no kind",
        "skipped: in/pipe.txt: it is a pipe",
    ];
    folder
        .read("in")
        .is(&["a\n\nfirst", "b/z\n\nsecond", "From: third\nTo: bo", "log\n\nfourth"], &remarks);

    folder.read("in/link.txt").is(&["link\n\noutside"], &[]);
    assert!(matches!(Input::open(&pipe, None), Err(Error::Special(_))));
    assert!(matches!(Input::open(&folder.path("none"), None), Err(Error::Read(..))));
}

#[test]
fn only_a_bundle_has_reserved_names() {
    let folder = Folder::new();
    folder.write("in/index.md", "list").write("in/sub/log.md", "changes").write("in/a.md", "plain");
    let (plain, list, log) = ("a\n\nplain", "index\n\nlist", "sub/log\n\nchanges");
    let no_log = "skipped: in/sub/log.md: a bundle's indexes and logs";
    folder.read("in").is(&[plain, list, log], &[]);
    folder.read_as("in", Some(Format::Okf)).is(&[plain], &[no_log]);

    folder.write("in/b.md", "---\ntype: A\n---\nb").write("in/sub/c.md", "---\ntype: A\n---\nc");
    folder.write("in/data.json", r#"{"memory": "data"}"#);
    let (b, c) = ("type: A\n\nb", "sub/c\n\ntype: A\n\nc");
    folder.read("in").is(&[plain, b, "data", list, c, log], &[]);
    folder.write("in/index.md", "---\nokf_version: \"0.2\"\n---\nlist");
    folder.read("in").is(&[plain, b, c], &["skipped: in/data.json: only a bundle's", no_log]);
    folder.write("said/index.md", "---\nokf_version: \"0.2\"\n---\nlist").read("said").is(&[], &[]);
}

#[test]
fn a_folder_that_lies_too_deep_is_named() {
    let (folder, deepest) = (Folder::new(), "d/".repeat(DEPTH));
    folder
        .write(&format!("in/{deepest}a.txt"), "kept")
        .write(&format!("in/{deepest}e/a.txt"), "not");
    folder.read("in").is(
        &[&format!("{deepest}a\n\nkept")],
        &[&format!("bad: in/{deepest}e: the folder lies deeper")],
    );
}

#[test]
fn a_note_with_a_type_makes_no_bundle() {
    let folder = Folder::new();
    folder.write("in/ana.md", "---\ntype: person\n---\nAna");
    folder.write("in/log.md", "diary").write("in/trip/index.md", "plans");
    folder.read("in").is(&["type: person\n\nAna", "log\n\ndiary", "trip/index\n\nplans"], &[]);
}
