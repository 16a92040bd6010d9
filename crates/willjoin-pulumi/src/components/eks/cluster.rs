//! `eks.Cluster`: the cluster, who may join it, and the default node group.

use willjoin_model::{Explanation, Hole};

use super::rejections::{ACCESS_ENTRIES, SINGULAR_OPTIONS, has_access_entries};
use super::{Component, GivenCluster};
use crate::kinds;
use willjoin_model::resource::Value;

/// The options of a node group that end up in its user data or choose its image.
const FOR_NODES: &str = "nodeUserData nodeUserDataOverride kubeletExtraArgs bootstrapExtraArgs \
                         labels taints nodeadmExtraOptions bottlerocketSettings amiId nodeAmiId";

/// The option that does away with the default group, or may. It is absent if none does.
pub fn skips_default_group(args: &Value) -> Value {
    let mut options =
        ["skipDefaultNodeGroup", "fargate", "autoMode.enabled"].map(|key| args.get(key));
    options.sort_by_key(|option| !option.is_on());
    options.into_iter().find(|option| !option.is_off()).unwrap_or_default()
}

/// It has both built-in pools and makes their role, unless it is told otherwise.
fn compute_config(auto_mode: &Value) -> Value {
    let pools =
        auto_mode.get("computeConfig.nodePools").or(Value::list(vec!["general-purpose".into()]));
    let own_role = Hole::computed("the role of Auto Mode's nodes", "", true);
    let own_role =
        if pools.items().is_empty() { Value::default() } else { Value::unknown(own_role) };
    let role = auto_mode.get("computeConfig.nodeRoleArn").or(own_role);
    let config =
        vec![("enabled", auto_mode.get("enabled")), ("nodePools", pools), ("nodeRoleArn", role)];
    Value::map(config).at(auto_mode.span.clone())
}

impl Component<'_> {
    fn vpc_config(&self, own: &GivenCluster) -> Value {
        let mut config = vec![
            ("subnetIds", own.subnets()),
            ("securityGroupIds", Value::list(vec![self.control_plane_group(own)])),
        ];
        config.extend(
            ["endpointPrivateAccess", "endpointPublicAccess", "publicAccessCidrs"]
                .map(|key| (key, self.args.get(key))),
        );
        Value::map(config)
    }

    pub(super) fn cluster(&mut self) {
        self.reject_cluster_options();
        let args = self.args.clone();
        let own = GivenCluster::of(self.stack, self.id);
        let mode = if self.is_from(ACCESS_ENTRIES) {
            args.get("authenticationMode")
        } else {
            Value::default()
        };
        let inputs = Value::map(vec![
            ("name", Value { from: Vec::new(), ..own.name.clone() }),
            ("version", args.get("version")),
            ("accessConfig", Value::map(vec![("authenticationMode", mode)])),
            (
                "kubernetesNetworkConfig",
                Value::map(vec![
                    ("serviceIpv4Cidr", args.get("kubernetesServiceIpAddressRange")),
                    ("ipFamily", args.get("ipFamily")),
                ]),
            ),
            ("vpcConfig", self.vpc_config(&own)),
            ("computeConfig", compute_config(&args.get("autoMode"))),
        ]);
        let cluster = self.child(kinds::CLUSTER, "-eksCluster", inputs);
        self.stack[cluster].identifiers.extend(args.get("name").text());
        if !self.throws() {
            self.map_roles(&own);
            self.check_kubeconfig();
        }
        if !args.get("fargate").is_off() {
            self.child(kinds::FARGATE_PROFILE, "-fargateProfile", Value::default());
        }
        let cni_role = args.get("vpcCniOptions.serviceAccountRoleArn");
        if !cni_role.is_off() {
            let inputs = vec![("addonName", "vpc-cni".into()), ("serviceAccountRoleArn", cni_role)];
            self.child(kinds::ADDON, "-vpc-cni", Value::map(inputs));
        }
        self.default_group(&own);
    }

    pub(super) fn aws_auth(&mut self, roles: Value) {
        let metadata = Value::map(vec![("name", "aws-auth".into())]);
        let inputs = Value::map(vec![("metadata", metadata), ("data", roles)]);
        self.child(kinds::CONFIG_MAP_PATCH, "-nodeAccess", inputs);
    }

    fn map_roles(&mut self, own: &GivenCluster) {
        let args = self.args.clone();
        let mapped = ["instanceRoles", "instanceRole", "roleMappings"].map(|key| args.get(key));
        self.aws_auth(Value::list(mapped.into()));
        if args
            .get("authenticationMode")
            .string()
            .or("CONFIG_MAP".to_owned())
            .known()
            .is_some_and(|mode| mode != "API")
        {
            self.child(kinds::KUBERNETES_OBJECT, "-nodeAccess", Value::default());
        }
        if has_access_entries(&args) == Some(false) {
            return;
        }
        let (given, role) = (args.get("accessEntries"), args.get("instanceRole"));
        let mut entries: Vec<Value> =
            given.entries().iter().map(|(_, entry)| entry.clone()).collect();
        entries.extend(
            given.gap().map(|_| super::unknown("the cluster's access entries are unknown")),
        );
        entries.extend(
            (!role.is_off())
                .then(|| Value::map(vec![("principalArn", role), ("type", "EC2_LINUX".into())])),
        );
        for entry in entries {
            let id = self.child(
                kinds::ACCESS_ENTRY,
                "-entry",
                entry.with(vec![("clusterName", own.name.clone())]),
            );
            self.stack[id].span = self.stack[self.id].place(&entry);
        }
    }

    fn default_group(&mut self, own: &GivenCluster) {
        let args = self.args.clone();
        let singular = SINGULAR_OPTIONS
            .split(' ')
            .map(|key| (if key == "nodeAmiId" { "amiId" } else { key }, args.get(key)));
        let options = args.get("nodeGroupOptions").or(Value::map(singular.collect()));
        let skip = skips_default_group(&args);
        if !skip.is_on() {
            let groups_before = self.stack.resources.len();
            self.make_self_managed(&options, own);
            let assumption =
                (!skip.is_off()).then(|| "the cluster makes its default node group".to_owned());
            self.stack.resources[groups_before..]
                .iter_mut()
                .for_each(|child| child.assumes.extend(assumption.clone()));
            let for_group = self.faults.iter_mut().filter(|fault| {
                options.span.as_ref().is_none_or(|span| span.overlaps(&fault.span))
            });
            for_group.for_each(|fault| fault.assumes.extend(assumption.clone()));
            return;
        }
        for (prefix, owner) in
            [("", args.clone()), ("nodeGroupOptions.", args.get("nodeGroupOptions"))]
        {
            for name in FOR_NODES.split(' ').filter(|name| owner.get(name).is_on()) {
                let why = Explanation::new(
                    "the cluster's node options are only for its default group, which is skipped, \
                     and are ignored by all others",
                    "set it on each node group that should have it",
                );
                self.ignore(&format!("{prefix}{name}"), &owner.get(name), &skip, why);
            }
        }
    }
}
