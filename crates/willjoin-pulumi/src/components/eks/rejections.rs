//! Options that a component does not take together.

use willjoin_model::{Os, Version};

use super::{Component, GivenCluster, V3};
use crate::kinds;
use willjoin_model::resource::ResourceId;
use willjoin_model::resource::{Kind, Value};

const ALWAYS: Version = Version(0, 0, 0);
pub const ACCESS_ENTRIES: Version = Version(2, 6, 0);

/// From a release on, an option and those that cannot stand beside it.
type Exclusions = [(Version, &'static str, &'static str)];

const OF_SELF_MANAGED: &Exclusions = &[
    (
        ALWAYS,
        "nodeUserDataOverride",
        "nodeUserData labels taints kubeletExtraArgs bootstrapExtraArgs",
    ),
    (ALWAYS, "amiId", "gpu"),
    (ALWAYS, "nodePublicKey", "keyName"),
    (V3, "nodeSecurityGroup", "nodeSecurityGroupId"),
    (V3, "clusterIngressRule", "clusterIngressRuleId"),
];
const OF_MANAGED: &Exclusions = &[
    (ALWAYS, "nodeRole", "nodeRoleArn"),
    (Version(2, 5, 0), "launchTemplate", "kubeletExtraArgs bootstrapExtraArgs enableIMDSv2"),
    (
        V3,
        "launchTemplate",
        "userData amiId bottlerocketSettings nodeadmExtraOptions enableEfaSupport",
    ),
    (
        V3,
        "userData",
        "kubeletExtraArgs bootstrapExtraArgs bottlerocketSettings nodeadmExtraOptions",
    ),
    (V3, "amiId", "gpu amiType"),
];
pub const SINGULAR_OPTIONS: &str = "nodeSubnetIds nodeAssociatePublicIpAddress instanceType \
                                    instanceProfileName nodePublicKey nodeRootVolumeSize \
                                    nodeUserData minSize maxSize desiredCapacity nodeAmiId gpu";
const OF_CLUSTER: &Exclusions = &[
    (ALWAYS, "instanceRole", "instanceRoles"),
    (ALWAYS, "subnetIds", "publicSubnetIds privateSubnetIds"),
    (ALWAYS, "nodeGroupOptions", SINGULAR_OPTIONS),
];

/// Whether the cluster's mode has access entries. `None` if that is unknown.
pub fn has_access_entries(cluster_args: &Value) -> Option<bool> {
    let mode = cluster_args.get("authenticationMode").or("CONFIG_MAP".into());
    mode.as_str().map(|mode| mode.starts_with("API"))
}

