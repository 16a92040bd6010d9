- id: willjoin
  name: willjoin
  description: Checks the EKS node groups of each project that reads a changed file
  # willjoin must be on PATH. A script or a template can have any name, so it gets every text file.
  entry: willjoin check --changed
  language: system
  types: [text]
  require_serial: true
