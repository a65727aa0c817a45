//! The digits that NumPy gives floats: as few as identify each value, with the points in line.

use crate::device::{DType, Stored, with_element};

const MOST_DECIMALS: usize = 8;

fn rounded(value: f64, dtype: DType) -> f64 {
    with_element!(dtype, E => E::from_float(value).to_float())
}

/// The number with the fewest digits that rounds to `value`. Rust prints an `f64` with no more than those.
fn shortest(value: f64, dtype: DType) -> f64 {
    // A decimal tie can round either way, and at a power of two only the outer way may lead back.
    let texts =
        (0..17).flat_map(|decimals| [1.0, 1.0 + f64::EPSILON].map(|nudge| format!("{:.decimals$e}", value * nudge)));
    texts.filter_map(|text| text.parse().ok()).find(|&candidate| rounded(candidate, dtype) == value).unwrap_or(value)
}

fn decimals(text: &str) -> usize {
    text.split_once('.').map_or(0, |(_, fraction)| fraction.bytes().take_while(u8::is_ascii_digit).count())
}

fn with_point(text: &str) -> String {
    if text.contains('.') { text.to_owned() } else { format!("{text}.") }
}

fn mantissa_and_exponent(text: &str) -> (&str, i32) {
    text.split_once('e').map_or((text, 0), |(mantissa, exponent)| (mantissa, exponent.parse().unwrap_or(0)))
}

fn non_finite(value: f64) -> String {
    value.to_string().to_lowercase()
}

/// From this size up, a number of the type has too few digits to print without an exponent.
fn positional_limit(dtype: DType, for_f64: f64) -> f64 {
    match dtype {
        DType::F64 => for_f64,
        DType::F32 => 1e6,
        _ => 1e3,
    }
}

/// A float on its own.
pub(super) fn scalar(value: f64, dtype: DType) -> String {
    if !value.is_finite() {
        return non_finite(value);
    }
    let short = shortest(value, dtype);
    if value == 0.0 || (1e-4..positional_limit(dtype, 1e16)).contains(&value.abs()) {
        return if short.fract() == 0.0 { format!("{short:.1}") } else { short.to_string() };
    }
    let text = format!("{short:e}");
    let (mantissa, exponent) = mantissa_and_exponent(&text);
    format!("{mantissa}e{exponent:+03}")
}

/// Floats in one notation. Aligned to the right, their points line up.
pub(super) fn column(values: &[f64], dtype: DType, precision: Option<usize>) -> Vec<String> {
    let finite: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let sizes = finite.iter().map(|value| value.abs()).filter(|&size| size > 0.0);
    let (least, most) = sizes.fold((f64::INFINITY, 0.0_f64), |(least, most), size| (least.min(size), most.max(size)));
    let is_spread = least < rounded(1e-4, dtype) || rounded(most / least, dtype) > 1e3;
    let words = if most >= positional_limit(dtype, 1e8) || (is_spread && precision.is_none()) {
        scientific(&finite, dtype, precision)
    } else {
        positional(&finite, dtype, precision)
    };
    let mut words = words.into_iter();
    values.iter().filter_map(|&value| if value.is_finite() { words.next() } else { Some(non_finite(value)) }).collect()
}

fn positional(values: &[f64], dtype: DType, precision: Option<usize>) -> Vec<String> {
    let text = |&value: &f64| match (precision, shortest(value, dtype).to_string()) {
        (Some(precision), _) => format!("{value:.precision$}"),
        (None, short) if decimals(&short) <= MOST_DECIMALS => short,
        (None, _) => format!("{value:.MOST_DECIMALS$}").trim_end_matches('0').to_owned(),
    };
    let texts: Vec<String> = values.iter().map(text).collect();
    let most = texts.iter().map(|text| decimals(text)).max().unwrap_or(0);
    texts.iter().map(|text| with_point(text) + &" ".repeat(most - decimals(text))).collect()
}

fn scientific(values: &[f64], dtype: DType, precision: Option<usize>) -> Vec<String> {
    let needed = |&value: &f64| match decimals(&format!("{:e}", shortest(value, dtype))) {
        count @ ..=MOST_DECIMALS => count,
        _ => decimals(mantissa_and_exponent(&format!("{value:.MOST_DECIMALS$e}")).0.trim_end_matches('0')),
    };
    let precision = precision.unwrap_or_else(|| values.iter().map(needed).max().unwrap_or(0));
    let text = |&value: &f64| match format!("{:e}", shortest(value, dtype)) {
        short if decimals(&short) == precision => short,
        _ => format!("{value:.precision$e}"),
    };
    let texts: Vec<String> = values.iter().map(text).collect();
    let parts = texts.iter().map(|text| mantissa_and_exponent(text));
    let width = if parts.clone().any(|(_, exponent)| exponent.abs() >= 100) { 4 } else { 3 };
    parts.map(|(mantissa, exponent)| format!("{}e{exponent:+0width$}", with_point(mantissa))).collect()
}
