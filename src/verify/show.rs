//! One run of `show`: a run of `verify` with a search beside it (SPEC.md, "`show`").

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use super::audit::Audit;
use super::options::Options;
use super::verify_with;
use super::views::search::RequestSearch;
use crate::input::Input;
use crate::verdict::Error;

/// Until it is known which findings are the request's, the first of all are kept.
const FINDINGS_KEPT: usize = 20_000;
/// Each reading follows the links one step further back. A request has fewer steps than this.
const MOST_READINGS: usize = 8;

/// What [`show`] found: the records of one request, and its findings. It is no verdict.
pub struct Story {
    pub(crate) id: String,
    pub(crate) audit: Audit,
    pub(crate) search: RequestSearch,
}

/// Finds the request that `id` names in `inputs`, which are read as by [`verify`](crate::verify()).
///
/// `id` is a seal, record hash, debit id, trace id, thread id or receipt id, or 8 or more
/// characters that start just one. Files are read again if the request reaches far back. A reader
/// cannot be, so see [`Story::is_complete`].
///
/// ```
/// use sealcheck::{Input, Options, show};
///
/// let story = show("a963c83b", [Input::path("fixtures/trace/failing.jsonl")], &Options::default())?;
/// assert!(story.is_found() && story.is_complete());
/// assert_eq!((story.records().count(), story.findings().count()), (3, 1));
/// # Ok::<(), sealcheck::Error>(())
/// ```
///
/// # Errors
///
/// As [`verify`](crate::verify()), or if `id` is empty. An id that is not found is no error.
pub fn show<'a>(
    id: &str,
    inputs: impl IntoIterator<Item = Input<'a>>,
    options: &Options,
) -> Result<Story, Error> {
    // Our own text ends a shortened hash with this, so it may have been copied too.
    let id = id.strip_suffix('…').or(id.strip_suffix("...")).unwrap_or(id);
    let inputs = Vec::from_iter(inputs);
    if id.is_empty() || inputs.is_empty() {
        return Err(Error::usage(
            "show needs an id, and then a file or folder; - is standard input",
        ));
    }
    let paths = paths_to_read_again(&inputs, options);
    let options = Options { max_findings: FINDINGS_KEPT, sample: None, ..options.clone() };
    let mut story = read(id, inputs, &options, RequestSearch::new(id), BTreeSet::new())?;

    let Some(paths) = paths else { return Ok(story) };
    for _ in 1..MOST_READINGS {
        if !story.is_found() || !story.may_lack_records() && story.unlisted_findings() == 0 {
            break;
        }
        let (digests, wanted) = (story.audit.inputs.clone(), story.search.findings().into_keys());
        drop(story.audit);
        let inputs = paths.iter().map(Input::path).collect();
        story = read(id, inputs, &options, story.search.again(), wanted.collect())?;
        if story.audit.inputs != digests {
            let cause = "the evidence changed while it was read; use a copy";
            return Err(Error::unreadable(paths[0].display(), cause));
        }
    }
    Ok(story)
}

fn read(
    id: &str,
    inputs: Vec<Input>,
    options: &Options,
    search: RequestSearch,
    wanted: BTreeSet<u64>,
) -> Result<Story, Error> {
    let mut audit = verify_with(inputs, options, |run| {
        run.views.search = Some(search);
        run.findings.wanted = wanted;
    })?;
    let search = audit.views.search.take().expect("the run was given one");
    Ok(Story { id: id.into(), audit, search })
}

/// The paths of `inputs`, unless the run reads anything that comes only once, as from a pipe.
fn paths_to_read_again(inputs: &[Input], options: &Options) -> Option<Vec<PathBuf>> {
    let stays = |path: &Path| path.is_file() || path.is_dir();
    let key = options.custody_key.iter().filter(|_| options.custody_key_bytes.is_none());
    let checkpoint = options.checkpoint.iter().filter(|_| options.checkpoint_bytes.is_none());
    let paths = inputs.iter().map(|input| match input {
        Input::Path(path) if stays(path) => Some(path.clone()),
        _ => None,
    });
    paths.collect::<Option<_>>().filter(|_| key.chain(checkpoint).all(|path| stays(path)))
}

impl Story {
    /// Whether the id means just one thing in the evidence.
    pub fn is_found(&self) -> bool {
        self.search.candidates().len() == 1
    }

    /// The whole ids that it may mean: none, one, or the first 10. They are the log's own text.
    pub fn candidates(&self) -> Vec<String> {
        let mut ids = Vec::from_iter(self.search.candidates().map(|id| id.text().into_owned()));
        ids.sort();
        ids
    }

    /// Whether all that the evidence holds of the request is listed. It is not if that is more
    /// than 1,000 records, and may not be if the evidence is long and could be read only once.
    pub fn is_complete(&self) -> bool {
        !self.is_found()
            || !self.search.is_cut_short
                && !self.may_lack_records()
                && self.unlisted_findings() == 0
    }

    pub(crate) fn may_lack_records(&self) -> bool {
        self.search.may_have_missed && !self.search.is_cut_short
    }

    pub(crate) fn unlisted_findings(&self) -> u64 {
        self.search.findings().values().filter(|kept| kept.is_none()).count() as u64
    }
}

impl fmt::Debug for Story {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Story");
        fields.field("id", &self.id).field("candidates", &self.candidates()).finish_non_exhaustive()
    }
}
