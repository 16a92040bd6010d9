//! The classes whose behaviour the standard library writes: dataclasses, named tuples and enums.

use ruff_python_ast::{Expr, Stmt};
use willjoin_model::{Span, Text};

use super::{Arguments, Code, Machine};
use crate::machine::{Datum, Is, Shape};

/// The attribute that marks a dataclass. It says whether the fields are given by keyword alone.
const KEYWORDS_ONLY: &str = "%dataclass";

const ENUMS: [&str; 3] = ["enum.Enum", "enum.StrEnum", "enum.IntEnum"];
/// The bases with which a member of an enum is its value too.
const MIXED_IN: [&str; 4] = ["global.str", "global.int", "enum.StrEnum", "enum.IntEnum"];

struct Field<'a> {
    name: &'a str,
    /// A value, the record that `field()` gives, or undefined.
    default: Datum,
    is_positional: bool,
}

impl<'a> Machine<'a> {
    /// `@dataclass`, with or without options.
    pub(super) fn data_class(&mut self, arguments: &Arguments) -> Datum {
        let Some(class) = arguments.positional.first() else {
            return self.partial(Datum::external("dataclasses.dataclass"), arguments.clone());
        };
        let keywords_only = arguments.named("kw_only").truth() == Some(true);
        self.set_entry(class, KEYWORDS_ONLY, keywords_only.into());
        class.clone()
    }

    pub(super) fn is_data_class(&self, class: &Datum) -> bool {
        self.inherited(std::slice::from_ref(class), KEYWORDS_ONLY).is_some()
            || (class.as_object().is_some() && self.has_base(class, &["typing.NamedTuple"]))
    }

    /// Those of its ancestors come first.
    fn fields(&mut self, value: &Datum) -> Vec<Field<'a>> {
        let mut fields: Vec<Field<'a>> = Vec::new();
        for class in self.lineage(value).iter().rev() {
            let Some(Code::Class(own)) =
                self.code(class).filter(|_| self.is_data_class(class)).cloned()
            else {
                continue;
            };
            let own_attribute = |this: &Self, name: &str| {
                this.inherited(std::slice::from_ref(class), name).unwrap_or_default()
            };
            let mut is_positional = own_attribute(self, KEYWORDS_ONLY).truth() != Some(true);
            for declaration in own.definition.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
                self.spend(4 + fields.len() / 8);
                let annotation = self.span(own.scope, &*declaration.annotation);
                is_positional &= !annotation.source().ends_with("KW_ONLY");
                let Expr::Name(name) = &*declaration.target else { continue };
                if ["ClassVar", "KW_ONLY"].iter().any(|word| annotation.source().contains(word)) {
                    continue;
                }
                let field =
                    Field { name: &name.id, default: own_attribute(self, &name.id), is_positional };
                match fields.iter_mut().find(|earlier| earlier.name == field.name) {
                    Some(earlier) => *earlier = field,
                    None => fields.push(field),
                }
            }
        }
        fields
    }

    /// An option of `field()`, if that is what the default is.
    fn field_option(&mut self, field: &Field<'a>, option: &str) -> Datum {
        let is_described = self.entry(&field.default, &"%field".into()).truth() == Some(true);
        match is_described {
            true => self.entry(&field.default, &option.into()),
            false if option == "default" => field.default.clone(),
            false => Datum::default(),
        }
    }

    /// What `dataclasses.field` gives.
    pub(super) fn field_description(&mut self, arguments: &Arguments) -> Datum {
        let mark = (Text::new("%field"), true.into());
        self.plain([vec![mark], arguments.named.clone()].concat(), None)
    }

    pub(super) fn fill_fields(
        &mut self,
        instance: &Datum,
        class: &Datum,
        arguments: &Arguments,
        site: &Span,
    ) {
        let mut position = 0;
        for field in self.fields(class) {
            let is_set =
                |option: Datum, to: bool| matches!(option.is, Is::Bool(flag) if flag == to);
            let mut value = if is_set(self.field_option(&field, "init"), false) {
                Datum::default()
            } else if field.is_positional && !is_set(self.field_option(&field, "kw_only"), true) {
                position += 1;
                arguments.get(position - 1, field.name)
            } else {
                arguments.named(field.name)
            };
            if value.is_undefined() {
                value = self.default_of(&field, site);
            }
            self.set_entry(instance, field.name, value);
        }
        if self.defines(instance, "__post_init__") {
            self.call_method(instance, "__post_init__", Arguments::default(), site);
        }
    }

    fn default_of(&mut self, field: &Field<'a>, site: &Span) -> Datum {
        let (default, factory) =
            (self.field_option(field, "default"), self.field_option(field, "default_factory"));
        if !factory.is_undefined() {
            self.call(&factory, Arguments::default(), site)
        } else if default.is_undefined() {
            Datum::unfollowed("a field with no value")
        } else {
            default
        }
    }

    /// Each field of an instance with its value. `None` if it has no fields.
    pub(super) fn field_values(&mut self, instance: &Datum) -> Option<Vec<(Text, Datum)>> {
        let fields = if self.is_instance(instance) { self.fields(instance) } else { Vec::new() };
        let values = fields
            .iter()
            .map(|field| (Text::new(field.name), self.required_attribute(instance, field.name)));
        Some(values.collect()).filter(|_| !fields.is_empty())
    }

    /// `dataclasses.replace`.
    pub(super) fn with_fields_replaced(
        &mut self,
        changes: &Arguments,
        site: &Span,
    ) -> Option<Datum> {
        let instance = changes.first();
        let earlier = Arguments { named: self.field_values(&instance)?, ..Arguments::default() };
        let changes = Arguments { positional: Vec::new(), ..changes.clone() };
        let class = self.lineage(&instance).swap_remove(0);
        changes.more_named.is_none().then(|| self.call(&class, changes.after(&earlier), site))
    }

    pub(super) fn is_enum(&self, class: &Datum) -> bool {
        self.has_base(class, &ENUMS)
    }

    pub(super) fn is_enum_member(&self, value: &Datum) -> bool {
        self.is_instance(value) && self.is_enum(value)
    }

    /// Turns the plain attributes of an enum into its members, which are also its items.
    pub(super) fn make_enum_members(&mut self, class: &Datum) {
        let Some(id) = class.as_object().filter(|_| self.is_enum(class)) else { return };
        for (name, value) in self.objects[id.0].entries.clone() {
            if name.shape().starts_with('_') || self.code(&value).is_some() {
                continue;
            }
            let entries = vec![("name".into(), name.clone().into()), ("value".into(), value)];
            let member = self.allocate(
                Shape::Instance { class: id, resource: None },
                entries,
                Vec::new(),
                None,
            );
            self.set_entry(class, name.shape(), member.clone());
            self.objects[id.0].items.push(member);
        }
    }

    pub(super) fn enum_member(&mut self, class: &Datum, wanted: &Datum) -> Datum {
        for member in self.iterate(class).0 {
            let value = self.attribute_of(&member, "value");
            if self.equal(&value, wanted) == Some(true) {
                return member;
            }
        }
        self.derived("enum", std::slice::from_ref(wanted))
    }

    /// The value of a member of an enum that is a string or a number too. Anything else stays as it is.
    pub(super) fn without_enum(&mut self, value: &Datum) -> Datum {
        if self.is_enum_member(value) && self.has_base(value, &MIXED_IN) {
            return Datum { site: value.site.clone(), ..self.attribute_of(value, "value") };
        }
        value.clone()
    }
}
