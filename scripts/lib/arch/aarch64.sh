# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# All that the scripts know about arm64. x86_64.sh explains the names.

ARCH_NAME=arm64
DEBIAN_ARCH=arm64
KBUILD_ARCH=arm64
GNU_TRIPLET=aarch64-linux-gnu
DYNAMIC_LOADER=ld-linux-aarch64.so.1
BUILT_IMAGE=arch/arm64/boot/Image
ENTRY_SUFFIX=-arm64
FLAVOURS='-rt|-cloud|-16k'
SETGROUPS_BYTE='\x9f'

QEMU_PROGRAM=qemu-system-aarch64
QEMU_PACKAGE=qemu-system-arm
QEMU_MACHINE=virt,gic-version=max
CONSOLE=ttyAMA0
# The machine has one port of its own. The first on the card is unused, so that the
# others have the same names as on x86-64.
SERIAL_DEVICES=(-serial chardev:console -device "pci-serial-4x,chardev2=stdout,chardev3=stderr,chardev4=verdict")
# The standard cipher for signed pointers, and long vectors, are very slow to emulate.
EMULATED_CPU=max,pauth-impdef=on,sve=off
EMULATED_CPU_BOOT=()
# The counter would otherwise step by 16 instructions.
ICOUNT_CPU_OPTIONS=,cntfrq=1000000000
ICOUNT_BOOT=(nokaslr)
COUNTER_KHZ_BOOT=''
IOMMU_QEMU=(-machine iommu=smmuv3)
IOMMU_BOOT=(iommu.passthrough=0)
IMAGE_UNPACKS_ITSELF=''

# The kernel makes /dev/kvm only where it works.
cpu_can_virtualize() {
	true
}

# image_payload IMAGE: prints the Image that it is, or that it holds: by gzip, or as
# EFI's "zboot" does, whose header gives the place, the size and the method.
image_payload() {
	local offset length unpack

	if [[ $(image_text "$1" 4 4) != zimg ]]; then
		gzip -dcf <"$1"
		return
	fi
	read -r offset length < <(od -An -tu4 -j8 -N8 "$1") || return
	case $(image_text "$1" 24 4) in
	gzip) unpack=gzip ;;
	zstd) unpack=zstd ;;
	*) return 1 ;;
	esac
	dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip="$offset" count="$length" status=none | "$unpack" -dc
}

image_unpack() {
	image_payload "$1" >"$2"
}

# image_release IMAGE: from the last banner. An earlier one lacks the build's number.
image_release() {
	[[ $(image_text <(image_payload "$1" 2>/dev/null) 56 4) == ARMd ]] ||
		die "$1 is not an arm64 kernel image" "give an arm64 Image, .deb or build folder, or a series such as 7.1"
	image_payload "$1" | LC_ALL=C grep -aoE 'Linux version [0-9][[:alnum:]._+~-]* \(' | tail -n 1 | cut -d' ' -f3
}
