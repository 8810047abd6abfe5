# Usage: copy this job into .gitlab-ci.yml. The runner needs kubestatus, helm and a kubeconfig.
# One wait runs the upgrade, explains a failure in the job's log, and gives a summary and JUnit.
deploy:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # An upgrade that is cancelled leaves its release pending, so a later one queues.
  resource_group: shop
  interruptible: false
  script:
    - >-
      kubestatus wait --release shop -n shop --fail-fast --logs 20
      --capture deploy-capture.json
      --write markdown=deploy-summary.md
      --write junit=deploy-junit.xml
      --write json=deploy-result.json
      -- helm upgrade --install shop ./chart -n shop
  artifacts:
    when: always
    paths:
      - deploy-capture.json
      - deploy-summary.md
      - deploy-junit.xml
      - deploy-result.json
    reports:
      junit: deploy-junit.xml
