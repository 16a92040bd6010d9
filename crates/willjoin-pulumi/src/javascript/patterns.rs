//! Gives values to names: declarations, destructuring and assignment.

use oxc_ast::ast::{
    AssignmentTarget, AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern,
    Expression, SimpleAssignmentTarget,
};

use super::Machine;
use crate::machine::{Datum, ScopeId};

impl<'a> Machine<'a> {
    pub(super) fn or_default(
        &mut self,
        value: Datum,
        default: Option<&'a Expression<'a>>,
        scope: ScopeId,
    ) -> Datum {
        match default {
            Some(default) if value.is_undefined() => self.eval(default, scope),
            Some(default) if value.is_nullish().is_none() => {
                let other = self.depending_on(&value, |this| this.eval(default, scope));
                self.either(other, value.clone(), &value.cause())
            }
            _ => value,
        }
    }

    pub(super) fn bind(&mut self, pattern: &'a BindingPattern<'a>, value: Datum, scope: ScopeId) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => self.declare(scope, id.name.as_str(), value),
            BindingPattern::AssignmentPattern(it) => {
                let value = self.or_default(value, Some(&it.right), scope);
                self.bind(&it.left, value, scope);
            }
            BindingPattern::ObjectPattern(it) => {
                let mut taken = Vec::new();
                for property in &it.properties {
                    let key = self.key(&property.key, scope);
                    let part = self.get(&value, &key);
                    self.bind(&property.value, part, scope);
                    taken.push(key);
                }
                if let Some(rest) = &it.rest {
                    let (mut entries, gap) = self.entries_of(&value);
                    entries.retain(|(key, _)| {
                        key.known().is_some_and(|key| {
                            taken.iter().all(|other| other.as_str() != Some(key))
                        })
                    });
                    let others = self.plain(entries, gap);
                    self.bind(&rest.argument, others, scope);
                }
            }
            BindingPattern::ArrayPattern(it) => {
                for (index, element) in it.elements.iter().enumerate() {
                    let item = self.get(&value, &index.into());
                    element.iter().for_each(|element| self.bind(element, item.clone(), scope));
                }
                if let Some(rest) = &it.rest {
                    let others = self.call_method(
                        &value,
                        &"slice".into(),
                        vec![it.elements.len().into()],
                        &self.span(scope, rest.span),
                    );
                    self.bind(&rest.argument, others, scope);
                }
            }
        }
    }

    /// A `var` belongs to its function, and may be declared again.
    pub(super) fn bind_var(
        &mut self,
        pattern: &'a BindingPattern<'a>,
        value: Option<Datum>,
        scope: ScopeId,
    ) {
        let mut outer = std::iter::successors(Some(scope), |scope| self.scopes[scope.0].parent);
        let function = outer.find(|scope| self.scopes[scope.0].is_function).unwrap_or(scope);
        let BindingPattern::BindingIdentifier(id) = pattern else {
            return self.bind(pattern, value.unwrap_or_default(), scope);
        };
        if self.scopes[function.0].variables.iter().all(|(name, _)| *name != id.name.as_str()) {
            self.declare(function, id.name.as_str(), Datum::default());
        }
        value.into_iter().for_each(|value| self.assign_name(id.name.as_str(), value, function));
    }

    fn assign_name(&mut self, name: &str, value: Datum, scope: ScopeId) {
        self.find(scope, name).into_iter().for_each(|cell| self.write(cell, value.clone()));
    }

    /// The variable's name, or else the object and the key.
    fn target(
        &mut self,
        target: &'a SimpleAssignmentTarget<'a>,
        scope: ScopeId,
    ) -> Result<&'a str, (Datum, Datum)> {
        let inner = target.get_expression().map(Expression::get_inner_expression);
        match (target, inner) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(id), _)
            | (_, Some(Expression::Identifier(id))) => Ok(id.name.as_str()),
            _ => {
                let member =
                    target.as_member_expression().or_else(|| inner?.as_member_expression());
                Err(member.map(|member| self.member_parts(member, scope)).unwrap_or_default())
            }
        }
    }

    /// Returns the old value and the new one.
    pub(super) fn update(
        &mut self,
        target: &'a SimpleAssignmentTarget<'a>,
        scope: ScopeId,
        change: &mut dyn FnMut(&mut Self, Datum) -> Datum,
    ) -> (Datum, Datum) {
        let place = self.target(target, scope);
        let old = match &place {
            Ok(name) => self.variable(scope, name),
            Err((owner, key)) => self.get(owner, key),
        };
        let new = change(self, old.clone());
        match place {
            Ok(name) => self.assign_name(name, new.clone(), scope),
            Err((owner, key)) => self.set(&owner, &key, new.clone()),
        }
        (old, new)
    }

    pub(super) fn assign(
        &mut self,
        target: &'a AssignmentTarget<'a>,
        value: Datum,
        scope: ScopeId,
    ) {
        let rest = match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                for (index, element) in it.elements.iter().enumerate() {
                    let item = self.get(&value, &index.into());
                    element
                        .iter()
                        .for_each(|element| self.assign_or_default(element, item.clone(), scope));
                }
                &it.rest
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                it.properties
                    .iter()
                    .for_each(|property| self.assign_property(property, &value, scope));
                &it.rest
            }
            simple => {
                simple
                    .as_simple_assignment_target()
                    .into_iter()
                    .for_each(|target| drop(self.update(target, scope, &mut |_, _| value.clone())));
                return;
            }
        };
        rest.iter()
            .for_each(|rest| self.assign(&rest.target, Datum::unfollowed("a rest element"), scope));
    }

    fn assign_property(
        &mut self,
        property: &'a AssignmentTargetProperty<'a>,
        from: &Datum,
        scope: ScopeId,
    ) {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let part = self.get(from, &it.binding.name.as_str().into());
                let part = self.or_default(part, it.init.as_ref(), scope);
                self.assign_name(it.binding.name.as_str(), part, scope);
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                let key = self.key(&it.name, scope);
                let part = self.get(from, &key);
                self.assign_or_default(&it.binding, part, scope);
            }
        }
    }

    fn assign_or_default(
        &mut self,
        target: &'a AssignmentTargetMaybeDefault<'a>,
        value: Datum,
        scope: ScopeId,
    ) {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) => {
                let value = self.or_default(value, Some(&it.init), scope);
                self.assign(&it.binding, value, scope);
            }
            other => other
                .as_assignment_target()
                .into_iter()
                .for_each(|target| self.assign(target, value.clone(), scope)),
        }
    }
}
