# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# All that the scripts know about x86-64.

DEBIAN_ARCH=amd64
GNU_TRIPLET=x86_64-linux-gnu
DYNAMIC_LOADER=ld-linux-x86-64.so.2
BUILT_IMAGE=arch/x86/boot/bzImage
# The number of the system call setgroups()
SETGROUPS_BYTE='\x74'

QEMU_PROGRAM=qemu-system-x86_64
QEMU_PACKAGE=qemu-system-x86
QEMU_MACHINE=q35
SERIAL_PORT=ttyS
# QEMU takes each step of "rep movsb" for an instruction, so the kernel is not
# told (by erms and fsrm) that this is the fast way to copy.
EMULATED_CPU=max,la57=off,erms=off,fsrm=off
EMULATED_CPU_BOOT=(tsc=reliable no_timer_check)
IOMMU_DEVICE=intel-iommu,intremap=off
IOMMU_BOOT=intel_iommu=on

cpu_can_virtualize() {
	grep -qwE 'vmx|svm' /proc/cpuinfo
}

# image_release IMAGE: the x86 boot protocol points to a version string.
image_release() {
	local offset

	[[ $(dd if="$1" bs=1 skip=514 count=4 status=none | tr -d '\0') == HdrS ]] ||
		die "$1 is not an x86 kernel image" "give a bzImage, a .deb, a build folder or a series such as 7.1"
	offset=$(od -An -tu2 -j526 -N2 "$1")
	dd if="$1" bs=1 skip=$((offset + 512)) count=64 status=none |
		tr '\0' ' ' | cut -d' ' -f1 | tr -cd '[:alnum:]._+~\n-'
}
