//! Exact numbers. Terraform's have 512 bits; one that does not fit here becomes a hole.

use std::cmp::Ordering;

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, Signed, Zero};
use willjoin_model::Hole;

/// Keeps clear of `i128::MIN`, where negating and reducing would overflow.
const LARGEST: u128 = 1 << 126;

#[derive(Clone, Copy, Debug)]
pub struct Number {
    ratio: Ratio<i128>,
    /// Also set for the negative zero that Terraform's floats have, and print as `-0`.
    minus: bool,
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.ratio == other.ratio
    }
}

impl Eq for Number {}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        self.ratio.cmp(&other.ratio)
    }
}

impl From<i128> for Number {
    fn from(whole: i128) -> Self {
        Self::new(Ratio::from_integer(whole))
    }
}

impl Number {
    pub fn inexact() -> Hole {
        Hole::derived("number", "a number has more digits than willjoin keeps")
    }

    fn bounded(ratio: Option<Ratio<i128>>) -> Option<Self> {
        ratio
            .filter(|r| r.numer().unsigned_abs() <= LARGEST && r.denom().unsigned_abs() <= LARGEST)
            .map(Self::new)
    }

    fn new(ratio: Ratio<i128>) -> Self {
        Self { ratio, minus: ratio.is_negative() }
    }

    /// `None` if the text is no number, and `Some(None)` if it is one that does not fit.
    pub fn parse(text: &str) -> Option<Option<Self>> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "inf" | "Inf") {
            return Some(None);
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let exponent = exponent.parse::<i64>().ok()?.saturating_sub(fraction.len() as i64);
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let scale =
            u32::try_from(exponent.unsigned_abs()).ok().and_then(|power| 10i128.checked_pow(power));
        let Some((digits, scale)) = digits.parse::<i128>().ok().zip(scale) else {
            return Some(None);
        };
        let digits = if text.starts_with('-') { -digits } else { digits };
        let ratio = if exponent < 0 {
            Some(Ratio::new(digits, scale))
        } else {
            digits.checked_mul(scale).map(Ratio::from)
        };
        Some(Self::bounded(ratio))
    }

    pub fn from_f64(float: f64) -> Option<Self> {
        Self::parse(&float.to_string()).flatten()
    }

    pub fn to_f64(self) -> f64 {
        let quotient = || *self.ratio.numer() as f64 / *self.ratio.denom() as f64;
        self.decimal().and_then(|digits| digits.parse().ok()).unwrap_or_else(quotient)
    }

    pub fn whole(self) -> Option<i128> {
        self.ratio.is_integer().then(|| self.ratio.to_integer())
    }

    /// The decimal form, unless its digits never end.
    pub fn decimal(self) -> Option<String> {
        let (size, denominator) =
            (self.ratio.numer().unsigned_abs(), self.ratio.denom().unsigned_abs());
        let sign = if self.minus { "-" } else { "" };
        let mut text = format!("{sign}{}", size / denominator);
        let mut remainder = size % denominator;
        if remainder != 0 {
            text.push('.');
        }
        for _ in 0..128 {
            if remainder == 0 {
                return Some(text);
            }
            remainder = remainder.checked_mul(10)?;
            text.push(char::from(b'0' + (remainder / denominator) as u8));
            remainder %= denominator;
        }
        None
    }

    pub fn is_zero(self) -> bool {
        self.ratio.is_zero()
    }

    pub fn is_negative(self) -> bool {
        self.ratio.is_negative()
    }

    pub fn negated(self) -> Self {
        Self { ratio: -self.ratio, minus: !self.minus }
    }

    pub fn abs(self) -> Self {
        Self::new(self.ratio.abs())
    }

    pub fn floor(self) -> Self {
        Self::from(self.ratio.numer().div_euclid(*self.ratio.denom()))
    }

    pub fn ceil(self) -> Self {
        Self::new(-self.negated().floor().ratio)
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Self::bounded(self.ratio.checked_add(&other.ratio))
            .map(|sum| Self { minus: sum.minus || (self.minus && other.minus), ..sum })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.negated())
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Self::bounded(self.ratio.checked_mul(&other.ratio))
            .map(|product| Self { minus: self.minus != other.minus, ..product })
    }

    pub fn over(self, other: Self) -> Option<Self> {
        Self::bounded(self.ratio.checked_div(&other.ratio))
            .map(|quotient| Self { minus: self.minus != other.minus, ..quotient })
    }

    /// Takes the sign of `self`. Terraform leaves `self` as it is for a divisor of zero.
    pub fn modulo(self, other: Self) -> Option<Self> {
        if other.is_zero() {
            return Some(self);
        }
        self.minus(other.times(Self::new(self.over(other)?.ratio.trunc()))?)
    }
}
