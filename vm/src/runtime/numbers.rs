//! How numbers are stored.
//!
//! A number that is not immediate is an object of bytes: a double, an integer of 64 bits, or, with
//! a second slot for its sign, the digits of a larger integer.

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;

use super::Runtime;
use crate::heap::{Outcome, Trap};
use crate::object::{ClassId, SIGN_SLOT, Value};
use crate::syntax::MAX_INTEGER_BITS;

pub(crate) enum Number {
    Small(i64),
    /// Does not fit 64 bits.
    Big(BigInt),
    Double(f64),
}

impl Number {
    #[inline(always)]
    pub fn to_double(&self) -> Outcome<f64> {
        match self {
            Self::Small(number) => Ok(*number as f64),
            Self::Big(number) => (number.to_f64().filter(|double| double.is_finite()))
                .ok_or_else(|| Trap::failed("the integer is too large for a Double")),
            Self::Double(number) => Ok(*number),
        }
    }
}

pub(crate) fn too_large() -> Trap {
    Trap::failed(format!("the result would have more than {MAX_INTEGER_BITS} bits"))
}

impl Runtime {
    /// The 64 bits of a boxed number whose class passes the test.
    #[inline(always)]
    fn boxed_bits(&self, value: Value, is_wanted: impl Fn(ClassId) -> bool) -> Option<u64> {
        let object = value.as_object()?;
        let is_word = is_wanted(object.header().class()) && object.header().named_slots() == 1;
        is_word.then(|| object.units::<u64>(&self.heap)[0])
    }

    #[inline(always)]
    pub(crate) fn small_integer(&self, value: Value) -> Option<i64> {
        let boxed = || self.boxed_bits(value, |class| self.classes.is_integer(class));
        value.as_integer().or_else(|| boxed().map(|bits| bits as i64))
    }

    #[inline(always)]
    pub(crate) fn double(&self, value: Value) -> Option<f64> {
        let boxed = || self.boxed_bits(value, |class| class == ClassId::DOUBLE);
        value.as_float().or_else(|| boxed().map(f64::from_bits))
    }

    #[inline(always)]
    pub(crate) fn number(&self, value: Value) -> Option<Number> {
        (self.small_integer(value).map(Number::Small))
            .or_else(|| self.double(value).map(Number::Double))
            .or_else(|| self.big_integer(value).map(Number::Big))
    }

    fn big_integer(&self, value: Value) -> Option<BigInt> {
        let object =
            value.as_object().filter(|object| self.classes.is_integer(object.header().class()))?;
        let sign =
            if object.named(SIGN_SLOT).get() == Value::TRUE { Sign::Minus } else { Sign::Plus };
        Some(BigInt::from_biguint(sign, BigUint::from_slice(object.units(&self.heap))))
    }

    fn new_boxed(&mut self, class: ClassId, bits: u64) -> Outcome {
        let object = self.heap.new_bytes(class, 1, size_of::<u64>())?;
        object.fill(|words| words[0] = bits);
        Ok(object.value())
    }

    #[inline(always)]
    pub(crate) fn new_integer(&mut self, number: i64) -> Outcome {
        match Value::integer(number) {
            Some(value) if self.options.optimizations.immediate_integers => Ok(value),
            Some(_) => self.new_boxed(ClassId::INTEGER, number as u64),
            None => {
                self.new_boxed(self.classes.large_integers[usize::from(number < 0)], number as u64)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn new_count(&mut self, count: usize) -> Outcome {
        self.new_integer(count as i64)
    }

    #[inline(always)]
    pub(crate) fn new_double(&mut self, number: f64) -> Outcome {
        match Value::float(number) {
            Some(value) if self.options.optimizations.immediate_floats => Ok(value),
            _ => self.new_boxed(ClassId::DOUBLE, number.to_bits()),
        }
    }

    pub(crate) fn new_big_integer(&mut self, number: &BigInt) -> Outcome {
        if let Some(small) = number.to_i64() {
            return self.new_integer(small);
        }
        if number.bits() > MAX_INTEGER_BITS {
            return Err(too_large());
        }
        if self.options.sandbox.is_some() && number.bits() > super::sandbox::MAX_INTEGER_BITS {
            return Err(Trap::failed(format!(
                "the sandbox allows integers of {} bits",
                super::sandbox::MAX_INTEGER_BITS
            )));
        }
        let digits = number.iter_u32_digits();
        let class = self.classes.large_integers[usize::from(number.sign() == Sign::Minus)];
        let object = self.heap.new_bytes(class, 2, size_of::<u32>() * digits.len())?;
        object.named(SIGN_SLOT).overwrite(Value::boolean(number.sign() == Sign::Minus));
        object.fill(|units: &mut [u32]| {
            units.iter_mut().zip(digits).for_each(|(unit, digit)| *unit = digit)
        });
        Ok(object.value())
    }
}
