# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Serves the host's files to a guest. The guest is root and may crash, so what
# is read-only is made so here, on the host.

find_virtiofsd() {
	PATH=$PATH:/usr/libexec:/usr/lib/qemu:/usr/lib command -v virtiofsd ||
		die "virtiofsd is not installed" \
			"install virtiofsd (on Debian 12, qemu-system-common), or run 'make setup' in the source tree"
}

# virtiofsd insists on dropping its supplementary groups, which a user namespace
# may not do. This seccomp filter reports setgroups() done; they stay the user's.
keep_groups_filter() {
	printf '\x20\0\0\0\0\0\0\0' # load the system call's number
	printf '\x15\0\0\x01%b\0\0\0' "$HOST_SETGROUPS_BYTE" # unless it is setgroups, skip one
	printf '\x06\0\0\0\0\0\x05\0' # return 0
	printf '\x06\0\0\0\0\0\xff\x7f' # allow
}

# share_start TAG FOLDER --ro-bind|--bind CACHING
#
# Starts a job, and adds to QEMU. The socket and the log are in RUN.
share_start() {
	local tag=$1 folder=$2 bind=$3 caching=$4 daemon user=()

	daemon=$(find_virtiofsd)
	((EUID == 0)) || user=(--unshare-user --uid 0 --gid 0 --seccomp 8)
	mkdir -p "$RUN/shares/$tag"
	# virtiofsd locks a file in /var/run, which must not be another guest's.
	bwrap --die-with-parent "${user[@]}" --cap-add ALL --dev-bind / / \
		--tmpfs /var --bind "$RUN" "$RUN" \
		"$bind" "$folder" "$RUN/shares/$tag" --chdir "$RUN" \
		"$daemon" --socket-path="$tag.socket" -o source="$RUN/shares/$tag" -o cache="$caching" \
		-o sandbox=chroot -o announce_submounts \
		8< <(keep_groups_filter) </dev/null >"$RUN/$tag.log" 2>&1 &
	until [[ -S $RUN/$tag.socket ]]; do
		if ! kill -0 $! 2>/dev/null; then
			inert <"$RUN/$tag.log" >&2
			die "cannot share $folder with the guest" "allow user namespaces, or run it as root"
		fi
		sleep 0.02
	done
	QEMU+=(-chardev "socket,id=$tag,path=$tag.socket"
		-device "vhost-user-fs-pci,chardev=$tag,tag=$tag")
}
