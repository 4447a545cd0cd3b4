//! Files that are not text in UTF-8, known by their first bytes. We name them, and decode none.

use std::fmt;

/// How many of a file's first bytes tell what it is.
pub const HEAD_LENGTH: usize = 512;

/// A compression, an archive format or an encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packaging {
    pub name: &'static str,
    mend: Mend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mend {
    /// With this command.
    Unpack(&'static str),
    Convert,
}

impl Packaging {
    /// That of a file that starts with `head`, if it has one.
    pub fn of(head: &[u8]) -> Option<Self> {
        use Mend::{Convert, Unpack};
        let is_tar = head.get(257..262) == Some(b"ustar") && head.contains(&0);
        let (name, mend) = match head {
            [0x1f, 0x8b, ..] => ("gzip", Unpack("gzip -dc FILE")),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => ("xz", Unpack("xz -dc FILE")),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => ("bzip2", Unpack("bzip2 -dc FILE")),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => ("zstd", Unpack("zstd -dc FILE")),
            [b'P', b'K', 3, 4, ..] => ("a zip archive", Unpack("unzip FILE")),
            [b'7', b'z', 0xbc, 0xaf, ..] => ("a 7z archive", Unpack("7z x FILE")),
            _ if is_tar => ("a tar archive", Unpack("tar -xf FILE")),
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => ("UTF-32", Convert),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("UTF-16", Convert),
            [1..=0x7f, 0, 1..=0x7f, 0, ..] => ("UTF-16LE", Convert),
            [0, 1..=0x7f, 0, 1..=0x7f, ..] => ("UTF-16BE", Convert),
            _ => return None,
        };
        Some(Self { name, mend })
    }
}

/// The cause and its mend.
impl fmt::Display for Packaging {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name;
        match self.mend {
            Mend::Unpack(command) => write!(f, "the file is {name}; unpack it with: {command}"),
            Mend::Convert => write!(
                f,
                "the file is {name}; if PowerShell wrote it, text that is not ASCII is already \
                 garbled, so export it again from cmd.exe; else convert it with: \
                 iconv -f {name} -t UTF-8 FILE"
            ),
        }
    }
}
