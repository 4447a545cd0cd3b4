//! Short messages that wait to be hashed beside a long one.
//!
//! Each round of SHA-256 needs the round before it, so one message leaves the processor's SHA unit
//! idle half of the time. A second fills those gaps at almost no cost. The digests are those that
//! [`super::sha256`] gives.

use super::constants::{Block, HashState, INITIAL};
use super::{Digest, Sha256, can_compress_two, compress, compress_two, digest_of, padding};

/// A longer message is hashed at once, since waiting takes a copy of it.
const LONGEST_TO_WAIT: usize = 16 << 10;

#[derive(Default)]
pub struct HashQueue {
    /// One for each call of `add` or `skip`.
    digests: Vec<Option<Digest>>,
    /// Each waiting message's place in `digests`, and its length in blocks.
    waiting: Vec<(usize, usize)>,
    /// Those messages with their padding, one after the other.
    padded: Vec<u8>,
}

impl HashQueue {
    /// Adds the message that is `head` followed by `tail`.
    #[inline]
    pub fn add(&mut self, head: &[u8], tail: &[u8]) {
        let length = head.len() + tail.len();
        if length > LONGEST_TO_WAIT || !can_compress_two() {
            let mut hash = Sha256::new();
            hash.update(head);
            hash.update(tail);
            return self.digests.push(Some(hash.finish()));
        }
        let (bytes, count) = padding(length as u64);
        for part in [head, tail, &bytes[..count]] {
            self.padded.extend_from_slice(part);
        }
        self.waiting.push((self.digests.len(), (length + count) / 64));
        self.digests.push(None);
    }

    /// Takes a place among the digests, for a message that there is not.
    pub fn skip(&mut self) {
        self.digests.push(None);
    }

    /// Empties the queue. Whatever is still waiting is hashed first.
    pub fn digests(&mut self) -> impl Iterator<Item = Option<Digest>> {
        self.compress_beside(&mut HashState::default(), &[]);
        self.digests.drain(..)
    }

    /// Compresses `blocks` into `state`, and meanwhile hashes all that is waiting.
    pub(super) fn compress_beside(&mut self, state: &mut HashState, mut blocks: &[Block]) {
        let mut padded = self.padded.as_chunks().0;
        for (place, length) in self.waiting.drain(..) {
            let (mut own_state, message) = (INITIAL, &padded[..length]);
            let both = length.min(blocks.len());
            compress_two([state, &mut own_state], [&blocks[..both], &message[..both]]);
            compress(&mut own_state, &message[both..]);
            self.digests[place] = Some(digest_of(own_state));
            (blocks, padded) = (&blocks[both..], &padded[length..]);
        }
        self.padded.clear();
        compress(state, blocks);
    }
}
