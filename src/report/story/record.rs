//! A record of a story, as a caller gets it.

use crate::report::overview::Site;
use crate::time::Time;

/// A record of a request, or an event of it in a trace. Its texts are the log's own: escape them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoryRecord {
    /// Where it stands.
    pub site: Site,
    /// The chain that it names.
    pub chain_id: Option<String>,
    /// Its type.
    pub event_type: Option<String>,
    /// The gateway's own time, or else the header's.
    pub time: Option<Time>,
}
