//! Code that may or may not run, or runs later: what it changes is unknown afterwards.

use std::sync::Arc;

use willjoin_model::{Hole, HoleKind, Recipe, Text, text};

use super::{Datum, Is, Language, Machine, ObjectId, ScopeId, Shape, is_same};

/// Objects are merged key by key down to this depth.
const MERGED_LEVELS: usize = 3;

pub struct Doubt {
    /// The objects and scopes from these on were made under it, and need no repair.
    objects: usize,
    scopes: usize,
    /// What each cell held before.
    changes: Vec<(Cell, Datum)>,
    pub assumption: Option<String>,
}

#[derive(Clone)]
pub enum Cell {
    Variable(ScopeId, usize),
    Entry(ObjectId, Text),
    /// Which items an array has.
    Items(ObjectId),
}

impl Cell {
    fn is(&self, other: &Cell) -> bool {
        match (self, other) {
            (Self::Variable(a, i), Self::Variable(b, j)) => a == b && i == j,
            (Self::Entry(a, key), Self::Entry(b, other)) => a == b && key.shape() == other.shape(),
            (Self::Items(a), Self::Items(b)) => a == b,
            _ => false,
        }
    }
}

impl<'a, L: Language<'a>> Machine<'a, L> {
    pub fn read(&mut self, cell: &Cell) -> Datum {
        match cell {
            Cell::Variable(scope, index) => self.scopes[scope.0].variables[*index].1.clone(),
            Cell::Entry(id, key) => self.own_entry(*id, key).unwrap_or_default(),
            Cell::Items(id) => self.objects[id.0].items.len().into(),
        }
    }

    pub fn own_entry(&mut self, id: ObjectId, key: &Text) -> Option<Datum> {
        self.spend(self.objects[id.0].entries.len() / 32);
        self.objects[id.0]
            .entries
            .iter()
            .find(|(name, _)| name.is_same_as(key))
            .map(|(_, value)| value.clone())
    }

    pub fn write(&mut self, cell: Cell, value: Datum) {
        let before = self.read(&cell);
        self.note_change(&cell, before);
        match cell {
            Cell::Variable(scope, index) => self.scopes[scope.0].variables[index].1 = value,
            Cell::Entry(id, key) => {
                let entries = &mut self.objects[id.0].entries;
                match entries.iter_mut().find(|(name, _)| name.is_same_as(&key)) {
                    Some(entry) => entry.1 = value,
                    None => entries.push((key, value)),
                }
            }
            Cell::Items(id) => self.objects[id.0].items.push(value),
        }
    }

    /// For items, `before` is their number if more are only added to the end, and else undefined.
    pub fn note_change(&mut self, cell: &Cell, before: Datum) {
        if let Cell::Items(id) = cell
            && before.is_undefined()
        {
            self.objects[id.0].sure_items = Some(0);
        }
        let Some(doubt) = self.doubts.last_mut() else { return };
        let is_older = match cell {
            Cell::Variable(scope, _) => scope.0 < doubt.scopes,
            Cell::Entry(id, _) | Cell::Items(id) => id.0 < doubt.objects,
        };
        if is_older && !doubt.changes.iter().any(|(other, _)| other.is(cell)) {
            doubt.changes.push((cell.clone(), before));
        }
        let looked_at = doubt.changes.len();
        self.spend(looked_at / 32);
    }

    pub fn in_doubt<T>(
        &mut self,
        cause: &Arc<Hole>,
        assumption: Option<String>,
        follow: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.open_doubt(assumption);
        let result = follow(self);
        self.close_doubt(Some(cause));
        result
    }

    pub fn open_doubt(&mut self, assumption: Option<String>) {
        self.doubts.push(Doubt {
            objects: self.objects.len(),
            scopes: self.scopes.len(),
            changes: Vec::new(),
            assumption,
        });
    }

    /// With no cause, the code has turned out to be certain to run to its end.
    pub fn close_doubt(&mut self, cause: Option<&Arc<Hole>>) {
        for (cell, before) in self.doubts.pop().map(|doubt| doubt.changes).unwrap_or_default() {
            self.note_change(&cell, before.clone());
            let Some(cause) = cause else { continue };
            match cell {
                Cell::Items(id) => {
                    self.doubt_items_from(id, before.as_index().unwrap_or(0) as usize, cause);
                }
                // Python raises on a name that has no value, so code that reads it gets the new one.
                Cell::Variable(..) if L::DIALECT.is_python() && before.is_undefined() => {}
                _ => {
                    let after = self.read(&cell);
                    if let Cell::Entry(id, _) = cell
                        && (before.is_undefined() || after.is_undefined())
                    {
                        self.objects[id.0].unsure_keys = Some(unsure(cause));
                    }
                    let merged = self.either(before, after, cause);
                    self.write(cell, merged);
                }
            }
        }
    }

    /// Of a list, at most the first `length` items are still certain.
    fn doubt_items_from(&mut self, id: ObjectId, length: usize, cause: &Arc<Hole>) {
        let list = &mut self.objects[id.0];
        list.sure_items = match (list.sure_items, &list.gap) {
            (Some(sure), _) => Some(sure.min(length)),
            (None, None) => Some(length),
            // An earlier gap may be anywhere in it.
            (None, Some(_)) => None,
        };
        list.gap.get_or_insert_with(|| unsure(cause));
    }

    pub fn assumptions(&self) -> Vec<String> {
        self.doubts.iter().filter_map(|doubt| doubt.assumption.clone()).collect()
    }

    pub fn decided(&mut self, truth: Option<bool>, operands: &[Datum]) -> Datum {
        truth.map_or_else(
            || {
                let unknown = operands.iter().find(|operand| {
                    operand.hole().is_some()
                        || matches!(&operand.is, Is::String(text) if text.known().is_none())
                });
                Is::Unknown(unsure(&unknown.cloned().unwrap_or_default().cause())).into()
            },
            Datum::from,
        )
    }

    /// Follows code that runs only if an unknown value allows it.
    pub fn depending_on<T>(&mut self, condition: &Datum, follow: impl FnOnce(&mut Self) -> T) -> T {
        let cause = condition.cause();
        self.in_doubt(&cause, Some(assumption(&cause)), follow)
    }

    pub fn either(&mut self, a: Datum, b: Datum, cause: &Arc<Hole>) -> Datum {
        self.merge(a, b, cause, MERGED_LEVELS)
    }

    fn merge(&mut self, a: Datum, b: Datum, cause: &Arc<Hole>, levels: usize) -> Datum {
        if is_same(&a, &b) == Some(true) {
            return b;
        }
        if let (Some(left), Some(right), 1..) = (a.as_object(), b.as_object(), levels) {
            let (one, other) = (&self.objects[left.0], &self.objects[right.0]);
            let gap = one.gap.clone().or_else(|| other.gap.clone());
            match (&one.shape, &other.shape) {
                (Shape::Array, Shape::Array) => {
                    let is_new = |item: &&Datum| {
                        !one.items.iter().take(64).any(|own| is_same(own, item) == Some(true))
                    };
                    let items = one
                        .items
                        .iter()
                        .chain(other.items.iter().filter(is_new))
                        .cloned()
                        .collect();
                    return self.array(items, gap.or_else(|| Some(unsure(cause))));
                }
                (Shape::Plain, Shape::Plain) | (Shape::Record, Shape::Record) => {
                    let shape = one.shape.clone();
                    let keys: Vec<Text> = one
                        .entries
                        .iter()
                        .chain(&other.entries)
                        .map(|(key, _)| key.clone())
                        .collect();
                    let merged = self.allocate(shape, Vec::new(), Vec::new(), gap);
                    for key in keys {
                        let [x, y] = [&a, &b].map(|side| self.get(side, &key.clone().into()));
                        if let Some(id) =
                            merged.as_object().filter(|_| x.is_undefined() || y.is_undefined())
                        {
                            self.objects[id.0].unsure_keys = Some(unsure(cause));
                        }
                        let value = self.merge(x, y, cause, levels - 1);
                        self.set(&merged, &key.into(), value);
                    }
                    return merged;
                }
                _ => {}
            }
        }
        if let (Is::String(shorter), Is::String(longer)) = (&a.is, &b.is)
            && is_start_of_script(shorter, longer)
        {
            let rest =
                self.merge("".into(), longer.slice(shorter.len()..longer.len()).into(), cause, 0);
            return Datum {
                site: b.site.clone(),
                ..text![shorter, &Text::hole(rest.cause())].into()
            };
        }
        let site = b.site.clone().or(a.site.clone());
        let is_filled = [&a, &b].iter().all(|side| side.truth() == Some(true));
        let choices = match [&a, &b].map(as_text) {
            [Some(one), Some(other)] => Hole::choices_of(&[&one, &other]),
            _ => Vec::new(),
        };
        let either = self.derived("either", &[a, b]).cause();
        Datum {
            site,
            is: Is::Unknown(Arc::new(Hole {
                filled: is_filled,
                sources: either.sources.clone(),
                recipe: either.recipe.with_hole(cause),
                choices,
                ..Hole::clone(&unsure(cause))
            })),
        }
    }

    /// After code that is not followed may have changed an object.
    pub fn forget(&mut self, value: &Datum, cause: &Arc<Hole>) {
        let Some(id) = value.as_object() else { return };
        for (key, old) in
            self.objects[id.0].entries.clone().into_iter().filter(|(key, _)| key.known().is_some())
        {
            let unknown = self.either(old, Is::Unknown(unsure(cause)).into(), cause);
            self.write(Cell::Entry(id, key), unknown);
        }
        if self.is_array(value) {
            self.write(Cell::Items(id), Is::Unknown(unsure(cause)).into());
        }
        let object = &mut self.objects[id.0];
        (object.gap, object.sure_items) = (Some(unsure(cause)), Some(0));
    }
}

/// Whether the one is a script to which the other only adds, so that its lines are certain either way.
fn is_start_of_script(shorter: &Text, longer: &Text) -> bool {
    let has_more = longer.len() > shorter.len() && longer.shape().starts_with(shorter.shape());
    has_more && shorter.shape().contains('\n') && longer.slice(0..shorter.len()).is_same_as(shorter)
}

fn as_text(value: &Datum) -> Option<Text> {
    match &value.is {
        Is::String(text) => Some(text.clone()),
        Is::Unknown(hole) => Some(Text::hole(hole.clone())),
        _ => None,
    }
}

pub fn assumption(cause: &Hole) -> String {
    format!("this code runs, which depends on `{}`", cause.name)
}

/// What stands for a choice that `cause` decides.
pub fn unsure(cause: &Hole) -> Arc<Hole> {
    Arc::new(Hole {
        kind: HoleKind::Derived,
        swallows_text: true,
        recipe: Recipe::Untraced,
        ..cause.part()
    })
}
