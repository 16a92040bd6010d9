//! The types of Bottlerocket's settings, as bottlerocket-settings-sdk defines them.

use std::net::IpAddr;

use willjoin_model::Text;

#[derive(Clone, Copy)]
pub enum Type {
    Boolean,
    /// With the least that it may be.
    Integer(i64),
    /// A number from 0 to 100, with or without quotes.
    Percent,
    String(Form),
    List(Form),
    OneOrList(Form),
    /// One taint or a list of them. Their text is for `bad-taint` to judge.
    Taints,
    /// Anything: only its name is checked.
    Other,
}

/// What a string must hold.
#[derive(Clone, Copy)]
pub enum Form {
    Any,
    Base64,
    Duration,
    Ip,
    Quantity,
    Threshold,
    /// A later release may add to these.
    OneOf(&'static [&'static str]),
}

/// A path under `settings`, the keys there, and their type. `*` is any key.
pub type Row = (&'static str, &'static str, Type);

const STRING: Type = Type::String(Form::Any);
const SIGNED: Type = Type::Integer(i64::MIN);

const fn one_of(words: &'static [&'static str]) -> Type {
    Type::String(Form::OneOf(words))
}

pub const TABLES: &str = "motd kubernetes updates host-containers bootstrap-containers \
                          bootstrap-commands ntp network kernel boot aws metrics pki \
                          container-registry oci-defaults oci-hooks cloudformation dns \
                          container-runtime autoscaling kubelet-device-plugins";

