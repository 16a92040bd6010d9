//! Base64, URL and CSV encodings, and hashes.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sha2::Digest as _;
use willjoin_model::{Charset, DecodeError, Encoding};

use super::args::{Args, Outcome, Stop, invalid, reserve};
use crate::error::Error;
use crate::value::{Entries, Type, Value};

impl From<DecodeError> for Stop {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Unknown => Self::Unknown,
            DecodeError::NotBase64 => Error::invalid("the text is not base64").into(),
            DecodeError::NotText => Error::invalid("the decoded bytes are not UTF-8").into(),
            DecodeError::TooLarge => Error::too_large().into(),
        }
    }
}

pub fn base64_of(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

pub fn base64encode(args: &Args<'_>) -> Outcome {
    Ok(args.text(0)?.encode(Encoding::Base64).into())
}

pub fn base64gzip(args: &Args<'_>) -> Outcome {
    Ok(args.text(0)?.encode(Encoding::Base64Gzip).into())
}

pub fn base64decode(args: &Args<'_>) -> Outcome {
    match args.text(0)?.decode()? {
        (Encoding::Base64, text) => Ok(text.into()),
        (Encoding::Base64Gzip, _) => Err(DecodeError::NotText.into()),
    }
}

pub fn base64gunzip(args: &Args<'_>) -> Outcome {
    match args.text(0)?.decode()? {
        (Encoding::Base64Gzip, text) => Ok(text.into()),
        (Encoding::Base64, _) => invalid("the decoded bytes are not gzip"),
    }
}

/// The character sets in common use, with `None` for Latin-1. Any other gives a hole.
fn charset(args: &Args<'_>) -> Outcome<Option<Charset>> {
    Ok(match args.str(1)?.shape().to_uppercase().as_str() {
        "UTF-8" => Some(Charset::Utf8),
        "UTF-16LE" => Some(Charset::Utf16Little),
        "UTF-16BE" => Some(Charset::Utf16Big),
        "ISO-8859-1" | "LATIN1" => None,
        _ => return Err(Stop::Unknown),
    })
}

pub fn textencodebase64(args: &Args<'_>) -> Outcome {
    match charset(args)? {
        Some(Charset::Utf8) => base64encode(args),
        Some(charset) => args.rewrite(0, |text| Ok(base64_of(&charset.encode(text)))),
        None => args.rewrite(0, |text| {
            match text.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>() {
                Ok(bytes) => Ok(base64_of(&bytes)),
                Err(_) => invalid("the character set cannot hold the text"),
            }
        }),
    }
}

pub fn textdecodebase64(args: &Args<'_>) -> Outcome {
    let bytes = args.str(0)?.base64_bytes()?;
    let text = match charset(args)? {
        Some(charset) => charset.decode(bytes),
        None => Some(bytes.into_iter().map(char::from).collect()),
    };
    args.rewrite(0, |_| {
        text.map_or_else(|| invalid("the bytes are not text in that character set"), Ok)
    })
}

pub fn urlencode(args: &Args<'_>) -> Outcome {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    args.rewrite(0, |text| Ok(utf8_percent_encode(text, ESCAPED).to_string().replace(' ', "+")))
}

pub fn urldecode(args: &Args<'_>) -> Outcome {
    args.rewrite(0, |text| {
        let is_escape = |after: &str| {
            after.get(..2).is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_hexdigit()))
        };
        if !text.split('%').skip(1).all(is_escape) {
            return invalid("a `%` is not followed by two hex digits");
        }
        percent_decode_str(&text.replace('+', " "))
            .decode_utf8()
            .map(String::from)
            .map_err(|_| Stop::Unknown)
    })
}

pub fn csvdecode(args: &Args<'_>) -> Outcome {
    let text = args.str(0)?;
    let mut records = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(text.shape().as_bytes())
        .into_records();
    let Some(Ok(header)) = records.next() else { return invalid("the CSV has no header line") };
    let columns: std::collections::BTreeMap<_, _> =
        header.iter().map(|name| (name.to_owned(), Type::String)).collect();
    if columns.len() < header.len() {
        return invalid("the CSV repeats a column name");
    }
    let mut rows = Vec::new();
    for record in records {
        let Ok(record) = record else {
            return invalid("a CSV line has the wrong number of fields");
        };
        reserve(rows.len() * header.as_slice().len())?;
        let fields = header
            .iter()
            .zip(&record)
            .map(|(name, field)| (name.to_owned(), text.rewritten(field).into()));
        rows.push(Value::object(fields.collect::<Entries>()));
    }
    Ok(Value::list(Type::Object(Arc::new(columns)), rows))
}

/// A hash function, and whether its result is written in base64 or in hex.
pub struct Digest {
    hash: fn(&[u8]) -> Vec<u8>,
    base64: bool,
}

impl Digest {
    pub fn named(function: &str) -> Option<Self> {
        let hash: fn(&[u8]) -> Vec<u8> = match function {
            "md5" => |bytes| md5::Md5::digest(bytes).to_vec(),
            "sha1" => |bytes| sha1::Sha1::digest(bytes).to_vec(),
            "sha256" | "base64sha256" => |bytes| sha2::Sha256::digest(bytes).to_vec(),
            "sha512" | "base64sha512" => |bytes| sha2::Sha512::digest(bytes).to_vec(),
            _ => return None,
        };
        Some(Self { hash, base64: function.starts_with("base64") })
    }

    pub fn of(&self, bytes: &[u8]) -> String {
        let hash = (self.hash)(bytes);
        if self.base64 {
            base64_of(&hash)
        } else {
            hash.iter().map(|byte| format!("{byte:02x}")).collect()
        }
    }
}
