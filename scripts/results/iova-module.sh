# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For scripts/results/iova: the allocators in one engine of the module, in one boot.

run_module_workloads() {
	local live seed

	run() { maplescope bench "iova-$2" --allocator all --engine "v$(uname -r | cut -d. -f1,2 | tr . _)" "${@:3}" >"$1"; }
	run memory memory --domains 12 --live 1048576
	for live in {1..16} 64 1024 65536; do
		run "map$live" map --cache off --live $((live - 1))
		((live == 1 || live > 16)) || run "depth$live" depth --live "$live" --ops 10000
	done
	for live in 64 1024 8192 65536 524288 1048576; do
		run "depth$live" depth --live "$live" --ops 1000
	done
	for live in 16 1024 65536 1048576; do
		run "lock-depth$live" depth --live "$live" --ops 300 --lock-time
	done
	for seed in 1 2 3 4 5; do
		run "age$seed" age --seed "$seed"
	done
	run cached map --pages 1
	run worst worst --live 65536
	run lock-worst worst --live 65536 --lock-time
	run misfit misfit --live 65536
	run lock-misfit misfit --live 65536 --lock-time
	run exhaust exhaust
	run lock-exhaust exhaust --lock-time
}

measure_in_module() {
	in_guest run_module_workloads --kernel latest --module --icount --memory 3G --timeout 60m
	MODULE_RELEASE=$(<release)
	ENGINE=v$(cut -d. -f1,2 release | tr . _)
}

# measured ALLOCATOR FILE NAME
measured() { figure "$2" "$ENGINE $1" "$3"; }

# alloc_and_free ALLOCATOR FILE: inside the calls, without the loop that makes them.
alloc_and_free() { echo $(($(measured "$1" "$2" alloc_mean_ns) + $(measured "$1" "$2" free_mean_ns))); }

bytes_per_range() { ratio "$(measured "$1" memory slab_bytes)" $((12 * 1048576)) 1; }

# filled ALLOCATOR SEED: of the 2^20 pages in 4 GiB.
filled() { echo "$(ratio "$(measured "$1" "age$2" pages_filled)" 10485.76 1)%"; }

# worst_ratio ALLOCATOR FILE...
worst_ratio() {
	local file

	printf '%.2fx' "$(for file in "${@:2}"; do
		over_rbtree "$1" alloc_and_free "$file" && echo
	done | sort -g | tail -n 1)"
}

times_faster() { echo "$(whole "$(ratio "$(alloc_and_free rbtree "$2")" "$(alloc_and_free "$1" "$2")" 0)")x"; }

longest_hold_of_all() {
	local file

	for file in lock-*; do
		measured "$1" "$file" lock_hold_max_ns && echo
	done | sort -n | tail -n 1
}

print_summary() {
	heading "" "${ALLOCATORS[@]}"
	row "cost against the rbtree's with 1 to 16 live ranges, at worst" "$(each worst_ratio map{1..16} depth{2..16})"
	row "times faster than the rbtree with 1,048,576 live ranges" "$(each times_faster depth1048576)"
	row "longest hold of the lock, in the worst cases below" "$(each longest_hold_of_all)"
	row "bytes for each range" "$(each bytes_per_range)"
}

