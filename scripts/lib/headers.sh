# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Finds or fetches what it takes to build modules for a kernel.

# fetch_toolchain VERSION TARGET: Debian's gcc for that GNU triplet, and pahole, to run on
# the libc that they were built for, whatever this machine has. Call it through for_host.
fetch_toolchain() {
	local suite=trixie packages=(libc6 libgmp10 libisl23 libmpc3 libmpfr6 libzstd1 zlib1g
		liblzma5 libbz2-1.0 libbpf1 pahole)

	if (($1 < 14)); then
		suite=bookworm
		packages+=(libelf1 libdw1)
	else
		packages+=(libelf1t64 libdw1t64)
	fi
	if (($1 < 14)) && [[ $2 == "$GNU_TRIPLET" ]]; then
		packages+=({gcc,cpp}-"$1")
	else
		packages+=({gcc,cpp}-"$1-${2//_/-}")
	fi
	debian_open
	debian_download "${packages[@]/%//$suite}"
	debian_unpack
	mkdir tools
	ln -s "../usr/bin/$2-gcc-$1" ../usr/bin/pahole tools
	# A cross compiler looks for its assembler there.
	[[ $2 == "$GNU_TRIPLET" ]] || ln -s "/usr/$2" usr
	use_libc "${PWD%.part}" usr/bin usr/lib*/gcc*
}

# use_libc TOOLCHAIN FOLDER...: points the programs in the folders at its libc.
use_libc() {
	local libraries=$1/usr/lib/$GNU_TRIPLET:$1/lib/$GNU_TRIPLET loader program

	loader=$(find "$1" "$1.part" -name "$DYNAMIC_LOADER" -type f -printf "$1/%P" -quit 2>/dev/null) || true
	shift
	while read -r program; do
		! patchelf --print-interpreter "$program" >/dev/null 2>&1 || {
			patchelf --force-rpath --set-rpath "$libraries" "$program"
			patchelf --set-interpreter "$loader" "$program"
		}
	done < <(find "$@" -type f -perm -u+x)
}

# fetch_kbuild PACKAGE: its programs run here, whatever the kernel is for. Call it through for_host.
fetch_kbuild() {
	debian_open
	debian_download "$1"
}

fetch_headers() {
	local release=$1 gcc needed

	debian_open
	grep -qFx "linux-headers-$release" < <(debian_names linux-headers-) ||
		die "Debian has no headers for $release, so no module can be built for it" \
			"choose 6.12 or latest, or give a kernel build folder"
	needed=$(debian_depends "linux-headers-$release")
	# shellcheck disable=SC2046 # package names
	debian_download "linux-headers-$release" $(grep ^linux-headers- <<<"$needed")
	for_host fetch_kbuild "$(grep -m 1 -oE '^linux-kbuild-[^:]+' <<<"$needed")"
	debian_unpack
	ln -s "usr/src/linux-headers-$release" objects
	ln -s usr/src/linux-headers-*-common* common
	gcc=$(sed -nE 's/^CC = .*gcc-([0-9]+)$/\1/p' objects/.kernelvariables)
	! command -v "$GNU_TRIPLET-gcc-$gcc" >/dev/null || return 0
	need patchelf patchelf
	cached "toolchains/gcc-$gcc$ENTRY_SUFFIX" for_host fetch_toolchain "$gcc" "$GNU_TRIPLET"
	for_host use_libc "$REPLY" usr/lib/linux-kbuild-*
	ln -s "$REPLY/tools" tools
}

# A rebuild may change structures and BTF, yet leave .config and Module.symvers alone.
build_stamp() {
	stat -Lc '%n %s %z' "$1/vmlinux" "$1/$BUILT_IMAGE" 2>/dev/null || true
}

# headers_get KERNEL: sets RELEASE, KERNEL_ID, and KBUILD to the start of a make
# command. KERNEL is a folder from kernel_get, or "running". Also sets OWN_BUILD
# to the build folder, unless that was fetched, and so comes with its compiler.
# shellcheck disable=SC2034 # for the caller
headers_get() {
	local build=$1/build stamp=''

	need make make
	! is_foreign || need "${CROSS_COMPILE}gcc" "gcc-$GNU_TRIPLET"
	if [[ $1 == running ]]; then
		RELEASE=$(uname -r)
	else
		RELEASE=$(<"$1/release")
	fi
	is_at_least 6.12 "$RELEASE" ||
		die "the module needs Linux 6.12 or later, not $RELEASE" "choose a newer kernel"
	[[ $1 != running && -d $build ]] || build=/lib/modules/$RELEASE/build
	KBUILD=(env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u KBUILD_OUTPUT -u ARCH -u CROSS_COMPILE)
	OWN_BUILD=''
	if [[ -d $build ]]; then
		OWN_BUILD=$build
		KBUILD+=(make -C "$build" "${CROSS_MAKE[@]}")
		stamp=$(build_stamp "$(realpath "$build")")
	else
		cached "headers/$RELEASE" fetch_headers "$RELEASE"
		build=$REPLY/objects
		KBUILD+=("PATH=$REPLY/tools:$PATH" make -C "$REPLY/common" "O=$build")
	fi
	[[ -f $build/Module.symvers ]] ||
		die "$build has no Module.symvers" "run 'make modules' there, or install the kernel's headers"
	KERNEL_ID=$RELEASE-$(printf %s "$stamp" | cat "$build"/{.config,Module.symvers} - | digest)
}
