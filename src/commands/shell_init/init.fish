# Agent Monitor: after each command, note its text, status and duration on this tmux pane.
if status is-interactive; and set -q TMUX TMUX_PANE
    function __agent_monitor_report --on-event fish_postexec
        set -l code $status
        # A leading space keeps a command private.
        set -l line (string match -v -- ' *' $argv[1] | string join '; ' | string sub -l 200)
        command tmux set-option -p -t $TMUX_PANE @agent-monitor-shell \
            "1 fish $fish_pid $code $CMD_DURATION $line." >/dev/null 2>&1 </dev/null
    end
end
