//! Numbers as Smalltalk-80 writes them: `16r1F`, `2r1.1e3`, `1.5d0`, `1e-3` and `3.14s2`.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use crate::syntax::{Literal, MAX_INTEGER_BITS, parse_digits};

/// The parts of a number's text.
#[derive(Default)]
pub(super) struct Numeral<'a> {
    pub length: usize,
    radix: u32,
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    /// The letter after the digits, and the number after that.
    suffix: Option<(u8, &'a str)>,
}

/// The digits at the start of the text. An underscore may stand between two.
fn digits(text: &str, radix: u32) -> &str {
    let is_digit =
        |index| text.as_bytes().get(index).is_some_and(|&it| char::from(it).is_digit(radix));
    let is_gap =
        |index| index > 0 && text.as_bytes().get(index) == Some(&b'_') && is_digit(index + 1);
    &text[..(0..).take_while(|&index| is_digit(index) || is_gap(index)).count()]
}

impl<'a> Numeral<'a> {
    /// Takes text that starts with a digit.
    pub fn scan(text: &'a str) -> Self {
        let whole = digits(text, 10);
        let mut numeral = Self { length: whole.len(), radix: 10, whole, ..Self::default() };
        if let Some(rest) = text[whole.len()..].strip_prefix('r')
            && let Ok(radix @ 2..=36) = whole.parse()
            && let unsigned = rest.strip_prefix('-').unwrap_or(rest)
            && let whole = digits(unsigned, radix)
            && !whole.is_empty()
        {
            let length = text.len() - unsigned.len() + whole.len();
            numeral =
                Self { length, radix, whole, is_negative: unsigned.len() < rest.len(), ..numeral };
        }
        if let Some(rest) = text[numeral.length..].strip_prefix('.') {
            // In `16rF.each foo` the period ends a statement.
            if !rest.starts_with(|first: char| first.is_lowercase()) {
                numeral.fraction = digits(rest, numeral.radix);
            }
            numeral.length += numeral.fraction.len() + usize::from(!numeral.fraction.is_empty());
        }
        if let Some(&letter @ (b'e' | b'd' | b'q' | b's')) = text.as_bytes().get(numeral.length) {
            let rest = &text[numeral.length + 1..];
            let sign = usize::from(letter != b's' && rest.starts_with(['-', '+']));
            let number = match digits(&rest[sign..], 10).len() {
                0 => "",
                length => &rest[..sign + length],
            };
            let may_be_bare = letter == b's' || !numeral.fraction.is_empty();
            let starts_name = rest.starts_with(|next: char| next.is_alphanumeric() || next == ':');
            if !number.is_empty() || may_be_bare && !starts_name {
                numeral.suffix = Some((letter, number));
                numeral.length += 1 + number.len();
            }
        }
        numeral
    }

    pub fn value(&self, has_minus: bool) -> Result<Literal, String> {
        let is_negative = has_minus != self.is_negative;
        let [whole, fraction] = [self.whole, self.fraction].map(|part| part.replace('_', ""));
        let (letter, number) = self.suffix.unwrap_or((b'e', ""));
        let too_large = || format!("`{number}` is too large an exponent or scale");
        let number = Some(number).filter(|it| !it.is_empty()).map(str::parse::<i32>);
        let number = number.transpose().map_err(|_| too_large())?;
        let exponent = if letter == b's' { 0 } else { number.unwrap_or(0) };
        let is_float = matches!(letter, b'd' | b'q') || letter == b'e' && !fraction.is_empty();
        let float =
            |magnitude: f64| Ok(Literal::Double(if is_negative { -magnitude } else { magnitude }));
        if is_float && self.radix == 10 {
            return float(
                format!("{whole}.{fraction}0e{exponent}").parse().expect("these are digits"),
            );
        }

        let power = i64::from(exponent) - fraction.len() as i64;
        if power.unsigned_abs() * u64::from(self.radix.ilog2() + 1) > MAX_INTEGER_BITS / 16 {
            return Err(too_large());
        }
        let mantissa = parse_digits(&(whole + &fraction), self.radix)?;
        if is_float {
            let scaled = mantissa.to_f64().unwrap_or(f64::INFINITY);
            let factor = f64::from(self.radix).powi(power.unsigned_abs() as i32);
            return float(if power < 0 { scaled / factor } else { scaled * factor });
        }
        let mantissa = if is_negative { -BigInt::from(mantissa) } else { mantissa.into() };
        let factor = BigInt::from(BigUint::from(self.radix).pow(power.unsigned_abs() as u32));
        let exact = if power < 0 { ratio(mantissa, factor) } else { integer(mantissa * factor) };
        if letter != b's' {
            return Ok(exact);
        }
        let scale = number.map_or(fraction.len() as i64, i64::from);
        Ok(Literal::Instance(("ScaledDecimal", [exact, Literal::Integer(scale)]).into()))
    }
}

fn integer(number: BigInt) -> Literal {
    number.to_i64().map_or_else(|| Literal::BigInteger(Box::new(number)), Literal::Integer)
}

fn ratio(numerator: BigInt, denominator: BigInt) -> Literal {
    let common = numerator.gcd(&denominator);
    match [numerator / &common, denominator / common] {
        [whole, one] if one.is_one() => integer(whole),
        parts => Literal::Instance(("Fraction", parts.map(integer)).into()),
    }
}
