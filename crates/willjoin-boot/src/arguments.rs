//! The arguments of AL2's `bootstrap.sh` and of Windows's `Start-EKSBootstrap.ps1`.

use willjoin_model::Text;

use crate::shell::Step;

/// Each option, and the exported variable that it defaults from.
pub const OPTIONS: [(&str, &str); 19] = [
    ("--use-max-pods", "USE_MAX_PODS"),
    ("--b64-cluster-ca", "B64_CLUSTER_CA"),
    ("--apiserver-endpoint", "APISERVER_ENDPOINT"),
    ("--kubelet-extra-args", "KUBELET_EXTRA_ARGS"),
    ("--enable-docker-bridge", "ENABLE_DOCKER_BRIDGE"),
    ("--aws-api-retry-attempts", "API_RETRY_ATTEMPTS"),
    ("--docker-config-json", "DOCKER_CONFIG_JSON"),
    ("--containerd-config-file", "CONTAINERD_CONFIG_FILE"),
    ("--pause-container-account", "PAUSE_CONTAINER_ACCOUNT"),
    ("--pause-container-version", "PAUSE_CONTAINER_VERSION"),
    ("--dns-cluster-ip", "DNS_CLUSTER_IP"),
    ("--container-runtime", "CONTAINER_RUNTIME"),
    ("--ip-family", "IP_FAMILY"),
    ("--service-ipv4-cidr", "SERVICE_IPV4_CIDR"),
    ("--service-ipv6-cidr", "SERVICE_IPV6_CIDR"),
    ("--enable-local-outpost", "ENABLE_LOCAL_OUTPOST"),
    ("--cluster-id", "CLUSTER_ID"),
    ("--mount-bpf-fs", "MOUNT_BPF_FS"),
    ("--local-disks", "LOCAL_DISKS"),
];

/// A call of `bootstrap.sh`. Every option is an exact word and one value; all else is positional.
pub struct BootstrapCall<'a> {
    pub step: &'a Step,
    pub options: Vec<(&'a Text, &'a Text)>,
    /// The first is the cluster's name, and the rest are dropped.
    pub positionals: Vec<&'a Text>,
    /// A last option with no value.
    pub dangling: Option<&'a Text>,
}

impl<'a> BootstrapCall<'a> {
    pub fn of(step: &'a Step) -> Self {
        let mut call = Self { step, options: Vec::new(), positionals: Vec::new(), dangling: None };
        let mut words = step.arguments().iter();
        while let Some(word) = words.next() {
            match OPTIONS.iter().any(|(option, _)| *option == word.shape()).then(|| words.next()) {
                Some(Some(value)) => call.options.push((word, value)),
                Some(None) => call.dangling = Some(word),
                None => call.positionals.push(word),
            }
        }
        call
    }

    /// What the script takes for an option: its last use, or else the exported variable. Never empty.
    pub fn value(&self, option: &str) -> Option<&'a Text> {
        let given =
            self.options.iter().rfind(|(name, _)| name.shape() == option).map(|(_, value)| *value);
        let exported =
            || self.step.variables.exported(OPTIONS.iter().find(|(name, _)| *name == option)?.1);
        given.or_else(exported).filter(|value| !value.is_empty())
    }

    /// The amount of an eviction threshold whose `<` was outside quotes, and so became a redirection.
    pub fn amount_read_as_file(&self) -> Option<&'a Text> {
        let file = self.step.input_file.as_ref();
        file.filter(|file| file.shape().starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Whether a hole could hold further options, or could be empty and so shift the others.
    pub fn is_open(&self) -> bool {
        let may_be_options = |word: &&Text| word.holes().iter().any(|hole| !hole.filled);
        self.positionals.iter().skip(1).any(may_be_options)
            || self
                .positionals
                .first()
                .is_some_and(|name| name.known().is_none() && self.positionals.len() > 1)
    }
}

/// The line of PowerShell that runs the Windows bootstrap, by its name or through a variable.
pub fn windows_call(text: &Text) -> Option<Text> {
    let names_script = |line: &str| line.to_lowercase().contains("start-eksbootstrap.ps1");
    let is_call = |line: &Text| {
        let line = line.shape().trim();
        let assigns = line.starts_with(['$', '[']) && line.contains('=') && !line.contains('&');
        !line.starts_with('#')
            && !assigns
            && (names_script(line)
                || line.starts_with("& $") && line.to_lowercase().contains("bootstrap")
                || line.to_lowercase().contains("-eksclustername"))
    };
    let start =
        text.lines().position(|line| is_call(&line)).filter(|_| names_script(text.shape()))?;
    let mut continues = true;
    let lines = text.lines().skip(start).take_while(|line| {
        std::mem::replace(&mut continues, line.shape().trim_end().ends_with('`'))
    });
    Some(lines.collect::<Text>().trim())
}

/// The value after a PowerShell parameter, without its quotes.
pub fn windows_parameter(call: &Text, name: &str) -> Option<Text> {
    let at = call.shape().to_ascii_lowercase().find(&format!(" {} ", name.to_ascii_lowercase()))?;
    let rest = call.shape()[at + name.len() + 2..].trim_start();
    let value = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split(quote).next()?,
        _ => rest.split_whitespace().next()?,
    };
    Some(call.narrow(value))
}
