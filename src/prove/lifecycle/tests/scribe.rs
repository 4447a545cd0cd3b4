//! Writes letters out as hashed records, and has `verify` read them.

use crate::crypto::sha256;
use crate::fault::{Class, Clause};
use crate::json::Json;
use crate::prove::lifecycle::letter::Letter;
use crate::prove::lifecycle::payload::{Legend, duration};
use crate::time::Time;
use crate::verify::tests::archives::check_batches;
use crate::verify::tests::gateway::Batch;
use crate::verify::tests::{check, options, saved};
use crate::{Audit, Mode, Options};

/// A record, by its chain and its index there.
pub type At = (String, u64);

/// A finding about a record.
pub type Found = (String, u64, Clause, Class);

pub struct Scribe {
    legend: Legend,
    /// The most records in one batch.
    batch_size: usize,
    /// Ours, its successor and that of the other stream, each once it has begun.
    chains: Vec<Ledger>,
    written: u64,
}

#[derive(Default)]
struct Ledger {
    id: &'static str,
    sequence: u64,
    head: String,
    batches: Vec<Vec<String>>,
    /// What its first record says of its predecessor.
    binding: Vec<(&'static str, String)>,
}

impl Ledger {
    /// Streams are read in the order of their keys.
    fn batch(&self, records: &[String]) -> Batch {
        let key = if self.id == "other" { r#":"stream-2""# } else { r#":"stream-1""# };
        Batch::of(records).attesting(r#":"evidence""#, key)
    }
}

impl Scribe {
    pub fn new(has_slow_replica: bool, batch_size: usize) -> Self {
        Self { legend: Legend::new(has_slow_replica), batch_size, chains: Vec::new(), written: 0 }
    }

    /// After `OtherStream`, a log neither comes back nor restarts: an archive is read in turn.
    pub fn write(&mut self, letter: Letter) -> At {
        // As in the models, a chain has begun before its first letter, unless that starts a slice.
        if self.chains.is_empty() {
            self.chains.push(Ledger { id: "first", ..Ledger::default() });
            if letter != Letter::Slice {
                self.append(Letter::OtherStream, false);
            }
        }
        let last = self.chains.last_mut().unwrap();
        match letter {
            Letter::Slice | Letter::Hole => {
                (last.sequence, last.head) = (last.sequence + 3, sha256(b"trimmed").to_string());
            }
            Letter::Restart => {
                let attestation = last.batch(last.batches.last().unwrap()).signed();
                let binding = vec![
                    ("previous_chain_head_hash", last.head.clone()),
                    (
                        "previous_batch_attestation_digest",
                        sha256(attestation.as_bytes()).to_string(),
                    ),
                ];
                self.chains.push(Ledger { id: "next", binding, ..Ledger::default() });
            }
            Letter::OtherStream => self.chains.push(Ledger { id: "other", ..Ledger::default() }),
            _ => {}
        }
        self.append(letter, letter == Letter::Hole)
    }

    fn append(&mut self, letter: Letter, starts_batch: bool) -> At {
        let (event_type, payload) = self.legend.spell(letter);
        let chain = self.chains.last_mut().unwrap();
        let binding = std::mem::take(&mut chain.binding);
        let mut fields = vec![
            ("schema", "cage-audit/3.0"),
            ("hash_algorithm", "SHA-256"),
            ("canonicalization", "RFC8785"),
            ("control_id", "AC-3"),
            ("trace_id", "7"),
            ("chain_id", chain.id),
            ("event_type", event_type),
        ];
        fields.extend(binding.iter().map(|(name, text)| (*name, text.as_str())));
        let as_json = |&(name, text): &(&'static str, &str)| (name, Json::from(text));
        let header = fields.iter().map(as_json).chain([("sequence", chain.sequence.into())]);
        let header = Json::object(header).canonical();
        let hash = sha256(format!("{}{header}{payload}", chain.head).as_bytes());

        self.written += 1;
        let (sequence, stream_id) = (chain.sequence.to_string(), format!("{}-0", self.written));
        let prev_hash = std::mem::replace(&mut chain.head, hash.to_string());
        fields.extend([("sequence", &*sequence), ("stream_id", &stream_id)]);
        fields.extend([("prev_hash", &*prev_hash), ("record_hash", &chain.head)]);
        fields.push(("payload_json", &payload));
        let record = Json::object(fields.iter().map(as_json)).compact();

        let index = chain.batches.iter().map(Vec::len).sum::<usize>() as u64;
        match chain.batches.last_mut() {
            Some(batch) if batch.len() < self.batch_size && !starts_batch => batch.push(record),
            _ => chain.batches.push(vec![record]),
        }
        chain.sequence += 1;
        let at = (chain.id.into(), index);
        if let Letter::Decision { decision, .. } = letter {
            self.legend.decisions[decision] = hash;
        }
        self.move_clock(duration(letter));
        at
    }

    /// Later letters with this number are those of a new request.
    pub fn end_request(&mut self, number: usize) {
        self.legend.rounds[number] += 1;
        self.legend.decisions[number] = self.legend.seal(number);
    }

    pub fn move_clock(&mut self, micros: i64) {
        self.legend.now = Time::from_micros(self.legend.now.micros() + micros);
    }

    /// The log as a plain stream, if it is one chain.
    pub fn lines(&self) -> Option<Vec<String>> {
        (self.chains.len() == 1).then(|| self.chains[0].batches.concat())
    }

    pub fn batches(&self) -> Vec<Batch> {
        let mut all = Vec::new();
        for chain in &self.chains {
            all.extend(chain.batches.iter().map(|records| chain.batch(records)));
        }
        all
    }

    /// Those of one run over the whole log.
    pub fn findings(&self) -> Vec<Found> {
        match self.lines() {
            Some(lines) => in_periods(&[&lines], as_stream),
            None => in_periods(&[&self.batches()], check_batches),
        }
    }
}

pub fn as_stream(lines: &[String], options: Options) -> Audit {
    check(lines, &options)
}

/// The findings about records, sorted, of runs that each start from the last one's checkpoint.
pub fn in_periods<T>(periods: &[&[T]], run: fn(&[T], Options) -> Audit) -> Vec<Found> {
    let (mut found, mut checkpoint_bytes) = (Vec::new(), None);
    for period in periods {
        let mut audit =
            run(period, Options { checkpoint_bytes, threads: 1, ..options(Mode::Stream) });
        found.extend(audit.findings().filter_map(|finding| {
            let class = if finding.undecided { Class::Undecided } else { Class::Firm };
            Some((finding.chain_id?.into(), finding.index?, finding.clause, class))
        }));
        assert!(found.is_empty() || !audit.verdict().is_verified());
        checkpoint_bytes = Some(saved(&mut audit));
    }
    found.sort();
    found
}
