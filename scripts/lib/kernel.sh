# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Turns what the user calls a kernel into a folder of the cache, which holds
# vmlinuz, release, and where they can be had config, modules/ (numbered in the
# order to load them) and build (a link to the build folder).

. "$ROOT/scripts/lib/version.sh"

GUEST_DRIVERS=(virtio_pci virtiofs virtio_blk nvme)
# What "maplescope build --name" has made: links to build folders in the cache.
NAMED_KERNELS=$CACHE/names

# image_text IMAGE OFFSET LENGTH: without its NULs.
image_text() {
	dd if="$1" bs=1 skip="$2" count="$3" status=none | tr -d '\0'
}

# image_config IMAGE SCRATCH-FILE: prints the configuration that CONFIG_IKCONFIG=y
# has put in it, which lies gzipped between two marks.
image_config() {
	local start end

	image_payload "$1" >"$2" || return
	{ IFS=: read -r start _ && IFS=: read -r end _; } < <(LC_ALL=C grep -aboF -e IKCFG_ST -e IKCFG_ED "$2") || return
	start=$((start + 8))
	dd if="$2" bs=1M iflag=skip_bytes,count_bytes skip="$start" count=$((end - start)) status=none | gzip -dc
}

take_image() {
	image_release "$1" >release
	cp "$1" vmlinuz
}

# find_drivers FOLDER: the modules below it that a guest may need, each ended by NUL.
find_drivers() {
	[[ -d $1 ]] || return 0
	find "$1" -regextype posix-extended -type f -regex \
		'.*/(virtio[^/]*|fuse|nvme[^/]*|t10-pi|crc[^/]*|hkdf)\.ko(\.xz|\.zst|\.gz)?' -print0 | sort -z
}

# own_entry IMAGE FOLDER: names a kernel in the cache by all that is copied there.
own_entry() {
	echo "kernels/own-$({ echo "$2" && find_drivers "$2" | xargs -0 cat "$1"; } | digest)$ENTRY_SUFFIX"
}

# take_drivers FOLDER: from the modules below it, those that a guest needs.
take_drivers() {
	local release module name number=10 index

	release=$(<release)
	index=index/lib/modules/$release
	mkdir -p modules "$index"
	find_drivers "$1" | xargs -0r cp -t "$index"
	depmod -b index "$release" 2>/dev/null
	for module in $(modprobe -C /dev/null -d index -S "$release" -a --show-depends \
		"${GUEST_DRIVERS[@]}" 2>/dev/null | awk '$1 == "insmod" && !seen[$2]++ { sub(/.*\//, "", $2); print $2 }'); do
		name=modules/$((number++))-${module%.ko*}.ko
		case $module in
		*.xz) xz -dc ;;
		*.zst) zstd -dc ;;
		*.gz) gzip -dc ;;
		*) cat ;;
		esac <"$index/$module" >"$name"
	done
	rm -r index
}

take_packages() {
	local deb image config

	mkdir root
	for deb; do
		dpkg-deb -x "$deb" root 2>/dev/null ||
			die "cannot unpack $deb" "check that it is a whole Debian package, and that the disk is not full"
	done
	image=$(find root -type f -name 'vmlinuz*' -print -quit)
	[[ -n $image ]] ||
		die "$1 holds no kernel image" "give a linux-image or linux-binary package"
	take_image "$image"
	config=$(find root -type f \( -name 'config-*' -o -name config \) -print -quit)
	[[ -z $config ]] || cp "$config" config
	take_drivers root
	rm -r root
}

take_build() {
	take_image "$1/$BUILT_IMAGE"
	[[ ! -f $1/.config ]] || cp "$1/.config" config
	take_drivers "$1/"
	ln -s "$1" build
	note_build_id "$1/vmlinux"
}

# A configuration outside the image is linked, so that a wrong one can be mended or removed.
take_lone_image() {
	local file

	take_image "$1"
	image_config vmlinuz vmlinux >config 2>/dev/null || rm config
	rm -f vmlinux
	for file in {"${1%/*}",/boot}/"config-$(<release)"; do
		[[ -f config || ! -f $file || ! -r $file ]] || ln -s "$file" config
	done
	[[ ! -d /lib/modules/$(<release) ]] || take_drivers "/lib/modules/$(<release)/"
}

