# Keep this file in the instructor's project, and name it as each student project's CI/CD configuration file
# (Settings > CI/CD > General pipelines), so that students cannot edit it.
#
# Set these as group variables:
#   TENSORTUTOR_URL   a Git URL of tensortutor
#   LESSONS_PROJECT   the instructor's project, such as course/lessons; let the students' job tokens read it
grade:
  image: debian:12
  variables:
    TOOLS: /tmp/grading # Outside the student's checkout.
  before_script:
    - apt-get update -qq && apt-get install -y -qq git ca-certificates
    - git clone --depth 1 "$TENSORTUTOR_URL" "$TOOLS/tensortutor"
    - git clone --depth 1 "https://gitlab-ci-token:$CI_JOB_TOKEN@$CI_SERVER_HOST/$LESSONS_PROJECT.git" "$TOOLS/course"
  script:
    - >-
      "$TOOLS/tensortutor/scripts/run" grade . --student "$CI_PROJECT_NAME" --lessons "$TOOLS/course/lessons"
      --fail-under 0 --output report.json
    - '"$TOOLS/tensortutor/scripts/run" merge report.json --fail-under 0 --output report.xml'
    - '"$TOOLS/tensortutor/scripts/run" merge report.json --fail-under 100'
  artifacts:
    when: always
    paths: [report.json]
    reports:
      junit: report.xml
