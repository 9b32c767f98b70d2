# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the scripts of results/ that replay captures. It takes the place of results.sh.

. "${BASH_SOURCE[0]%/*}/results.sh"
. "$ROOT/scripts/lib/modules.sh"

# capture NAME COMMAND...: makes the file NAME, on this machine's kernel.
capture() {
	maplescope record --capture "$1" -- "${@:2}" >/dev/null </dev/null
	! grep -q '^lost\|^end full' "$1" || die "the capture of $1 is not whole" "run this on an idle machine"
}

# write_capture NAME: from the events on standard input.
write_capture() {
	{ echo "maplescope capture 1" && cat && echo end; } >"$1"
}

# shellcheck disable=SC2034 # for the scripts
PROGRAMS=(gcc python node java)
# shellcheck disable=SC2034 # for the page
PROGRAMS_TEXT="gcc compiles \`user/base\` with -O2; Python byte-compiles four of its own packages in two
processes; node builds and parses JSON; and a JVM compiles and runs a program of 200 threads."

capture_programs() {
	local library

	capture gcc gcc -O2 -D_GNU_SOURCE -I"$ROOT/user" -c "$ROOT"/user/base/*.c
	library=$(/usr/bin/python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
	PYTHONPYCACHEPREFIX=$PWD/pyc capture python /usr/bin/python3 -m compileall -fqj2 "$library"/{asyncio,email,unittest,xml}
	capture node node -e 'for (let round = 0; round < 20; round++)
		JSON.parse(JSON.stringify(Array.from({ length: 100000 }, (_, id) => ({ id, name: "n" + id }))))'
	cat >Threads.java <<'END'
import java.util.concurrent.*;

class Threads {
	public static void main(String[] arguments) {
		ExecutorService pool = Executors.newFixedThreadPool(200);
		for (int task = 0; task < 2000; task++)
			pool.submit(() -> "x".repeat(200000).hashCode());
		pool.shutdown();
	}
}
END
	capture java java Threads.java
}

# edit_source FOLDER VERSION FUNCTION SED-COMMAND: a copy of that source, with the function
# edited. A folder that exists is edited further.
edit_source() {
	local file=$1/lib/maple_tree.c before

	if [[ ! -d $1 ]]; then
		source_get "$2"
		cp -r "$REPLY" "$1"
	fi
	before=$(digest <"$file")
	sed -i -E "/^[a-z].*[ *]$3\\(.*[^;]\$/,/^\\}/ $4" "$file"
	[[ $(digest <"$file") != "$before" ]] || die "$3() of Linux $2 has changed" "bring ${0##*/} up to date"
}

# add_to_each_store FOLDER VERSION CODE
add_to_each_store() {
	edit_source "$1" "$2" mas_wr_store_entry "s/switch \\(/${3//&/\\&} &/"
}

# cell CSV CAPTURE SOURCE KEY COLUMN: from "replay --format csv". SOURCE is the end of the new
# side's title, or empty for any. KEY is op,tree,path,metric. A path that no store took gives 0.
cell() {
	tr -d '\r' <"$1" | awk -F, -v capture="$2" -v source="$3" -v key="$4" -v name="$5" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		$column["capture"] == capture && $column["new_source"] ~ source "$" {
			found = 1
			if ($2 "," $3 "," $4 "," $5 == key)
				value = $column[name]
		}
		END {
			if (!found) { print "no replay of " capture " on " source >"/dev/stderr"; print "missing"; exit 1 }
			print value == "" ? 0 : value
		}'
}

# judged_change CSV CAPTURE SOURCE KEY: in brackets unless it is surely a change.
judged_change() {
	local text

	printf -v text '%+.1f%%' "$(cell "$@" change_pct)"
	case $(cell "$@" verdict) in
	higher | lower) echo "$text" ;;
	*) echo "($text)" ;;
	esac
}

# interval CSV CAPTURE SOURCE KEY
interval() {
	printf '%+.1f%% to %+.1f%%' "$(cell "$@" low_pct)" "$(cell "$@" high_pct)"
}

percent() {
	printf '%.1f%%' "$1"
}