pub const TYPES: &[Row] = &[
    (
        "kubernetes",
        "standalone-mode merge-default-eviction-settings server-tls-bootstrap \
         cpu-cfs-quota-enforced seccomp-default device-ownership-from-security-context \
         single-process-oom-kill static-pods-enabled",
        Type::Boolean,
    ),
    (
        "kubernetes",
        "registry-qps registry-burst event-qps event-burst kube-api-qps kube-api-burst \
         container-log-max-files container-log-max-workers pod-pids-limit max-parallel-image-pulls",
        SIGNED,
    ),
    ("kubernetes", "max-pods log-level eviction-max-pod-grace-period", Type::Integer(0)),
    ("kubernetes", "image-gc-high-threshold-percent image-gc-low-threshold-percent", Type::Percent),
    (
        "kubernetes",
        "cluster-name cluster-certificate api-server bootstrap-token provider-id cluster-domain \
         pod-infra-container-image hostname-override reserved-cpus memory-swap-behavior \
         memory-reservation-policy container-runtime-endpoint",
        STRING,
    ),
    ("kubernetes", "server-certificate server-key", Type::String(Form::Base64)),
    (
        "kubernetes",
        "container-log-monitor-interval cpu-manager-reconcile-period image-minimum-gc-age \
         image-maximum-gc-age shutdown-grace-period shutdown-grace-period-for-critical-pods",
        Type::String(Form::Duration),
    ),
    ("kubernetes", "container-log-max-size", Type::String(Form::Quantity)),
    ("kubernetes", "node-ip", Type::String(Form::Ip)),
    ("kubernetes", "cluster-dns-ip", Type::OneOrList(Form::Ip)),
    ("kubernetes", "allowed-unsafe-sysctls cpu-manager-policy-options", Type::List(Form::Any)),
    ("kubernetes", "authentication-mode", one_of(&["aws", "tls"])),
    ("kubernetes", "cloud-provider", one_of(&["aws", "external", "", "\"\""])),
    (
        "kubernetes",
        "cpu-manager-policy memory-manager-policy",
        one_of(&["static", "none", "Static", "None"]),
    ),
    ("kubernetes", "hostname-override-source", one_of(&["private-dns-name", "instance-id"])),
    ("kubernetes", "topology-manager-scope", one_of(&["container", "pod"])),
    (
        "kubernetes",
        "topology-manager-policy",
        one_of(&["none", "restricted", "best-effort", "single-numa-node"]),
    ),
    (
        "kubernetes",
        "ids-per-pod memory-throttling-factor kube-reserved-memory-min topology-manager-policy-options",
        Type::Other,
    ),
    ("kubernetes.node-labels", "*", STRING),
    ("kubernetes.node-taints", "*", Type::Taints),
    ("kubernetes.eviction-hard", "*", Type::String(Form::Threshold)),
    ("kubernetes.eviction-soft", "*", Type::String(Form::Threshold)),
    ("kubernetes.eviction-soft-grace-period", "*", Type::String(Form::Duration)),
    ("kubernetes.kube-reserved", "*", Type::String(Form::Quantity)),
    ("kubernetes.system-reserved", "*", Type::String(Form::Quantity)),
    ("kubernetes.static-pods.*", "enabled", Type::Boolean),
    ("kubernetes.static-pods.*", "manifest", Type::String(Form::Base64)),
    ("kubernetes.credential-providers.*", "enabled", Type::Boolean),
    ("kubernetes.credential-providers.*", "image-patterns", Type::List(Form::Any)),
    ("kubernetes.credential-providers.*", "cache-duration", Type::String(Form::Duration)),
    ("kubernetes.credential-providers.*.environment", "*", STRING),
    ("kubernetes.memory-manager-reserved-memory.*", "enabled", Type::Boolean),
    ("host-containers.*", "enabled superpowered", Type::Boolean),
    ("host-containers.*", "source", STRING),
    ("host-containers.*", "user-data", Type::String(Form::Base64)),
    ("bootstrap-containers.*", "essential", Type::Boolean),
    ("bootstrap-containers.*", "source", STRING),
    ("bootstrap-containers.*", "mode", one_of(&["always", "once", "off"])),
    ("bootstrap-containers.*", "user-data", Type::String(Form::Base64)),
    ("bootstrap-commands.*", "essential", Type::Boolean),
    ("bootstrap-commands.*", "mode", one_of(&["always", "once", "off"])),
    ("kernel", "lockdown", one_of(&["none", "integrity", "confidentiality"])),
    ("kernel.sysctl", "*", STRING),
    ("kernel.modules.*", "allowed autoload", Type::Boolean),
    ("boot", "reboot-to-reconcile", Type::Boolean),
    ("boot.kernel-parameters", "*", Type::List(Form::Any)),
    ("boot.init-parameters", "*", Type::List(Form::Any)),
    ("network", "hostname https-proxy", STRING),
    ("network", "no-proxy", Type::List(Form::Any)),
    ("dns", "name-servers", Type::List(Form::Ip)),
    ("dns", "search-list", Type::List(Form::Any)),
    ("updates", "ignore-waves", Type::Boolean),
    ("updates", "seed", Type::Integer(0)),
    ("aws", "region profile", STRING),
    ("aws", "config credentials", Type::String(Form::Base64)),
    ("metrics", "send-metrics", Type::Boolean),
    ("cloudformation", "should-signal", Type::Boolean),
    ("autoscaling", "should-wait", Type::Boolean),
    ("container-runtime", "enable-unprivileged-ports enable-unprivileged-icmp", Type::Boolean),
    ("container-runtime", "max-container-log-line-size max-concurrent-downloads", SIGNED),
    ("oci-defaults.capabilities", "*", Type::Boolean),
    ("pki.*", "trusted", Type::Boolean),
    ("pki.*", "data", Type::String(Form::Base64)),
];

const SIGNALS: &[&str] = &[
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "pid.available",
];
const RESOURCES: &[&str] = &["cpu", "memory", "ephemeral-storage"];
/// The tables that take only certain keys.
pub const CLOSED_TABLES: [(&str, &[&str]); 5] = [
    ("kubernetes.eviction-hard", SIGNALS),
    ("kubernetes.eviction-soft", SIGNALS),
    ("kubernetes.eviction-soft-grace-period", SIGNALS),
    ("kubernetes.kube-reserved", RESOURCES),
    ("kubernetes.system-reserved", RESOURCES),
];

