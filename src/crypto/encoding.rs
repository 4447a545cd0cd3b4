//! Hex and base64 (RFC 4648), for reading only.

/// Reads an even number of hex digits, in either case.
pub fn decode_hex(text: &str) -> Option<Vec<u8>> {
    let (pairs, []) = text.as_bytes().as_chunks() else { return None };
    let value = |digit: u8| char::from(digit).to_digit(16);
    let mut bytes = Vec::with_capacity(pairs.len());
    for &[high, low] in pairs {
        bytes.push((value(high)? << 4 | value(low)?) as u8);
    }
    Some(bytes)
}

/// Reads base64 with exactly the padding that its length demands (RFC 4648, 4).
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    let digits = text.trim_end_matches('=');
    if text.len() != digits.len().next_multiple_of(4) {
        return None;
    }
    decode_sextets(digits, *b"+/")
}

/// Reads base64url with no padding (RFC 4648, 5).
pub fn decode_base64url(text: &str) -> Option<Vec<u8>> {
    decode_sextets(text, *b"-_")
}

fn decode_sextets(digits: &str, [digit_62, digit_63]: [u8; 2]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let (mut pending, mut pending_bits) = (0u16, 0);
    for digit in digits.bytes() {
        let value = match digit {
            b'A'..=b'Z' => digit - b'A',
            b'a'..=b'z' => digit - b'a' + 26,
            b'0'..=b'9' => digit - b'0' + 52,
            _ if digit == digit_62 => 62,
            _ if digit == digit_63 => 63,
            _ => return None,
        };
        pending = pending << 6 | u16::from(value);
        pending_bits += 6;
        if pending_bits >= 8 {
            pending_bits -= 8;
            bytes.push((pending >> pending_bits) as u8);
            pending &= (1 << pending_bits) - 1;
        }
    }
    // No digit and no set bit may be left over, so that a value has one spelling.
    (pending_bits < 6 && pending == 0).then_some(bytes)
}
