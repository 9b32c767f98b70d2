# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For scripts/results/iova: a kernel built with each allocator, under emulated disks.
# Each kernel and mode has a folder, ALLOCATOR-MODE.

MODES=(strict lazy)
VERIFIED_MIB=256
READS=20000

verify_data() {
	maplescope record --op alloc_iova -o verify.json -- bash -ec ". ./dma.sh; fio_verify $1" >/dev/null
	if dmesg | grep 'DMAR.*fault' >&2; then
		return 1
	fi
}

time_devices() {
	local disk

	# shellcheck source=tests/peers/dma.sh
	. ./dma.sh
	for disk in vda nvme0n1; do
		# This warms the page cache and the IOVA cache.
		fio_read_cost $disk 1000 >/dev/null
		for _ in {1..5}; do
			fio_read_cost $disk 1 >>"start-$disk"
			fio_read_cost $disk "$1" >>"reads-$disk"
		done
	done
	maplescope record --op alloc_iova -o stall.json -- sh -c 'maplescope bench iova-stall >stall' >/dev/null
	bind_dma_benchmark
	./dma_map_benchmark -s 1 -b 48 -g 1 >map-1
	./dma_map_benchmark -s 1 -b 48 -g 64 >map-64
}

free_in_interrupts() {
	maplescope bench iova-remote --engine kernel --allocator "$1" --cache off --from interrupt >"$1-remote"
}

measure_under_devices() {
	local allocator kernel mode

	"$ROOT/tests/peers/build-dma-benchmark"
	eval "verify() { $(declare -f verify_data); verify_data $VERIFIED_MIB; }"
	eval "time_all() { $(declare -f time_devices); time_devices $READS; }"
	for allocator in "${ALLOCATORS[@]}"; do
		kernel=$(maplescope build --source latest --config "$ROOT/kernel/dma-benchmark.config" \
			--iova "$allocator" --name "iova-$allocator")
		eval "free_remotely() { $(declare -f free_in_interrupts); free_in_interrupts $allocator; }"
		in_guest free_remotely --kernel "$kernel" --engines kernel --icount
		for mode in "${MODES[@]}"; do
			mkdir "$allocator-$mode"
			cp dma_map_benchmark "$ROOT"/{tests/peers/dma.sh,build/tests/tools/busy_time} "$allocator-$mode"
			(
				cd "$allocator-$mode" || exit
				in_guest verify --kernel "$kernel" --iommu "$mode" --keep-writes
				in_guest time_all --kernel "$kernel" --iommu "$mode" --icount --timeout 60m
			)
		done
	done
}

# verified ALLOCATOR MODE: the MiB that fio read back.
verified() {
	awk '/"read" :/ { getline; gsub(/,/, ""); bytes += $3 } END { print bytes / 2^20 }' "$1-$2"/verify-{vda,nvme0n1}.json
}

# in_interrupts ALLOCATOR NAME
in_interrupts() { figure "$1-remote" "kernel $1" "$2"; }

# alloc_iova ALLOCATOR MODE RECORDING COLUMN: of the export's row of successful calls.
alloc_iova() {
	maplescope export --format csv "$1-$2/$3.json" | awk -F, -v key="kernel,alloc_iova,$1,ok," -v name="$4" '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
		index($0, key) == 1 { value = $column[name] - (name == "count" ? 0 : $column["probe_ns"]); found = 1 }
		END { print found ? value : "missing" }'
}

# read_costs ALLOCATOR MODE DISK: of one read in each run, in rising order.
read_costs() {
	sort -n "$1-$2/reads-$3" |
		awk -v start="$(sort -n "$1-$2/start-$3" | sed -n 1p)" -v reads=$READS '{ printf "%.0f\n", ($1 - start) / reads }'
}

read_cost() { read_costs "$@" | sed -n 1p; }
highest_read_cost() { read_costs "$@" | tail -n 1; }
read_cost_change() { change "$(read_cost rbtree "${@:2}")" "$(read_cost "$@")"; }

