# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For a guest: runs the same job under each tracer, and drives ruler.ko.

BASELINE=${BASH_SOURCE[0]%/*}/../../build/tests/peers/baseline
RULER=/sys/module/ruler/parameters
PATH=$PATH:/usr/sbin

# bpftrace_script ENTRY RETURN: the usual latency histogram, and $1 for the mean.
# shellcheck disable=SC2016 # bpftrace's variables
bpftrace_script() {
	printf '%s { @start[tid] = nsecs; }
		%s /@start[tid]/ { @ns = %s(nsecs - @start[tid]); delete(@start[tid]); }' \
		"$1" "$2" "${AGGREGATE:-hist}"
}

under_funclatency() {
	local line out pid

	exec {out}< <(exec env --default-signal=INT stdbuf -oL funclatency "$1")
	pid=$!
	while read -r -u $out line && [[ $line != Tracing* ]]; do :; done
	TRACER_PID=$pid bash job
	kill -INT $pid
	cat <&$out
	exec {out}<&-
}

# under TRACER [ENGINE:]FUNCTION SCRIPT
#
# Runs SCRIPT while TRACER times FUNCTION. It leaves SCRIPT's output in "output",
# the tracer's in "reading", and in "footprint" the tracer's CPU ticks until SCRIPT
# started and its peak KiB. A source's name stands for maplescope.
under() {
	local function=${2/:/__} engine=kernel module=''

	[[ $2 != *:* ]] || engine=${2%:*} module=maplescope_$engine:
	cat >job <<-END
		set -e
		ticks=\$(awk '{ print \$14 + \$15 }' /proc/\${TRACER_PID:-\$PPID}/stat)
		{ $3; } >output
		echo \$ticks \$(awk '/VmHWM/ { print \$2 }' /proc/\${TRACER_PID:-\$PPID}/status) >footprint
	END
	rm -f output footprint
	case $1 in
	none) bash job ;;
	floor) "$BASELINE" "$function" bash job ;;
	fentry | kprobe) maplescope record --engine "$engine" --probe "$1" --timing tracepoint --sampling off -o r.json -- bash job ;;
	module | breakpoint) maplescope record --engine kernel --timing "$1" -o r.json -- bash job ;;
	funclatency) under_funclatency "$function" ;;
	bpftrace-kprobe) bpftrace -e "$(bpftrace_script "kprobe:$function" "kretprobe:$function")" -c '/bin/bash job' ;;
	bpftrace-kfunc) bpftrace -e "$(bpftrace_script "kfunc:$module$function" "kretfunc:$module$function")" -c '/bin/bash job' ;;
	esac >reading
	[[ -s footprint ]]
}

# true_length KIND SIZE CALLS: prepares ruler.ko, and prints a call's instructions.
true_length() {
	echo "$1 $2" >$RULER/prepare
	echo "$3" >$RULER/run
	# The clock is around a store's caller, whose own part shows in a short one.
	if [[ $1 != *_iova ]] && (($(<$RULER/ns) < 500000)); then
		awk '$3 == "mas_wr_store_entry" { print $1; exit }' /proc/kallsyms >$RULER/step
		cat $RULER/steps
	else
		cat $RULER/ns
	fi
}
