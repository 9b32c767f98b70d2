# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The names that people give Debian's kernels, and the releases that they mean.
#
#   series    7.1                      the newest point release of it
#   point     7.1.13                   that point release and no other
#   release   7.1.13+deb13-rt-amd64    as "uname -r" prints it
#
# A series or a point may end in a flavour, -rt or -cloud, or on arm64 -16k, for
# pages of 16 KiB. In a release, that one comes after the architecture.

RELEASE_SUFFIX='(-[0-9]+|\+deb[0-9.]+|\+bpo)?'
IMAGE_PACKAGE='^linux-(image|binary|binary-unsigned)-'

# parse_version NAME: sets SERIES, which may be "latest", and FLAVOUR, POINT and
# EXACT_RELEASE, which may be empty. Fails if NAME is not a version.
# shellcheck disable=SC2034,SC2153 # for the caller; FLAVOURS is in arch/
parse_version() {
	local name=${1#[vV]}

	POINT='' EXACT_RELEASE=''
	if [[ $name =~ ^(latest|[0-9]+\.[0-9]+)($FLAVOURS)?$ ]]; then
		SERIES=${BASH_REMATCH[1]} FLAVOUR=${BASH_REMATCH[2]}
	elif [[ $name =~ ^(([0-9]+\.[0-9]+)\.[0-9]+)($FLAVOURS)?$ ]]; then
		POINT=${BASH_REMATCH[1]} SERIES=${BASH_REMATCH[2]} FLAVOUR=${BASH_REMATCH[3]}
	elif [[ $name =~ ^([0-9]+\.[0-9]+)\.[0-9]+$RELEASE_SUFFIX($FLAVOURS)?-$DEBIAN_ARCH($FLAVOURS)?$ ]]; then
		EXACT_RELEASE=$name SERIES=${BASH_REMATCH[1]} FLAVOUR=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
	else
		return 1
	fi
}

# is_at_least OLDEST VERSION
is_at_least() {
	printf '%s\n' "$1" "$2" | sort -CV
}

# release_pattern FLAVOUR: a regular expression for its releases.
release_pattern() {
	local ending=$1-$DEBIAN_ARCH

	[[ $1 != -16k ]] || ending=-$DEBIAN_ARCH$1
	echo "[0-9]+\\.[0-9]+\\.[0-9]+$RELEASE_SUFFIX$ending"
}

# debian_releases FLAVOUR: oldest first.
debian_releases() {
	debian_names linux- | sed -nE "s/$IMAGE_PACKAGE($(release_pattern "$1"))\$/\2/p" | sort -uV
}

# debian_kernels FLAVOUR: lines of "POINT RELEASE". A release does not always
# show its point: 6.1.0-59-amd64 is not 6.1.0. The package's version does.
debian_kernels() {
	debian_names linux- | sed -nE "/$IMAGE_PACKAGE$(release_pattern "$1")\$/p" | debian_versions |
		sed -E "s/$IMAGE_PACKAGE(\S+) ([0-9.]+).*/\3 \2/" | sort -uV
}

# cached_kernels FLAVOUR: lines of "POINT RELEASE FOLDER", oldest first.
cached_kernels() {
	local folder release point

	for folder in "$CACHE"/kernels/[0-9]*; do
		[[ $folder != *.part && -f $folder/release ]] || continue
		release=$(<"$folder/release")
		[[ $release =~ ^$(release_pattern "$1")$ ]] || continue
		point=$(sed -nE 's,^# Linux/\S+ ([0-9.]+).*,\1,p' "$folder/config" 2>/dev/null) || true
		echo "${point:-${release%%[+-]*}} $release $folder"
	done | sort -V
}

# Of lines of "POINT RELEASE...", the last that fits what parse_version read.
last_that_fits() {
	awk -v point="$POINT" -v release="$EXACT_RELEASE" '
		$1 "" == point || $2 == release { last = $0 }
		END { print last }'
}

# no_such_kernel NAME: after parse_version, names the nearest that there are.
no_such_kernel() {
	local column=1 flavour=$FLAVOUR known

	[[ -z $EXACT_RELEASE ]] || column=2 flavour=''
	known=$({ debian_kernels "$FLAVOUR" && cached_kernels "$FLAVOUR"; } |
		awk -v start="$SERIES." -v column=$column 'index($1, start) == 1 { print $column }')
	if [[ -z $known ]]; then
		known=$(debian_releases "$FLAVOUR" | cut -d. -f1,2)
		flavour=$FLAVOUR
	fi
	known=$(sort -uV <<<"$known" | sed "s/\$/$flavour/" | xargs)
	die "Debian has no kernel $1" "choose one of $known, or give a file"
}

# After parse_version has read a release, sets POINT.
find_point_of_release() {
	if [[ $EXACT_RELEASE == *+* ]]; then
		POINT=${EXACT_RELEASE%%+*}
		return
	fi
	read -r POINT _ <<<"$(cached_kernels "$FLAVOUR" | last_that_fits)"
	[[ -z $POINT ]] || return 0
	debian_open
	read -r POINT _ <<<"$(debian_kernels "$FLAVOUR" | last_that_fits)"
	[[ -n $POINT ]] || no_such_kernel "$EXACT_RELEASE"
}

find_latest() {
	debian_open
	debian_releases '' | tail -n 1 | cut -d. -f1,2 >series
}

# Sets REPLY to the series that "latest" stands for.
latest_series() {
	cached kernels/latest find_latest
	REPLY=$(<"$REPLY/series")
}
