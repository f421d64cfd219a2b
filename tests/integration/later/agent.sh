# shellcheck shell=bash
# A stand-in for Claude Code. It shows what the file $1.shows asks for, and adds each message, and
# each key in a dialog, to $1.heard.
stty raw -echo
rule=$(printf '─%.0s' $(seq 80))
dashes=${rule//─/╌}
menu=' ❯ 1. Yes\r\n   2. No\r\n\r\n tab to amend · esc to cancel'
draft='' drawn=''
while :; do
  read -r shows file <"$1.shows"
  box="\r\n$rule\r\n❯\xc2\xa0$draft\r\n$rule\r\n  "
  case $shows in
    working) screen="✻ Thinking…\r\n${box}esc to interrupt" ;;
    command) screen="$rule\r\n Bash command\r\n$dashes\r\n rm -rf build\r\n$dashes\r\n Do you want to proceed?\r\n$menu" ;;
    edit) screen="$rule\r\n Edit file\r\n $file\r\n$dashes\r\n 1 +new\r\n$dashes\r\n Do you want to make this edit?\r\n$menu" ;;
    exit) printf '\033[?1049l' && stty sane && exit ;;
    *) screen="$box? for shortcuts" ;;
  esac
  [ "$screen" = "$drawn" ] || printf '\033[?1049h\033[H\033[2J%b' "$screen"
  drawn=$screen
  # A read that times out can lose a key, so the wait is a separate step.
  read -rt 0 || { sleep 0.1 && continue; }
  IFS= read -rn1 -d '' key || exit
  case $shows:$key in
    command:* | edit:*) echo "a dialog got $key" >>"$1.heard" ;;
    deaf:$'\r' | deaf:$'\n') echo "$draft" >>"$1.heard" && sleep 600 ;;
    *:$'\r' | *:$'\n') echo "$draft" >>"$1.heard" && draft='' ;;
    *:[[:print:]]) draft+=$key ;;
  esac
done
