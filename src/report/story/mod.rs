//! The story of one request, as values and as JSON. `text` tells it to a person.

mod record;
mod step;
mod text;

use std::io::{self, Write};

use super::finding::Finding;
use super::json::write_finding;
use super::json_overview::time;
use crate::evidence::EVENT_TYPE;
use crate::id::Id;
use crate::json::{Json, Pretty};
use crate::place::Place;
use crate::verify::Story;
use crate::verify::views::search::Content;
use crate::verify::views::time_of;
pub use record::StoryRecord;

impl Story {
    /// In the order of the log. There are none unless the id [is found](Self::is_found).
    pub fn records(&self) -> impl Iterator<Item = StoryRecord> {
        self.search.entries().map(|(place, content)| self.record(*place, content))
    }

    /// Those of its records and of their batches, and those that say that it never ended.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> {
        let numbers = self.search.findings().into_values().flatten();
        numbers.map(|number| self.audit.worded(&self.audit.findings.kept()[number]))
    }

    /// Writes what `show` prints. It fails only if `out` does.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        text::write(out, self, &Vec::from_iter(self.records()), &Vec::from_iter(self.findings()))
    }

    /// Writes what `show --format json` prints. It fails only if `out` does.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut json = Pretty::new(out);
        json.open_object(None);
        json.value(Some("records"), &Json::array(self.records().map(record_as_json)));
        json.open_array(Some("findings"));
        for finding in self.findings() {
            let mut text = String::new();
            write_finding(&mut text, json.depth(), &finding, self.audit.mode());
            json.element(&text)?;
        }
        json.close()?;
        if self.candidates().len() > 1 {
            json.value(Some("candidates"), &Json::array(self.candidates()));
        }
        if !self.is_complete() {
            json.value(Some("incomplete"), &true.into());
        }
        json.close()
    }

    fn record(&self, place: Place, content: &Content) -> StoryRecord {
        let (site, text) = (self.audit.site(Some(place)), |id: &Id| id.text().into_owned());
        match content {
            Content::Record { record, .. } => StoryRecord {
                site,
                chain_id: record.link.chain_id.as_ref().map(text),
                event_type: record.event_type.as_ref().map(text),
                time: time_of(record),
            },
            Content::Event { .. } => StoryRecord {
                site,
                chain_id: None,
                event_type: Some(EVENT_TYPE.into()),
                time: None,
            },
        }
    }
}

fn record_as_json(record: StoryRecord) -> Json {
    Json::object([
        ("file", record.site.file.into()),
        ("line", record.site.line.into()),
        ("chain_id", record.chain_id.into()),
        ("sequence", record.site.sequence.into()),
        ("event_type", record.event_type.into()),
        ("time", time(record.time)),
    ])
}
