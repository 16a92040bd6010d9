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

/// `node_role_arn` as `nodeRoleArn`.
pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut spelt = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        spelt.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        spelt.extend(letters);
    }
    spelt
}

/// `nodeRoleArn` or `NodeRoleArn` as `node_role_arn`.
pub fn snake_case(name: &str) -> String {
    let mut spelt = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !spelt.is_empty() {
            spelt.push('_');
        }
        spelt.push(letter.to_ascii_lowercase());
    }
    spelt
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
