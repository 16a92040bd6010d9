//! Between a program's values, which can change, and plain data.

use willjoin_model::resource::{Kind, Value, Wrapper};
use willjoin_model::{Text, limits};

use super::{Datum, Is, Language, Machine, ODD_KEY, ObjectId, Shape, sources_of};

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn freeze(&mut self, value: &Datum) -> Value {
        self.freeze_within(value, &mut Vec::new())
    }

    fn freeze_within(&mut self, value: &Datum, around: &mut Vec<ObjectId>) -> Value {
        self.spend(4);
        let mut frozen: Value = match (&value.is, self.resource_of(value)) {
            (_, Some(id)) => Kind::Resource(id).into(),
            (Is::Undefined, _) => Value::default(),
            (Is::Null, _) => Kind::Null.into(),
            (Is::Bool(flag), _) => Kind::Bool(*flag).into(),
            (Is::Number(number) | Is::WholeFloat(number), _) => Kind::Number(*number).into(),
            (Is::String(text) | Is::Path(text), _) => text.clone().into(),
            (Is::Buffer { .. }, _) if L::DIALECT.is_python() => Kind::Opaque("bytes".into()).into(),
            (Is::Buffer { .. }, _) => Kind::Opaque("a Buffer".into()).into(),
            (Is::Regex(_) | Is::Config(_), _) => {
                Kind::Opaque("an object that is no resource".into()).into()
            }
            (Is::Output(output), _) => {
                let mut inner = self.freeze_within(&output.0, around);
                inner.from.extend(&output.1);
                Value { wrapper: Some(Wrapper::Output), ..inner }
            }
            (Is::Promise(inner), _) => {
                Value { wrapper: Some(Wrapper::Promise), ..self.freeze_within(inner, around) }
            }
            (Is::Object(id), _)
                if !self.is_halted && around.len() < limits::NESTING && !around.contains(id) =>
            {
                around.push(*id);
                let kind = self.freeze_object(*id, around);
                around.pop();
                kind.into()
            }
            _ => Kind::Unknown(value.hole().unwrap_or_else(|| {
                Datum::unfollowed("a value that holds itself or nests too deep").cause()
            }))
            .into(),
        };
        let mut sources: Vec<_> =
            frozen.gap().into_iter().flat_map(|hole| sources_of(hole)).collect();
        if let Kind::String(text) = &frozen.kind {
            sources.extend(text.holes().iter().flat_map(|hole| sources_of(hole)));
        }
        for source in sources {
            frozen.from.extend((!frozen.from.contains(&source)).then_some(source));
        }
        frozen.at(value.site.as_ref().map(|site| site.first_line()))
    }

    fn freeze_object(&mut self, id: ObjectId, around: &mut Vec<ObjectId>) -> Kind {
        let object = &self.objects[id.0];
        let (items, entries, gap) =
            (object.items.clone(), object.entries.clone(), object.gap.clone());
        match &object.shape {
            Shape::Array | Shape::Tuple => {
                Kind::List(items.iter().map(|item| self.freeze_within(item, around)).collect(), gap)
            }
            Shape::Plain | Shape::Record | Shape::Instance { .. } => Kind::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| {
                        (
                            key.narrow(key.shape().trim_start_matches(ODD_KEY)),
                            self.freeze_within(&value, around),
                        )
                    })
                    .collect(),
                gap,
            ),
            Shape::Set if L::DIALECT.is_python() => Kind::Opaque("a set".into()),
            Shape::Set => Kind::Opaque("a Set".into()),
            Shape::Map => Kind::Opaque("a Map".into()),
            Shape::Code(code) => Kind::Opaque(L::describe(code).into()),
        }
    }

    pub fn emitted(&mut self, value: &Value, emit: impl FnOnce(&Value) -> Text) -> Option<Datum> {
        let mut size = 0;
        value.visit(&mut |part| size += 64 + part.text().map_or(0, |text| text.weight()));
        self.affords(size).then(|| emit(value).into())
    }

    /// JSON or YAML.
    pub fn parse_data(&mut self, text: &Datum) -> Option<Datum> {
        let Is::String(text) = &text.is else { return None };
        (text.known().is_some() && self.affords(text.len()))
            .then(|| self.thaw(&crate::parse::parse(text)))
    }

    pub fn thaw(&mut self, value: &Value) -> Datum {
        self.spend(4);
        let thawed = match &value.kind {
            _ if self.is_halted => Datum::default(),
            Kind::Absent | Kind::Opaque(_) => Datum::default(),
            Kind::Null => Is::Null.into(),
            Kind::Bool(flag) => (*flag).into(),
            Kind::Number(number) => Is::Number(*number).into(),
            Kind::String(text) => text.clone().into(),
            Kind::Resource(id) => Is::Resource(*id).into(),
            Kind::Unknown(hole) => Is::Unknown(hole.clone()).into(),
            Kind::List(items, gap) => {
                let items = items.iter().map(|item| self.thaw(item)).collect();
                self.array(items, gap.clone())
            }
            Kind::Map(entries, gap) => {
                let entries: Vec<(Text, Datum)> =
                    entries.iter().map(|(key, value)| (key.clone(), self.thaw(value))).collect();
                self.plain(entries, gap.clone())
            }
        };
        Datum { site: value.span.clone(), ..thawed }
    }
}
