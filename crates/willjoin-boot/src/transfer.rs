//! The `Content-Transfer-Encoding` of a MIME part, taken off as Python does it.

use willjoin_model::{DecodeError, Encoding, Text, TextBuilder, decompress};

/// The text under base64, and whether gzip lay between. Python passes over stray characters and
/// missing padding.
pub fn base64(body: &Text) -> Result<(Encoding, Text), DecodeError> {
    let strict = body.trim().decode();
    if !matches!(strict, Err(DecodeError::NotBase64)) || body.known().is_none() {
        return strict;
    }
    let is_digit = |c: &char| c.is_ascii_alphanumeric() || "+/".contains(*c);
    let mut digits: String =
        body.shape().chars().take_while(|c| *c != '=').filter(is_digit).collect();
    while !digits.len().is_multiple_of(4) {
        digits.push('=');
    }
    let (encoding, text) = decompress(Text::new(&digits).base64_bytes()?)?;
    Ok((encoding, body.rewritten(&text)))
}

/// `None` if the result is not UTF-8.
pub fn quoted_printable(body: &Text) -> Option<Text> {
    let (shape, mut decoded, mut at) = (body.shape(), TextBuilder::default(), 0);
    while let Some(sign) = shape[at..].find('=').map(|found| at + found) {
        decoded.push_slice(body, at..sign);
        let rest = &shape[sign + 1..];
        // One character may take several escapes.
        let bytes: Vec<u8> = shape.as_bytes()[sign..].chunks(3).map_while(escaped_byte).collect();
        at = if !bytes.is_empty() {
            let escapes = sign..sign + 3 * bytes.len();
            decoded.push(&body.slice(escapes.clone()).rewritten(str::from_utf8(&bytes).ok()?));
            escapes.end
        } else if rest.is_empty() || rest.starts_with(['\r', '\n']) {
            rest.find('\n').map_or(shape.len(), |line_end| sign + line_end + 2)
        } else {
            decoded.push_slice(body, sign..sign + 1);
            if rest.starts_with('=') { sign + 2 } else { sign + 1 }
        };
    }
    decoded.push_slice(body, at..shape.len());
    Some(decoded.finish())
}

fn escaped_byte(escape: &[u8]) -> Option<u8> {
    let &[b'=', high, low] = escape else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    u8::try_from(digit(high)? * 16 + digit(low)?).ok()
}
