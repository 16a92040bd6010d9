//! Which release of the eks package a project gets.

use willjoin_model::{Dialect, Span, Version};

/// The last release of each minor version.
const KNOWN: &str = "0.15.0 0.16.6 0.17.4 0.18.24 0.19.5 0.20.0 0.21.0 0.22.0 0.23.0 0.30.0 \
                     0.31.0 0.32.0 0.33.0 0.34.0 0.35.0 0.36.0 0.37.1 0.38.0 0.39.0 0.40.0 0.41.2 \
                     0.42.7 1.0.4 2.0.0 2.1.0 2.2.1 2.3.0 2.4.0 2.5.2 2.6.0 2.7.10 2.8.1 3.0.2 \
                     3.1.0 3.2.0 3.3.0 3.4.0 3.5.0 3.6.0 3.7.0 3.8.1 3.9.1 4.0.1 4.1.0 4.2.0 4.3.0";

/// From the release that brought other languages, to the one whose plugin can rebuild a VpcCni.
pub const LOSES_VPC_CNI: std::ops::Range<Version> = Version(0, 22, 0)..Version(0, 32, 0);

pub struct Release {
    pub version: Version,
    /// The range that was written, if that is all there is.
    pub requested: Option<String>,
    pub site: Option<Span>,
    /// What all that is drawn from the model rests on.
    pub assumes: Option<String>,
    /// What the lack of a feature rests on, in a release of a known major version that is newer than the model.
    pub assumes_no_addition: Option<String>,
    /// Where the project pins @pulumi/aws to a release with which some of the package's nodes never join.
    pub broken_aws: Option<Span>,
}

/// Newest first.
fn known() -> impl Iterator<Item = Version> {
    let last_of_minor = KNOWN.split(' ').rev().filter_map(Version::parse);
    last_of_minor.flat_map(|Version(major, minor, last)| {
        (0..=last).rev().map(move |patch| Version(major, minor, patch))
    })
}

fn newest() -> Version {
    known().next().unwrap_or(super::V3)
}

impl Release {
    pub fn exactly(version: Version, site: Option<Span>) -> Self {
        let (mut assumes, mut assumes_no_addition) = (None, None);
        let behaves_alike = format!(
            "@pulumi/eks {version} behaves as {}, the newest that willjoin knows",
            newest()
        );
        if version.0 > newest().0 {
            assumes = Some(behaves_alike);
        } else if version > newest() {
            assumes_no_addition = Some(behaves_alike);
        }
        Self { version, requested: None, site, assumes, assumes_no_addition, broken_aws: None }
    }

    /// With the package's name as the language has it.
    pub fn in_dialect(self, dialect: Dialect) -> Self {
        let spell = |assumption: Option<String>| assumption.map(|words| dialect.own_words(&words));
        Self {
            assumes: spell(self.assumes),
            assumes_no_addition: spell(self.assumes_no_addition),
            ..self
        }
    }

    pub fn unpinned(site: Option<Span>) -> Self {
        let assumes = Some(format!(
            "@pulumi/eks behaves as {}, since nothing says which version is used",
            newest()
        ));
        Self {
            version: newest(),
            requested: None,
            site,
            assumes,
            assumes_no_addition: None,
            broken_aws: None,
        }
    }

    /// The newest known release that `allows` accepts.
    pub fn newest_of(range: &str, site: Span, allows: impl Fn(Version) -> Option<bool>) -> Self {
        let lowest =
            || Version::parse_release(range.trim_start_matches(|c: char| !c.is_ascii_digit()));
        let Some(version) = known()
            .find(|version| allows(*version) == Some(true))
            .or_else(|| lowest().filter(|version| allows(*version) == Some(true)))
        else {
            return Self::unpinned(Some(site));
        };
        let is_exact = range.trim_start_matches(['=', 'v', ' ']) == version.to_string();
        Self {
            requested: (!is_exact).then(|| range.to_owned()),
            ..Self::exactly(version, Some(site))
        }
    }
}
