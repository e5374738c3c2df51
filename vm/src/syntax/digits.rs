//! Digits to an integer of any size.

use num_bigint::{BigInt, BigUint, Sign};

/// Beyond this, one multiplication would take many seconds.
pub(crate) const MAX_INTEGER_BITS: u64 = 1 << 26;

/// Takes decimal digits, perhaps after a sign.
pub(crate) fn parse_big_integer(text: &str) -> Result<BigInt, String> {
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !are_digits(digits, 10) {
        return Err(format!("'{text:.40}' is not an integer"));
    }
    Ok(BigInt::from_biguint(sign, parse_digits(digits, 10)?))
}

/// The radix must be from 2 to 36.
pub(crate) fn parse_digits(digits: &str, radix: u32) -> Result<BigUint, String> {
    if !are_digits(digits, radix) {
        return Err(format!("'{digits:.40}' is not an integer in radix {radix}"));
    }
    if digits.len() > (MAX_INTEGER_BITS as f64 / f64::from(radix).log2()) as usize + 1 {
        return Err(format!("an integer may have at most {MAX_INTEGER_BITS} bits"));
    }
    Ok(magnitude(digits, radix))
}

fn are_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_digit(radix))
}

/// By halves, because num-bigint's own parser takes quadratic time.
fn magnitude(digits: &str, radix: u32) -> BigUint {
    if digits.len() <= 2000 {
        return BigUint::parse_bytes(digits.as_bytes(), radix).expect("these are digits");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    magnitude(high, radix) * BigUint::from(radix).pow(low.len() as u32) + magnitude(low, radix)
}
