# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The files that the runs of "ab" depend on. Runs may be compared only if these
# were the same for all. A list of inputs has lines of "DIGEST NAME".

LARGEST_TO_READ=$((64 << 20))

# A large file, such as a data set, is known by its size and time.
file_digest() {
	if [[ -r $1 ]] && (($(stat -Lc %s -- "$1") <= LARGEST_TO_READ)); then
		digest <"$1"
	else
		stat -Lc '%s %y' -- "$1" | digest
	fi
}

# words_of ARGUMENT...: each whole, and its parts, as in if=FILE or sh -c 'a; b'.
words_of() {
	printf '%s\0' "$@"
	printf '%s\0' "$@" | tr -s "[:space:]=,:;&|<>()\`\"'" '\0'
}

# named_files COMMAND...: the files and programs that it names, each ended by NUL.
named_files() {
	local word file

	while IFS= read -rd '' word; do
		# In a guest, that name always means this program.
		[[ -n $word && $word != maplescope ]] || continue
		for file in "$word" "$(type -P -- "$word")"; do
			[[ -f $file ]] || continue
			# A guest has its own of these.
			[[ ! $(realpath -- "$file") =~ ^/(dev|proc|run|sys)/ || $file != /* ]] || continue
			printf '%s\0' "$file"
		done
	done < <(words_of "$@" | sort -zu) | sort -zu
}

# file_input FILE: its line in a list of inputs.
file_input() {
	printf '%s %q\n' "$(file_digest "$1")" "$1"
}

# workload_inputs COMMAND...
workload_inputs() {
	local file

	while IFS= read -rd '' file; do
		file_input "$file"
	done < <(named_files "$@")
}

own_inputs() {
	echo "$(files_digest "$(realpath "$MAPLESCOPE")" "$ROOT"/scripts/{vm,guest-init}) maplescope itself"
}

# kernel_inputs KERNEL...
kernel_inputs() {
	local kernel

	for kernel; do
		kernel_get "$kernel"
		printf '%s the kernel %q\n' "$(files_digest "$REPLY")" "$kernel"
	done
}

# What "vm --module" loads.
module_inputs() {
	local names name

	names=$(all_engines)
	for name in $names; do
		engine_source "$name"
		echo "$(files_digest "$REPLY") the engine $name"
	done
	echo "$(digest <<<"$names") the set of engines"
	echo "$(files_digest "$ROOT/kmod") the source of maplescope.ko"
}

# written_since STAMP COMMAND...: those of its arguments' files that a guest may
# have written since then, each ended by NUL. Only the current folder is writable.
written_since() {
	local stamp=$1 file path

	while IFS= read -rd '' file; do
		path=$(realpath -- "$file")
		[[ $file != "$2" && $path == "$(pwd -P)"/* ]] || continue
		[[ -z $(find "$path" -cnewer "$stamp") ]] || printf '%s\0' "$file"
	done < <(named_files "${@:2}")
}

# without_input FILE: copies a list of inputs, but for that file's line.
without_input() {
	NAME=$(printf %q "$1") awk 'substr($0, index($0, " ") + 1) != ENVIRON["NAME"]'
}

# changed_inputs THEN NOW: names those of the first list that are not as they were.
changed_inputs() {
	comm -23 <(sort <<<"$1") <(sort <<<"$2") | cut -d' ' -f2- | sort | awk '{ printf "%s%s", (NR > 1 ? ", " : ""), $0 }'
}
