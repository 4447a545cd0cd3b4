use super::*;
use crate::crypto::{Digest, sha256};

const BATCH: &str = "000000000000-000000000002.ndjson";

/// A folder of empty files, which is removed when it is dropped.
struct Archive(PathBuf);

impl Archive {
    fn of(test: &str, files: &[&str]) -> Self {
        let top = std::env::temp_dir().join(format!("sealcheck-{}-{test}", std::process::id()));
        for file in files {
            let path = top.join("archive").join(file.replace("BATCH", BATCH));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, "").unwrap();
        }
        Self(top.join("archive"))
    }

    fn listing(&self) -> Listing {
        Listing::of(&self.0).unwrap()
    }

    fn digest(&self) -> Digest {
        let listing = self.listing();
        let mut digest = ArchiveDigest::new(&listing, listing.batches.iter());
        for batch in &listing.batches {
            for suffix in Suffix::ALL.into_iter().filter(|&suffix| batch.has(suffix)) {
                digest.add(batch, suffix, sha256(b""));
            }
        }
        digest.finish()
    }
}

impl Drop for Archive {
    fn drop(&mut self) {
        fs::remove_dir_all(self.0.parent().unwrap()).unwrap();
    }
}

#[test]
fn each_file_is_of_one_kind_and_only_findings_change_the_digest() {
    let (stray, misplaced, litter, left_alone) = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0));
    let clean = Archive::of("clean", &["evidence-stream/c/BATCH"]).digest();
    let mut digests = HashSet::new();
    for (file, kind) in [
        ("evidence-stream/notes.txt", stray),
        ("evidence-stream/c/BATCH.gz", stray),
        ("evidence-stream/c/+00000000000-000000000002.ndjson", stray),
        ("evidence-stream (1)/c/BATCH", misplaced),
        ("BATCH", misplaced),
        ("0-2.attestation.json", misplaced),
        ("old/000000000000-000000000002 (1).NDJSON", misplaced),
        ("evidence-stream/.staging/c/BATCH", misplaced),
        ("evidence-stream/c/.BATCH.icloud", misplaced),
        ("evidence-stream/c/.hidden.ndjson", misplaced),
        ("evidence-stream/c/Thumbs.db", litter),
        ("evidence-stream/c/._BATCH", litter),
        ("evidence-stream/c_$folder$", litter),
        ("evidence-stream/c/BATCH\u{f03a}Zone.Identifier", litter),
        ("evidence-stream/.sync/state", left_alone),
        ("__MACOSX/evidence-stream/c/._BATCH", left_alone),
        ("logs/2026-07.ndjson", left_alone),
        ("key.pem", left_alone),
    ] {
        let archive = Archive::of("kinds", &["evidence-stream/c/BATCH", file]);
        let listing = archive.listing();
        assert_eq!(listing.batches.len(), 1, "{file}");
        assert_eq!((listing.strays.len(), listing.misplaced.len(), listing.litter), kind, "{file}");
        let is_finding = kind == stray || kind == misplaced;
        assert_eq!(archive.digest() != clean, is_finding, "{file}");
        assert!(!is_finding || digests.insert(archive.digest().to_string()), "{file}");
    }
}

#[test]
fn the_digest_takes_the_files_in_the_bytewise_order_of_their_paths() {
    let mut files = Vec::new();
    for folder in ["", "a/", "a-b/", "a/b/", "1-2.b/", "a/10-1/"] {
        for stem in ["1-2", "1-20", "01-2", "10-11", "9-10", "2-3"] {
            files.extend(Suffix::ALL.map(|suffix| format!("{folder}{stem}{}", suffix.text())));
        }
    }
    files.sort();
    let archive = Archive::of("order", &Vec::from_iter(files.iter().map(String::as_str)));
    let lines = Vec::from_iter(files.iter().map(|file| format!("{}  {file}\n", sha256(b""))));
    assert_eq!(archive.digest(), sha256(lines.concat().as_bytes()));
    assert_eq!(archive.listing().batches.len(), 36);
}

#[test]
fn a_batch_knows_the_day_that_its_folders_name() {
    let files = ["2026/10/31/a/BATCH", "x/2026/11/01/b/BATCH", "2026/02/30/c/BATCH", "d/BATCH"];
    let listing = Archive::of("days", &files).listing();
    let days = Vec::from_iter(listing.batches.iter().map(Batch::day));
    assert_eq!(days, [Day::parse("2026-10-31"), Day::parse("2026-11-01"), None, None]);
}

/// Nothing is closed to the superuser, so the refusal is made up.
#[test]
fn a_system_folder_is_passed_over_only_for_want_of_permission() {
    let archive = Archive::of("system", &["BATCH"]);
    let missing = |from_root, name: &str| {
        Folder::top(archive.0.clone(), from_root).child(archive.0.join(name), name.into())
    };
    let denied = PermissionDenied.into();
    for name in SYSTEM_FOLDERS {
        let folder = Arc::new(missing("../", name));
        assert!(folder.is_closed_by_system(&denied), "{name}");
        assert!(!folder.is_closed_by_system(&io::Error::other("bad sector")), "{name}");
        assert!(Listing::default().read(&folder, &mut |_| ()).is_err(), "{name}");
    }
    assert!(!missing("../", "beside").is_closed_by_system(&denied));
    assert!(!missing("", "lost+found").is_closed_by_system(&denied));
}

#[cfg(unix)]
#[test]
fn links_aside_are_followed_only_to_new_places() {
    let files = ["evidence-stream/c/BATCH", "../other/BATCH", "../far/BATCH"];
    let archive = Archive::of("links", &files);
    let link = |name, target| std::os::unix::fs::symlink(target, archive.0.join(name)).unwrap();
    link("latest", "evidence-stream/c");
    link("up", "..");
    link("evidence-stream/.#notes", "nowhere");
    assert_eq!(archive.listing().misplaced.len(), 0);
    link("far", "../far");
    assert_eq!(archive.listing().misplaced.len(), 1);

    let mut seen = Vec::new();
    visit_archive(&archive.0, |entry| seen.push(entry.path())).unwrap();
    assert!(seen.contains(&archive.0.join("far").join(BATCH)));
    link("evidence-stream/again", "c");
    assert!(Listing::of(&archive.0).is_err());
}
