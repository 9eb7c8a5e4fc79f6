# Jobs for .gitlab-ci.yml: one checks merge requests, and one records the default branch's baseline.
.ragate:
  image: python:3.12
  variables:
    GIT_DEPTH: "0" # the merge base decides which baseline applies
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key: ragate
    paths: [.cache/pip, .cache/huggingface/hub] # the packages and the keyless judge's model
  before_script:
    - pip install --requirement requirements.txt
    - export RAGATE_PYTHON="$(command -v python)"
    - python -m venv /tmp/ragate
    - /tmp/ragate/bin/pip install "git+$RAGATE_REPOSITORY"
    - export PATH="$PATH:/tmp/ragate/bin"
  artifacts:
    when: always
    paths: [reports/]
    reports:
      junit: reports/junit.xml

check:
  extends: .ragate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - git fetch origin "+$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - git remote set-head origin "$CI_DEFAULT_BRANCH"
    - case ",$CI_MERGE_REQUEST_LABELS," in *,ragate:accept,*) accept=--accept ;; *) accept= ;; esac
    - ragate run --out reports $accept

baseline:
  extends: .ragate
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - git fetch origin "+$CI_DEFAULT_BRANCH:refs/remotes/origin/$CI_DEFAULT_BRANCH"
    - git remote set-head origin "$CI_DEFAULT_BRANCH"
    - git remote set-url --push origin "https://oauth2:$RAGATE_PUSH_TOKEN@$CI_SERVER_FQDN/$CI_PROJECT_PATH.git"
    - ragate baseline update --out reports
  after_script:
    - git config --unset remote.origin.pushurl # a runner may reuse this checkout for a merge request
