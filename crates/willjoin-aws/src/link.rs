//! What a reference from one resource to another stands for, as far as the files tell.

use willjoin_model::resource::{Kind, Place, ResourceId, Value};
use willjoin_model::{HoleKind, ResourceType, Span, Text, Unknown};

use crate::inventory::Inventory;

/// A reference to one resource. With no candidate and no doubt, that is none of those created here.
#[derive(Clone, Debug)]
pub struct Link<Id> {
    /// It is one of these.
    pub candidates: Vec<Id>,
    /// Set if it could also be any other.
    pub doubt: Option<Unknown>,
    /// The id as it is given, for what is not created here.
    pub given: Option<Text>,
    pub span: Option<Span>,
}

/// An answer that the files may not give.
#[derive(Clone, Debug)]
pub enum Answer {
    Yes,
    No,
    Unknown(Unknown),
}

impl From<bool> for Answer {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

impl Answer {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::No, _) | (_, Self::No) => Self::No,
            (Self::Yes, other) => other,
            (unknown, _) => unknown,
        }
    }

    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Yes, _) | (_, Self::Yes) => Self::Yes,
            (Self::No, other) => other,
            (unknown, _) => unknown,
        }
    }

    pub fn any(answers: impl IntoIterator<Item = Self>) -> Self {
        let mut found = Self::No;
        for answer in answers {
            found = found.or(answer);
            if found.is_yes() {
                break;
            }
        }
        found
    }

    /// A yes that holds only if `doubt` comes to nothing.
    pub fn unless(self, doubt: Option<&Unknown>) -> Self {
        self.and(doubt.cloned().map_or(Self::Yes, Self::Unknown))
    }

    pub fn is_yes(&self) -> bool {
        matches!(self, Self::Yes)
    }

    pub fn is_no(&self) -> bool {
        matches!(self, Self::No)
    }
}

impl<Id: Copy + PartialEq> Link<Id> {
    pub fn to(id: Id) -> Self {
        Self { candidates: vec![id], ..Self::elsewhere() }
    }

    pub fn elsewhere() -> Self {
        Self { candidates: Vec::new(), doubt: None, given: None, span: None }
    }

    pub fn unknown(doubt: Unknown) -> Self {
        Self { span: doubt.span.clone(), doubt: Some(doubt), ..Self::elsewhere() }
    }

    pub fn only(&self) -> Option<Id> {
        match (&self.candidates[..], &self.doubt) {
            ([only], None) => Some(*only),
            _ => None,
        }
    }

    /// The candidates, if it is certain to be one of them.
    pub fn among(&self) -> Option<&[Id]> {
        (self.doubt.is_none() && !self.candidates.is_empty()).then_some(&self.candidates)
    }

    /// Why it is not just one resource of these files.
    pub fn why_unsure(&self) -> Unknown {
        let reason = if self.candidates.is_empty() {
            "it is not created in these files"
        } else {
            "it is picked among several at apply"
        };
        let otherwise = || Unknown { span: self.span.clone(), ..Unknown::beyond_files(reason) };
        self.doubt.clone().unwrap_or_else(otherwise)
    }

    pub fn is(&self, id: Id) -> Answer {
        if self.only() == Some(id) {
            Answer::Yes
        } else if self.doubt.is_some() || self.candidates.contains(&id) {
            Answer::Unknown(self.why_unsure())
        } else {
            Answer::No
        }
    }

    /// The answer that all of its candidates give.
    pub fn ask(&self, question: impl Fn(Id) -> Answer) -> Answer {
        let answers: Vec<Answer> =
            self.among().unwrap_or_default().iter().copied().map(question).collect();
        if answers.is_empty() {
            return Answer::Unknown(self.why_unsure());
        }
        if answers.iter().all(Answer::is_yes) || answers.iter().all(Answer::is_no) {
            return answers[0].clone();
        }
        let unknown = answers.into_iter().find(|answer| matches!(answer, Answer::Unknown(_)));
        unknown.unwrap_or_else(|| Answer::Unknown(self.why_unsure()))
    }

    pub fn map<Other>(self, change: impl FnMut(Id) -> Other) -> Link<Other> {
        let candidates = self.candidates.into_iter().map(change).collect();
        Link { candidates, doubt: self.doubt, given: self.given, span: self.span }
    }
}

/// Why a resource may not be there.
pub fn doubt_of_existence(place: &Place) -> Option<Unknown> {
    let assumption = place.assumes.first()?;
    let unknown = Unknown::beyond_files(format!("it cannot be told whether {assumption}"));
    Some(Unknown { span: Some(place.span.clone()), ..unknown })
}

impl Inventory<'_> {
    /// The resource of one of `kinds` that a value names.
    pub fn link(&mut self, value: &Value, kinds: &[ResourceType]) -> Link<ResourceId> {
        let mut candidates = Vec::new();
        // The first of the kinds wins, since a plan gives an attribute the sources of its whole block.
        for kind in kinds {
            candidates = self.named_by(value, *kind);
            // A VPC and a cluster also give the ids of what AWS makes with them.
            if candidates.is_empty()
                && kinds.len() > 1
                && matches!(kind, ResourceType::Vpc | ResourceType::Cluster)
            {
                candidates = self.sources(value, *kind);
            }
            if !candidates.is_empty() {
                break;
            }
        }
        let is_picked = value.find_unknown(|hole| !hole.is_picked_from_sources).is_none();
        let doubt = value.doubt().filter(|_| candidates.is_empty() || !is_picked);
        Link { candidates, doubt, given: value.text(), span: value.span.clone() }
    }

    /// One link for each resource in a list.
    pub fn links(&mut self, list: &Value, kinds: &[ResourceType]) -> Vec<Link<ResourceId>> {
        let is_whole_output =
            matches!(&list.kind, Kind::Unknown(hole) if hole.kind == HoleKind::Computed);
        let mut links = Vec::new();
        for item in list.items().iter().filter(|item| !item.is_off()) {
            let link = self.link(item, kinds);
            match link.among() {
                Some(all) if is_whole_output => links
                    .extend(all.iter().map(|id| Link { span: link.span.clone(), ..Link::to(*id) })),
                _ => links.push(link),
            }
        }
        links
    }

    /// As `link`, with each candidate as its position among the resources of its type.
    pub fn view_link<Id>(
        &mut self,
        value: &Value,
        kind: ResourceType,
        id: fn(usize) -> Id,
    ) -> Link<Id> {
        let link = self.link(value, &[kind]);
        self.as_views(link, kind, id)
    }

    pub fn view_links<Id>(
        &mut self,
        list: &Value,
        kind: ResourceType,
        id: fn(usize) -> Id,
    ) -> Vec<Link<Id>> {
        let links = self.links(list, &[kind]);
        links.into_iter().map(|link| self.as_views(link, kind, id)).collect()
    }

    /// The link that an attribute of a resource is.
    pub fn linked<Id>(
        &mut self,
        owner: ResourceId,
        name: &str,
        kind: ResourceType,
        id: fn(usize) -> Id,
    ) -> Link<Id> {
        let value = self.attribute(owner, name);
        self.view_link(&value, kind, id)
    }

    fn as_views<Id>(
        &mut self,
        link: Link<ResourceId>,
        kind: ResourceType,
        id: fn(usize) -> Id,
    ) -> Link<Id> {
        link.map(|resource| id(self.position(kind, resource).unwrap_or_default()))
    }
}
