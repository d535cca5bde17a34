# .github/workflows/grade.yml in each student's repository. Replace OWNER and COURSE.
name: Grade
on: push
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/tensortutor@main
        with:
          lessons-repository: COURSE/homework-1
          lessons-path: lessons
          fail-under: 80
