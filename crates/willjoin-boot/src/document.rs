//! A group's user data, decoded and taken apart once for all rules.

use willjoin_model::{DecodeError, Encoding, NodeGroup, Text, UserData, limits};

use crate::cloud_init::{self, Part};

pub enum Boot {
    /// The group has no user data.
    Empty,
    Known(Document),
    /// With the reason, as a clause.
    Unknown(String),
    /// The same, for user data that is past a limit.
    Refused(String),
}

pub struct Document {
    /// The text under the launch template's base64, and under gzip.
    pub text: Text,
    /// `None` if the launch template holds the text as it is.
    pub encoding: Option<Encoding>,
    /// The parts as cloud-init sees them. Text that is not MIME is one part.
    pub parts: Vec<Part>,
}

impl Boot {
    pub fn of(group: &NodeGroup) -> Self {
        let given = match &group.user_data {
            UserData::None => return Self::Empty,
            UserData::Unknown(reason) => return Self::Unknown(reason.clone()),
            UserData::Given(given) => given,
        };
        let (encoding, text) = match given.decode() {
            Ok((encoding, text)) => (Some(encoding), text),
            Err(DecodeError::NotBase64 | DecodeError::Unknown) => (None, given.clone()),
            Err(DecodeError::NotText) => {
                return Self::Unknown("it is not text once decoded".to_owned());
            }
            Err(DecodeError::TooLarge) => {
                return Self::Refused(format!(
                    "it is past the limit of {} MiB once gunzipped",
                    limits::VALUE_BYTES >> 20
                ));
            }
        };
        match &text.holes()[..] {
            _ if text.is_empty() => Self::Empty,
            [hole, ..] if text.pieces().all(|piece| !piece.is_known()) => {
                Self::Unknown(hole.reason.to_string())
            }
            _ => Self::Known(Document { parts: cloud_init::parts(&text), text, encoding }),
        }
    }

    pub fn document(&self) -> Option<&Document> {
        match self {
            Self::Known(document) => Some(document),
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Part] {
        self.document().map_or(&[], |document| &document.parts)
    }

    /// Why some of the user data could not be looked at, as a clause.
    pub fn blind_spot(&self) -> Option<String> {
        match self {
            Self::Empty => None,
            Self::Unknown(reason) | Self::Refused(reason) => Some(reason.clone()),
            Self::Known(document) => document.blind_spot(),
        }
    }
}

impl Document {
    /// A hole inside a line is a value. One that starts a line could be any number of lines.
    fn blind_spot(&self) -> Option<String> {
        let shape = self.text.shape();
        let starts_line = |at: usize| {
            shape[..at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
        };
        let wide = self
            .text
            .pieces()
            .filter(|piece| starts_line(piece.start))
            .find_map(|piece| piece.hole());
        let unread =
            self.parts.iter().filter_map(|part| part.script.as_ref()?.unread.clone()).next();
        wide.map(|hole| hole.reason.to_string()).or(unread)
    }
}
