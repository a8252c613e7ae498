//! What the owner names: a file, a folder, or standard input.

use super::format::{ends_within_headers, has_ending, is_reserved, may_be_mail};
use super::front_matter::FrontMatter;
use super::lines::Lines;
use super::{
    Format, Output, Place, ReadResult, Severity, Sink, Stop, deleted, mbox, memories, text,
};
use crate::Error;
use crate::limits::{DEPTH, HEADER_BYTES};
use permit_base::text::decoder;
use rustix::fs::{Mode, OFlags};
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const START_BYTES: u64 = 4096;

/// A file, a folder or standard input, ready to be read as records.
pub struct Input {
    /// As the owner wrote it.
    path: PathBuf,
    source: Source,
    format: Option<Format>,
    bytes: u64,
}

enum Source {
    Standard,
    /// Each has its absolute path, with no link in it.
    File(PathBuf),
    Folder(PathBuf),
}

/// What becomes of one entry of a folder.
enum Visit {
    Read(DirEntry),
    Skip(PathBuf, &'static str),
    Fail(PathBuf, String),
}

impl Input {
    /// `-` is standard input. With no `format`, each file's name and start decide.
    pub fn open(path: &Path, format: Option<Format>) -> Result<Self, Error> {
        if path == Path::new("-") {
            return Ok(Self {
                path: "standard input".into(),
                source: Source::Standard,
                format,
                bytes: 0,
            });
        }
        let unreadable = |error| Error::Read(path.into(), error);
        let found = path.metadata().map_err(unreadable)?;
        if !found.is_file() && !found.is_dir() {
            return Err(Error::Special(path.into()));
        }
        let real = path.canonicalize().map_err(unreadable)?;
        let (source, bytes) = match found.is_dir() {
            true => {
                let sizes = files(&real).filter_map(|file| file.metadata().ok());
                let bytes = sizes.fold(0, |sum, file| file.len().saturating_add(sum));
                (Source::Folder(real), bytes)
            }
            false => (Source::File(real), found.len()),
        };
        Ok(Self { path: path.into(), source, format, bytes })
    }

    /// The same for every way to write its path.
    pub fn real_path(&self) -> &Path {
        match &self.source {
            Source::Standard => &self.path,
            Source::File(real) | Source::Folder(real) => real,
        }
    }

    /// As the owner wrote it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The real path of the file in which one of its items lies.
    pub fn real_path_of(&self, place: Place<'_>) -> PathBuf {
        let within = Path::new(place.file).strip_prefix(&*self.path.to_string_lossy());
        self.real_path().iter().chain(within.into_iter().flatten()).collect()
    }

    /// How many bytes there are to read; 0 if that is unknown.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Gives `sink` every item in order, until it breaks off.
    pub fn read(&self, sink: Sink<'_>) {
        let bytes_read = Cell::new(0);
        let mut out =
            Output { file: self.path.display().to_string(), bytes_read: &bytes_read, sink };
        let read = match &self.source {
            Source::Standard => self.read_file(io::stdin(), &self.path, &mut out),
            Source::File(real) => self.open_and_read(real, &self.path, &mut out),
            Source::Folder(real) => self.read_folder(real, &mut out),
        };
        let _halted = noting_failure(read, &mut out);
    }

    fn read_folder(&self, root: &Path, out: &mut Output<'_>) -> ReadResult {
        let is_bundle = self.format.map_or_else(|| is_bundle(root), |format| format == Format::Okf);
        for visit in visits(root) {
            let path = match &visit {
                Visit::Read(file) => file.path(),
                Visit::Skip(path, _) | Visit::Fail(path, _) => path,
            };
            out.file =
                self.path.join(path.strip_prefix(root).unwrap_or(path)).display().to_string();
            match &visit {
                Visit::Read(_) if is_bundle && path == root.join("index.md") => {}
                Visit::Read(_) if is_bundle && is_reserved(path) => {
                    out.remark(
                        None,
                        Severity::Skipped,
                        "a bundle's indexes and logs are no concepts",
                    )?;
                }
                Visit::Read(_) if is_bundle && !has_ending(path, "md") => {
                    out.remark(None, Severity::Skipped, "only a bundle's .md files are concepts")?;
                }
                Visit::Read(_) => noting_failure(self.open_and_read(path, path, out), out)?,
                Visit::Skip(_, why) => out.remark(None, Severity::Skipped, *why)?,
                Visit::Fail(_, why) => out.remark(None, Severity::Bad, why)?,
            }
        }
        Ok(())
    }

    fn open_and_read(&self, real: &Path, name: &Path, out: &mut Output<'_>) -> ReadResult {
        self.read_file(open_plain(real)?, name, out)
    }

