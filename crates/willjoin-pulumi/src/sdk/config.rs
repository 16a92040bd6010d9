//! `pulumi.Config`.

use crate::machine::{Datum, Is, Language, Machine, nth, to_number};
use willjoin_model::{Hole, Text};

use crate::emit;
use willjoin_model::resource::Kind;

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn config_method(
        &mut self,
        namespace: &str,
        name: &str,
        arguments: &[Datum],
    ) -> Option<Datum> {
        let wanted = name.strip_prefix("get").or_else(|| name.strip_prefix("require"))?;
        let (is_required, as_type) =
            (name.starts_with("require"), wanted.trim_start_matches("Secret"));
        let mut found = self.around.config.get(namespace, nth(arguments, 0).as_str()?, is_required);
        if let Kind::Unknown(hole) = &found.kind {
            found.kind = Kind::Unknown(
                Hole {
                    filled: is_required && ["", "Object"].contains(&as_type),
                    ..Hole::clone(hole)
                }
                .into(),
            );
        }
        let value = self.thaw(&found);
        let value = match (as_type, &value.is) {
            (_, Is::Undefined) => return Some(value),
            ("", Is::Unknown(hole)) if hole.filled => Text::hole(hole.clone()).into(),
            (_, Is::Unknown(_)) => value,
            ("", Is::Object(_)) => self.emitted(&found, |value| emit::json(value, ""))?,
            ("", _) => self.text(&value).into(),
            ("Number", _) => Is::Number(to_number(&value)?).into(),
            ("Boolean", Is::String(_)) => (value.as_str()? == "true").into(),
            ("Object", Is::String(_)) => self.parse_data(&value)?,
            _ => value,
        };
        Some(if wanted.starts_with("Secret") { self.secret(&value) } else { value })
    }
}
