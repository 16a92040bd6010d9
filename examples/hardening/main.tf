# A hardening script that works by itself, and keeps the nodes from joining.

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "18.31.2"

  cluster_name    = "payments"
  cluster_version = "1.23"
  vpc_id          = "vpc-0123456789abcdef0"
  subnet_ids      = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]

  eks_managed_node_groups = {
    hardened = {
      ami_id                     = "ami-0123456789abcdef0"
      enable_bootstrap_user_data = true

      pre_bootstrap_user_data = <<-EOT
        #!/bin/bash
        echo 'tmpfs /tmp tmpfs nodev,nosuid,noexec 0 0' >> /etc/fstab
        mount -a
        yum -y remove cronie
        systemctl disable rpcbind
      EOT
    }
  }
}