take_release() {
	local release=$1 name known wanted=()

	known=$(debian_names linux-)
	for name in binary binary-unsigned image; do
		((${#wanted[@]})) || ! grep -qFx "linux-$name-$release" <<<"$known" ||
			wanted+=("linux-$name-$release")
	done
	for name in modules base; do
		! grep -qFx "linux-$name-$release" <<<"$known" || wanted+=("linux-$name-$release")
	done
	debian_download "${wanted[@]}"
	take_packages ./*.deb
	rm ./*.deb
}

# The newest release of what parse_version read.
take_series() {
	local release

	debian_open
	release=$(debian_releases "$FLAVOUR" | awk -v start="$SERIES." 'index($0, start) == 1' | tail -n 1)
	[[ -n $release ]] || no_such_kernel "of series $SERIES$FLAVOUR"
	take_release "$release"
}

# debian_kernel_get: sets REPLY to the folder of what parse_version read.
debian_kernel_get() {
	local release

	if [[ $SERIES == latest ]]; then
		latest_series
		SERIES=$REPLY
	fi
	if [[ -z $POINT$EXACT_RELEASE ]]; then
		cached "kernels/$SERIES$FLAVOUR$ENTRY_SUFFIX" take_series
		return
	fi
	read -r _ release REPLY <<<"$(cached_kernels "$FLAVOUR" | last_that_fits)"
	if [[ -n $release ]]; then
		mark_used "$REPLY"
		return
	fi
	debian_open
	read -r _ release <<<"$(debian_kernels "$FLAVOUR" | last_that_fits)"
	[[ -n $release ]] || no_such_kernel "${EXACT_RELEASE:-$POINT$FLAVOUR}"
	cached "kernels/$release" take_release "$release"
}

# A kernel of the user's may be named like a version, though not like a bare series.
is_own_kernel() {
	[[ ! $1 =~ ^(latest|[0-9]+\.[0-9]+)$ ]] && [[ -f $1 || -f $1/$BUILT_IMAGE ]]
}

no_kernel_called() {
	local named=("$NAMED_KERNELS"/*) names

	[[ $ARCH_NAME == arm64 || ! $1 =~ ^[^/]*-(arm64|16k)$ ]] || die "$1 is a kernel for arm64" "add --arch arm64"
	printf -v names '%s, ' "${named[@]##*/}"
	die "there is no kernel '$1'" \
		"give ${named[0]:+$names}a version such as 7.1, 7.1.13, 7.3-rt or latest, a .deb, a ${BUILT_IMAGE##*/} or a build folder"
}

# kernel_get KERNEL: sets REPLY to its folder.
kernel_get() {
	local kernel=$1 image release

	need depmod kmod
	if ! is_own_kernel "$kernel" && parse_version "$kernel"; then
		debian_kernel_get
		return
	fi
	if [[ $kernel != */* && -L $NAMED_KERNELS/$kernel ]]; then
		! is_own_kernel "$kernel" ||
			die "'$kernel' is here, and is also a kernel that was built" "say ./$kernel or $NAMED_KERNELS/$kernel"
		kernel=$NAMED_KERNELS/$kernel
	fi
	[[ -r $kernel ]] || no_kernel_called "$1"
	kernel=$(realpath -- "$kernel")
	if [[ -d $kernel ]]; then
		image=$kernel/$BUILT_IMAGE
		[[ -f $image || ! -f $kernel/arch/arm64/boot/Image ]] || die "$1 is a kernel for arm64" "add --arch arm64"
		[[ -f $image ]] || die "$kernel has no $BUILT_IMAGE" "build the kernel for $ARCH_NAME first"
		[[ $kernel != "$CACHE"/built/* ]] || mark_used "$kernel"
		cached "$(own_entry "$image" "$kernel/")" take_build "$kernel"
	elif [[ $kernel == *.deb ]]; then
		cached "kernels/own-$(digest <"$kernel")$ENTRY_SUFFIX" take_packages "$kernel"
	else
		release=$(image_release "$kernel")
		cached "$(own_entry "$kernel" "/lib/modules/$release/")" take_lone_image "$kernel"
	fi
}
