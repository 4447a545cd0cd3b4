//! The export as a whole: its signing calls and its changes, each counted once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::entry::{AuditEntry, AuditEvent, Call, Change, project_and_key};
use super::source::Sources;
use super::terms::Span;
use crate::crypto::Digest;
use crate::evidence::listing::{Listing, root};
use crate::input::Input;
use crate::time::Time;
use crate::verdict::Error;

#[derive(Default)]
pub struct Export {
    pub calls: Vec<Call>,
    pub changes: Vec<Change>,
    /// The times of all entries that are not foreign.
    pub span: Option<Span>,
    /// The first of those times among the entries that expire as signing calls do.
    pub first_perishable: Option<Time>,
    pub foreign: u64,
    /// Calls and changes that were there before.
    pub repeated: u64,
    /// The project of the first call's key.
    pub first_project: Option<String>,
}

/// What is needed only until the export's end.
#[derive(Default)]
struct Seen {
    identities: HashSet<Digest>,
    /// By operation, of the last entry that has one.
    principals: HashMap<Digest, Arc<str>>,
}

impl Export {
    pub fn read(inputs: Vec<Input>, threads: usize, sources: &mut Sources) -> Result<Self, Error> {
        let (mut export, mut seen) = (Self::default(), Seen::default());
        for input in inputs {
            for file in files(input)? {
                let fold = |entry| export.add(entry, &mut seen);
                sources.read(("audit_logs", file), threads, AuditEntry::read, fold)?;
            }
        }
        export.changes.retain_mut(|change| {
            let Some(operation) = change.closes else { return true };
            let Some(principal) = seen.principals.get(&operation) else {
                // An operation on a cluster can take hours, and so begin before the export.
                return !change.is_of_container;
            };
            change.logged.principal = principal.clone();
            true
        });
        let first = export.calls.first().and_then(|call| project_and_key(&call.logged.resource));
        export.first_project = first.map(|(project, _)| project.into());
        Ok(export)
    }

    /// Says whether anything of the entry is kept.
    fn add(&mut self, entry: Option<AuditEntry>, seen: &mut Seen) -> bool {
        let Some(AuditEntry { time, outlives_calls, identity, lends, event }) = entry else {
            self.foreign += 1;
            return false;
        };
        if identity.is_some_and(|identity| !seen.identities.insert(identity)) {
            self.repeated += 1;
            return false;
        }
        if let Some(time) = time {
            self.span = Some(Span::widened(self.span, time));
            if !outlives_calls {
                self.first_perishable = Some(self.first_perishable.map_or(time, |it| it.min(time)));
            }
        }
        let is_lender = lends.is_some();
        seen.principals.extend(lends);
        match event {
            AuditEvent::Call(call) => self.calls.push(Call { number: self.calls.len(), ..call }),
            AuditEvent::Change(change) => self.changes.push(change),
            AuditEvent::Other => return is_lender,
        }
        true
    }
}

/// A sink writes a file an hour, so a folder stands for the files in and below it.
fn files(input: Input<'_>) -> Result<Vec<Input<'_>>, Error> {
    let folder = match &input {
        Input::Path(path) if path.is_dir() => path,
        _ => return Ok(vec![input]),
    };
    let listing = Listing::of(folder)?;
    if !listing.batches.is_empty() || !listing.misplaced.is_empty() || root(folder) != *folder {
        let cause = "this folder has files named like an archive's; name the export's own files";
        return Err(Error::unreadable(folder.display(), cause));
    }
    listing.refuse_hidden_log(|head| head.contains("protoPayload"))?;
    if listing.strays.is_empty() {
        return Err(Error::unreadable(folder.display(), "the folder holds no log"));
    }
    Ok(listing.strays.into_iter().map(|file| Input::Path(file.path)).collect())
}
