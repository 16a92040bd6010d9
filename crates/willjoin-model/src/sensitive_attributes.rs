//! The attributes that providers mark as sensitive.
//!
//! A path is the kind of block, as a reference has it, and the names that lead from there to the
//! attribute: `aws_ssm_parameter.value`, `data.aws_ssm_parameter.value`, `aws_mq_broker.user.password`.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::LazyLock;

/// From the AWS provider's schema. A test in `crates/willjoin/tests/cli/secrets.rs` holds it to that.
const OF_AWS: &str = include_str!("sensitive_attributes/aws.txt");
/// The AWS provider's own credentials, and providers that are common beside it.
const OF_OTHERS: &str = include_str!("sensitive_attributes/others.txt");

static PATHS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| OF_AWS.lines().chain(OF_OTHERS.lines()).collect());

pub fn contains(path: &str) -> bool {
    PATHS.contains(path)
}

/// Whether a sensitive attribute lies in the block or the object at `path`.
pub fn any_below(path: &str) -> bool {
    below(path).next().is_some()
}

/// The rest of the path of each sensitive attribute that lies in the block at `path`.
pub fn below(path: &str) -> impl Iterator<Item = &'static str> + use<> {
    let prefix = format!("{path}.");
    let from_prefix = PATHS.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    from_prefix.map_while(move |other| other.strip_prefix(&prefix))
}

pub fn all() -> impl Iterator<Item = &'static str> {
    PATHS.iter().copied()
}
