# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What a guest of another architecture runs in place of this machine's programs:
# Debian's packages, unpacked, and a maplescope that is cross-built from our sources.

# A shell with the usual tools, for which busybox fills the gaps; maplescope's libraries;
# and those of cross-compiled C and C++ programs.
ROOT_PACKAGES=(bash dash busybox-static coreutils findutils grep sed ncurses-base
	libbpf1 libdw1t64 libjansson4 libncursesw6 libstdc++6)
# The newest supported release, whose C library is no older than the cross compiler's.
ROOT_SUITE=trixie

# fetch_root PACKAGE...: no package's scripts are run.
fetch_root() {
	local packages

	debian_open
	packages=$(debian_with_dependencies "$ROOT_SUITE" "$@")
	# shellcheck disable=SC2086 # package names
	debian_download $packages
	debian_unpack
	rm -rf usr/share/{doc,info,locale,man}
	[[ ! -e usr/bin/gcc ]] || ln -s gcc usr/bin/cc
	mkdir -p etc
	echo root:x:0:0::/root:/bin/bash >etc/passwd
	echo root:x:0: >etc/group
	printf '%s\n' "$*" >packages
}

# foreign_root_get PACKAGES: sets REPLY to a root that has those too, a list with commas.
foreign_root_get() {
	local packages name

	mapfile -t packages < <({ printf '%s\n' "${ROOT_PACKAGES[@]}" && tr -s ', \t' '\n' <<<"$1"; } | grep . | LC_ALL=C sort -u)
	for name in "${packages[@]}"; do
		[[ $name =~ ^[a-z0-9][a-z0-9+.-]+$ ]] || die "'$name' is not the name of a package" "give --packages names such as fio,stress-ng"
	done
	cached "roots/$DEBIAN_ARCH-$(digest <<<"$ROOT_SUITE ${packages[*]}")" fetch_root "${packages[@]}"
}

# foreign_program_copy FILE: brings the program up to date first.
foreign_program_copy() {
	local folder

	need_plain_cache_path
	need "${CROSS_COMPILE}gcc" "gcc-$GNU_TRIPLET"
	need make make
	# An upgrade may install sources that are dated before the objects, but it does change this time.
	cached "programs/$DEBIAN_ARCH-$(stat -c '%n %z' "$ROOT/Makefile" | digest)" true
	folder=$REPLY
	(
		flock 9
		[[ -f $folder/maplescope ]] || note "building maplescope for $ARCH_NAME, which takes a minute or two, once"
		env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u CC -u CFLAGS -u CPPFLAGS -u LDFLAGS MAPLESCOPE_CACHE="$CACHE" \
			make -s -j"$(nproc)" -C "$ROOT" ARCH="$ARCH_NAME" B="$folder" CFLAGS=-O2 "$folder/maplescope" >&2 </dev/null ||
			die "cannot build maplescope for $ARCH_NAME" "mend what is reported above"
		cp "$folder/maplescope" "$1"
	) 9<"$folder.lock"
}
