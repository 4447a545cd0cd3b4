//! A SHA-256 value and its one spelling: 64 lower-case hex digits.

use std::fmt;

/// A SHA-256 value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// Reads exactly 64 lower-case hex digits.
    ///
    /// Neither loop branches on a digit, so the compiler vectorises both.
    #[inline]
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits: &[u8; 64] = text.as_bytes().try_into().ok()?;
        let mut all_hex = true;
        for digit in digits {
            all_hex &= (digit.wrapping_sub(b'0') < 10) | (digit.wrapping_sub(b'a') < 6);
        }
        let mut bytes = [0; 32];
        for (byte, pair) in bytes.iter_mut().zip(digits.as_chunks().0) {
            // Two digits at once. Only a letter has bit 6 set, and its low half is 9 too small.
            let pair = u16::from_le_bytes(*pair);
            let values = (pair & 0x0f0f) + 9 * (pair >> 6 & 0x0101);
            *byte = (values << 4 | values >> 8) as u8;
        }
        all_hex.then_some(Self(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Findings and checkpoints write millions of these, so it is one piece and not 32.
        let hex = self
            .0
            .map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[digit as usize]));
        f.write_str(str::from_utf8(hex.as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
