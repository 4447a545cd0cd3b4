//! Synthetic logs and signed archives, made once and kept under `target/`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use crate::crypto::{p256::testing::SigningKey, sha256};
use crate::gateway::{CHAIN_ID, Gateway};
use crate::json::{COMPACT, Json, SPACED, Style, members, sorted};
use crate::request::NOW;

/// The workloads are made anew when one of these changes.
const SOURCES: [&str; 4] = [
    include_str!("gateway.rs"),
    include_str!("json.rs"),
    include_str!("request.rs"),
    include_str!("workload.rs"),
];
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/workloads");
const BATCH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Trace,
    Stream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Lines,
    Array,
    Redis,
    Indented,
    Shuffled,
    ExtraMembers,
    NonAsciiRaw,
    NonAsciiEscaped,
    NewPlans,
    Failing,
}

#[derive(Clone)]
pub enum Workload {
    /// These entries of one endless log.
    Log(Kind, Shape, Range<usize>),
    /// This many batches, beside their `key.pem`.
    Archive(usize),
}

pub fn scratch(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

pub fn discard_stale() -> io::Result<()> {
    let stamp = scratch(&sha256(SOURCES.concat().as_bytes()).to_string());
    fs::create_dir_all(FOLDER)?;
    if !fs::exists(&stamp)? {
        fs::remove_dir_all(FOLDER)?;
        fs::create_dir_all(&stamp)?;
    }
    Ok(())
}

impl Workload {
    pub fn path(&self) -> String {
        scratch(&match self {
            Self::Log(kind, shape, Range { start, end }) => {
                format!("{kind:?}-{shape:?}-{start}-{end}.json").to_lowercase()
            }
            Self::Archive(batches) => format!("archive-{batches}"),
        })
    }

    pub fn make(&self) -> io::Result<()> {
        let path = self.path();
        if fs::exists(&path)? {
            return Ok(());
        }
        eprintln!("making {path}");
        let partial = format!("{path}.partial");
        match self {
            Self::Log(kind, shape, entries) => write_log(&partial, *kind, *shape, entries.clone())?,
            Self::Archive(batches) => write_archive(Path::new(&partial), *batches)?,
        }
        fs::rename(partial, path)
    }
}

fn stream_id(sequence: usize) -> String {
    format!("{}-0", 1_793_606_400_000 + sequence as u64)
}

fn write_log(path: &str, kind: Kind, shape: Shape, entries: Range<usize>) -> io::Result<()> {
    let (style, [open, between, close]) = match shape {
        Shape::Array => (SPACED, ["[", ", ", "]\n"]),
        Shape::Redis => (COMPACT, ["[", ",", "]\n"]),
        Shape::Indented => (Style { indent: Some(0), ..SPACED }, ["", "\n", "\n"]),
        _ => (Style { escaped: shape != Shape::NonAsciiRaw, ..SPACED }, ["", "\n", "\n"]),
    };
    let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
    let mut gateway = Gateway::new(kind, shape);
    (0..entries.start).for_each(|_| drop(gateway.entry()));
    for i in entries.clone() {
        let members = gateway.entry();
        let entry = if shape == Shape::Redis {
            let pairs = members.into_iter().flat_map(|(name, value)| [name.into(), value]);
            Json::List(vec![stream_id(i).into(), Json::List(pairs.collect())])
        } else {
            Json::Object(members)
        };
        write!(out, "{}{}", if i == entries.start { open } else { between }, entry.spelled(style))?;
    }
    out.write_all(close.as_bytes())?;
    // Otherwise the disk is still being written while the first rows are timed.
    out.into_inner()?.sync_all()
}

fn write_archive(root: &Path, batches: usize) -> io::Result<()> {
    let key = SigningKey::from_seed(1);
    let mut gateway = Gateway::new(Kind::Stream, Shape::Lines);
    for batch in 0..batches {
        let (first, last) = (batch * BATCH, (batch + 1) * BATCH - 1);
        let first_prev_hash = gateway.head.clone();
        let mut content = String::new();
        for sequence in first..=last {
            let mut record = gateway.entry();
            record.extend(members! { stream_id: stream_id(sequence) });
            content += &(sorted(record).spelled(Style { escaped: true, ..COMPACT }) + "\n");
        }
        // One batch a minute, in months of 28 days.
        let day = batch / (24 * 60);
        let date = format!("{}/{:02}/{:02}", 2026 + day / 336, 1 + day / 28 % 12, 1 + day % 28);
        let folder = format!("evidence-stream/{date}/{CHAIN_ID}");
        let stem = format!("{folder}/{first:012}-{last:012}");
        let mut attestation = members! {
            schema: "cage-evidence-batch/2", stream_key: "cage:evidence:stream", chain_id: CHAIN_ID,
            first_sequence: first, last_sequence: last, entries_count: BATCH,
            first_stream_id: stream_id(first), last_stream_id: stream_id(last),
            first_prev_hash: first_prev_hash, last_record_hash: &gateway.head,
            content_sha256: sha256(content.as_bytes()).to_string(),
            data_key: format!("{stem}.ndjson"),
            gap: members! { detected: false }, signature_status: "SIGNED", evidentiary: true,
            created_at_utc: NOW, deployment_posture: "production",
        };
        let value = key.sign_hex(&sha256(sorted(attestation.clone()).spelled(COMPACT).as_bytes()));
        let signature =
            members! { algorithm: "KMS_ASYMMETRIC", key_id: "synthetic/1", value: value };
        attestation.extend(members! { signature: signature });

        fs::create_dir_all(root.join(folder))?;
        fs::write(root.join(format!("{stem}.ndjson")), content)?;
        fs::write(
            root.join(format!("{stem}.attestation.json")),
            sorted(attestation).spelled(COMPACT),
        )?;
    }
    fs::write(root.join("key.pem"), key.pem())
}
