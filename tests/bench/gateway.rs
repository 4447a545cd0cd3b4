//! A seeded gateway: it interleaves requests and, for a stream, chains their payloads.

use std::vec;

use crate::clock::Moment;
use crate::crypto::sha256;
use crate::json::{COMPACT, Json, Members, members, sorted};
use crate::request::{Kind, Payload, Request, Shape, hex, thresholds_loaded};
use crate::rng::Rng;

pub const CHAIN_ID: &str = "5eed0000-0000-4000-8000-000000000001";
const REQUESTS_UNDER_WAY: usize = 16;

#[derive(Default)]
struct UnderWay {
    payloads: vec::IntoIter<Payload>,
    trace_id: String,
    decision_hash: String,
    epoch: usize,
}

pub struct Gateway {
    rng: Rng,
    kind: Kind,
    shape: Shape,
    /// Milliseconds from one record to the next.
    pace: u64,
    requests: Vec<UnderWay>,
    epoch: usize,
    pub sequence: usize,
    pub head: String,
}

impl Gateway {
    pub fn new(kind: Kind, shape: Shape, pace: u64) -> Self {
        // At a slow pace, a seal would expire while other requests had their turns.
        let under_way = if pace > 100 { 1 } else { REQUESTS_UNDER_WAY };
        let requests = (0..under_way).map(|_| UnderWay::default()).collect();
        let (rng, head) = (Rng(1), String::new());
        Self { rng, kind, shape, pace, requests, epoch: 0, sequence: 0, head }
    }

    pub fn moment_of(&self, sequence: usize) -> Moment {
        Moment(sequence as u64 * self.pace)
    }

    pub fn entry(&mut self) -> Members {
        let (slot, (kind, mut payload)) = self.payload();
        payload.insert(0, ("type", kind.into()));
        // Redis holds nothing but records, so that is how a trace comes out of it.
        let chained = self.kind == Kind::Stream || self.shape == Shape::Redis;
        let entry = if chained { self.record(slot, kind, payload) } else { payload };
        self.reshaped(entry)
    }

    /// The next payload, and the slot of its request.
    fn payload(&mut self) -> (usize, Payload) {
        loop {
            let slot = self.rng.below(self.requests.len());
            let request = &mut self.requests[slot];
            match request.payloads.next() {
                Some(payload) if self.kind == Kind::Stream || payload.0 == "GOVERNANCE_TRACE" => {
                    return (slot, payload);
                }
                Some(_) => {}
                None => {
                    let mut payloads = Request::payloads(&mut self.rng, self.shape);
                    if self.sequence == 0 {
                        payloads.insert(0, thresholds_loaded());
                    }
                    request.payloads = payloads.into_iter();
                    request.trace_id = hex(&mut self.rng, 32);
                }
            }
        }
    }

    fn record(&mut self, slot: usize, kind: &str, mut payload: Members) -> Members {
        if kind == "GOVERNANCE_SEAL_CONSUMED" {
            payload.extend(members! { decision_record_hash: &self.requests[slot].decision_hash });
        }
        if kind == "CBF_COMMIT" {
            self.epoch += 1;
            self.requests[slot].epoch = self.epoch;
        }
        let now = self.moment_of(self.sequence).timestamp();
        for (name, value) in &mut payload {
            match *name {
                "timestamp_utc" => *value = Json::from(&now),
                "fence_epoch" => *value = self.requests[slot].epoch.into(),
                _ => {}
            }
        }
        payload.sort_by_key(|(name, _)| *name);
        let control = payload.iter().find(|(name, _)| *name == "controlId");
        let described = members! {
            event_type: kind, control_id: control.map_or("".into(), |(_, id)| id.clone()),
            trace_id: &self.requests[slot].trace_id,
            hash_algorithm: "SHA-256", canonicalization: "RFC8785",
        };
        let chain = members! { schema: "cage-audit/3.0", chain_id: CHAIN_ID };
        let header = [chain.clone(), described.clone(), members! { sequence: self.sequence }];
        let header = sorted(header.concat()).spelled(COMPACT);
        let payload = Json::Object(self.reshaped(payload)).spelled(COMPACT);
        let damage = if self.shape == Shape::Failing { " " } else { "" };
        let hash = sha256([&self.head, &header, &payload, damage].concat().as_bytes()).to_string();
        if kind == "GOVERNANCE_DECISION" {
            self.requests[slot].decision_hash = hash.clone();
        }
        let place = members! { sequence: self.sequence.to_string(), timestamp_utc: now };
        let link = members! {
            evidence_class: "GOVERNANCE", prev_hash: &self.head, record_hash: &hash,
            payload_json: payload,
        };
        (self.sequence, self.head) = (self.sequence + 1, hash);
        [chain, place, described, link].into_iter().flatten().collect()
    }

    fn reshaped(&mut self, mut members: Members) -> Members {
        match self.shape {
            Shape::Shuffled => self.rng.shuffle(&mut members),
            Shape::ExtraMembers => {
                let extras = members! {
                    span_id: hex(&mut self.rng, 16),
                    latency_ms: self.rng.below(100_000) as f64 / 1000.0,
                    labels: members! { region: "eu-west", replica: self.rng.below(40), warm: true },
                };
                for extra in extras {
                    members.insert(self.rng.below(members.len() + 1), extra);
                }
            }
            _ => {}
        }
        members
    }
}
