//! SPEC.md, "The order of files": a folder's trace is refused where its verdict rests on a guess.
//!
//! Events have no sequence, so a folder's files are read in the order of their names. But a rotated
//! log such as `trace.log.1` is older than `trace.log`, whose name comes first.

use std::collections::HashSet;

use super::examine::{EventFact, Role};
use super::places::{FileRow, Places};
use crate::rules::trace::TraceJoins;
use crate::verdict::Error;

pub struct UnorderedFiles {
    /// Those before it are a checkpoint's.
    first: FileRow,
    /// Whether one name is another with a dot and a number.
    is_rotated: bool,
}

impl UnorderedFiles {
    pub fn new(first: FileRow, names: &[String]) -> Self {
        let all: HashSet<&str> = names.iter().map(String::as_str).collect();
        let mut parts = names.iter().filter_map(|name| name.rsplit_once('.'));
        let is_rotated = parts.any(|(base, end)| end.parse::<u64>().is_ok() && all.contains(base));
        Self { first, is_rotated }
    }

    /// Refuses an event of `file` whose seal is issued in one file and executed in another, if the
    /// order of names would accuse it, or is likely to be wrong. `joins` does not have it yet.
    pub fn refuse_doubt(
        &self,
        event: &EventFact,
        file: FileRow,
        joins: &TraceJoins,
        places: &Places,
    ) -> Result<(), Error> {
        let counterpart = || match &event.role {
            Role::Issuance { seal, .. } => {
                joins.seals.get(seal).filter(|known| known.issued.is_none())?.executed
            }
            Role::Execution(execution) if self.is_rotated => {
                Some(joins.seals.get(&execution.seal)?.issued.as_ref()?.place)
            }
            _ => None,
        };
        let spot = counterpart().and_then(|place| places.spot(place));
        let Some(other) = spot.filter(|spot| (self.first..file).contains(&spot.file)) else {
            return Ok(());
        };
        let [own, other] = [file, other.file].map(|it| places.files.path(it).unwrap_or_default());
        let cause = format!(
            "this event's seal is in {other} too, and the folder's files may not be in the order \
             of their names; name them one by one, oldest first"
        );
        Err(Error::unreadable_at(own, event.line, None, cause))
    }
}
