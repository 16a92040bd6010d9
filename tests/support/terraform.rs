//! Configurations that real Terraform can plan without AWS.

use std::net::TcpListener;

pub const INIT: &str = r#"terraform init -plugin-dir="$PROVIDERS" >/dev/null"#;

/// The provider's only way out is this socket, and a plan of new resources has no use for it.
pub struct Provider(TcpListener);

impl Provider {
    #[expect(clippy::new_without_default, reason = "it opens a socket")]
    pub fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    pub fn endpoint(&self) -> String {
        format!("http://{}", self.0.local_addr().unwrap())
    }

    pub fn block(&self) -> String {
        let endpoint = self.endpoint();
        format!(
            r#"provider "aws" {{
  region                      = "eu-west-1"
  access_key                  = "unused"
  secret_key                  = "unused"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  endpoints {{
    autoscaling    = "{endpoint}"
    cloudformation = "{endpoint}"
    ec2            = "{endpoint}"
    eks            = "{endpoint}"
    iam            = "{endpoint}"
    logs           = "{endpoint}"
    secretsmanager = "{endpoint}"
    ssm            = "{endpoint}"
    sts            = "{endpoint}"
  }}
}}
"#
        )
    }
}

/// A managed group on a stock AL2 image, whose user data is `expression`.
pub fn node_group(expression: &str) -> String {
    format!(
        r#"resource "aws_launch_template" "nodes" {{
  image_id  = "resolve:ssm:/aws/service/eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id"
  user_data = base64encode({expression})
}}

resource "aws_eks_node_group" "nodes" {{
  cluster_name  = "demo"
  node_role_arn = "arn:aws:iam::111122223333:role/node"
  subnet_ids    = ["subnet-1"]
  launch_template {{
    id      = aws_launch_template.nodes.id
    version = aws_launch_template.nodes.latest_version
  }}
  scaling_config {{
    desired_size = 1
    min_size     = 1
    max_size     = 1
  }}
}}
"#
    )
}

pub const JOINS: &str = "#!/bin/bash\n/etc/eks/bootstrap.sh demo\n";
pub const NEVER_JOINS: &str = "#!/bin/bash\necho tuned\n";
pub const MAY_NOT_JOIN: &str =
    "#!/bin/bash\nset -e\nyum -y remove cronie\n/etc/eks/bootstrap.sh demo\n";
