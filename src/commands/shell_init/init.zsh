# Agent Monitor: after each command, note its text, status and duration on this tmux pane.
if [[ -o interactive && -n ${TMUX-} && -n ${TMUX_PANE-} ]]; then
  zmodload zsh/datetime
  autoload -Uz add-zsh-hook

  __agent_monitor_begin() {
    emulate -L zsh
    typeset -g __agent_monitor_start=$EPOCHREALTIME __agent_monitor_command=${1[1,200]}
    # A leading space keeps a command private.
    [[ $1 != ' '* ]] || __agent_monitor_command=
  }

  __agent_monitor_report() {
    local code=$?
    emulate -L zsh
    [[ -n $__agent_monitor_start ]] || return 0
    local -i took=$(((EPOCHREALTIME - __agent_monitor_start) * 1000))
    __agent_monitor_start=
    command tmux set-option -p -t $TMUX_PANE @agent-monitor-shell \
      "1 zsh $$ $code $took ${__agent_monitor_command//$'\n'/; }." >/dev/null 2>&1 </dev/null
    return 0
  }

  add-zsh-hook preexec __agent_monitor_begin
  add-zsh-hook precmd __agent_monitor_report
fi
