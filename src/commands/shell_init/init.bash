# shellcheck shell=bash
# Agent Monitor: after each command, note its text, status and duration on this tmux pane.
if [[ $- == *i* && -n ${TMUX-} && -n ${TMUX_PANE-} && ${BASH_VERSINFO[0]} -ge 5 ]]; then
  __agent_monitor_report() {
    local status=$? entry number earlier=$__agent_monitor_number start=$__agent_monitor_start
    local took=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
    entry=$(HISTTIMEFORMAT='' builtin history 1)
    entry=${entry#"${entry%%[0-9]*}"}
    number=${entry%%[!0-9]*}
    entry=${entry:${#number}+2:200}
    __agent_monitor_start=0 __agent_monitor_number=$number
    ((start)) || return "$status"
    # A command that is kept out of the history is kept out of the report.
    [[ $number != "$earlier" ]] || entry=
    command tmux set-option -p -t "$TMUX_PANE" @agent-monitor-shell \
      "1 bash $$ $status $took ${entry//$'\n'/; }." >/dev/null 2>&1 </dev/null || :
    return "$status"
  }

  if [[ -z ${__agent_monitor_start-} ]]; then
    __agent_monitor_start=0 __agent_monitor_number=
    # PS0 is expanded before each command. Unlike a DEBUG trap, PS0 can be shared with other tools.
    # shellcheck disable=SC2016
    PS0+='${__agent_monitor_start:0:$((__agent_monitor_start = ${EPOCHREALTIME/[.,]/}, 0))}'
    # shellcheck disable=SC2128,SC2178
    if ((BASH_VERSINFO[0] > 5 || BASH_VERSINFO[1] > 0)); then
      # Each element of the array sees the command's own exit status. If someone later assigns a
      # string, that replaces only the first element.
      PROMPT_COMMAND=("${PROMPT_COMMAND[@]:-:}" __agent_monitor_report)
    else
      PROMPT_COMMAND=__agent_monitor_report$'\n'${PROMPT_COMMAND-}
    fi
  fi
fi
