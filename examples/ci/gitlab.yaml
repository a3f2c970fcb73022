# For .gitlab-ci.yml. The variable GPUSCALE_IMAGE names your copy of the image that
# deploy/Containerfile builds.
default:
  image: {name: $GPUSCALE_IMAGE, entrypoint: [""]}
variables:
  SCENARIO: examples/week.yaml
  SWEEP: examples/sweep.yaml

# Fails a merge request if an expectation does not hold.
simulate:
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
  script:
    - git config --global safe.directory "$CI_PROJECT_DIR"   # It is not the image's user's.
    - git fetch origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --force base FETCH_HEAD
    - gpuscale simulate "base/$SCENARIO" --no-baseline --json baseline.json || test $? -eq 1
    - gpuscale simulate "$SCENARIO" --baseline baseline.json --junit junit.xml --report report.html
  artifacts:
    when: always
    expose_as: scaling report
    paths: [report.html]
    reports: {junit: junit.xml}

# A sweep over four jobs, and its results joined.
sweep:
  parallel: 4
  script:
    - gpuscale simulate "$SWEEP" --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json "shard-$CI_NODE_INDEX.json" || test $? -eq 1
  artifacts: {paths: [shard-*.json]}

merge:
  needs: [sweep]
  script:
    - gpuscale merge shard-*.json --junit sweep.xml --report sweep.html
  artifacts:
    when: always
    paths: [sweep.html]
    reports: {junit: sweep.xml}
