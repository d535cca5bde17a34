#!/usr/bin/env bash
set -u
root=${AUTOGRADER_ROOT:-/autograder}
source=$root/source
results=$root/results/results.json

# Gradescope needs this file whatever happens. A finished report replaces it in one step.
mkdir -p "$root/results" "$root/submission"
echo '{"score": 0, "output_format": "text",
 "output": "The autograder did not finish, so this is not your mark. Please tell your instructor."}' >"$results"

LC_ALL=C.UTF-8 "$source/lib/loader" --library-path "$source/lib" "$source/tensortutor" grade "$root/submission" \
    --student submission --lessons "$source/lessons" --lang "$(cat "$source/language")" \
    --format gradescope --fail-under 0 --output "$results"
