//! The chains of an archive: the stream of each, and their order (SPEC.md, "The order of reading").
//!
//! What is read here is not yet verified. It only puts batches in order, and each is then held to
//! its signature and to the batch before it.

use std::collections::{BTreeMap, HashMap};

use crate::evidence::batch::{BatchReader, Extent, Opening};
use crate::evidence::listing::{Batch, Listing};
use crate::evidence::stream_id::StreamId;
use crate::id::Id;
use crate::rules::chain::Chain;
use crate::verdict::Error;
use crate::verify::order::after_predecessors;
use crate::verify::state::RunState;

/// A chain's id names a folder, and each of its findings repeats it.
const MAX_FOLDER_NAME: usize = 255;

pub struct ListedChain<'a, 's> {
    pub name: Id,
    pub stream_key: Option<Id>,
    /// Those that are to be checked, in the order of their names.
    pub batches: Vec<&'a Batch>,
    /// Those after the period.
    pub later: Vec<&'a Batch>,
    /// If a checkpoint knows it.
    pub known: Option<KnownChain<'s>>,
    first_id: Option<StreamId>,
    /// The chain whose last record its binding names.
    predecessor: Option<usize>,
}

pub struct KnownChain<'s> {
    pub chain: &'s Chain,
    pub last_id: Option<StreamId>,
    has_successor: bool,
}

impl ListedChain<'_, '_> {
    fn named(name: Id) -> Self {
        let (batches, later) = (Vec::new(), Vec::new());
        Self {
            name,
            stream_key: None,
            batches,
            later,
            known: None,
            first_id: None,
            predecessor: None,
        }
    }

    /// Whether all its batches lie after the period.
    pub fn is_later(&self) -> bool {
        self.known.is_none() && self.batches.is_empty()
    }

    /// Where no binding says otherwise, chains are read in this order.
    fn seniority(&self) -> impl Ord + use<> {
        let known = self.known.as_ref().map(|known| (!known.has_successor, known.last_id));
        let first_id = (self.first_id.is_none(), self.first_id);
        (known.is_none(), known, self.is_later(), first_id, self.name.text().into_owned())
    }
}

/// The chains that `state` knows, and those that have batches in `listing`.
pub fn list<'a, 's>(
    listing: &'a Listing,
    state: &'s RunState,
    reader: &mut BatchReader,
) -> Result<Vec<ListedChain<'a, 's>>, Error> {
    let mut chains = BTreeMap::new();
    for (name, known) in state.joins.chains.rows() {
        let stream_key = &state.joins.streams.rows()[known.stream.0 as usize].0;
        let key = (stream_key.clone(), name.clone());
        let known = Some(KnownChain {
            chain: &known.chain,
            last_id: state.custody.ends.get(&key).and_then(|end| end.stream_id),
            has_successor: state.custody.successors.contains_key(&key),
        });
        let chain = ListedChain { stream_key: Some(key.0), known, ..ListedChain::named(key.1) };
        chains.insert(name.clone(), chain);
    }
    let mut add = |name: Id, batches: &'a [Batch]| {
        let chain = chains.entry(name.clone()).or_insert_with(|| ListedChain::named(name));
        chain.batches.extend(batches);
    };
    for batches in listing.batches.chunk_by(|a, b| a.chain() == b.chain()) {
        if let Some(name) = batches[0].chain() {
            add(Id::new(name), batches);
            continue;
        }
        // The root's name is the auditor's choice, so it cannot name a chain.
        let mut attested = Vec::new();
        for batch in batches {
            let name = reader.attestation(batch)?.map(|attestation| attestation.chain_id);
            attested.push(name.filter(|name| name.text().len() <= MAX_FOLDER_NAME));
        }
        let mut name = attested.iter().flatten().next().cloned().unwrap_or(Id::new(""));
        for (batch, attested) in batches.chunks(1).zip(attested) {
            name = attested.unwrap_or(name);
            add(name.clone(), batch);
        }
    }
    return_to_their_chains(&mut chains, reader)?;
    let mut chains = Vec::from_iter(chains.into_values());
    chains.iter_mut().for_each(|chain| chain.batches.sort_by_key(|batch| batch.range));
    Ok(chains)
}

