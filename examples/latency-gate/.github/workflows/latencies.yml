# Set the repository variable HCASIM_DEB_URL to where you keep hcasim's Debian package.
name: latencies
on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install hcasim
        env:
          HCASIM_DEB_URL: ${{ vars.HCASIM_DEB_URL }}
        run: |
          apt-get update && apt-get install -y ca-certificates curl
          curl -fsSL -o /tmp/hcasim.deb "$HCASIM_DEB_URL"
          apt-get install -y /tmp/hcasim.deb
      - name: Check the latencies
        run: hcasim check latencies.csv --junit latencies.xml --markdown latencies.md --report latencies.html
      - name: Show the causes in the run's summary
        if: always()
        run: if [ -f latencies.md ]; then cat latencies.md >>"$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: latencies
          path: |
            latencies.xml
            latencies.html
