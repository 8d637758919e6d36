# A runner of GitHub's that is newer than actionlint's list.
self-hosted-runner:
  labels: [xcode-27]
