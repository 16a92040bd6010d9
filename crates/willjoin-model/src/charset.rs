//! The encodings that editors and shells save text in.

/// UTF-16 is what PowerShell's `>` writes, always with a byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Utf8,
    Utf16Little,
    Utf16Big,
}

impl Charset {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, ..] => Self::Utf16Little,
            [0xfe, 0xff, ..] => Self::Utf16Big,
            _ => Self::Utf8,
        }
    }

    /// A byte order mark stays, as a character. `None` if the bytes are not text in this encoding.
    pub fn decode(self, bytes: Vec<u8>) -> Option<String> {
        let unit = match self {
            Self::Utf8 => return String::from_utf8(bytes).ok(),
            Self::Utf16Little => u16::from_le_bytes,
            Self::Utf16Big => u16::from_be_bytes,
        };
        let (pairs, []) = bytes.as_chunks() else { return None };
        char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The text of a file that no other program has to read as UTF-8.
    pub fn text(bytes: Vec<u8>) -> Option<String> {
        Self::of(&bytes).decode(bytes)
    }
}
