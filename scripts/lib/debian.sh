# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Fetches Debian packages with apt, in a state folder of our own, so that the
# machine's packages are untouched and signatures are checked as usual.

KEYRING=${MAPLESCOPE_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}
DEBIAN_RELEASES='bullseye|bookworm|trixie|forky|sid|oldstable|stable|testing|unstable'

# configured_mirror SUFFIX: where this machine's apt gets a Debian suite.
configured_mirror() {
	# shellcheck disable=SC2016 # apt's own variables
	apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v suite="^($DEBIAN_RELEASES)$1\$" '
			$1 ~ suite && $2 == "main" && $3 ~ /debian|mirror/ && !found++ { print $3 }'
}

debian_sources() {
	local main=${MAPLESCOPE_MIRROR:-} security=${MAPLESCOPE_SECURITY_MIRROR:-} suite

	if [[ -z $main ]]; then
		main=$(configured_mirror '')
		security=${security:-$(configured_mirror -security)}
	fi
	[[ -n $main ]] ||
		die "apt is not configured for a Debian mirror" "set MAPLESCOPE_MIRROR to the address of one"
	for suite in bookworm trixie trixie-backports; do
		echo "deb [arch=$DEBIAN_ARCH signed-by=$KEYRING] $main $suite main"
	done
	[[ -z $security ]] ||
		echo "deb [arch=$DEBIAN_ARCH signed-by=$KEYRING] $security bookworm-security main"
}

# Proxies and credentials still come from the machine's apt configuration. apt would
# put dpkg's lock beside the status file, in /dev; "cached" does the locking here.
apt_settings() {
	cat <<-END
		Dir::Etc::sourcelist "$1/sources.list";
		Dir::Etc::sourceparts "$1/none";
		Dir::Etc::preferencesparts "$1/none";
		Dir::State::lists "$1/lists";
		Dir::State::status "/dev/null";
		Debug::NoLocking "true";
		Dir::Cache "$1";
		Dir::Cache::pkgcache "pkgcache.bin";
		APT::Architecture "$DEBIAN_ARCH";
		APT::Sandbox::User "$(id -un)";
		APT::Get::AllowUnauthenticated "false";
		Acquire::AllowInsecureRepositories "false";
		Acquire::Languages "none";
		Acquire::GzipIndexes "false";
		Acquire::Retries "2";
		#clear APT::Default-Release;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
	END
}

# wait_for_apt PID: in a maker for "cached", which reports a full disk. On one,
# apt may wait for ever.
wait_for_apt() {
	while kill -0 "$1" 2>/dev/null; do
		has_room . || exit 1
		sleep 0.2
	done
	wait "$1" && return
	has_room . || exit 1
	return 1
}

fetch_lists() {
	note "reading Debian's package lists"
	mkdir -p lists/partial none
	printf '%s\n' "$1" >sources.list
	apt_settings "$PWD" >apt.conf
	apt-get -c apt.conf --error-on=any update >log 2>&1 &
	if ! wait_for_apt $!; then
		tail -n 25 log | inert >&2
		die "cannot get Debian's signed package lists" \
			"check the network and MAPLESCOPE_MIRROR, and update debian-archive-keyring"
	fi
	apt_settings "${PWD%.part}" >apt.conf
}

# Sets APT_CONF. Point releases come and go, so the lists last for a day.
debian_open() {
	local sources

	need apt-get apt
	need dpkg-deb dpkg
	[[ -r $KEYRING ]] ||
		die "there is no $KEYRING to check signatures with" \
			"install debian-archive-keyring, or set MAPLESCOPE_KEYRING"
	sources=$(debian_sources)
	cached "apt/$(date -u +%F)-$(digest <<<"$sources")" fetch_lists "$sources"
	APT_CONF=$REPLY/apt.conf
	# apt writes an index at the first query, and later ones would find nothing without it.
	if ! apt-cache -c "$APT_CONF" gencaches >/dev/null; then
		need_room "$CACHE"
		die "cannot read Debian's package lists" "remove $CACHE/apt, and try again"
	fi
	find "$CACHE/apt" -mindepth 1 -maxdepth 1 -mtime +2 -exec rm -rf {} +
}

# debian_names PREFIX: the packages whose names start so.
debian_names() {
	apt-cache -c "$APT_CONF" pkgnames "$1"
}

# Lines of "PACKAGE VERSION", for the packages named on standard input.
debian_versions() {
	xargs -r apt-cache -c "$APT_CONF" show |
		awk '$1 == "Package:" { name = $2 } $1 == "Version:" { print name, $2 }'
}

# debian_depends PACKAGE: the names of what it needs.
debian_depends() {
	apt-cache -c "$APT_CONF" depends --important "$1" | awk '$1 ~ /Depends:/ { print $2 }'
}

# debian_with_dependencies SUITE PACKAGE...: lines of PACKAGE=VERSION, for all that an empty system would get.
debian_with_dependencies() {
	local plan

	if ! plan=$(LC_ALL=C apt-get -c "$APT_CONF" -t "$1" --simulate --no-install-recommends \
		-o APT::Cmd::Pattern-Only=true install "${@:2}" 2>&1); then
		grep -E '^E:|Depends:|Conflicts:' <<<"$plan" | inert >&2
		die "Debian $1 cannot install those packages for $DEBIAN_ARCH" "check their names"
	fi
	sed -nE 's/^Inst (\S+) \((\S+) .*/\1=\2/p' <<<"$plan"
}

# debian_download PACKAGE[/SUITE|=VERSION]...: into the current folder.
debian_download() {
	local size quiet=()

	size=$(apt-get -c "$APT_CONF" download --print-uris "$@" |
		awk '{ bytes += $3 } END { printf "%.0f", bytes / 1e6 }') ||
		die "the mirror does not have $*" "use a complete Debian mirror"
	note "downloading $1${2:+ and $(($# - 1)) more} ($size MB)"
	[[ -t 2 ]] || quiet=(-qq)
	apt-get -c "$APT_CONF" "${quiet[@]}" download "$@" >&2 &
	wait_for_apt $! || die "the download of $1 failed" "check the network and the free space, and try again"
}

# Unpacks and removes the packages in the current folder.
debian_unpack() {
	local deb

	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}
