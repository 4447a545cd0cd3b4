//! The file, line and sequence of every place, in a few bytes for each file.
//!
//! Entries mostly follow each other evenly: a line each, or all on one line. So a whole stretch of
//! them is kept as its first entry and its step.

use std::path::is_separator;

use crate::place::Place;

#[derive(Default)]
pub struct Places {
    /// How many places there are.
    pub count: u64,
    pub spans: Vec<PlaceSpan>,
    pub files: FileNames,
}

/// A file's number among all that were read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileRow(pub u32);

/// Places that follow each other evenly in one file, up to the next span.
#[derive(Clone, Copy)]
pub struct PlaceSpan {
    pub first: Place,
    pub file: FileRow,
    /// Of the first. It is 0 for a file as a whole.
    pub line: u64,
    pub lines_apart: u32,
    /// Of the first, plus 1; or 0 if they have none.
    pub sequence: u64,
}

/// Where a place is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    pub file: FileRow,
    pub line: Option<u64>,
    pub sequence: Option<u64>,
}

/// An archive has many files in each folder, so a folder's path is kept once for them all.
#[derive(Default)]
pub struct FileNames {
    folders: Vec<Box<str>>,
    /// The last names of all paths, one after the other.
    text: String,
    /// For each file, where its name ends in `text`, and its folder.
    ends: Vec<(usize, u32)>,
}

impl Places {
    /// The place of the next entry.
    #[inline]
    pub fn next(&mut self, file: FileRow, line: u64, sequence: Option<u64>) -> Place {
        let place = Place::after(self.count);
        self.count += 1;
        let spot = Spot { file, line: (line > 0).then_some(line), sequence };
        if let Some(span) = self.spans.last_mut() {
            let is_second = span.first.count_before() + 1 == place.count_before();
            if is_second {
                span.lines_apart = line.saturating_sub(span.line).try_into().unwrap_or(0);
            }
            if span.spot(place) == spot {
                return place;
            }
        }
        let sequence = sequence.map_or(0, |sequence| sequence + 1);
        self.spans.push(PlaceSpan { first: place, file, line, lines_apart: 0, sequence });
        place
    }

    /// A place that stands for the file `name` as a whole.
    pub fn whole(&mut self, name: &str) -> Place {
        let file = self.files.add(name);
        self.next(file, 0, None)
    }

    pub fn spot(&self, place: Place) -> Option<Spot> {
        let after = self.spans.partition_point(|span| span.first <= place);
        Some(self.spans.get(after.checked_sub(1)?)?.spot(place))
    }
}

impl PlaceSpan {
    /// A checkpoint can hold any numbers, so no sum here may overflow.
    #[inline]
    fn spot(&self, place: Place) -> Spot {
        let offset = place.count_before().saturating_sub(self.first.count_before());
        let line = self.line.saturating_add(offset.saturating_mul(self.lines_apart.into()));
        Spot {
            file: self.file,
            line: (line > 0).then_some(line),
            sequence: self.sequence.checked_sub(1).map(|first| first.saturating_add(offset)),
        }
    }
}

impl FileNames {
    pub fn add(&mut self, path: &str) -> FileRow {
        let (folder, name) = path.split_at(path.rfind(is_separator).map_or(0, |at| at + 1));
        if self.folders.last().is_none_or(|last| **last != *folder) {
            self.folders.push(folder.into());
        }
        self.text.push_str(name);
        self.ends.push((self.text.len(), self.folders.len() as u32 - 1));
        FileRow(self.ends.len() as u32 - 1)
    }

    pub fn path(&self, FileRow(row): FileRow) -> Option<String> {
        let &(end, folder) = self.ends.get(row as usize)?;
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before as usize].0);
        Some([&self.folders[folder as usize], &self.text[start..end]].concat())
    }

    pub fn paths(&self) -> impl Iterator<Item = String> {
        (0..).map_while(|row| self.path(FileRow(row)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;

    #[test]
    fn every_place_gives_back_its_file_line_and_sequence() {
        let (mut rng, mut places, mut given) = (Rng(5), Places::default(), Vec::new());
        for number in 0..200 {
            let path = format!("folder{}/file{number}", number / 3);
            let (file, step) = (places.files.add(&path), rng.below(3) as u64);
            let (mut line, mut sequence) = (1, rng.below(50) as u64);
            for _ in 0..rng.below(30) {
                line += if rng.below(9) == 0 { 7 } else { step };
                sequence += 1 + u64::from(rng.below(9) == 0);
                let sequence = Some(sequence).filter(|_| number % 4 > 0 && rng.below(20) > 0);
                let spot = Spot { file, line: Some(line), sequence };
                given.push((places.next(file, line, sequence), spot, path.clone()));
            }
        }
        assert!(places.spans.len() < given.len() / 2);
        for (place, spot, path) in given {
            assert_eq!(places.spot(place), Some(spot));
            assert_eq!(places.files.path(spot.file), Some(path));
        }
    }
}
