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

/// The length of the value that `bytes` starts with, if all of it is there. It is never 0.
/// It judges no syntax, so the value must still go to the parser.
pub fn value_length(bytes: &[u8]) -> Option<usize> {
    if !matches!(bytes.first()?, b'{' | b'[' | b'"') {
        let ends = |&byte: &u8| matches!(byte, b',' | b']') || is_white_space(byte);
        return bytes[1..].iter().position(ends).map(|length| 1 + length);
    }
    // With bit 5 set, square brackets are curly ones.
    let is_mark = |b: u8| (b == b'"') | (b == b'\\') | (b | 0x20 == b'{') | (b | 0x20 == b'}');
    let (mut depth, mut in_string, mut escaped) = (0, false, usize::MAX);
    for (block, mut marks) in masks(bytes, is_mark).enumerate() {
        while marks != 0 {
            let at = block * BLOCK + marks.trailing_zeros() as usize;
            marks &= marks - 1;
            match bytes[at] {
                _ if at == escaped => {}
                b'"' => in_string = !in_string,
                b'\\' => escaped = at + 1,
                _ if in_string => {}
                b'{' | b'[' => depth += 1,
                _ => depth -= 1,
            }
            if depth == 0 && !in_string {
                return Some(at + 1);
            }
        }
    }
    None
}

/// Past the end this is NUL, which no rule of the grammar accepts.
#[inline(always)]
pub(super) fn byte(source: &[u8], at: usize) -> u8 {
    source.get(at).copied().unwrap_or(0)
}
