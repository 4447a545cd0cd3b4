//! Searches over text that the parser and the framing share.

/// The bytes that one mask covers.
pub const BLOCK: usize = 64;

/// The four characters that JSON allows between tokens.
pub fn is_white_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// A file's bytes, less the byte-order mark with which it may start.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// A mask for each block of `bytes`, in which bit `i` says whether byte `i` is `wanted`.
/// The last block is filled up with spaces.
#[inline(always)]
pub fn masks(bytes: &[u8], wanted: impl Fn(u8) -> bool + Copy) -> impl Iterator<Item = u64> {
    bytes.chunks(BLOCK).map(move |block| match block.first_chunk() {
        Some(whole) => mask(whole, wanted),
        None => {
            let mut padded = [b' '; BLOCK];
            padded[..block.len()].copy_from_slice(block);
            mask(&padded, wanted)
        }
    })
}

/// Written in two steps so that the compiler turns the first into vector comparisons.
#[inline(always)]
pub fn mask(block: &[u8; BLOCK], wanted: impl Fn(u8) -> bool) -> u64 {
    // The product has the low bit of byte `i` at bit `56 + i`.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags: [u8; BLOCK] = std::array::from_fn(|i| u8::from(wanted(block[i])));
    let eights = flags.as_chunks().0.iter().map(|&eight| u64::from_le_bytes(eight));
    eights
        .enumerate()
        .fold(0, |mask, (i, eight)| mask | eight.wrapping_mul(GATHER) >> 56 << (8 * i))
}

/// How many bytes are `wanted`.
#[inline]
pub fn count(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    // Sums of one byte each let the compiler count a whole vector at a time.
    let count = |part: &[u8]| part.iter().map(|&byte| u8::from(wanted(byte))).sum::<u8>();
    bytes.chunks(3 * BLOCK).map(|part| usize::from(count(part))).sum()
}

/// The offset of the first `wanted` byte.
#[inline]
pub fn find(bytes: &[u8], wanted: u8) -> Option<usize> {
    let lacks =
        |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, &byte| any | (byte == wanted));
    let start = BLOCK * bytes.as_chunks().0.iter().take_while(lacks).count();
    let mask = masks(&bytes[start..], |byte| byte == wanted).next().filter(|&mask| mask != 0)?;
    Some(start + mask.trailing_zeros() as usize)
}

/// Past the end this is NUL, which no rule of the grammar accepts.
#[inline(always)]
pub(super) fn byte(source: &[u8], at: usize) -> u8 {
    source.get(at).copied().unwrap_or(0)
}
