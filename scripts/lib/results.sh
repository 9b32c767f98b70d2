# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the scripts that make results/. Each prints Markdown, from a scratch folder.

. "${BASH_SOURCE[0]%/*}/common.sh"

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH" || exit
export MAPLESCOPE_ENGINES=$SCRATCH/engines
maplescope() { "$MAPLESCOPE" "$@"; }

# in_guest FUNCTION VM-OPTION...: runs a function of this script in a guest.
in_guest() {
	maplescope vm "${@:2}" -- bash -euo pipefail -c \
		"uname -r >release; $(declare -f "$1" figure net_median); $1" </dev/null
}

# with_tracers FUNCTION VM-OPTION...: the same on 6.12, with tests/peers/tracers.sh and ruler.ko.
with_tracers() {
	cp "$("$ROOT/tests/peers/build-module" ruler 6.12)" .
	eval "prepared() { . ${ROOT@Q}/tests/peers/tracers.sh; insmod ruler.ko; $(declare -f "$1"); $1; }"
	in_guest prepared --kernel 6.12 --icount --timeout 60m "${@:2}"
}

# title TEXT
# shellcheck disable=SC2016 # Markdown
title() {
	printf '# %s\n\nMade by `make results/%s.md`.' "$1" "${0##*/}"
}

# figure FILE RUN NAME: from what "bench" printed. NAME "cost" is its cost per op.
figure() {
	awk -v run="$2" -v name="$3" '
		/^[^ ]/ { split($0, halves, ": "); sub(/^[^ ]+ ?/, "", halves[1]); mine = halves[1] == run }
		mine && /^[^ ]/ && name == "cost" { split(halves[2], words, " "); value = words[3] }
		mine && $1 == name { value = $2 }
		END { if (value == "") { print "no " name " for " run " in " FILENAME >"/dev/stderr"; printf "missing"; exit 1 }
			printf "%.0f", value }' "$1"
}

# net_median RECORDING KEY: KEY is engine,op,tree,path.
net_median() {
	maplescope export --format csv "$1" |
		awk -F, -v key="$2," 'index($0, key) == 1 && $10 != "" { net = $10 - $8 } END { printf "%s", net == "" ? "-" : net }'
}

# footprint UNIT: two cells, of peak memory and of BPF maps, from a status and its fdinfo.
footprint() {
	awk -v unit="$1" '/VmHWM/ { peak = 1024 * $2 } /memlock/ { bytes = $2 } /^map_id/ && !seen[$2]++ { maps += bytes }
		END { printf "%.1f | %.1f", peak / unit, maps / unit }'
}

# step NAME COMMAND...: its output goes to NAME.out, and "ELAPSED USER SYSTEM" to NAME.time.
step() {
	local TIMEFORMAT='%R %U %S'

	{ time "${@:2}" >"$1.out" 2>&3 </dev/null; } 3>&2 2>"$1.time"
}

# seconds FILE...: two cells, of elapsed time and of CPU time.
seconds() {
	awk '{ elapsed += $1; cpu += $2 + $3 } END { printf "%.1f | %.1f", elapsed, cpu }' "$@"
}

# ratio A B [DECIMALS]
ratio() {
	awk -v a="$1" -v b="$2" -v decimals="${3:-2}" 'BEGIN { printf "%." decimals "f", a / b }'
}

# whole NUMBER: rounded, with its thousands separated.
whole() {
	printf '%.0f' "$1" | sed -E ':more; s/([0-9])([0-9]{3})\b/\1,\2/; t more'
}

# change FROM TO
change() {
	awk -v from="$1" -v to="$2" 'BEGIN { printf "%+.1f%%", 100 * (to - from) / from }'
}

# row CELL...
row() {
	printf '| %s ' "$@"
	echo '|'
}

# heading CELL...
heading() {
	echo
	row "$@"
	printf '|---%.0s' "$@"
	echo '|'
}

machine_text() {
	echo "$(nproc) x $(sed -n '/^model name/ { s/.*: //p; q }' /proc/cpuinfo), with $(cc --version | sed -n '1s/ (.*)//p')"
}
