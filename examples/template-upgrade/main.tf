# This worked with version 15.2.0. From 16.0.0 the plan fails with "no file exists at #!/bin/bash".

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "16.0.0"

  cluster_name    = "reports"
  cluster_version = "1.20"
  vpc_id          = "vpc-0123456789abcdef0"
  subnets         = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]

  worker_groups = [{
    name                   = "workers"
    userdata_template_file = file("${path.module}/worker.sh.tpl")
  }]
}
