#!/bin/sh
# Runs `run.sh`, which is beside this file, with all that the user's shell sets up before a command
# is typed: its profile, its rc file, and the prompt's hooks, which direnv and mise use.

AGENT_MONITOR_FOLDER=${0%/*}
export AGENT_MONITOR_FOLDER
# This command has the same meaning in every shell.
# shellcheck disable=SC2016
run='/bin/sh -c '\'': >"$AGENT_MONITOR_FOLDER/entered" && exec /bin/sh "$AGENT_MONITOR_FOLDER/run.sh"'\'
has_run() { [ -e "$AGENT_MONITOR_FOLDER/entered" ] || [ ! -d "$AGENT_MONITOR_FOLDER" ]; }

# shellcheck disable=SC2016
interactively() {
  # bash would cut the history file to its default length.
  export HISTFILE=/dev/null
  case ${SHELL##*/} in
    # A login bash does not read .bashrc by itself.
    bash) exec "$SHELL" -l -i -c 'exec "$BASH" -i -c "$0"' 'for hook in "${PROMPT_COMMAND[@]}"; do eval "$hook"; done; exec '"$run" ;;
    zsh) exec "$SHELL" -l -i -c 'for hook in precmd $precmd_functions; do (( $+functions[$hook] )) && $hook; done; exec '"$run" ;;
    fish) exec "$SHELL" -l -i -c "emit fish_prompt; exec $run" ;;
    csh | tcsh) exec "$SHELL" -c "exec $run" ;;
    *) exec "${SHELL:-/bin/sh}" -l -i -c "exec $run" ;;
  esac
}

trap : INT
# With no input, an rc file can't stop at a question, or at another shell that it starts.
(interactively) </dev/null
status=$?
has_run && exit "$status"
"${SHELL:-/bin/sh}" -l -c "exec $run" </dev/null
status=$?
has_run && exit "$status"
eval "exec $run"
