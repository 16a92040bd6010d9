# `cargo xtask generate` puts hook.sh and plan.rego into this file.
name: willjoin
version: VERSION
description: Stops a run whose EKS nodes would not join their cluster, and names the cause.
author: The willjoin contributors
labels: [aws, eks]
parameters:
  - id: willjoin_url
    name: URL
    description: Where to download the static binary from
    type: string
    default: ""
  - id: willjoin_sha256
    name: SHA-256
    description: The checksum of that download
    type: string
    default: ""
  - id: willjoin_binary
    name: Path
    description: The binary's path in the runner image, in place of a download
    type: string
    default: ""
contexts:
  - name_prefix: willjoin
    description: Runs willjoin before and after the plan
    env:
      - { key: WILLJOIN_URL, value_from_parameter: willjoin_url }
      - { key: WILLJOIN_SHA256, value_from_parameter: willjoin_sha256 }
      - { key: WILLJOIN_BINARY, value_from_parameter: willjoin_binary }
    hooks:
      before_plan:
        - sh /mnt/workspace/plugins/willjoin/hook.sh before-plan
      after_plan:
        - sh /mnt/workspace/plugins/willjoin/hook.sh after-plan
    mounted_files:
      - path: /mnt/workspace/plugins/willjoin/hook.sh
        content: | HOOK
policies:
  - name_prefix: willjoin
    type: PLAN
    engine_type: REGO_V1
    body: | POLICY
