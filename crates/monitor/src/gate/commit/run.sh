#!/bin/sh
# Runs one commit or push in a tmux window. Its arguments are a folder that it shares with the
# server, the repository, and `commit`, or `push` and the arguments for that.

# Hooks need the PATH that the user's login shell sets.
if [ "$#" -gt 0 ] && [ -z "${AGENT_MONITOR_LOGGED_IN-}" ]; then
  export AGENT_MONITOR_LOGGED_IN=1
  # shellcheck disable=SC2016
  case ${SHELL##*/} in
    bash | zsh | ksh) exec "$SHELL" -l -c 'exec /bin/sh "$@"' sh "$0" "$@" ;;
    fish) exec "$SHELL" -l -c 'exec /bin/sh $argv' "$0" "$@" ;;
  esac
fi
unset AGENT_MONITOR_LOGGED_IN GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_LITERAL_PATHSPECS
# gpg asks for a passphrase on this terminal. An inherited value would name one at the desk.
GPG_TTY=$(tty)
export GPG_TTY

shared=$1 repository=$2 command=$3
shift 3

# A login shell can be slow, so the server compares the files once more before it lets git start.
# If it has given up or died, nothing is done.
[ -d "$shared" ] && cd "$repository" && : >"$shared/ready" || exit 0
tries=200
until [ -e "$shared/go" ]; do
  tries=$((tries - 1))
  [ -d "$shared" ] && [ "$tries" -gt 0 ] || exit 0
  sleep 0.05
done

with_paths() {
  list=$1
  shift
  git "$@" --pathspec-file-nul --pathspec-from-file="$shared/$list"
}

# What a hook formats or adds is committed, but not put in the real index, which would then undo it.
update_index() {
  with_paths paths reset --quiet
  git diff-tree -r --root --no-commit-id --name-only HEAD | grep -avxFf "$shared/staged" >"$shared/others"
  if [ -s "$shared/others" ]; then git --literal-pathspecs reset --quiet --pathspec-from-file="$shared/others"; fi
}

commit() {
  git diff --cached --name-only --no-renames >"$shared/staged"
  # git commits only files that it knows of. If the commit fails, it forgets them again.
  if [ -s "$shared/untracked" ]; then with_paths untracked add --intent-to-add || return; fi
  with_paths paths commit --only --cleanup=whitespace --file="$shared/message"
  committed=$?
  if [ "$committed" = 0 ]; then
    update_index
  elif [ -s "$shared/untracked" ]; then
    with_paths untracked reset --quiet
  fi
  return "$committed"
}

push() {
  { git push --porcelain --progress "$@" 2>&1; echo "$?" >"$shared/pushed"; } | tee "$shared/output"
  read -r pushed <"$shared/pushed" && return "$pushed"
}

# Ctrl-C or a closed window ends git, and this script goes on to tidy up.
trap : INT HUP TERM
echo "git $command"
case $command in
  commit) commit ;;
  push) push "$@" ;;
esac
status=$?
rm -f "$shared/message"
echo "$status" >"$shared/status"
exit "$status"
