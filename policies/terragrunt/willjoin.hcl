# Include this in a unit, or copy the hook into the root configuration.
terraform {
  before_hook "willjoin" {
    commands = ["plan", "apply"]
    execute = concat(
      ["sh", "-c", "exec willjoin run --check-only -- \"$TG_CTX_TF_PATH\" \"$@\"", "willjoin"],
      get_terraform_cli_args(),
    )
  }
}
