rules:
  idiomatic:
    # Spacelift and conftest each fix the name of the package.
    directory-package-mismatch:
      level: ignore
    # The hosts choose what to query.
    no-defined-entrypoint:
      level: ignore
  imports:
    # The tests are given data.reports when they run.
    unresolved-reference:
      ignore:
        files: ["*_test.rego"]
  performance:
    with-outside-test-context:
      ignore:
        files: ["*_test.rego"]
