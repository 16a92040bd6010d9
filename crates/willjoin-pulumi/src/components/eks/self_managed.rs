//! `eks.NodeGroup`, `eks.NodeGroupV2` and a cluster's default group.

use willjoin_model::{BugEffect, Encoding, Explanation, FaultKind, Os, Version, text};

use super::cluster::skips_default_group;
use super::rejections::has_access_entries;
use super::user_data::Flavour;
use super::{Component, GivenCluster, V3, unknown};
use crate::kinds;
use willjoin_model::resource::Value;

impl Component<'_> {
    fn check_vpc_cni(&mut self, cluster: &GivenCluster) {
        let has_vpc_cni = cluster.id.is_none() || cluster.args.get("useDefaultVpcCni").is_off();
        let is_affected = self.stack.dialect.is_python() && self.kind() == kinds::EKS_GROUP;
        if is_affected && has_vpc_cni && super::LOSES_VPC_CNI.contains(&self.release.version) {
            let kind = FaultKind::LostVpcCni {
                language: "Python",
                version: self.release.version.to_string(),
            };
            let pin = Value::default().at(self.release.site.clone());
            self.report(kind, &Value::default(), Some((&pin, "the version is set here")));
        }
    }

    pub(super) fn self_managed_group(&mut self) {
        let (args, cluster) = (self.args.clone(), self.given_cluster());
        self.make_self_managed(&args, &cluster);
    }

    pub(super) fn make_self_managed(&mut self, args: &Value, cluster: &GivenCluster) {
        self.reject_self_managed_options(args, cluster);
        let profile = self.instance_profile(args, cluster);
        let os = self.choose_os(args);
        let image = self.choose_image(args, os, cluster);
        let is_in_cloudformation = self.kind() == kinds::EKS_GROUP
            || (self.kind() == kinds::EKS_CLUSTER && !self.is_from(V3));
        let flavour =
            if is_in_cloudformation { Flavour::CloudFormation } else { Flavour::AutoScaling };
        if let (Some(pin), true) =
            (self.release.broken_aws.clone(), is_in_cloudformation && !self.is_from(V3))
        {
            let reason = "@pulumi/aws 6.51.0 has a fault that keeps the nodes of a default group \
                          or a NodeGroup from registering";
            let why =
                Explanation::new(reason, "use @pulumi/aws 6.50.1, or a later release than 6.51.0");
            self.report(
                FaultKind::PackageBug { effect: BugEffect::NeverJoins, why },
                &Value::default().at(Some(pin)),
                None,
            );
        }
        self.check_vpc_cni(cluster);
        let replacement = args.get("nodeUserDataOverride");
        let mut user_data = match replacement.text().filter(|_| !replacement.is_off()) {
            // The provider leaves a launch configuration's user data alone if it looks encoded.
            Some(text) if is_in_cloudformation && text.decode().is_ok() => replacement.clone(),
            Some(text) => Value::from(text.encode(Encoding::Base64)).at(replacement.span.clone()),
            None => self.compose(args, os, flavour, cluster),
        };
        for name in ["bottlerocketSettings", "nodeadmExtraOptions"]
            .into_iter()
            .filter(|name| args.get(name).is_on())
        {
            if replacement.is_on() {
                let why = Explanation::new(
                    "`nodeUserDataOverride` replaces all of the user data",
                    "write it into the override",
                );
                self.ignore(name, &args.get(name), &replacement, why);
            }
        }
        if self.kind() == kinds::EKS_GROUP
            && replacement.is_off()
            && [Os::Al2, Os::Al2023].contains(&os)
            && args.get("bottlerocketSettings").is_on()
        {
            let why = Explanation::new(
                format!("it is ignored on {os}"),
                "remove it, or set `operatingSystem: \"Bottlerocket\"`, which replaces the nodes",
            );
            self.ignore(
                "bottlerocketSettings",
                &args.get("bottlerocketSettings"),
                &args.get("operatingSystem"),
                why,
            );
        }
        if self.throws() {
            user_data = unknown("the component throws");
        }
        let inputs = Value::map(vec![
            ("imageId", image),
            ("userData", user_data),
            ("iamInstanceProfile", profile),
            ("instanceType", args.get("instanceType")),
            ("securityGroups", self.groups_of_nodes(args, cluster)),
            ("associatePublicIpAddress", args.get("nodeAssociatePublicIpAddress").or(true.into())),
            ("rootBlockDevice", Value::map(vec![("volumeSize", args.get("nodeRootVolumeSize"))])),
        ]);
        let template = self.child(kinds::LAUNCH_TEMPLATE, "-launchTemplate", inputs);
        let key = text!["kubernetes.io/cluster/", &cluster.name.text().unwrap_or_default()];
        let tag =
            Value::map(vec![("key", Value { from: cluster.name.from.clone(), ..key.into() })]);
        let inputs = vec![
            ("launchTemplate", self.stack.output(template, "name")),
            ("tags", Value::list(vec![tag])),
            ("vpcZoneIdentifiers", cluster.subnets_for(args)),
            (
                "amiType",
                if args.get("amiId").is_off() { args.get("amiType") } else { Value::default() },
            ),
            // A NodeGroup has CloudFormation's rolling update in its place.
            ("instanceRefresh", Value::map(vec![("strategy", "Rolling".into())])),
            ("minSize", args.get("minSize")),
            ("desiredCapacity", args.get("desiredCapacity")),
            ("maxSize", args.get("maxSize")),
        ];
        self.child(kinds::AUTOSCALING_GROUP, "", Value::map(inputs));
    }

    /// The group's own profile, or else the one that the cluster makes.
    fn instance_profile(&mut self, args: &Value, cluster: &GivenCluster) -> Value {
        let (options, skip) =
            (cluster.args.get("nodeGroupOptions"), skips_default_group(&cluster.args));
        let (role, roles) = (cluster.args.get("instanceRole"), cluster.args.get("instanceRoles"));
        let wants_role = if self.is_from(Version(3, 4, 0)) {
            cluster.args.get("createInstanceRole")
        } else {
            Value::default()
        };
        let not = |value: &Value| value.truth().map(|truth| !truth);
        let makes_profile = match (roles.truth(), role.truth()) {
            (Some(true), _) => Some(false),
            (None, _) | (_, None) => None,
            (_, Some(false)) if !wants_role.is_absent() => wants_role.truth(),
            (_, Some(false)) if self.is_from(V3) => not(&cluster.args.get("skipDefaultNodeGroup")),
            _ => not(&skip),
        };
        let by_name = |owner: &Value| {
            if self.is_from(Version(3, 3, 0)) {
                owner.get("instanceProfileName")
            } else {
                Value::default()
            }
        };
        let (profile, name) = (
            args.get("instanceProfile").or(options.get("instanceProfile")),
            by_name(args).or(by_name(&options)),
        );
        let is_default_group = self.kind() == kinds::EKS_CLUSTER;
        if !is_default_group && name.is_on() && (profile.is_on() || makes_profile == Some(true)) {
            let whose = if profile.is_on() {
                "`instanceProfile`"
            } else {
                "the instance profile that the cluster makes"
            };
            self.reject_for_now(
                &name,
                &profile,
                format!("`instanceProfileName` and {whose} are mutually exclusive"),
                "pass the profile itself, as `instanceProfile`",
            );
        }
        if profile.is_off() && name.is_off() && makes_profile == Some(false) {
            let cure = match roles.is_off() && role.is_off() && self.is_from(Version(3, 4, 0)) {
                true => {
                    "give it an `instanceProfile`, or set `createInstanceRole: true` on the cluster"
                }
                false if is_default_group => {
                    "set `nodeGroupOptions.instanceProfile`, or skip the default node group if no \
                     such group runs yet"
                }
                false => "give it an `instanceProfile`, whose role the cluster maps",
            };
            let cause = roles.clone().or(wants_role).or(skip);
            let at = if is_default_group { cause.clone() } else { Value::default() };
            self.reject(
                &at,
                &cause,
                "its nodes have no instance profile, and the cluster makes none",
                cure,
            );
        }
        let given = profile.or(name);
        if !given.is_absent() || (role.is_absent() && makes_profile != Some(true)) {
            return given;
        }
        let site = role.span.clone();
        let role = if role.is_absent() { self.default_role(cluster) } else { role };
        let made = self.child(
            kinds::INSTANCE_PROFILE,
            "-instanceProfile",
            Value::map(vec![("role", role)]),
        );
        self.stack.output(made, "arn").at(site)
    }

    /// The role that a cluster makes for its nodes, and lets in.
    fn default_role(&mut self, cluster: &GivenCluster) -> Value {
        let policies = [
            "AmazonEKSWorkerNodePolicy",
            "AmazonEKS_CNI_Policy",
            "AmazonEC2ContainerRegistryReadOnly",
        ];
        let arns = policies.map(|name| Value::from(&*format!("arn:aws:iam::aws:policy/{name}")));
        let inputs = Value::map(vec![("managedPolicyArns", Value::list(arns.into()))]);
        let role = self.child(kinds::ROLE, "-instanceRole-role", inputs);
        let arn = self.stack.output(role, "arn");
        if has_access_entries(&cluster.args) == Some(true) {
            let entry = vec![("principalArn", arn.clone()), ("type", "EC2_LINUX".into())];
            self.child(kinds::ACCESS_ENTRY, "-entry", Value::map(entry));
        } else {
            self.aws_auth(arn.clone());
        }
        arn
    }
}
