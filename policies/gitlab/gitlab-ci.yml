# The job's image must have willjoin on its PATH.
willjoin:
  script:
    - willjoin check --output gitlab=gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
