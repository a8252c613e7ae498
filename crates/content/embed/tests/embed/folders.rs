//! A model from a folder that the owner names.

use permit_embed::Model;
use permit_mock_model::write_embedding_model;
use std::fs;
use tempfile::TempDir;

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    write_embedding_model(folder.path(), &[&["tea", "chai"], &["cafe"], &["##pot"]]);
    folder
}

fn edit(folder: &TempDir, file: &str, change: impl Fn(String) -> String) {
    let path = folder.path().join(file);
    fs::write(&path, change(fs::read_to_string(&path).unwrap())).unwrap();
}

#[test]
fn words_are_folded_and_cut_into_pieces() {
    let model = Model::load(folder().path()).unwrap();
    let embed = |text| model.embed(text).unwrap();
    assert_eq!(embed("CAFÉ"), embed("cafe"));
    assert_eq!(embed("teapot"), embed("chaipot"));
    assert_ne!(embed("teapot"), embed("teax"));
    assert_ne!(embed("tea"), embed("cafe"));
}

#[test]
fn text_of_mostly_unknown_words_has_no_embedding() {
    let model = Model::load(folder().path()).unwrap();
    for text in ["", " \0\u{200b}", "?!", "ฉันชอบกินข้าว", "tea 京都", &"x".repeat(1 << 20)]
    {
        assert_eq!(model.embed(text), None, "{text:.20}");
    }
    assert!(model.embed(&"tea ".repeat(1 << 18)).is_some());
}

#[test]
fn the_fingerprint_follows_the_files_and_not_their_place() {
    let fingerprint =
        |folder: &TempDir| Model::load(folder.path()).unwrap().fingerprint().to_owned();
    let other = folder();
    assert_eq!(fingerprint(&folder()), fingerprint(&other));
    edit(&other, "vocab.txt", |words| words.replace("chai", "brew"));
    assert_ne!(fingerprint(&folder()), fingerprint(&other));
}

#[test]
fn files_saved_on_windows_give_the_same_embedding() {
    let saved = folder();
    for file in ["vocab.txt", "config.json"] {
        edit(&saved, file, |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")));
    }
    let embed = |folder: &TempDir| Model::load(folder.path()).unwrap().embed("chai cafe").unwrap();
    assert_eq!(embed(&saved), embed(&folder()));
}

#[test]
fn an_unfit_file_is_named_with_its_fault() {
    for (file, from, to, fault) in [
        ("config.json", "\"bert\"", "\"mpnet\"", "config.json cannot be used: only BERT"),
        ("config.json", "heads\":1", "heads\":0", "do not fit together"),
        ("config.json", "layers\":0", "layers\":1", "no tensor encoder.layer.0"),
        (
            "config.json",
            "hidden_size\":64",
            "hidden_size\":32",
            "not of 32-bit floats in the shape",
        ),
        ("config.json", "{", "", "config.json cannot be used"),
        ("vocab.txt", "[CLS]", "cls", "no line [CLS]"),
        ("vocab.txt", "tea", "tea\nbrew", "fewer words than vocab.txt"),
        ("1_Pooling/config.json", "true", "false", "it must pool"),
    ] {
        let folder = folder();
        edit(&folder, file, |text| text.replace(from, to));
        let error = Model::load(folder.path()).err().unwrap().to_string();
        assert!(error.contains(fault), "{error}");
    }
    let folder = folder();
    fs::write(folder.path().join("model.safetensors"), "version https://git-lfs.example").unwrap();
    assert!(Model::load(folder.path()).err().unwrap().to_string().contains("model.safetensors"));
}
