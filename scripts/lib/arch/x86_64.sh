# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# All that the scripts know about x86-64.

# As the manual, Debian and kbuild call it
ARCH_NAME=x86-64
DEBIAN_ARCH=amd64
KBUILD_ARCH=x86
GNU_TRIPLET=x86_64-linux-gnu
DYNAMIC_LOADER=ld-linux-x86-64.so.2
BUILT_IMAGE=arch/x86/boot/bzImage
# Ends the names of its entries in the cache.
ENTRY_SUFFIX=''
# Of Debian's kernels, besides the usual one
FLAVOURS='-rt|-cloud'
# The number of the system call setgroups()
SETGROUPS_BYTE='\x74'

QEMU_PROGRAM=qemu-system-x86_64
QEMU_PACKAGE=qemu-system-x86
QEMU_MACHINE=q35
CONSOLE=ttyS0
# They lead from the console, and from ttyS1 to ttyS3, to the chardevs of scripts/vm.
SERIAL_DEVICES=(-serial chardev:console -serial chardev:stdout -serial chardev:stderr -serial chardev:verdict)
# QEMU takes each step of "rep movsb" for an instruction, so the kernel is not
# told (by erms and fsrm) that this is the fast way to copy.
EMULATED_CPU=max,la57=off,erms=off,fsrm=off
EMULATED_CPU_BOOT=(tsc=reliable no_timer_check)
# What --icount adds to those two
ICOUNT_CPU_OPTIONS=''
ICOUNT_BOOT=()
# The kernel parameter that gives the rate of the CPU's counter, if it would have to measure that
COUNTER_KHZ_BOOT=tsc_early_khz
IOMMU_QEMU=(-device "intel-iommu,intremap=off")
IOMMU_BOOT=(intel_iommu=on)
IMAGE_UNPACKS_ITSELF=yes

cpu_can_virtualize() {
	grep -qwE 'vmx|svm' /proc/cpuinfo
}

# image_release IMAGE: the x86 boot protocol points to a version string.
image_release() {
	local offset

	[[ $(image_text "$1" 514 4) == HdrS ]] ||
		die "$1 is not an x86 kernel image" \
			"give a bzImage, a .deb, a build folder or a series such as 7.1, or add --arch arm64 for a kernel of that"
	offset=$(od -An -tu2 -j526 -N2 "$1")
	dd if="$1" bs=1 skip=$((offset + 512)) count=64 status=none |
		tr '\0' ' ' | cut -d' ' -f1 | tr -cd '[:alnum:]._+~\n-'
}

# image_payload IMAGE: prints the vmlinux that it holds.
image_payload() {
	local sectors offset length unpack size_bytes=4

	read -r sectors < <(od -An -tu1 -j497 -N1 "$1") || return
	read -r offset length < <(od -An -tu4 -j584 -N8 "$1") || return
	offset=$((offset + 512 * (sectors + 1)))
	# The last four bytes are the unpacked size. Only gzip takes them as part of its stream.
	case $(od -An -tx1 -j"$offset" -N2 "$1") in
	' 28 b5') unpack=zstd ;;
	' fd 37') unpack=xz ;;
	' 1f 8b') unpack=gzip size_bytes=0 ;;
	*) return 1 ;;
	esac
	dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip="$offset" count=$((length - size_bytes)) status=none |
		"$unpack" -dc
}

# image_unpack IMAGE FILE: writes the vmlinux that it holds. It fails unless that
# has the entry point of CONFIG_PVH, by which QEMU can start it.
image_unpack() {
	image_payload "$1" >"$2" || return
	[[ $(readelf -n "$2") =~ Xen[^$'\n']*(0x00000012|PHYS32_ENTRY) ]]
}
