# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What every script needs. Source it first.

set -euo pipefail
shopt -s inherit_errexit nullglob

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
# A service may have no HOME. The tilde then comes from the user database.
CACHE=$(realpath -m "${MAPLESCOPE_CACHE:-${XDG_CACHE_HOME:-${HOME:-$(unset HOME && echo ~)}/.cache}/maplescope}")
MAPLESCOPE=${MAPLESCOPE:-$ROOT/build/maplescope}
export PATH=$PATH:/usr/sbin:/sbin
# The options from user/process/script.h are for this script alone.
for option in "${!OPTION_@}"; do
	export -n "${option?}"
done

# Copies its input with control characters, other than tab and newline, as "?".
inert() {
	tr -d '\r' | LC_ALL=C tr '\000-\010\013-\037\177' '?'
}

note() {
	printf 'maplescope: %s\n' "$*" | inert >&2
}

# die CAUSE REMEDY
die() {
	note "$1; $2"
	exit 1
}

# need PROGRAM PACKAGE
need() {
	command -v "$1" >/dev/null ||
		die "$1 is not installed" "install $2, or run 'make setup' in the source tree"
}

# quietly LOG CAUSE REMEDY COMMAND...: shows COMMAND's output only if it fails.
quietly() {
	local log=$1 cause=$2 remedy=$3
	shift 3
	{ "$@"; } >"$log" 2>&1 </dev/null && return
	tail -n 25 "$log" | inert >&2
	die "$cause" "$remedy"
}

# at_exit COMMAND...: when this shell ends, for whatever reason, stops its jobs
# and runs COMMAND, with EXIT_STATUS set. No signal cuts that short, though
# user/process/supervisor.c sends SIGTERM again and again.
at_exit() {
	trap 'ignore_signals; exit 129' HUP
	trap 'ignore_signals; exit 130' INT
	trap 'ignore_signals; exit 143' TERM
	# shellcheck disable=SC2064 # the arguments are gone by then
	trap "EXIT_STATUS=\$?; ignore_signals; stop_jobs; ${*@Q}" EXIT
}

ignore_signals() {
	trap '' HUP INT TERM
}

# After a signal, "wait" may return at once, and "jobs" may list one that has
# ended. kill succeeds for as long as any is left.
stop_jobs() {
	local running

	running=$(jobs -pr)
	# shellcheck disable=SC2086 # process ids
	while kill $running 2>/dev/null; do
		sleep 0.02
	done
}

under_sudo() {
	((EUID == 0)) && [[ ${SUDO_UID:-}:${SUDO_GID:-} =~ ^[0-9]+:[0-9]+$ ]]
}

# A short digest of standard input, for naming what is made from it.
digest() {
	sha256sum | cut -c-16
}

# note_build_id PATH [FILE]: lets "record --stacks" find the DWARF that is or will be at PATH.
note_build_id() {
	local id

	id=$(readelf -n "${2:-$1}" 2>/dev/null | awk '/Build ID/ { print $3 }') || true
	mkdir -p "$CACHE/build-id"
	[[ -z $id ]] || ln -sfn "$1" "$CACHE/build-id/$id"
}

# has_room FOLDER: found by writing, as a quota does not show in the free space.
has_room() {
	local status=0

	head -c 1M /dev/zero 2>/dev/null >"$1/.room" || status=1
	rm -f "$1/.room"
	return $status
}

# Programs fail in many ways on a full disk, and few of them name it.
need_room() {
	has_room "$1" ||
		die "the disk that holds the cache, $CACHE, is full" "make room, or set MAPLESCOPE_CACHE to a folder on another"
}

# For what make is to do in the cache.
need_plain_cache_path() {
	[[ $CACHE != *[^[:alnum:]/._+@~-]* ]] ||
		die "make cannot work in $CACHE" "set MAPLESCOPE_CACHE to a path of letters, digits, dots and dashes"
}

discard_unfinished() {
	local status=$EXIT_STATUS

	[[ -d $1 ]] || return 0
	(need_room "$1") || status=1
	rm -rf "$1"
	exit "$status"
}

# mark_used FOLDER: of the cache. Its lock's time tells "maplescope cache" when it was last used.
mark_used() {
	true 2>/dev/null >"$1.lock" || true
}

# cached ENTRY MAKER [ARG...]
#
# Sets REPLY to a folder of the cache. If that is missing, MAKER fills it: it
# runs in an empty folder, which takes the entry's name only once it is whole.
cached() {
	local entry=$CACHE/$1
	shift
	REPLY=$entry
	if [[ -d $entry ]]; then
		mark_used "$entry"
		return 0
	fi
	mkdir -p "${entry%/*}" 2>/dev/null || true
	[[ -w ${entry%/*} ]] ||
		die "cannot write to the cache, $CACHE" "set MAPLESCOPE_CACHE to a writable folder"
	(
		flock 9
		[[ ! -d $entry ]] || exit 0
		at_exit discard_unfinished "$entry.part"
		rm -rf "$entry.part"
		mkdir "$entry.part"
		cd "$entry.part" || exit
		"$@"
		mv "$entry.part" "$entry"
	) 9>"$entry.lock"
}

. "$ROOT/scripts/lib/arch.sh"
