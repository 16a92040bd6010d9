//! What gives a cluster its network plugin, other than an EKS add-on.

use willjoin_model::resource::{Place, ResourceId};
use willjoin_model::{ResourceType, Unknown};

use super::installer::{INSTALLERS, declared_words, mentions, words_in};
use crate::Aws;
use crate::iam::role::NODE_POLICIES;
use crate::inventory::Inventory;
use crate::network::address::IpFamily;

#[derive(Default)]
pub struct Cni {
    /// The charts, manifests and commands that install the VPC CNI.
    pub installers: Vec<Place>,
    /// Another plugin is installed, which needs no policy of AWS's.
    pub is_replaced: bool,
    /// The VPC CNI has a role other than a node's.
    pub has_own_role: bool,
    /// Something that is not read, and may install a CNI or give it a role.
    pub unread: Option<Unknown>,
}

const VPC_CNI: [&str; 2] = ["vpc-cni", "k8s-cni"];
const OTHER_CNIS: [&str; 8] =
    ["cilium", "calico", "tigera", "flannel", "weave-net", "antrea", "kube-router", "kube-ovn"];

/// The attributes that say what is installed.
const SUBJECTS: [&str; 8] =
    ["chart", "yaml_body", "manifest", "yaml", "file", "files", "spec", "create"];

pub fn read(inventory: &mut Inventory<'_>, aws: &Aws) -> Cni {
    let mut cni = Cni::default();
    for addon in &aws.addons {
        cni.has_own_role |= addon.name.is("vpc-cni") && addon.has_own_role;
        if let Some(unknown) = addon.name.unknown() {
            cni.unread = Some(unknown.hiding("the name of an add-on"));
        }
    }
    let [.., cni_policy] = &NODE_POLICIES;
    let node_roles = || aws.groups.iter().filter_map(|group| Some(&aws[*group.role.known()?]));
    let is_needed = aws.clusters.iter().any(|cluster| !cluster.has_default_addons.is(true))
        || aws.clusters.iter().any(|cluster| cluster.ip_family.is(IpFamily::V6))
        || node_roles().any(|role| !role.has(cni_policy))
        || aws.roles.iter().any(|role| role.is_for_nodes() && !role.has(cni_policy));
    if !is_needed {
        return cni;
    }
    cni.has_own_role |= crate::iam::role::is_given_to_others(inventory, aws, cni_policy);
    for kind in INSTALLERS.into_iter().chain([ResourceType::Unread]) {
        for id in inventory.all(kind) {
            cni.add(inventory, id, kind);
        }
    }
    cni
}

impl Cni {
    fn add(&mut self, inventory: &mut Inventory<'_>, id: ResourceId, kind: ResourceType) {
        let mut given: String =
            SUBJECTS.iter().map(|name| words_in(&inventory.attribute(id, name))).collect();
        if kind == ResourceType::Command {
            given = words_in(&inventory.arguments(id));
        }
        if mentions(&given, &OTHER_CNIS) {
            self.is_replaced = true;
            return;
        }
        if mentions(&given, &VPC_CNI) {
            self.installers.push(inventory.place(id));
            return;
        }
        // The rest of a release can name a CNI that it only waits for.
        if inventory.attribute(id, "chart").as_str().is_some_and(|name| !name.contains('/')) {
            return;
        }
        // A name is only a hint, so it settles nothing.
        let declared = declared_words(inventory, id);
        let is_module_of_addons =
            kind == ResourceType::Unread && mentions(&declared, &["cni", "addons"]);
        if is_module_of_addons || mentions(&declared, &VPC_CNI) || mentions(&declared, &OTHER_CNIS)
        {
            let reason = format!("{} may set up a CNI, and is not read", inventory.name(id));
            self.unread.get_or_insert(Unknown::new(reason, inventory.place(id).span));
        }
    }
}
