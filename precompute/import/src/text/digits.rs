//! Short decimal numbers, eight digits at a time. A loop over the digits would be guessed wrong at
//! the end of nearly every number, and models are little else.

const TENS: [u64; 9] = [
    1,
    10,
    100,
    1000,
    10_000,
    100_000,
    1_000_000,
    10_000_000,
    100_000_000,
];
const EACH_BYTE: u64 = u64::MAX / 255;

/// The value of the digits with which eight bytes begin, and how many they are.
#[inline(always)]
pub fn leading(bytes: [u8; 8]) -> (u64, usize) {
    let digits = u64::from_le_bytes(bytes) ^ (EACH_BYTE * b'0' as u64);
    // A byte over 9 has its top bit set, or gets it. A carry spoils only the bytes after such a one.
    let others = (digits.wrapping_add(EACH_BYTE * (127 - 9)) | digits) & (EACH_BYTE * 128);
    let count = others.trailing_zeros() / 8;
    let mut value = digits.unbounded_shl(64 - 8 * count);
    // Neighbouring digits are joined into pairs, those into fours, and those into one.
    for (width, mask) in [
        (1, 0x00ff_00ff_00ff_00ff),
        (2, 0x0000_ffff_0000_ffff),
        (4, 0xffff_ffff),
    ] {
        value = (value
            .wrapping_mul(TENS[width])
            .wrapping_add(value >> (8 * width)))
            & mask;
    }
    (value, count as usize)
}

/// The value and length of a number such as -12.5 with which `bytes` begin, if it has under eight
/// digits before its point and up to eight after, and a blank follows it.
#[inline(always)]
pub fn plain_decimal(bytes: &[u8; 32]) -> Option<(f64, usize)> {
    let sign = usize::from(bytes[0] == b'-');
    let (whole, before) = leading(*bytes[sign..].first_chunk()?);
    let point = sign + before;
    if !(1..8).contains(&before) || bytes[point] != b'.' {
        return None;
    }
    let (fraction, after) = leading(*bytes[point + 1..].first_chunk()?);
    let end = point + 1 + after;
    // Both are exact in double precision, so their quotient is rounded just as the text would be.
    let size = (whole * TENS[after] + fraction) as i64 as f64 / TENS[after] as i64 as f64;
    (bytes[end] <= b' ').then(|| (f64::from_bits(size.to_bits() | (sign as u64) << 63), end))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn padded(text: &str) -> [u8; 32] {
        std::array::from_fn(|at| *text.as_bytes().get(at).unwrap_or(&b'\n'))
    }

    proptest! {
        #[test]
        fn digits_end_at_any_other_byte(digits in "[0-9]{0,8}", rest in any::<[u8; 8]>()) {
            let bytes = *[digits.as_bytes(), &rest].concat().first_chunk().unwrap();
            let own: Vec<u8> = bytes.into_iter().take_while(u8::is_ascii_digit).collect();
            let value = own.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
            prop_assert_eq!(leading(bytes), (value, own.len()));
        }

        #[test]
        fn a_plain_decimal_is_read_to_the_last_bit(text in r"-?[0-9]{1,7}\.[0-9]{0,8}") {
            let (value, length) = plain_decimal(&padded(&text)).unwrap();
            prop_assert_eq!(value.to_bits(), text.parse::<f64>().unwrap().to_bits());
            prop_assert_eq!(length, text.len());
        }
    }

    #[test]
    fn other_numbers_are_left_to_the_general_reader() {
        for text in [
            "1.5e3",
            "1.123456789",
            "12345678.5",
            ".5",
            "-",
            "1,5",
            "1.#INF",
            "12",
        ] {
            assert_eq!(plain_decimal(&padded(text)), None, "{text}");
        }
    }
}
