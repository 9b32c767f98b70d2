# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Commands, options, workloads and formats come from --help.

# _maplescope_rows PROGRAM [COMMAND]: the first words of the table in its help.
_maplescope_rows() {
	"$@" --help 2>/dev/null | awk '/^  [a-z]/ && $1 != "sudo" && $1 != "maplescope" { print $1 }'
}

# _maplescope_words PROGRAM WORD PREVIOUS: what may stand there, besides files.
_maplescope_words() {
	local command=${COMP_WORDS[1]}

	if ((COMP_CWORD == 1)); then
		_maplescope_rows "$1"
		echo --help --version
		return
	fi
	case $command:$3:$2 in
	*:*:-*) "$1" "$command" --help 2>/dev/null | sed '/^Example/,$d' | grep -oE -- '--[a-z][a-z-]*' && echo --help ;;
	bench:bench:* | export:--format:*) _maplescope_rows "$1" "$command" ;;
	report:--format:*) echo text markdown ;;
	*:--format:*) echo text csv markdown html ;;
	*:--timing:*) echo auto module breakpoint tracepoint off ;;
	*:--op:*) echo store gap_search dup_mmap exit_mmap mmap_lock alloc_iova alloc_iova_fast free_iova all ;;
	*:--probe:*) echo auto fentry kprobe ;;
	*:--iommu:*) echo strict lazy ;;
	*:--arch:*) echo arm64 x86-64 ;;
	*:--iova:*) echo rbtree maple augmented ;;
	*:--allocator:*) echo rbtree maple augmented both all ;;
	*:--without:*) echo middle-append two-pivots ;;
	esac
}

_maplescope() {
	local i

	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		# What follows is another command, which bash-completion knows.
		! declare -F _command_offset >/dev/null || _command_offset $((i + 1))
		return 0
	done
	mapfile -t COMPREPLY < <(compgen -W "$(_maplescope_words "$@")" -- "$2" | sort -u)
}

complete -o default -F _maplescope maplescope