impl Component<'_> {
    fn reject_pairs(&mut self, args: &Value, exclusions: &Exclusions) {
        for (since, name, others) in exclusions {
            let first = args.get(name);
            // From version 3 these ask whether the other is there, and not whether it is true.
            let even_if_false = self.is_from(V3) && ["launchTemplate", "userData"].contains(name);
            for other in others.split(' ').filter(|_| first.is_on()) {
                let second = args.get(other);
                if self.is_from(*since)
                    && (second.is_on() || (even_if_false && second.is_defined()))
                {
                    let cure = match *name {
                        "nodeGroupOptions" => format!("move `{other}` into `nodeGroupOptions`"),
                        "launchTemplate" | "userData" | "nodeUserDataOverride" => {
                            format!("remove `{other}`, and have `{name}` do its work")
                        }
                        "instanceRole" => {
                            "list every node role in `instanceRoles`, and remove `instanceRole`"
                                .to_owned()
                        }
                        _ => "remove the one that the stack was not last deployed with".to_owned(),
                    };
                    self.reject(
                        &second,
                        &first,
                        format!("`{other}` and `{name}` are mutually exclusive"),
                        cure,
                    );
                }
            }
        }
    }

    pub(super) fn reject_cluster_options(&mut self) {
        let args = self.args.clone();
        self.reject_pairs(&args, OF_CLUSTER);
        let provider = self.stack[self.id].options.entry("provider");
        // A remote component gets its providers as a map, and never sees this one.
        let is_remote = self.is_from(V3) || self.stack.dialect.is_python();
        if self.is_from(Version(0, 30, 0))
            && !is_remote
            && provider.is_on()
            && args.get("providerCredentialOpts").is_off()
        {
            self.reject(
                &provider,
                &provider,
                "an explicit AWS provider needs `providerCredentialOpts`",
                "set `providerCredentialOpts`, to `{}` if the default credentials will do",
            );
        }
        let mode = args.get("authenticationMode");
        if !self.is_from(ACCESS_ENTRIES) {
            return;
        }
        let mappings = ["instanceRoles", "roleMappings", "userMappings"]
            .into_iter()
            .filter(|_| mode.as_str() == Some("API"));
        for (name, value) in mappings.map(|name| (name, args.get(name))) {
            if matches!(&value.kind, Kind::List(items, None) if !items.is_empty()) {
                self.reject(
                    &value,
                    &mode,
                    format!(
                        "`{name}` goes into aws-auth, which the authentication mode API does not \
                         have"
                    ),
                    "keep the mode API_AND_CONFIG_MAP until `accessEntries` covers every mapping, and \
                     only then remove it and switch to API, which cannot be undone",
                );
            }
        }
        for (since, name) in
            [(ACCESS_ENTRIES, "accessEntries"), (Version(3, 5, 0), "autoMode.enabled")]
        {
            if self.is_from(since)
                && args.get(name).is_on()
                && has_access_entries(&args) == Some(false)
            {
                self.reject(
                    &args.get(name),
                    &mode,
                    format!(
                        "`{name}` needs access entries, which the authentication mode CONFIG_MAP \
                         does not have"
                    ),
                    "set `authenticationMode` to API_AND_CONFIG_MAP, which cannot be undone",
                );
            }
        }
    }

    pub(super) fn reject_self_managed_options(&mut self, args: &Value, cluster: &GivenCluster) {
        self.reject_pairs(args, OF_SELF_MANAGED);
        let either = |name: &str| args.get(name).or(args.get(&format!("{name}Id")));
        let (group, rule) = (either("nodeSecurityGroup"), either("clusterIngressRule"));
        if self.kind() != kinds::EKS_CLUSTER && group.is_on() {
            let tags = cluster.args.get("nodeSecurityGroupTags");
            let is_own = self
                .stack
                .referent(&group, &["aws:ec2/securityGroup:SecurityGroup"])
                .is_some()
                && matches!(group.kind, Kind::Resource(id) if self.stack[id].parent != cluster.id);
            let has_default = ["skipDefaultSecurityGroups", "autoMode.enabled"]
                .iter()
                .all(|key| cluster.args.get(key).is_off());
            if rule.is_absent() {
                self.reject(
                    &group,
                    &group,
                    "a security group of its own needs a `clusterIngressRule`",
                    "pass the rule that lets the nodes reach the cluster's API",
                );
            } else if is_own && has_default && tags.is_on() {
                self.reject(
                    &group,
                    &tags,
                    "a `nodeSecurityGroup` of its own and the cluster's `nodeSecurityGroupTags` \
                     are mutually exclusive",
                    "tag that security group itself",
                );
            }
        }
        let volume_type = args.get("nodeRootVolumeType");
        for (name, needed) in [("nodeRootVolumeIops", "io1"), ("nodeRootVolumeThroughput", "gp3")] {
            let is_other = volume_type.is_absent()
                || volume_type.as_str().is_some_and(|given| given != needed);
            if self.is_from(Version(0, 36, 0)) && args.get(name).is_on() && is_other {
                self.reject_for_now(
                    &args.get(name),
                    &volume_type,
                    format!("`{name}` needs a root volume of type {needed}"),
                    format!("set `nodeRootVolumeType: \"{needed}\"`, or remove it"),
                );
            }
        }
    }

    pub(super) fn reject_managed_options(&mut self, cluster: &GivenCluster) {
        let args = self.args.clone();
        self.reject_pairs(&args, OF_MANAGED);
        let (role, efa) =
            (args.get("nodeRoleArn").or(args.get("nodeRole")), args.get("enableEfaSupport"));
        if role.is_off() {
            self.reject(
                &role,
                &role,
                "it has neither `nodeRole` nor `nodeRoleArn`",
                "give it the role for its nodes",
            );
        }
        if self.is_from(Version(3, 8, 0))
            && efa.is_on()
            && args.get("placementGroupAvailabilityZone").is_off()
        {
            self.reject_for_now(
                &efa,
                &efa,
                "`enableEfaSupport` needs `placementGroupAvailabilityZone`",
                "name the zone for the placement group",
            );
        }
        let asks =
            !self.is_from(Version(2, 7, 1)) || has_access_entries(&cluster.args) == Some(false);
        let listed = cluster.args.get("instanceRoles").or(cluster.args.get("instanceRole"));
        if asks && cluster.id.is_some() && self.is_certainly_unlisted(&role, &listed) {
            let cure = match self.is_from(Version(2, 7, 1)) {
                true => {
                    "add the role to `instanceRoles`, which puts it in aws-auth; or use the mode \
                     API_AND_CONFIG_MAP, which cannot be undone"
                }
                false => "add the role to `instanceRoles`, which puts it in aws-auth",
            };
            self.reject(
                &role,
                &listed,
                "its role is not among the cluster's `instanceRoles`",
                cure,
            );
        }
    }

    fn is_certainly_unlisted(&self, role: &Value, listed: &Value) -> bool {
        let created = |value: &Value| -> Option<ResourceId> {
            let only = self
                .stack
                .referent(value, &[kinds::ROLE])
                .filter(|id| !self.stack[*id].is_external);
            only.filter(|id| {
                value.why_opaque().is_none() && value.sources().iter().all(|source| source == id)
            })
        };
        let is_from_elsewhere = role.is_on()
            && role.why_opaque().is_none()
            && role.sources().iter().all(|id| self.stack[*id].is_external);
        match created(role) {
            Some(own) => {
                listed.items().iter().all(|other| created(other).is_some_and(|other| other != own))
            }
            None => is_from_elsewhere && listed.items().is_empty(),
        }
    }

    /// Options that the user data of an OS has no place for.
    pub(super) fn reject_for_os(&mut self, args: &Value, os: Os) {
        let names: &[&str] = match os {
            Os::Al2023 => &["bootstrapExtraArgs", "bottlerocketSettings"],
            Os::Bottlerocket => &["bootstrapExtraArgs", "kubeletExtraArgs", "nodeUserData"],
            Os::Al2 => &["bottlerocketSettings"],
            _ => &[],
        };
        let chosen_by = args.get("operatingSystem").or(args.get("amiType"));
        let by_default = if chosen_by.is_absent() { ", the default from version 3" } else { "" };
        for name in names.iter().filter(|name| args.get(name).is_on()) {
            let cure = match (os, *name) {
                (Os::Bottlerocket, _) => "use `bottlerocketSettings`",
                (_, "bottlerocketSettings") if self.kind() == kinds::EKS_GROUP => continue,
                (_, "bottlerocketSettings") => {
                    "remove it, or set `operatingSystem: \"Bottlerocket\"`, which replaces the nodes"
                }
                _ => "use `kubeletExtraArgs` or `nodeadmExtraOptions`",
            };
            self.reject(
                &args.get(name),
                &chosen_by,
                format!("`{name}` is not supported on {os}{by_default}"),
                cure,
            );
        }
    }
}
