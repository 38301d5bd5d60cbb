name: toolint
description: Checks that what an LLM agent is told matches the tools that it is given.

inputs:
  paths:
    description: The files or folders to check, one on each line. The default is the working directory.
    default: ""
  since:
    description: Report only what is new against this commit, which must have been fetched.
    default: ""
  args:
    description: Further options of `toolint check`, split at white space. Quotes and wildcards have no effect.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""
  show-changes:
    description: Whether the step summary says what changed for each role, in a pull request or against `since`.
    default: "true"
  working-directory:
    description: The folder to run in.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false # later steps keep the job's own Python

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the checked project off the import path.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/toolint"
        bin="$RUNNER_TEMP/toolint/bin"
        if [ "$RUNNER_OS" = Windows ]; then bin="$RUNNER_TEMP/toolint/Scripts"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$bin/toolint" >> "$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so the shell never reads one as code.
      env:
        TOOLINT: ${{ steps.install.outputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=()
        read -r -d '' -a arguments <<< "$INPUT_ARGS" || true
        arguments+=(--)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$INPUT_PATHS"

        status=0
        "$TOOLINT" check --format github ${INPUT_SINCE:+"--since=$INPUT_SINCE"} "${arguments[@]}" || status=$?

        # Code scanning closes each alert that an upload lacks. So no --since here, and no file after a failed run.
        if [ -n "$INPUT_SARIF_FILE" ] && [ "$status" -le 1 ]; then
          sarif=$("$TOOLINT" check --format sarif "${arguments[@]}") || [ $? -eq 1 ] || exit 2
          mkdir -p -- "$(dirname -- "$INPUT_SARIF_FILE")"
          printf '%s\n' "$sarif" > "$INPUT_SARIF_FILE"
        fi
        exit "$status"

    - id: changes
      # It also runs after findings, and only informs: the check alone decides whether the job fails.
      if: >-
        !cancelled() && steps.install.outcome == 'success' && inputs.show-changes == 'true'
        && (inputs.since != '' || github.event_name == 'pull_request')
      continue-on-error: true
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLINT: ${{ steps.install.outputs.command }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SINCE: ${{ inputs.since }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}
      run: |
        set +e
        paths=(--)
        while read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$INPUT_PATHS"

        base=$INPUT_SINCE
        if [ -z "$base" ]; then
          # The default checkout is a merge into the target branch, which may have moved on since BASE_SHA.
          read -r -d '' first second _ < <(git cat-file commit HEAD | sed -n -e '/^$/q' -e 's/^parent //p')
          if [ -n "$second" ] && [ "$second" = "$HEAD_SHA" ]; then
            base=$first
            # That checkout is one commit deep. A clone that has the parent is left alone.
            git cat-file -e "$base" 2> /dev/null ||
              GIT_TERMINAL_PROMPT=0 git fetch --quiet --no-tags --no-recurse-submodules --depth=1 origin "$base"
          else
            base=$(git merge-base HEAD "$BASE_SHA") ||
              echo "There is no merge base to compare with. Set \`fetch-depth: 0\` on actions/checkout."
          fi
        fi

        {
          [ -n "$base" ] && "$TOOLINT" show --format markdown "--since=$base" "${paths[@]}" ||
            printf '\n%s\n' "toolint could not work out all that changed for the agents. The job's log says why."
        } >> "$GITHUB_STEP_SUMMARY"
        exit 0
