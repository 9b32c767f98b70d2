# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Turns what the user calls a source into a tree. Of Debian's, the cache keeps
# only the Makefile and the carried files.

source_version() {
	awk '$2 == "=" && $1 ~ /^(VERSION|PATCHLEVEL|SUBLEVEL)$/ { printf "%s%d", dots++ ? "." : "", $3 }
		END { if (!dots) printf "of unknown version" }' "$1/Makefile" 2>/dev/null || echo "of unknown version"
}

# debian_source_versions SERIES: lines of "POINT VERSION", oldest first.
debian_source_versions() {
	debian_versions <<<"linux-source-$1" | sed -E 's/\S+ (([0-9.]+).*)/\2 \1/' | sort -uV
}

# cached_sources SERIES: lines of "POINT FOLDER".
cached_sources() {
	local folder

	for folder in "$CACHE/sources/$1" "$CACHE/sources/$1".*[0-9]; do
		[[ ! -d $folder ]] || echo "$(source_version "$folder") $folder"
	done
}

# fetch_source SERIES [POINT]
fetch_source() {
	local package=linux-source-$1 version=''

	debian_open
	grep -qFx "$package" < <(debian_names linux-source-) ||
		die "Debian has no source package for $1" \
			"choose one of $(debian_names linux-source- | cut -d- -f3 | sort -V | xargs), or give a folder"
	if [[ -n ${2:-} ]]; then
		read -r _ version <<<"$(debian_source_versions "$1" | last_that_fits)"
		[[ -n $version ]] || die "Debian has no source package for $2" "choose one of $(
			{ debian_source_versions "$1" && cached_sources "$1"; } | cut -d' ' -f1 | sort -uV | xargs
		), or give a folder"
	fi
	debian_download "$package${version:+=$version}"
	dpkg-deb --fsys-tarfile ./*.deb | tar -xO --wildcards '*/linux-source-*.tar.xz' | xz -dT0 |
		tar -x --strip-components=1 "$package/Makefile" "${CARRIED_FILES[@]/#/$package/}"
	rm ./*.deb
}

# source_get TREE|VERSION: sets REPLY to a tree. Flavours share one source.
source_get() {
	local point

	if [[ -d $1 ]]; then
		REPLY=$(realpath -- "$1")
		return
	fi
	parse_version "$1" ||
		die "there is no source tree '$1'" "give a folder, a Debian version such as 6.12 or 6.12.107, or latest"
	if [[ $SERIES == latest ]]; then
		latest_series
		SERIES=$REPLY
	fi
	[[ -z $EXACT_RELEASE ]] || find_point_of_release
	if [[ -z $POINT ]]; then
		cached "sources/$SERIES" fetch_source "$SERIES"
		return
	fi
	read -r point REPLY <<<"$(cached_sources "$SERIES" | last_that_fits)"
	[[ -n $point ]] || cached "sources/$POINT" fetch_source "$SERIES" "$POINT"
}
