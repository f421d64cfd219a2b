#!/bin/sh
# Runs one commit or push in a tmux window. The script talks to the server through files in its own
# folder, and needs no server once git has started.

shared=${0%/*}
# The pipe has a reader for just as long as this script or its git runs.
exec 9<>"$shared/alive" || exit 0
# The server sets these variables in lines that it puts before the script.
: "${repository:?}" "${command:?}" "${mark=}" "${agents_path=}" "${configured_remote=}"

unset AGENT_MONITOR_FOLDER GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_LITERAL_PATHSPECS
PATH=${agents_path:+$agents_path:}$PATH
# gpg asks for a passphrase on this terminal. An inherited GPG_TTY would name a terminal at the
# desk.
GPG_TTY=$(cat "$shared/tty")
export GPG_TTY
# shellcheck disable=SC2094
exec <"$GPG_TTY" >"$GPG_TTY" 2>&1

# A shell can be slow to start, so the server compares the files once more before it lets git start.
# If the server has given up or died, nothing is done.
cd "$repository" && : >"$shared/ready" || exit 0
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

# Changes that a hook makes are committed, but git does not put them in the real index. The index
# would then undo those changes, so it is reset for their files.
update_index() {
  with_paths paths reset --quiet
  git diff-tree -r --root --no-commit-id --name-only HEAD | grep -avxFf "$shared/staged" >"$shared/others"
  if [ -s "$shared/others" ]; then git --literal-pathspecs reset --quiet --pathspec-from-file="$shared/others"; fi
}

commit_paths() {
  set -- --cleanup=whitespace --file="$shared/message"
  # During a merge or a cherry-pick, `--only` refuses to commit a part of the changes.
  if [ ! -s "$shared/recased" ] || git rev-parse --quiet --verify MERGE_HEAD || git rev-parse --quiet --verify CHERRY_PICK_HEAD; then
    with_paths paths commit --only "$@"
    return
  fi
  # On a disk that ignores case, `--only` fails for a file that has only changed its case, since it
  # finds the old name too. So the commit is made from an index of its own, as `--only` would do.
  export GIT_INDEX_FILE="$shared/index"
  git read-tree HEAD &&
    with_paths recased -c core.ignoreCase=false rm --quiet --cached --force &&
    with_paths not-recased -c core.ignoreCase=false add --force &&
    git commit "$@"
}

commit() {
  git diff --cached --name-only --no-renames >"$shared/staged"
  # git commits only the files that it knows of, so untracked files are added first. If the commit
  # fails, they are made untracked again.
  if [ -s "$shared/untracked" ]; then with_paths untracked add --intent-to-add || return; fi
  # The mark in the reflog shows which branch got the commit. The summary goes to a file, because
  # git would fail to print it if the terminal had closed.
  (export GIT_REFLOG_ACTION="$mark" && commit_paths >"$shared/summary")
  committed=$?
  cat "$shared/summary"
  if [ "$committed" = 0 ]; then
    update_index
  elif [ -s "$shared/untracked" ]; then
    with_paths untracked reset --quiet
  fi
  return "$committed"
}

push() {
  # The shell may give git other settings than the server has.
  if [ "$(git for-each-ref --format='%(push:remotename)' "$(git symbolic-ref HEAD)")" != "$configured_remote" ]; then
    echo "With this shell's settings, git would push to another remote than was shown. Nothing was pushed."
    return 1
  fi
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
# Success closes the window. The server first reads what was printed, and then deletes the folder.
tries=40
while [ "$status" = 0 ] && [ -d "$shared" ] && [ "$tries" -gt 0 ]; do
  tries=$((tries - 1))
  sleep 0.05
done
exit "$status"
