# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Turns what the user calls a source into a tree. Of Debian's, the cache keeps
# only the Makefile, the carried files and these, which a replay of IOVA calls needs.

RBTREE_FILES=(lib/rbtree.c include/linux/rbtree{,_augmented,_types}.h)

source_version() {
	awk '$2 == "=" && $1 ~ /^(VERSION|PATCHLEVEL|SUBLEVEL)$/ { printf "%s%d", dots++ ? "." : "", $3 }
		END { if (!dots) printf "of unknown version" }' "$1/Makefile" 2>/dev/null || echo "of unknown version"
}

# debian_source_versions SERIES: lines of "POINT VERSION", oldest first.
debian_source_versions() {
	debian_versions <<<"linux-source-$1" | sed -E 's/\S+ (([0-9.]+).*)/\2 \1/' | sort -uV
}

# cached_sources SERIES: lines of "POINT FOLDER", from the cache's folder SOURCE_KIND.
cached_sources() {
	local folder

	for folder in "$CACHE/$SOURCE_KIND/$1" "$CACHE/$SOURCE_KIND/$1".*[0-9]; do
		[[ ! -d $folder ]] || echo "$(source_version "$folder") $folder"
	done
}

# unpack_debian_source FOLDER SERIES POINT [TAR-ARGUMENT...]: POINT may be empty.
unpack_debian_source() {
	local package=linux-source-$2 version=''

	debian_open
	grep -qFx "$package" < <(debian_names linux-source-) ||
		die "Debian has no source package for $2" \
			"choose one of $(debian_names linux-source- | cut -d- -f3 | sort -V | xargs), or give a folder"
	if [[ -n $3 ]]; then
		read -r _ version <<<"$(debian_source_versions "$2" | last_that_fits)"
		[[ -n $version ]] || die "Debian has no source package for $3" "choose one of $(
			{ debian_source_versions "$2" && cached_sources "$2"; } | cut -d' ' -f1 | sort -uV | xargs
		), or give a folder"
	fi
	debian_download "$package${version:+=$version}"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards '*/linux-source-*.tar.xz' | xz -dT0 |
		tar -x -C "$1" --strip-components=1 "${@:4}"
	rm ./*.deb
}

# fetch_source SERIES [POINT]
fetch_source() {
	local files=(Makefile "${CARRIED_FILES[@]}" "${RBTREE_FILES[@]}")

	unpack_debian_source . "$1" "${2:-}" "${files[@]/#/linux-source-$1/}"
}

# debian_source_get VERSION KIND MAKER: sets REPLY to a folder in the cache's KIND,
# which "MAKER SERIES [POINT]" fills. Flavours share one source.
debian_source_get() {
	local SOURCE_KIND=$2 point

	parse_version "$1" ||
		die "there is no source tree '$1'" "give a folder, a Debian version such as 6.12 or 6.12.107, or latest"
	if [[ $SERIES == latest ]]; then
		latest_series
		SERIES=$REPLY
	fi
	[[ -z $EXACT_RELEASE ]] || find_point_of_release
	if [[ -z $POINT ]]; then
		cached "$SOURCE_KIND/$SERIES" "$3" "$SERIES"
		return
	fi
	read -r point REPLY <<<"$(cached_sources "$SERIES" | last_that_fits)"
	[[ -n $point ]] || cached "$SOURCE_KIND/$POINT" "$3" "$SERIES" "$POINT"
	mark_used "$REPLY"
}

# A folder that is only named like a version, such as one of results, does not hide that.
is_own_source() {
	[[ -d $1 ]] && { [[ -f $1/lib/maple_tree.c ]] || ! parse_version "$1"; }
}

# source_get TREE|VERSION: sets REPLY to a tree.
source_get() {
	if is_own_source "$1"; then
		REPLY=$(realpath -- "$1")
	else
		debian_source_get "$1" sources fetch_source
	fi
}
