# Two node groups in which willjoin finds no fault.

variable "log_bucket" {
  type = string
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "21.19.0"

  name               = "search"
  kubernetes_version = "1.33"
  vpc_id             = "vpc-0123456789abcdef0"
  subnet_ids         = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]

  addons = {
    vpc-cni    = { before_compute = true }
    kube-proxy = {}
    coredns    = {}
  }

  eks_managed_node_groups = {
    indexers = {
      cloudinit_pre_nodeadm = [{
        content_type = "text/x-shellscript"
        content      = templatefile("${path.module}/tune.sh.tftpl", { bucket = var.log_bucket })
      }]
    }
  }

  self_managed_node_groups = {
    edge = {
      ami_type             = "BOTTLEROCKET_ARM_64"
      instance_type        = "m7g.large"
      bootstrap_extra_args = "max-pods = 60\n"
    }
  }
}
