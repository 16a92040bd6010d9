//! The subnets, the security groups and the public address that a group's nodes get.

use willjoin_model::resource::Value;
use willjoin_model::{GroupKind, NodeGroup, Unknown, UserData};

use super::instances::Sources;
use crate::inventory::Inventory;
use crate::link::Link;
use crate::network::address::with_doubt;
use crate::network::reach::Placement;
use crate::network::subnet::Switch;

const PROXY_WORDS: [&str; 3] = ["https_proxy", "https-proxy", "http_proxy"];
const MIRROR_WORDS: [&str; 4] = ["mirror", "hosts.toml", "container-registry", "images import"];

pub fn read(inventory: &mut Inventory<'_>, node: &NodeGroup, sources: Sources) -> Placement {
    let name = if node.kind == GroupKind::Managed { "subnet_ids" } else { "vpc_zone_identifier" };
    let subnets = inventory.attribute(sources.group, name);
    let mut placement = Placement {
        subnets: inventory.subnets_in(&subnets),
        subnets_site: subnets.span,
        ..Placement::of_user_data(node)
    };
    if !sources.is_shown {
        let unknown = Unknown::beyond_files("its launch template is not in these files");
        placement.security_groups.push(Link::unknown(unknown.clone()));
        placement.public_address.is_on = willjoin_model::Fact::Unknown(unknown);
    }
    let Some(launch) = sources.launch else { return placement };
    let interfaces = inventory.attribute(launch, "network_interfaces");
    let mut lists = interfaces.all_at("security_groups");
    lists.extend(
        ["vpc_security_group_ids", "security_group_names", "security_groups"]
            .map(|name| inventory.attribute(launch, name)),
    );
    for list in lists.iter().filter(|list| !list.items().is_empty()) {
        placement.security_groups.extend(inventory.security_groups_in(list));
        placement.security_groups_site = placement.security_groups_site.or(list.span.clone());
    }
    let public = interfaces.all_at("associate_public_ip_address").into_iter().find(is_set);
    let public =
        public.or(Some(inventory.attribute(launch, "associate_public_ip_address")).filter(is_set));
    if let Some(public) = public {
        placement.public_address =
            Switch { is_on: with_doubt(&public, public.flag()), site: public.span };
    }
    placement
}

/// The provider has an empty string for a switch that is left to the subnet.
fn is_set(switch: &Value) -> bool {
    !switch.is_absent() && switch.as_str() != Some("")
}

impl Placement {
    /// With what the user data says of the ways that the node takes.
    pub(crate) fn of_user_data(node: &NodeGroup) -> Self {
        let text = match &node.user_data {
            UserData::None => return Self::default(),
            UserData::Given(text) => text.decode().map_or(text.clone(), |(_, inner)| inner),
            UserData::Unknown(_) => {
                let unknown =
                    Unknown::beyond_files("its user data, which is unknown, may set up a proxy");
                return Self { proxy: Some(unknown), ..Self::default() };
            }
        };
        let words = text.shape().to_lowercase();
        let if_it_has = |marks: &[&str], what: &str| {
            let has_mark = text.may_hide_text() || marks.iter().any(|mark| words.contains(mark));
            has_mark.then(|| Unknown::beyond_files(format!("its user data may set up {what}")))
        };
        Self {
            proxy: if_it_has(&PROXY_WORDS, "a proxy"),
            mirror: if_it_has(&MIRROR_WORDS, "another source of images"),
            ..Self::default()
        }
    }
}
