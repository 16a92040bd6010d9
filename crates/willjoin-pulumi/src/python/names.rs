//! Reads variables, and gives values to the targets of an assignment.

use ruff_python_ast::Expr;

use super::Machine;
use crate::machine::{Cell, Datum, Is, ScopeId, part_of};

/// The variable that holds a package from which a file imports `*`.
pub const STAR: &str = "%star";

/// No `import *` of a package is taken to hide these.
const BUILT_IN: &str = "abs all any bool bytes classmethod dict enumerate filter float getattr hasattr int \
    isinstance len list map max min next object open print property range repr reversed set sorted \
    staticmethod str sum super tuple type zip";

impl<'a> Machine<'a> {
    /// Undefined if no scope has the name.
    pub(super) fn own_variable(&mut self, scope: ScopeId, name: &str) -> Datum {
        self.find(scope, name).map(|cell| self.read(&cell)).unwrap_or_default()
    }

    pub(super) fn variable(&mut self, scope: ScopeId, name: &'a str) -> Datum {
        let value = self.own_variable(self.home_of(scope, name), name);
        if !value.is_undefined() {
            return value;
        }
        let package = self.own_variable(scope, STAR);
        if package.is_undefined() || BUILT_IN.split(' ').any(|built_in| built_in == name) {
            return Datum::external(format!("global.{name}"));
        }
        self.attribute_of(&package, name)
    }

    fn home_of(&self, scope: ScopeId, name: &'a str) -> ScopeId {
        self.language.outer_names.get(&(scope.0, name)).copied().unwrap_or(scope)
    }

    /// As `global` does, or with `is_global` unset as `nonlocal`.
    pub(super) fn take_from_outside(&mut self, scope: ScopeId, name: &'a str, is_global: bool) {
        let mut outer =
            std::iter::successors(self.scopes[scope.0].parent, |it| self.scopes[it.0].parent);
        let has_name =
            |it: &ScopeId| self.scopes[it.0].variables.iter().any(|(own, _)| *own == name);
        let home = if is_global { outer.last() } else { outer.find(has_name) };
        self.language.outer_names.extend(home.map(|home| ((scope.0, name), home)));
    }

    pub(super) fn assign_name(&mut self, scope: ScopeId, name: &'a str, value: Datum) {
        let scope = self.home_of(scope, name);
        self.note_binding(name, &value);
        let variables = &mut self.scopes[scope.0].variables;
        let count = variables.len();
        let index = variables.iter().rposition(|(own, _)| *own == name).unwrap_or(count);
        if index == count {
            variables.push((name, Datum::default()));
        }
        self.spend(count / 32);
        self.write(Cell::Variable(scope, index), value);
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Datum, scope: ScopeId) {
        match target {
            Expr::Name(name) => self.assign_name(scope, &name.id, value),
            Expr::Attribute(attribute) => {
                let owner = self.eval(&attribute.value, scope);
                self.note_binding(&attribute.attr, &value);
                self.set_attribute(&owner, &attribute.attr, value);
            }
            Expr::Subscript(subscript)
                if let Some(instance) = self.owner_of_attributes(&subscript.value, scope) =>
            {
                let name = self.eval(&subscript.slice, scope);
                match name.as_str() {
                    Some(name) => self.set_entry(&instance, name, value),
                    None => self.forget(&instance, &name.cause()),
                }
            }
            Expr::Subscript(subscript) => {
                let (owner, key) =
                    (self.eval(&subscript.value, scope), self.eval(&subscript.slice, scope));
                self.set_item(&owner, &key, value);
            }
            Expr::Tuple(tuple) => self.unpack(&tuple.elts, &value, scope),
            Expr::List(list) => self.unpack(&list.elts, &value, scope),
            Expr::Starred(rest) => self.assign(&rest.value, value, scope),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &'a [Expr], value: &Datum, scope: ScopeId) {
        let (mut items, gap) = self.iterate(value);
        if let Some(rest) = targets.iter().position(Expr::is_starred_expr)
            && let Some(count) = (items.len() + 1).checked_sub(targets.len())
        {
            let others = items.drain(rest..rest + count).collect();
            items.insert(rest, self.array(others, None));
        }
        if gap.is_some() || items.len() != targets.len() {
            self.language.risks += 1;
            let whole = match &value.is {
                Is::Unknown(hole) => hole.clone(),
                _ => self.derived("unpacking", std::slice::from_ref(value)).cause(),
            };
            items = (0..targets.len())
                .map(|index| part_of(&whole, &index.to_string()).into())
                .collect();
        }
        for (target, item) in targets.iter().zip(items) {
            self.assign(target, item, scope);
        }
    }
}