/// Karpenter reads `settings.kubernetes` into types of its own first, and these are narrower.
pub const KARPENTER_TYPES: &[Row] = &[
    (
        "kubernetes",
        "cluster-dns-ip image-gc-high-threshold-percent image-gc-low-threshold-percent",
        STRING,
    ),
    ("kubernetes.node-taints", "*", Type::List(Form::Any)),
];
/// The keys of `settings.kubernetes` that Karpenter has no field for, and so drops.
pub const KARPENTER_DROPS: &str = "authentication-mode bootstrap-token standalone-mode \
    merge-default-eviction-settings static-pods-enabled max-parallel-image-pulls provider-id \
    pod-infra-container-image hostname-override reserved-cpus memory-swap-behavior \
    memory-reservation-policy container-runtime-endpoint server-certificate server-key \
    image-minimum-gc-age image-maximum-gc-age node-ip memory-manager-reserved-memory";
/// The keys of `settings.kubernetes` that Karpenter overwrites where it has a value of its own.
pub const KARPENTER_MAY_REPLACE: &str = "max-pods cluster-dns-ip system-reserved kube-reserved \
    eviction-hard eviction-soft eviction-soft-grace-period eviction-max-pod-grace-period \
    image-gc-high-threshold-percent image-gc-low-threshold-percent";

/// Every key of `settings.kubernetes`.
pub fn kubernetes_keys() -> Vec<&'static str> {
    let mut names = Vec::new();
    for (path, keys, _) in TYPES {
        match path.split('.').collect::<Vec<_>>()[..] {
            ["kubernetes"] => names.extend(keys.split(' ')),
            ["kubernetes", table, ..] => names.push(table),
            _ => {}
        }
    }
    names
}

impl Form {
    pub fn accepts(self, text: &Text) -> bool {
        let Some(known) = text.known() else { return true };
        match self {
            Self::Any => true,
            Self::Base64 => known.is_empty() || text.base64_bytes().is_ok(),
            Self::Duration => is_duration(known),
            Self::Ip => known.parse::<IpAddr>().is_ok(),
            Self::Quantity => is_quantity(known),
            Self::Threshold => match known.strip_suffix('%') {
                Some(share) => share.parse().is_ok_and(|share: f32| (0.0..=100.0).contains(&share)),
                None => is_quantity(known),
            },
            Self::OneOf(words) => words.contains(&known),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Any => "a string",
            Self::Base64 => "base64",
            Self::Duration => "a time such as `1m30s`",
            Self::Ip => "an IP address",
            Self::Quantity => "a quantity such as `500Mi` or `80m`",
            Self::Threshold => "a quantity such as `500Mi`, or a share such as `10%`",
            Self::OneOf(words) => {
                let words: Vec<_> = words
                    .iter()
                    .filter(|word| word.starts_with(char::is_lowercase))
                    .copied()
                    .collect();
                return format!("one of `{}`", words.join("`, `"));
            }
        }
        .to_owned()
    }
}

fn is_part_of_number(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

/// Bottlerocket's own pattern, which is not quite that of Kubernetes.
fn is_quantity(text: &str) -> bool {
    const SUFFIXES: &str = " n u m k K M G T P E Ki Mi Gi Ti Pi Ei";
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let suffix = unsigned.trim_start_matches(is_part_of_number);
    let is_exponent =
        suffix.strip_prefix('e').is_some_and(|power| power.chars().all(|c| c.is_ascii_digit()));
    suffix.len() < unsigned.len()
        && (is_exponent || SUFFIXES.split(' ').any(|known| known == suffix))
}

/// Each unit at most once, from the largest to the smallest.
fn is_duration(text: &str) -> bool {
    let mut units_left = ["h", "m", "s", "ms"].into_iter();
    let mut rest = text;
    loop {
        let after_number = rest.trim_start_matches(is_part_of_number);
        let after_unit = after_number.trim_start_matches(char::is_alphabetic);
        let unit = &after_number[..after_number.len() - after_unit.len()];
        if after_number.len() == rest.len() || !units_left.any(|known| known == unit) {
            return false;
        }
        rest = after_unit;
        if rest.is_empty() {
            return true;
        }
    }
}
