# Set the CI variable HCASIM_DEB_URL to where you keep hcasim's Debian package.
latencies:
  image: debian:12
  before_script:
    - apt-get update && apt-get install -y ca-certificates curl
    - curl -fsSL -o /tmp/hcasim.deb "$HCASIM_DEB_URL"
    - apt-get install -y /tmp/hcasim.deb
  script:
    - hcasim check latencies.csv --junit latencies.xml --markdown latencies.md --report latencies.html
  artifacts:
    when: always
    expose_as: Latencies
    paths: [latencies.md, latencies.html]
    reports:
      junit: latencies.xml
