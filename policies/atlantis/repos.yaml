# The server's repo config. Atlantis also needs --enable-policy-checks, and willjoin on its PATH.
repos:
  - id: /.*/
    policy_check: true
    custom_policy_check: true
    workflow: willjoin

workflows:
  willjoin:
    policy_check:
      steps:
        - show
        # Atlantis drops the output of a step that fails, and fails a set whose output starts with FAIL.
        - run: report=$(willjoin check --project . --plan "$SHOWFILE" 2>&1) && echo PASS || echo FAIL; printf '%s\n' "$report"

policies:
  owners:
    teams: [platform]
  policy_sets:
    - name: willjoin
      path: .
      source: local
