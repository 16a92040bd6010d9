variable "shell" { type = string }
variable "token" {
  type      = string
  sensitive = true
}

resource "aws_eks_cluster" "main" {
  name     = "demo"
  version  = "1.33"
  role_arn = "arn:aws:iam::111122223333:role/cluster"
  vpc_config { subnet_ids = ["subnet-1", "subnet-2"] }
}

locals {
  user_data = {
    # No MIME, which only shows once `shell` has a value.
    bare = "${var.shell}\nregister --token ${var.token}\n"
    # Unknown in the plan, and without a CIDR.
    late = <<-EOT
      apiVersion: node.eks.aws/v1alpha1
      kind: NodeConfig
      spec:
        cluster:
          name: demo
          apiServerEndpoint: ${aws_eks_cluster.main.endpoint}
          certificateAuthority: ${aws_eks_cluster.main.certificate_authority[0].data}
    EOT
  }
}

resource "aws_launch_template" "nodes" {
  for_each  = toset(["bare", "late"])
  name      = each.key
  image_id  = each.key == "late" ? "ami-0123456789abcdef0" : null
  user_data = base64encode(local.user_data[each.key])
}

resource "aws_eks_node_group" "nodes" {
  for_each        = toset(["bare", "late"])
  node_group_name = each.key
  cluster_name    = aws_eks_cluster.main.name
  node_role_arn   = "arn:aws:iam::111122223333:role/node"
  subnet_ids      = ["subnet-1"]

  launch_template {
    id      = aws_launch_template.nodes[each.key].id
    version = aws_launch_template.nodes[each.key].latest_version
  }
  scaling_config {
    desired_size = 1
    min_size     = 1
    max_size     = 1
  }
  lifecycle {
    precondition {
      condition     = var.shell != ""
      error_message = "Name a shell."
    }
  }
}
