# A workflow for GitHub Actions. It plays the scenario as it is on the base branch and as it is in the
# pull request, and fails if an expectation does not hold. The variable GPUSCALE_IMAGE names your copy
# of the image that deploy/Containerfile builds.
name: scaling
on: pull_request
permissions: {contents: read}
env:
  SCENARIO: examples/week.yaml
jobs:
  simulate:
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.GPUSCALE_IMAGE }}
      options: --user root   # The image's own user can't write to the runner's workspace.
    steps:
      - uses: actions/checkout@v4
        with: {ref: "${{ github.base_ref }}", path: base}
      - uses: actions/checkout@v4
        with: {path: head}
      - name: Play the base branch
        # Status 1 is its own expectations failing, which this pull request may be there to mend.
        run: gpuscale simulate "base/$SCENARIO" --no-baseline --json baseline.json || test $? -eq 1
      - name: Play the pull request
        run: >
          gpuscale simulate "head/$SCENARIO" --baseline baseline.json
          --junit junit.xml --report report.html -o markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: scaling
          path: |
            report.html
            junit.xml
