use std::collections::HashSet;

use willjoin_boot::kubelet::labels::{EFFECTS as KUBELET_EFFECTS, is_valid_key, is_valid_value};
use willjoin_boot::sequence::Phase;
use willjoin_model::karpenter::NodePool;
use willjoin_model::{Edit, HOLE, Remedy, Taint, Text, Topic, spelling};

use crate::findings::draft::Draft;
use crate::fixes::literal;
use crate::rules::node::Node;
use crate::rules::{Context, FAILED_TO_JOIN, Layer, NEVER_JOINS, Rule, during};
use crate::{Outcome, Severity};

pub const RULE: Rule = Rule {
    id: "bad-taint",
    severity: Severity::Error,
    summary: "A taint is misspelt, malformed or repeated",
    explanation: r#"kubelet and the EKS API spell effects differently, and each refuses the other's.

| For | Form |
|---|---|
| kubelet's `--register-with-taints`, and Bottlerocket | `key=value:NoSchedule`, `PreferNoSchedule` or `NoExecute` |
| A NodePool's `taints` | `NoSchedule`, `PreferNoSchedule` or `NoExecute` |
| A managed group's `taint` | `NO_SCHEDULE`, `PREFER_NO_SCHEDULE` or `NO_EXECUTE` |

kubelet also refuses a taint with no effect, a key or a value that no label could have, a trailing
comma, and two taints in one flag with the same key and effect. Of several
`--register-with-taints`, only the last counts."#,
    symptoms: &[
        NEVER_JOINS,
        FAILED_TO_JOIN,
        "invalid taint effect",
        "invalid taint spec",
        "duplicated taints with the same key and effect",
        "taints must be unique by key and effect pair",
    ],
    layer: Layer::Content,
    check: |context| during(Phase::Kubelet, check(context)),
};

const API_EFFECTS: [&str; 3] = ["NO_SCHEDULE", "PREFER_NO_SCHEDULE", "NO_EXECUTE"];

fn spelling_help(effect: &str, effects: [&'static str; 3]) -> String {
    spelling::nearest(effect, effects).map_or_else(
        || format!("end it with one of {}", effects.join(", ")),
        |near| format!("write `{near}`"),
    )
}

fn respelt(effect: &Text, effects: [&'static str; 3]) -> Option<Remedy> {
    let meant = spelling::nearest(effect.known()?, effects)?;
    Some(Remedy::new(format!("write `{meant}`"), [Edit::replace(&literal::exact(effect)?, meant)]))
}

fn check(context: &Context<'_>) -> Vec<Draft> {
    context.skip_each_with_unknown(Topic::Taints, "a taint");
    let mut drafts = of_groups(context);
    for pool in &context.project.karpenter.pools {
        drafts.extend(pool.taints.iter().filter_map(|taint| of_pool(pool, taint)));
    }
    drafts
}

fn of_pool(pool: &NodePool, Taint { key, value, effect }: &Taint) -> Option<Draft> {
    let refusal = |text: &Text, why: String| {
        let span = text.span().unwrap_or_else(|| pool.span.clone());
        Draft::error(Outcome::Rejected, span, format!("Karpenter's CRD refuses {why}"))
            .assuming(pool.assumes.clone())
    };
    if effect.known().is_some_and(|effect| !KUBELET_EFFECTS.contains(&effect)) {
        let draft = refusal(effect, format!("the taint effect `{}`", effect.quote()));
        return Some(
            draft
                .help(spelling_help(effect.shape(), KUBELET_EFFECTS))
                .remedy(respelt(effect, KUBELET_EFFECTS)),
        );
    }
    // The CRD lets a value have the form of a key.
    let is_malformed =
        !is_valid_key(key.shape()) || !(value.is_empty() || is_valid_key(value.shape()));
    is_malformed.then(|| {
        refusal(key, format!("the taint `{}`", key.quote()))
            .help("use letters, digits, `-`, `_` and `.`")
    })
}

fn of_groups(context: &Context<'_>) -> Vec<Draft> {
    context.each_node(|node| {
        let for_api =
            node.group.taints.iter().map(|taint| &taint.effect).filter(|effect| {
                effect.known().is_some_and(|effect| !API_EFFECTS.contains(&effect))
            });
        let refused = for_api.map(|effect| {
            let draft = Draft::error(
                Outcome::Rejected,
                node.place(effect),
                format!("the EKS API refuses the taint effect `{}`", effect.quote()),
            );
            draft
                .help(spelling_help(effect.shape(), API_EFFECTS))
                .remedy(respelt(effect, API_EFFECTS))
        });
        let mut drafts: Vec<Draft> = refused.collect();
        for taints in node.kubelet.replaced_taints.iter().chain([&node.kubelet.taints]) {
            let mut earlier = HashSet::new();
            drafts.extend(taints.iter().filter_map(|taint| for_kubelet(node, taint, &mut earlier)));
        }
        drafts
    })
}

/// `earlier` collects the key and the effect of each taint in one flag.
fn for_kubelet<'t>(
    node: &Node<'_>,
    taint: &'t Text,
    earlier: &mut HashSet<(&'t str, &'t str)>,
) -> Option<Draft> {
    let refuses = |why: String| {
        node.error(
            Outcome::NeverJoins,
            taint,
            format!("the node never joins: kubelet refuses {why}"),
        )
    };
    let (shape, shown) = (taint.shape(), taint.quote());
    if shape == "," {
        return Some(refuses("a comma that has no taint beside it".to_owned()).help("remove it"));
    }
    // kubelet accepts `kubectl taint`'s form for removing a taint, and does nothing with it.
    let is_removal = shape.ends_with('-');
    let shape = shape.strip_suffix('-').unwrap_or(shape);
    let (pair, effect) = match shape.rsplit_once(':') {
        Some(parts) => parts,
        None if is_removal && is_valid_key(shape) => return None,
        None => ("", shape),
    };
    if effect.contains(HOLE) {
        return None;
    }
    let has_one_effect = shape.contains(':') && (!pair.contains(':') || pair.contains(HOLE));
    if !has_one_effect || !KUBELET_EFFECTS.contains(&effect) {
        let mut draft = refuses(format!("the taint `{shown}`, which is not `key=value:Effect`"));
        if shape.contains(':') {
            draft = draft.remedy(respelt(&taint.narrow(effect), KUBELET_EFFECTS));
        }
        return Some(draft.help(spelling_help(effect, KUBELET_EFFECTS)));
    }
    // A hole before a further `:` may hold the comma between two taints.
    if pair.contains(':') {
        return None;
    }

    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    if !is_valid_value(value) {
        let why = format!("the value in the taint `{shown}`");
        return Some(refuses(why).help("use letters, digits, `-`, `_` and `.`"));
    }
    if !is_valid_key(key) {
        let help = "write `name` or `example.com/name`, of letters, digits, `-`, `_` and `.`";
        return Some(refuses(format!("the key in the taint `{shown}`")).help(help));
    }
    if !is_removal && taint.known().is_some() && !earlier.insert((key, effect)) {
        let why =
            format!("`{shown}` as a duplicate, since taints must be unique by key and effect");
        return Some(refuses(why).help("give each its own key"));
    }
    None
}
