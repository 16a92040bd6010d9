//! Terraform's functions that need nothing but their arguments. `eval::files` has the others.

mod args;
mod cidr;
mod collections;
mod encoding;
mod format;
mod json;
mod numbers;
mod patterns;
mod sets;
mod strings;
mod yaml_decode;
mod yaml_encode;

use std::ops::RangeInclusive;

use willjoin_model::{Text, path};

use args::{Args, Outcome, Stop};
pub use encoding::{Digest, base64_of};

use crate::error::{Error, Result};
use crate::value::{Type, Value};

const MANY: usize = usize::MAX;

/// What is known of a result when an argument is unknown, and how secrets reach it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gives {
    Bool,
    Number,
    String,
    Any,
    /// A string that is built from its arguments' pieces, each of which stays secret or not.
    Pieces,
    /// Its arguments' elements, each of which stays secret or not.
    Elements,
}

pub struct Applied {
    pub value: Value,
    /// A hole kept the function from finishing, so it may yet fail.
    pub stopped: bool,
}

struct Signature {
    arity: RangeInclusive<usize>,
    gives: Gives,
}

impl Signature {
    /// Runs a function's body, and turns an unknown argument into a hole.
    fn apply(
        &self,
        name: &str,
        values: &[Value],
        body: impl FnOnce(&Args<'_>) -> Outcome,
    ) -> Result<Applied> {
        if !self.arity.contains(&values.len()) {
            return Err(Error::invalid(format!("`{name}` cannot take {} arguments", values.len())));
        }
        let args = Args::new(values);
        let outcome = body(&args);
        let stopped = matches!(outcome, Err(Stop::Unknown));
        let result = match outcome {
            Ok(value) => value,
            Err(Stop::Error(error)) => return Err(error),
            Err(Stop::Unknown) => match self.gives {
                Gives::String | Gives::Pieces => Text::hole(Value::hole_of(name, values)).into(),
                Gives::Bool => Value::derived(Type::Bool, name, values),
                Gives::Number => Value::derived(Type::Number, name, values),
                Gives::Any | Gives::Elements => partly_known(name, values),
            },
        };
        let tracks_secrets = matches!(self.gives, Gives::Pieces | Gives::Elements);
        let secret = if tracks_secrets {
            args.read_a_secret()
        } else {
            values.iter().any(Value::has_secrets)
        };
        Ok(Applied { value: result.sensitive_if(secret), stopped })
    }
}

/// The result of a function on collections, of which one is unknown.
fn partly_known(name: &str, values: &[Value]) -> Value {
    let unknown = Value::derived(Type::Any, name, values);
    match (name, values) {
        ("merge", _) => unknown.with_known_part(Value::known_part_of_merge(values)),
        ("concat", _) => unknown.with_known_part(Value::known_part_of_concat(values)),
        ("lookup", [map, _, default @ ..]) if !map.is_unknown() => {
            unknown.among(map.children().chain(default))
        }
        ("lookup", [map, key, ..]) => {
            let entry = key.as_str().and_then(|key| map.known_entry(key));
            entry.cloned().unwrap_or(unknown)
        }
        _ => unknown,
    }
}

/// `None` for a function that is not supported or that gives another result each time.
pub fn call(name: &str, values: &[Value]) -> Option<Result<Applied>> {
    use Gives::{Any, Bool, Elements, Number, Pieces, String};
    let (arity, gives, body): (_, _, fn(&Args<'_>) -> Outcome) = match name {
        "abs" => (1..=1, Number, numbers::abs),
        "ceil" => (1..=1, Number, |a| Ok(a.number(0)?.ceil().into())),
        "floor" => (1..=1, Number, |a| Ok(a.number(0)?.floor().into())),
        "log" => (2..=2, Number, |a| numbers::float(a, |x, base| x.ln() / base.ln())),
        "max" => (1..=MANY, Number, |a| numbers::extreme(a, Ord::max)),
        "min" => (1..=MANY, Number, |a| numbers::extreme(a, Ord::min)),
        "parseint" => (2..=2, Number, numbers::parseint),
        "pow" => (2..=2, Number, |a| numbers::float(a, f64::powf)),
        "range" => (1..=3, Any, numbers::range),
        "signum" => (1..=1, Number, numbers::signum),
        "sum" => (1..=1, Number, numbers::sum),

        "chomp" => (1..=1, Pieces, strings::chomp),
        "endswith" => (2..=2, Bool, strings::endswith),
        "format" => (1..=MANY, Pieces, format::format),
        "formatlist" => (1..=MANY, Elements, format::formatlist),
        "indent" => (2..=2, Pieces, strings::indent),
        "join" => (2..=MANY, Pieces, strings::join),
        "lower" => (1..=1, Pieces, strings::lower),
        "regex" => (2..=2, Any, patterns::regex),
        "regexall" => (2..=2, Any, patterns::regexall),
        "replace" => (3..=3, Pieces, patterns::replace),
        "split" => (2..=2, Elements, strings::split),
        "startswith" => (2..=2, Bool, strings::startswith),
        "strcontains" => (2..=2, Bool, strings::strcontains),
        "strrev" => (1..=1, String, strings::strrev),
        "substr" => (3..=3, Pieces, strings::substr),
        "title" => (1..=1, String, strings::title),
        "trim" => (2..=2, Pieces, strings::trim),
        "trimprefix" => (2..=2, Pieces, strings::trimprefix),
        "trimspace" => (1..=1, Pieces, strings::trimspace),
        "trimsuffix" => (2..=2, Pieces, strings::trimsuffix),
        "upper" => (1..=1, Pieces, strings::upper),

        "alltrue" => (1..=1, Bool, |a| collections::truth(a, false)),
        "anytrue" => (1..=1, Bool, |a| collections::truth(a, true)),
        "chunklist" => (2..=2, Elements, collections::chunklist),
        "coalesce" => (1..=MANY, Elements, collections::coalesce),
        "coalescelist" => (1..=MANY, Elements, collections::coalescelist),
        "compact" => (1..=1, Elements, collections::compact),
        "concat" => (1..=MANY, Elements, collections::concat),
        "contains" => (2..=2, Bool, collections::contains),
        "distinct" => (1..=1, Elements, sets::distinct),
        "element" => (2..=2, Elements, collections::element),
        "flatten" => (1..=1, Elements, collections::flatten),
        "index" => (2..=2, Number, collections::index),
        "keys" => (1..=1, Elements, collections::keys),
        "length" => (1..=1, Elements, collections::length),
        "lookup" => (2..=3, Elements, collections::lookup),
        "matchkeys" => (3..=3, Any, collections::matchkeys),
        "merge" => (0..=MANY, Elements, collections::merge),
        "one" => (1..=1, Elements, collections::one),
        "reverse" => (1..=1, Elements, collections::reverse),
        "setintersection" => (1..=MANY, Any, |a| sets::combine(a, true)),
        "setproduct" => (2..=MANY, Any, sets::setproduct),
        "setsubtract" => (2..=2, Any, |a| sets::combine(a, false)),
        "setunion" => (1..=MANY, Any, sets::setunion),
        "slice" => (3..=3, Elements, collections::slice),
        "sort" => (1..=1, Any, sets::sort),
        "transpose" => (1..=1, Any, collections::transpose),
        "values" => (1..=1, Elements, collections::values),
        "zipmap" => (2..=2, Elements, collections::zipmap),
        // Gone since Terraform 0.15, but modules of that age are still checked.
        "list" => (0..=MANY, Elements, collections::legacy_list),
        "map" => (0..=MANY, Elements, collections::legacy_map),

        "base64decode" => (1..=1, Pieces, encoding::base64decode),
        "base64encode" => (1..=1, Pieces, encoding::base64encode),
        "base64gunzip" => (1..=1, Pieces, encoding::base64gunzip),
        "base64gzip" => (1..=1, Pieces, encoding::base64gzip),
        "csvdecode" => (1..=1, Any, encoding::csvdecode),
        "jsondecode" => (1..=1, Any, json::jsondecode),
        "jsonencode" => (1..=1, Pieces, |a| Ok(json::encode(a.value(0))?.into())),
        "textdecodebase64" => (2..=2, String, encoding::textdecodebase64),
        "textencodebase64" => (2..=2, String, encoding::textencodebase64),
        "urldecode" => (1..=1, String, encoding::urldecode),
        "urlencode" => (1..=1, String, encoding::urlencode),
        "yamldecode" => (1..=1, Any, yaml_decode::yamldecode),
        "yamlencode" => (1..=1, Pieces, yaml_encode::yamlencode),

        "basename" => (1..=1, String, strings::basename),
        "dirname" => (1..=1, String, |a| a.rewrite(0, |name| Ok(path::parent(name)))),
        "pathexpand" => (1..=1, String, strings::pathexpand),

        "cidrcontains" => (2..=2, Bool, cidr::cidrcontains),
        "cidrhost" => (2..=2, String, cidr::cidrhost),
        "cidrnetmask" => (1..=1, String, cidr::cidrnetmask),
        "cidrsubnet" => (3..=3, String, cidr::cidrsubnet),
        "cidrsubnets" => (1..=MANY, Any, cidr::cidrsubnets),

        "ephemeralasnull" => (1..=1, Elements, |a| Ok(a.unread(0).clone())),
        "issensitive" => (1..=1, Elements, collections::issensitive),
        "nonsensitive" => (1..=1, Elements, |a| Ok(a.unread(0).with_sensitivity(false))),
        "sensitive" => (1..=1, Elements, |a| Ok(a.unread(0).with_sensitivity(true))),
        "tobool" => (1..=1, Elements, |a| a.converted(0, &Type::Bool)),
        "tolist" => (1..=1, Elements, |a| a.converted(0, &Type::List(Type::Any.into()))),
        "tomap" => (1..=1, Elements, |a| a.converted(0, &Type::Map(Type::Any.into()))),
        "tonumber" => (1..=1, Elements, |a| a.converted(0, &Type::Number)),
        "toset" => (1..=1, Elements, |a| a.converted(0, &Type::Set(Type::Any.into()))),
        "tostring" => (1..=1, Elements, |a| a.converted(0, &Type::String)),
        _ => {
            let digest = Digest::named(name)?;
            let hash = |a: &Args<'_>| {
                Ok(digest.of(a.str(0)?.known().unwrap_or_default().as_bytes()).as_str().into())
            };
            return Some(Signature { arity: 1..=1, gives: String }.apply(name, values, hash));
        }
    };
    Some(Signature { arity, gives }.apply(name, values, body))
}
