# For a repository that holds hook.sh in its .spacelift folder. Attach plan.rego to the stacks as a plan policy.
version: "1"

stack_defaults:
  environment:
    WILLJOIN_URL: https://artifacts.example.com/willjoin
    WILLJOIN_SHA256: the-line-for-willjoin-in-SHA256SUMS
  before_plan:
    - sh /mnt/workspace/source/.spacelift/hook.sh before-plan
  after_plan:
    - sh /mnt/workspace/source/.spacelift/hook.sh after-plan