print_small_trees() {
	local live replaced

	cat <<END

## Few ranges

From here to "Memory and ageing", all three are in engine $ENGINE on $MODULE_RELEASE, in one boot, with no
probes. A cost is the mean of an alloc and a free together. \`bench iova-map --cache off\` takes a range below some
standing ones and frees it, which is the rbtree's best case at any depth. \`bench iova-depth\` frees a live range at
random and takes one. Published for one live range: the maple tree costs about 2x.
END
	heading live "map: rbtree" maple augmented {maple,augmented}" / rbtree" "depth: rbtree" maple augmented {maple,augmented}" / rbtree"
	for live in {1..16} 64 1024 65536; do
		replaced="- | - | - | - | -"
		((live == 1 || live > 16)) || replaced=$(with_ratios alloc_and_free "depth$live")
		row "$live" "$(with_ratios alloc_and_free "map$live")" "$replaced"
	done
	cat <<END

The maple allocator keeps up to 8 ranges in an array, and its newest range outside the tree. Once it must store,
one store alone costs more than the rbtree's whole operation.

Through the per-CPU cache (\`bench iova-map --pages 1\`) the three cost $(each alloc_and_free cached | sed 's/ |/,/; s/ |/ and/').
END
}

print_depth() {
	local live
	local -A published=([16]="1.39 us / 1.13 us" [1024]="94.5 us / 19.1 us" [8192]="206 us / 31.1 us"
		[65536]="1.95 ms / 34.8 us" [524288]="17.6 ms / 42.0 us" [1048576]="66.9 ms / 47.7 us")

	cat <<END

## Many ranges

\`bench iova-depth\` again. The published times are for 16 threads.

![Instructions for an alloc and a free, against live ranges](iova-depth.svg)
END
	heading live "${ALLOCATORS[@]}" "rbtree / "{maple,augmented} "published, rbtree / maple"
	for live in 16 64 1024 8192 65536 524288 1048576; do
		row "$live" "$(each alloc_and_free "depth$live")" \
			"$(ratio "$(alloc_and_free rbtree "depth$live")" "$(alloc_and_free maple "depth$live")" 1)x" \
			"$(ratio "$(alloc_and_free rbtree "depth$live")" "$(alloc_and_free augmented "depth$live")" 1)x" \
			"${published[$live]:--}"
		echo "$live $(each alloc_and_free "depth$live" | tr -d '|,')" >>points
	done
	plot iova-depth.svg "An alloc and a free, with random replacement" "live ranges" "mean instructions" <<END
set logscale xy; set format y '%.0s%c'; set format x '%.0s%c'
plot 'points' using 1:2 with linespoints title 'rbtree', '' using 1:3 with linespoints title 'maple', \
	'' using 1:4 with linespoints title 'augmented'
END
}

print_worst_cases() {
	local name live

	cat <<END

## The worst cases

With 65,536 ranges in \`iova-worst\`, and as many holes in \`iova-misfit\`.
END
	heading "cost of an operation" "${ALLOCATORS[@]}" {maple,augmented}" / rbtree"
	for name in worst misfit exhaust; do
		row "\`iova-$name\`" "$(with_ratios measured $name cost)"
	done
	cat <<END

In \`iova-misfit\` the rbtree and the maple allocator look at every hole, and the augmented one only at its root. In
\`iova-exhaust\` all refuse the 32-bit request at once, and the rbtree's next search ends at once too.

Every thread queues for the domain's lock, so how long it is held governs what happens on many CPUs. These are over
all holds, of allocs and frees alike. Interrupts are off during a hold.
END
	heading "" "mean: rbtree" maple augmented "longest: rbtree" maple augmented
	hold_row() { row "$1" "$(each measured "$2" lock_hold_mean_ns)" "$(each measured "$2" lock_hold_max_ns)"; }
	for name in worst misfit exhaust; do
		hold_row "\`iova-$name\`" "lock-$name"
	done
	for live in 16 1024 65536 1048576; do
		hold_row "\`iova-depth\`, $live live" "lock-depth$live"
	done
}

print_memory() {
	local seed

	cat <<END

## Memory and ageing

The bytes in this page's first table are the slab pages that the machine gained for 12 domains of 1,048,576 ranges, filled in
order. Random frees leave maple leaves less full. Published: 72 bytes for the rbtree, and 48 for the maple tree.

\`bench iova-age\` makes 20,000 replacements of 1 to 512 pages in a half-full 4 GiB, and then fills it until the first failure.
END
	heading seed "filled: rbtree" maple augmented "mean alloc: rbtree" maple augmented
	for seed in 1 2 3 4 5; do
		row "$seed" "$(each filled "$seed")" "$(each measured "age$seed" alloc_mean_ns)"
	done
}

print_module_sections() {
	print_small_trees
	print_depth
	print_worst_cases
	print_memory
}
