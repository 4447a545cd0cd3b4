use super::*;
use crate::crypto::{decode_hex, testing::nist_file};
use crate::rng::Rng;

#[test]
fn known_answers() {
    let two_blocks = b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    for (message, expected) in [
        (&b""[..], "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"),
        (b"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
        (two_blocks, "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"),
        (&[b'a'; 1_000_000], "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"),
    ] {
        assert_eq!(sha256(message).to_string(), expected);
        assert_eq!(Some(sha256(message)), Digest::from_hex(expected));
    }
}

#[test]
fn pieces_give_the_digest_of_the_whole() {
    let mut rng = Rng(1);
    for length in 0..400 {
        let message = rng.bytes(length);
        let (mut hasher, mut rest) = (Sha256::new(), &message[..]);
        while !rest.is_empty() {
            let piece;
            (piece, rest) = rest.split_at(rng.below(150).min(rest.len()));
            hasher.update(piece);
        }
        assert_eq!(hasher.finish(), sha256(&message), "length {length}");
    }
}

#[test]
fn messages_that_are_hashed_beside_another_have_their_own_digests() {
    let (mut rng, mut queue) = (Rng(3), HashQueue::default());
    for length in (0..300).chain([20_000]) {
        let others = [length, rng.below(900), rng.below(70)].map(|length| rng.bytes(length));
        let mut expected = Vec::new();
        for other in &others {
            let (head, tail) = other.split_at(rng.below(other.len() + 1));
            queue.add(head, tail);
            queue.skip();
            expected.extend([Some(sha256(other)), None]);
        }
        let long_length = rng.below(2000);
        let (long, mut hash) = (rng.bytes(long_length), Sha256::new());
        let (first, second) = long.split_at(rng.below(long.len().min(100) + 1));
        hash.update(first);
        hash.update_beside(second, &mut queue);
        assert_eq!(hash.finish(), sha256(&long));
        assert_eq!(Vec::from_iter(queue.digests()), expected);
    }
}

fn assert_equals_the_definition(compress: impl Fn(&mut HashState, &[Block])) {
    let mut block: Block = Rng(2).bytes(64).try_into().unwrap();
    let (mut found, mut expected) = (INITIAL, INITIAL);
    for position in 0..64 {
        for byte in 0..=255 {
            let before = block;
            block[position] = byte;
            let blocks = &[block, before, block][..1 + position % 3];
            compress(&mut found, blocks);
            definition::compress(&mut expected, blocks);
            assert_eq!(found, expected, "byte {byte} at {position}");
        }
    }
}

#[test]
fn the_portable_code_equals_the_definition_on_every_byte_at_every_position() {
    assert_equals_the_definition(portable::compress);
}

#[test]
#[cfg(all(feature = "kernels", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn the_kernel_equals_the_definition_on_every_byte_at_every_position() {
    use std::io::Write;
    match kernel::Kernel::detect() {
        Some(kernel) => {
            assert_equals_the_definition(|state, blocks| kernel.compress(state, blocks))
        }
        // The test runner would hide what `eprintln!` says in a test that passes.
        None => writeln!(std::io::stderr(), "NOT TESTED: this processor cannot run the SHA kernel")
            .unwrap(),
    }
}

#[test]
#[ignore = "needs NIST's files in SEALCHECK_SHARED"]
fn every_kernel_passes_the_nist_files() {
    let text = nist_file("SHA256ShortMsg.rsp") + &nist_file("SHA256LongMsg.rsp");
    let values = |name| text.lines().filter_map(move |line| line.strip_prefix(name));
    assert_eq!(values("MD = ").count(), 129);
    for ((bits, hex), expected) in values("Len = ").zip(values("Msg = ")).zip(values("MD = ")) {
        let message = &decode_hex(hex).unwrap()[..bits.parse::<usize>().unwrap() / 8];
        assert_eq!(sha256(message).to_string(), expected, "chosen kernel, {bits} bits");

        for compress in [portable::compress, definition::compress] {
            let (mut state, (blocks, tail)) = (INITIAL, message.as_chunks());
            compress(&mut state, blocks);
            let digest = pad_and_finish(state, tail, message.len() as u64, compress);
            assert_eq!(digest.to_string(), expected, "with no kernel, {bits} bits");
        }
    }
}
