name: Grade with tensortutor
description: Grades PyTorch exercises against the instructor's lessons, with annotations and a summary.

inputs:
  lessons-repository:
    description: The instructor's repository, as owner/name. Leave it out for the built-in course.
    default: ""
  lessons-ref:
    description: A branch, tag or commit of that repository.
    default: ""
  lessons-path:
    description: The lesson file, or the folder of them, in that repository.
    default: lessons
  lessons-token:
    description: A token that can read that repository, if it is private.
    default: ${{ github.token }}
  submissions:
    description: The file, folder or archive to grade.
    default: .
  student:
    description: Whose work it is. Set it to "" where the submissions are a whole class.
    default: ${{ github.actor }}
  fail-under:
    description: The step fails if a submission scores a lower percentage.
    default: "100"
  shard:
    description: I/N, to grade one part of a class in a matrix.
    default: 1/1
  report:
    description: Where to write the JSON report.
    default: tensortutor-report.json

outputs:
  report:
    description: The path of the JSON report.
    value: ${{ inputs.report }}

runs:
  using: composite
  steps:
    - name: Fetch the instructor's lessons
      if: inputs.lessons-repository != ''
      uses: actions/checkout@v4
      with:
        repository: ${{ inputs.lessons-repository }}
        ref: ${{ inputs.lessons-ref }}
        token: ${{ inputs.lessons-token }}
        path: .tensortutor-lessons # `grade` skips hidden folders.
        persist-credentials: false

    - name: Identify this version
      id: version
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find . -type f ! -path './.*' -print0 | sort -z | xargs -0 cat /etc/os-release | sha256sum)
        echo "digest=${digest%% *}" >>"$GITHUB_OUTPUT"

    - name: Reuse an earlier build
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tensortutor/tensortutor
        key: tensortutor-${{ runner.arch }}-${{ steps.version.outputs.digest }}

    - name: Install the libraries
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/setup" build'

    - name: Build tensortutor
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        meson setup "$RUNNER_TEMP/tensortutor" "$GITHUB_ACTION_PATH" -Dtests=disabled -Dcuda=disabled
        ninja -C "$RUNNER_TEMP/tensortutor" tensortutor

    # Saved here, since a low score fails the job and would skip a later save.
    - name: Keep the build
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tensortutor/tensortutor
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Grade
      shell: bash
      env:
        LESSONS_REPOSITORY: ${{ inputs.lessons-repository }}
        LESSONS_PATH: ${{ inputs.lessons-path }}
        SUBMISSIONS: ${{ inputs.submissions }}
        STUDENT: ${{ inputs.student }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        SHARD: ${{ inputs.shard }}
        REPORT: ${{ inputs.report }}
      run: |
        program=$RUNNER_TEMP/tensortutor/tensortutor
        options=(--shard "$SHARD" --format json --output "$REPORT")
        if [ -n "$LESSONS_REPOSITORY" ]; then options+=(--lessons ".tensortutor-lessons/$LESSONS_PATH"); fi
        if [ -n "$STUDENT" ]; then options+=(--student "$STUDENT"); fi
        if [ "$SHARD" != 1/1 ]; then
          exec "$program" grade "${options[@]}" --fail-under "$FAIL_UNDER" -- "$SUBMISSIONS"
        fi
        "$program" grade "${options[@]}" --fail-under 0 -- "$SUBMISSIONS"
        "$program" merge --format github --fail-under "$FAIL_UNDER" -- "$REPORT"
