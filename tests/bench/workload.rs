//! Synthetic logs and signed archives, made once and kept under `target/`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use crate::crypto::{p256::testing::SigningKey, sha256};
use crate::gateway::{CHAIN_ID, Gateway};
use crate::json::{COMPACT, Json, SPACED, Style, members, sorted};
use crate::request::{Kind, Shape};
use crate::rng::Rng;

/// The workloads are made anew when one of these changes.
const SOURCES: [&str; 5] = [
    include_str!("clock.rs"),
    include_str!("gateway.rs"),
    include_str!("json.rs"),
    include_str!("request.rs"),
    include_str!("workload.rs"),
];
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/workloads");
/// Milliseconds between the records of a log, which then spans many hours.
const PACE: u64 = 100;

#[derive(Clone)]
pub enum Workload {
    /// These entries of one endless log.
    Log(Kind, Shape, Range<usize>),
    /// Batches of so many records, each signed by any one of the keys in their `key.pem`.
    Archive { batches: usize, records: usize, keys: u64 },
}

pub fn scratch(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// That of the record with this sequence, in a stream of the usual shape.
pub fn record_hash(sequence: usize) -> String {
    let mut gateway = Gateway::new(Kind::Stream, Shape::Lines, PACE);
    (0..=sequence).for_each(|_| drop(gateway.entry()));
    gateway.head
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
            Self::Archive { batches, records, keys } => {
                format!("archive-{batches}-{records}-{keys}")
            }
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
            &Self::Archive { batches, records, keys } => {
                write_archive(Path::new(&partial), batches, records, keys)?
            }
        }
        fs::rename(partial, path)
    }
}

fn write_log(path: &str, kind: Kind, shape: Shape, entries: Range<usize>) -> io::Result<()> {
    let (style, [open, between, close]) = match shape {
        Shape::Array => (SPACED, ["[", ", ", "]\n"]),
        Shape::Redis => (COMPACT, ["[", ",", "]\n"]),
        Shape::Indented => (Style { indent: Some(0), ..SPACED }, ["", "\n", "\n"]),
        _ => (Style { escaped: shape != Shape::NonAsciiRaw, ..SPACED }, ["", "\n", "\n"]),
    };
    let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
    let mut gateway = Gateway::new(kind, shape, PACE);
    (0..entries.start).for_each(|_| drop(gateway.entry()));
    for i in entries.clone() {
        let members = gateway.entry();
        let entry = if shape == Shape::Redis {
            let pairs = members.into_iter().flat_map(|(name, value)| [name.into(), value]);
            Json::List(vec![gateway.moment_of(i).stream_id().into(), Json::List(pairs.collect())])
        } else {
            Json::Object(members)
        };
        write!(out, "{}{}", if i == entries.start { open } else { between }, entry.spelled(style))?;
    }
    out.write_all(close.as_bytes())?;
    // Otherwise the disk is still being written while the first rows are timed.
    out.into_inner()?.sync_all()
}

fn write_archive(root: &Path, batches: usize, records: usize, keys: u64) -> io::Result<()> {
    let (keys, mut rng) = (Vec::from_iter((1..=keys).map(SigningKey::from_seed)), Rng(2));
    // A custodian signs one batch a minute.
    let mut gateway = Gateway::new(Kind::Stream, Shape::Lines, 60_000 / records as u64);
    for batch in 0..batches {
        let (first, last) = (batch * records, (batch + 1) * records - 1);
        let first_prev_hash = gateway.head.clone();
        let mut content = String::new();
        for sequence in first..=last {
            let mut record = gateway.entry();
            record.extend(members! { stream_id: gateway.moment_of(sequence).stream_id() });
            content += &(sorted(record).spelled(Style { escaped: true, ..COMPACT }) + "\n");
        }
        let (start, end) = (gateway.moment_of(first), gateway.moment_of(last));
        let date = start.date().replace('-', "/");
        let folder = format!("evidence-stream/{date}/{CHAIN_ID}");
        let stem = format!("{folder}/{first:012}-{last:012}");
        let mut attestation = members! {
            schema: "cage-evidence-batch/2", stream_key: "cage:evidence:stream", chain_id: CHAIN_ID,
            first_sequence: first, last_sequence: last, entries_count: records,
            first_stream_id: start.stream_id(), last_stream_id: end.stream_id(),
            first_prev_hash: first_prev_hash, last_record_hash: &gateway.head,
            content_sha256: sha256(content.as_bytes()).to_string(),
            data_key: format!("{stem}.ndjson"),
            gap: members! { detected: false }, signature_status: "SIGNED", evidentiary: true,
            created_at_utc: end.timestamp(), deployment_posture: "production",
        };
        let signer = rng.below(keys.len());
        let value =
            keys[signer].sign_hex(&sha256(sorted(attestation.clone()).spelled(COMPACT).as_bytes()));
        let signature = members! { algorithm: "KMS_ASYMMETRIC", key_id: format!("synthetic/{signer}"), value: value };
        attestation.extend(members! { signature: signature });

        fs::create_dir_all(root.join(folder))?;
        fs::write(root.join(format!("{stem}.ndjson")), content)?;
        fs::write(
            root.join(format!("{stem}.attestation.json")),
            sorted(attestation).spelled(COMPACT),
        )?;
    }
    fs::write(root.join("key.pem"), String::from_iter(keys.iter().map(SigningKey::pem)))
}
