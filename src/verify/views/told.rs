//! All that the views add to each kept finding.

use super::facts::{Postmark, RequestFacts};
use crate::memory::{OutOfMemory, push};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Told<'a> {
    pub incident: u64,
    pub postmark: &'a Postmark,
    pub request: &'a RequestFacts,
}

/// In the order in which the findings were kept.
#[derive(Default)]
pub struct Tellings {
    /// Each one's incident, and its place in `facts`. A log of junk has a finding on every line
    /// and no facts, so those take no room unless known.
    rows: Vec<(u64, Option<u32>)>,
    facts: Vec<(Postmark, RequestFacts)>,
}

static NO_FACTS: (Postmark, RequestFacts) = (
    Postmark { time: None, trace_id: None },
    RequestFacts { action: None, seal: None, debit: None },
);

impl Tellings {
    pub fn add(&mut self, postmark: &Postmark, request: &RequestFacts) -> Result<(), OutOfMemory> {
        let is_known = (postmark, request) != (&NO_FACTS.0, &NO_FACTS.1);
        let facts = is_known.then(|| self.store(postmark, request)).transpose()?;
        push(&mut self.rows, (0, facts))
    }

    /// Takes from `request` what the finding with this `number` does not yet say.
    pub fn learn(&mut self, number: usize, request: &RequestFacts) -> Result<(), OutOfMemory> {
        if *request != NO_FACTS.1 {
            match self.rows[number].1 {
                Some(at) => self.facts[at as usize].1.learn(request),
                None => self.rows[number].1 = Some(self.store(&NO_FACTS.0, request)?),
            }
        }
        Ok(())
    }

    pub fn set_incident(&mut self, number: usize, incident: u64) {
        self.rows[number].0 = incident;
    }

    pub fn get(&self, number: usize) -> Told<'_> {
        let (incident, at) = self.rows[number];
        let (postmark, request) = at.map_or(&NO_FACTS, |at| &self.facts[at as usize]);
        Told { incident, postmark, request }
    }

    fn store(&mut self, postmark: &Postmark, request: &RequestFacts) -> Result<u32, OutOfMemory> {
        let at = self.facts.len().try_into().map_err(|_| OutOfMemory)?;
        push(&mut self.facts, (postmark.clone(), request.clone()))?;
        Ok(at)
    }
}