# stall ALLOCATOR MODE NAME
stall() { figure "$1-$2/stall" '' "$3"; }

# map_and_unmap ALLOCATOR MODE PAGES: it prints microseconds, to one decimal.
map_and_unmap() {
	awk -F '[: ]' '/^average/ { printf "%s%.0f", separator, 1000 * $4; separator = " + " }' "$1-$2/map-$3"
}

print_device_sections() {
	local mode disk pages

	cat <<END

## Under devices

Three kernels from \`maplescope build --source latest --iova ALLOCATOR\`, which differ in nothing else; the first is
$(<rbtree-strict/release). QEMU emulates an Intel IOMMU, a virtio-blk disk (\`vda\`) and an NVMe one.

### fio, with its data verified

On two CPUs, two jobs on each disk write random requests of 4 KiB to 1 MiB, 32 at a time, and check them by CRC. A wrong
byte or an IOMMU fault would have stopped this script.
END
	heading mode "MiB verified: rbtree" maple augmented "calls of \`alloc_iova\`: rbtree" maple augmented
	for mode in "${MODES[@]}"; do
		row "$mode" "$(each verified "$mode")" "$(each alloc_iova "$mode" verify count)"
	done
	cat <<END

### fio, 4 KiB reads

All the guest's instructions but those spent waiting, for each of $(whole $READS) reads, one at a time: the lowest and the highest of
five runs. The host decides whether a read completes before fio sleeps, so on a busy one runs differ by more than the allocators do.
The per-CPU cache serves nearly all of these. Published: no change.
END
	heading mode disk "lowest: rbtree" maple augmented {maple,augmented}" against rbtree" "highest: rbtree" maple augmented
	for mode in "${MODES[@]}"; do
		for disk in vda nvme0n1; do
			row "$mode" $disk "$(each read_cost "$mode" $disk)" "$(read_cost_change maple "$mode" $disk)" \
				"$(read_cost_change augmented "$mode" $disk)" "$(each highest_read_cost "$mode" $disk)"
		done
	done
	cat <<END

### The stall

\`bench iova-stall\`, under \`record\`. Of its 300 reads, up to 100 are arranged to search past some 57,000 ranges. The slowest
call is of the whole run, less its probe's cost. Ours are slowest when the slab of entries grows, and the page allocator refills its per-CPU list.
END
	heading mode "arranged: rbtree" maple augmented "mean read: rbtree" maple augmented "slowest \`alloc_iova\`: rbtree" maple augmented
	for mode in "${MODES[@]}"; do
		row "$mode" "$(each stall "$mode" stalls_arranged)" "$(each stall "$mode" cost)" "$(each alloc_iova "$mode" stall max_ns)"
	done
	cat <<END

### Frees in interrupts

A device's handler frees this way whatever is too large for the cache. \`bench iova-remote --cache off --from interrupt\` takes 64 ranges, and
has an interrupt free them, through each kernel's own calls. There the maple allocator makes a large slab sheaf for each store that
takes nodes, which the module's figures above do not show.
END
	heading mean "${ALLOCATORS[@]}" {maple,augmented}" / rbtree"
	row alloc "$(with_ratios in_interrupts alloc_mean_ns)"
	row free "$(with_ratios in_interrupts free_mean_ns)"
	cat <<END

### dma_map_benchmark

The kernel's own, on the NVMe controller's domain, with one thread: the mean map + the mean unmap, in its steps of 100. One page goes through
the cache, and 64 pages do not. Published, for 64 pages in strict mode, rbtree / maple: 0.2 us / 0.4-0.5 us with one
thread, 0.8-2.0 us / 1.4-3.4 us with 16, and 5,532-7,431 us / 2,480-2,954 us with 1,024. Figures for many threads need as many
real CPUs: on one, a thread's time includes the others' turns.
END
	heading mode pages "${ALLOCATORS[@]}"
	for mode in "${MODES[@]}"; do
		for pages in 1 64; do
			row "$mode" $pages "$(each map_and_unmap "$mode" $pages)"
		done
	done
}
