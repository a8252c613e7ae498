//! Every format, as editors save it and as accidents leave it.

use crate::rig::{Folder, read};
use rand::{Rng, SeedableRng};

const SAMPLES: [(&str, &str); 6] = [
    (
        "memory.jsonl",
        "{\"type\":\"entity\",\"name\":\"Zoë\",\"entityType\":\"person\",\"observations\":[\"京都\"]}\n\
         {\"type\":\"relation\",\"from\":\"Zoë\",\"to\":\"Bo\",\"relationType\":\"knows\"}\n",
    ),
    ("mem0.json", "{\n  \"results\": [\n    {\n      \"memory\": \"Zoë\"\n    }\n  ]\n}\n"),
    ("concept.md", "---\ntype: Note\ntitle: Zoë\ntags: [a, b]\n---\n\nOne\n\nTwo\n"),
    ("note.txt", "Zoë\n\nlikes tea\n"),
    (
        "mail.eml",
        "From: a@example.com\nContent-Type: multipart/mixed; boundary=a\n\n--a\n\nZoë\nHi\n--a--\n",
    ),
    (
        "inbox.mbox",
        "From a Wed Apr  9 09:00:00 2031\nSubject: A\n\nZoë\n\nFrom a Wed Apr  9 09:00:00 2031\nTo: b@example.com\n",
    ),
];

#[test]
fn line_ends_marks_and_blank_lines_change_nothing() {
    for (name, text) in SAMPLES {
        let clean = read(name, text);
        assert!(clean.texts()[0].contains("Zoë") && clean.remarks.is_empty(), "{clean:?}");
        let windows = text.replace('\n', "\r\n");
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            Vec::from_iter(format!("\u{feff}{windows}").encode_utf16().flat_map(order))
        };
        let same_lines: [Vec<u8>; 8] = [
            text.replace('\n', " \n").replace("\n \n", "\n\n").into(),
            windows.clone().into(),
            text.replace('\n', "\r").into(),
            format!("\u{feff}{text}").into(),
            text.trim_end().into(),
            format!("{text}\n \n\n").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for saved in same_lines {
            assert_eq!(read(name, &saved), clean, "{:?}", String::from_utf8_lossy(&saved));
        }
        assert_eq!(read(name, format!("\u{feff}\r\n\n{text}")).records, clean.records);
        let (stem, ending) = name.split_once('.').unwrap();
        assert_eq!(read(&format!("{stem}.{}", ending.to_uppercase()), text), clean);
        assert_eq!(read(stem, text), clean);
    }
}

#[test]
fn files_that_were_joined_or_renamed_are_read() {
    for (name, text) in [SAMPLES[0], SAMPLES[1], SAMPLES[5]] {
        let clean = read(name, text);
        assert_eq!(read(&format!("{name}.txt"), text), clean);
        let joined = read(name, format!("{text}{text}"));
        joined.is(&clean.texts().repeat(2), &[]);
    }
}

#[test]
fn another_encoding_is_named() {
    for (name, text) in SAMPLES {
        let latin1 = Vec::from_iter(text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')));
        let remarks = read(name, latin1).remarks;
        let is_named = |it: &String| it.contains("not UTF-8") || it.contains("character set");
        assert!(!remarks.is_empty() && remarks.iter().all(is_named), "{remarks:?}");
        let unmarked = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        read(name, unmarked).is(&[], &[&format!("bad: {name}: the file is not text")]);
    }
}

#[test]
fn damaged_files_end_with_records_that_hold_text() {
    let (mut rng, folder) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), Folder::new());
    let splinters: [&[u8]; 12] = [
        b"{", b"}", b"[", b"]", b"\"", b"\\", b"\n", b"\r", b"\xff", b"=?", b"\n---\n", b"\n--a\n",
    ];
    for (name, text) in SAMPLES.repeat(400) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.random_range(1..5) {
            let start = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(start + rng.random_range(0..8));
            bytes.splice(start..end, splinters[rng.random_range(0..splinters.len())].to_vec());
        }
        let read = folder.write(name, &bytes).read(name);
        assert!(
            read.records.len() + read.remarks.len() > 0,
            "{:?}",
            String::from_utf8_lossy(&bytes)
        );
        assert!(read.texts().iter().all(|text| !text.trim().is_empty()), "{read:?}");
    }
}