    fn read_file(&self, file: impl Read, name: &Path, out: &mut Output<'_>) -> ReadResult {
        let mut text = decoder(Counted { file, bytes_read: out.bytes_read });
        let mut start = Vec::new();
        text.by_ref().take(START_BYTES).read_to_end(&mut start)?;
        // Servers put many headers before the sender's.
        if ends_within_headers(&start) {
            text.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut start)?;
        }
        let format = match self.format_of(name, &start) {
            Some(format) => format,
            None => return out.remark(None, Severity::Skipped, UNKNOWN_KIND),
        };
        if matches!(self.source, Source::Folder(_))
            && start.trim_ascii().is_empty()
            && start.len() < START_BYTES as usize
        {
            return out.remark(None, Severity::Skipped, "it is empty");
        }
        // Text in UTF-16 has one among its first two characters, and an archive in its header.
        if start.iter().take(if format == Format::Text { 512 } else { 8 }).any(|byte| *byte == 0) {
            let message = "the file is not text (unpack an archive first; save text as UTF-8)";
            return out.remark(None, Severity::Bad, message);
        }
        let reader = BufReader::with_capacity(64 << 10, io::Cursor::new(start).chain(text));
        match format {
            Format::Json => memories::read(reader, out),
            Format::Text | Format::Okf => {
                text::read(Lines::new(reader), &self.note_name(name), out)
            }
            Format::Eml | Format::Mbox => mbox::read(Lines::new(reader), format, out),
        }
    }

    /// A note's path within the folder, or its file's name, without the ending. Standard input has none.
    fn note_name(&self, path: &Path) -> String {
        let name = match &self.source {
            Source::Standard => Path::new(""),
            Source::File(_) => path.file_name().map_or(path, Path::new),
            Source::Folder(root) => path.strip_prefix(root).unwrap_or(path),
        };
        let name = if Format::by_name(name).is_some() { &name.with_extension("") } else { name };
        name.to_string_lossy().into_owned()
    }

    fn format_of(&self, name: &Path, start: &[u8]) -> Option<Format> {
        match (Format::by_name(name), Format::by_content(start), &self.source) {
            (None, None | Some(Format::Json), Source::Folder(_)) => None,
            _ if self.format.is_some() => self.format,
            // Editors add this ending to whatever they save.
            (_, Some(found @ (Format::Json | Format::Mbox)), _) if has_ending(name, "txt") => {
                Some(found)
            }
            (named, found, _) => named.or(found).or(Some(Format::Text)),
        }
    }
}

const UNKNOWN_KIND: &str = "it is of no kind that can be imported";

fn noting_failure(read: ReadResult, out: &mut Output<'_>) -> ReadResult {
    match read {
        Err(Stop::Unreadable(error)) => out.remark(None, Severity::Bad, unreadable(&error)),
        other => other,
    }
}

fn unreadable(error: &io::Error) -> String {
    format!("it cannot be read: {error}")
}

/// In the order of their names, so that equal folders give equal imports.
fn visits(root: &Path) -> impl Iterator<Item = Visit> {
    let by_name = |a: &DirEntry, b: &DirEntry| a.file_name().cmp(b.file_name());
    let mut walk = WalkDir::new(root).min_depth(1).sort_by(by_name).into_iter();
    std::iter::from_fn(move || {
        loop {
            let entry = match walk.next()? {
                Ok(entry) => entry,
                Err(error) => {
                    let why = error.io_error().map_or_else(|| error.to_string(), unreadable);
                    return Some(Visit::Fail(error.path().unwrap_or(root).into(), why));
                }
            };
            let kind = entry.file_type();
            let path = entry.path().to_owned();
            let visit = if entry.file_name().as_encoded_bytes().starts_with(b".") {
                Visit::Skip(path, "it is hidden")
            } else if kind.is_symlink() {
                Visit::Skip(path, "it is a symbolic link")
            } else if kind.is_dir() && entry.depth() > DEPTH {
                Visit::Fail(path, format!("the folder lies deeper than {DEPTH} levels"))
            } else if kind.is_dir() {
                continue;
            } else if !kind.is_file() {
                Visit::Skip(path, "it is a pipe, a socket or a device")
            } else if deleted::by_name(&path) {
                Visit::Skip(path, deleted::DELETED)
            } else if Format::by_name(&path).is_some() || may_be_mail(&path) {
                Visit::Read(entry)
            } else {
                Visit::Skip(path, UNKNOWN_KIND)
            };
            if kind.is_dir() {
                walk.skip_current_dir();
            }
            return Some(visit);
        }
    })
}

fn files(root: &Path) -> impl Iterator<Item = DirEntry> {
    visits(root).filter_map(|visit| if let Visit::Read(file) = visit { Some(file) } else { None })
}

/// Whether the folder says that it is an Open Knowledge Format bundle. Notes have a `type` too, so
/// a guess would cost a folder of them its own `index.md` and `log.md`.
fn is_bundle(root: &Path) -> bool {
    let Ok(index) = open_plain(&root.join("index.md")) else { return false };
    let front_matter = FrontMatter::read(&mut Lines::new(BufReader::new(decoder(index))));
    front_matter.is_ok_and(|it| it.fields.contains_key("okf_version"))
}

/// Follows no link and waits on no pipe, even if one took the file's place after it was listed.
fn open_plain(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("not a plain file")) }
}

struct Counted<'a, R> {
    file: R,
    bytes_read: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.set(self.bytes_read.get() + count as u64);
        Ok(count)
    }
}
