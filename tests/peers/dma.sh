# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Other people's DMA workloads, for a guest from "maplescope vm --iommu".

# fio_verify MIB: two jobs on each disk write that much, read it back and check it.
# It needs --keep-writes. Requests of over 128 KiB bypass the IOVA cache on virtio-blk.
fio_verify() {
	local disk

	for disk in vda nvme0n1; do
		fio --filename /dev/$disk --direct 1 --ioengine libaio --iodepth 32 \
			--rw randwrite --bsrange 4k-1m --size "$1m" \
			--verify crc32c --verify_fatal 1 --verify_state_save 0 --group_reporting \
			--output-format json --output "verify-$disk.json" \
			--name low --name high --offset 1g
	done
}

# fio_read_cost DISK READS: of so many random 4 KiB reads, and of fio's start. It needs
# tests/tools/busy_time.c in the current folder.
fio_read_cost() {
	./busy_time fio --name reads --filename "/dev/$1" --direct 1 --ioengine psync --rw randread --bs 4k \
		--norandommap --number_ios "$2" --output /dev/null
}

# Hands the NVMe controller, and so its IOMMU domain, to dma_map_benchmark's driver.
bind_dma_benchmark() {
	local device

	device=$(realpath /sys/class/nvme/nvme0/device)
	mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
	echo dma_map_benchmark >"$device/driver_override"
	echo "${device##*/}" >"$device/driver/unbind"
	echo "${device##*/}" >/sys/bus/pci/drivers/dma_map_benchmark/bind
}