/// A folder such as `<chain_id> (1)` names no chain. If its batches were taken for one, their
/// requests would be joined twice or out of order, and the gateway blamed for a copy.
fn return_to_their_chains(
    chains: &mut BTreeMap<Id, ListedChain>,
    reader: &mut BatchReader,
) -> Result<(), Error> {
    for name in Vec::from_iter(chains.keys().cloned()) {
        let chain = &chains[&name];
        let mut owners = Vec::new();
        for batch in chain.batches.iter().take_while(|_| chain.known.is_none()) {
            match reader.stated_chain(batch)? {
                Some(owner) if owner == name => break,
                owner => owners.push(owner.filter(|owner| chains.contains_key(owner))),
            }
        }
        let Some(mut owner) = owners.iter().flatten().next().cloned() else { continue };
        if owners.len() < chain.batches.len() {
            continue;
        }
        let batches = chains.remove(&name).map_or(Vec::new(), |chain| chain.batches);
        for (batch, stated) in batches.into_iter().zip(owners) {
            owner = stated.unwrap_or(owner);
            let chain = chains.entry(owner.clone()).or_insert(ListedChain::named(owner.clone()));
            chain.batches.push(batch);
        }
    }
    Ok(())
}

/// Gives each chain its stream, and puts each after its predecessor.
pub fn in_succession<'a, 's>(
    mut chains: Vec<ListedChain<'a, 's>>,
    reader: &mut BatchReader,
) -> Result<Vec<ListedChain<'a, 's>>, Error> {
    for chain in chains.iter_mut().filter(|chain| chain.known.is_none()) {
        for batch in chain.batches.iter().chain(&chain.later) {
            if let Some(attestation) = reader.attestation(batch)? {
                chain.first_id = attestation.first_id();
                chain.stream_key = Some(attestation.stream_key);
                break;
            }
        }
    }
    find_predecessors(&mut chains, reader)?;
    let order = predecessors_first(&chains);
    share_streams(&mut chains, &order);

    let mut chains = Vec::from_iter(chains.into_iter().map(Some));
    Ok(order.into_iter().filter_map(|at| chains[at].take()).collect())
}

fn find_predecessors(chains: &mut [ListedChain], reader: &mut BatchReader) -> Result<(), Error> {
    let mut sizes = HashMap::<_, usize>::new();
    for chain in chains.iter().filter(|chain| !chain.is_later() || chain.stream_key.is_none()) {
        *sizes.entry(chain.stream_key.clone()).or_default() += 1;
    }
    let is_any_unplaced = sizes.contains_key(&None) && chains.len() > 1;
    let (mut heads, mut bindings) = (HashMap::new(), Vec::new());
    for (at, chain) in chains.iter_mut().enumerate() {
        let is_alone = !is_any_unplaced && sizes.get(&chain.stream_key) < Some(&2);
        if is_alone || (chain.is_later() && chain.stream_key.is_some()) {
            continue;
        }
        let key = (Id::new(""), chain.name.clone());
        let mut read = |batch| {
            let contents = reader.read(batch)?;
            let lines = contents.data.map_or(Vec::new(), |data| data.lines);
            Ok::<_, Error>(Extent::of(batch, &key, contents.attestation, &lines))
        };
        let head = match chain.batches.iter().max_by_key(|batch| batch.range.1) {
            Some(last) => read(last)?.last_record_hash,
            None => chain.known.as_ref().and_then(|known| Some(known.chain.head?.0.into())),
        };
        heads.extend(head.map(|head| (head, at)));
        if let (None, Some(first)) = (&chain.known, chain.batches.first().or(chain.later.first())) {
            let first = read(first)?;
            chain.first_id = first.first_id.or(chain.first_id);
            if let Opening::Bound(binding) = first.opening {
                bindings.extend(binding.head_hash.map(|head| (at, head)));
            }
        }
    }
    for (at, head) in bindings {
        chains[at].predecessor = heads.get(&head).copied();
    }
    Ok(())
}

/// The places of all chains, by seniority, but each after its predecessor.
fn predecessors_first(chains: &[ListedChain]) -> Vec<usize> {
    let mut by_seniority = Vec::from_iter(0..chains.len());
    by_seniority.sort_by_cached_key(|&at| chains[at].seniority());
    after_predecessors(by_seniority, |at| chains[at].predecessor)
}

/// A chain with no readable attestation is of the stream of a chain that it is bound to, or that is
/// bound to it. Failing that it is a stream of its own, with its own name.
fn share_streams(chains: &mut [ListedChain], order: &[usize]) {
    for &at in order.iter().rev() {
        if let Some(predecessor) = chains[at].predecessor {
            let own = chains[predecessor].stream_key.take();
            chains[predecessor].stream_key = own.or(chains[at].stream_key.clone());
        }
    }
    for &at in order {
        let inherited = chains[at].predecessor.and_then(|it| chains[it].stream_key.clone());
        let ListedChain { stream_key, name, .. } = &mut chains[at];
        stream_key.get_or_insert(inherited.unwrap_or(name.clone()));
    }
}
