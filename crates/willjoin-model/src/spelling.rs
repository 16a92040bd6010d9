//! Telling a misspelt name from a different one.

/// The candidate that `name` is most likely a slip for, if any is that close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let folded = fold(name);
    let allowed = match folded.len() {
        0..=4 => 0,
        5..=11 => 1,
        12..=64 => 2,
        _ => return None,
    };
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|(distance, candidate)| *distance <= allowed && *candidate != name)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_close_names() {
        let names = ["pre_bootstrap_user_data", "post_bootstrap_user_data", "name", "ami_id"];
        assert_eq!(nearest("pre_bootstrap_userdata", names), Some("pre_bootstrap_user_data"));
        assert_eq!(nearest("amiId", names), Some("ami_id"));
        assert_eq!(nearest("game", names), None);
        assert_eq!(nearest("team", names), None);
    }
}
