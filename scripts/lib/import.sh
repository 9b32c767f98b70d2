# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Reads a whole source tree into a git repository of the cache, and patches it
# there. That leaves the user's tree untouched, gives every state of it a digest,
# and lets a checkout rewrite only the files that differ, which make then rebuilds.

CHECKOUT_INDEX=''

# in_repository FOLDER GIT-ARGUMENT...: with none of the user's settings.
in_repository() {
	env -i PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 ${CHECKOUT_INDEX:+"GIT_INDEX_FILE=$CHECKOUT_INDEX"} \
		git --git-dir="$1" "${@:2}"
}

make_repository() {
	in_repository "$1" init -q --bare --template=
}

# not_source TREE: patterns for what else people keep in a tree, such as results
# and disk images. The tree's .gitignore files come first, where it has them.
not_source() {
	local file

	printf '%s\n' '/*' '!/include/' '!/Documentation/' '!/LICENSES/' '!/'{Makefile,Kbuild,Kconfig,MAINTAINERS,CREDITS,COPYING,README}
	for file in "$1"/*/{Kconfig,Kbuild,Makefile}; do
		[[ -f $file && ! -e ${file%/*}/.git ]] || continue
		file=${file%/*}
		echo "!/${file##*/}/"
	done
	printf '%s\n' '*.o' '*.a' '*.ko' '.*.cmd' /include/config/ /include/generated/ '/arch/*/include/generated/'
}

# import_tree TREE: into git/ of the current folder. Writes its digest to tree-id.
import_tree() {
	local git=(in_repository "$PWD/git" --work-tree="$1" -C "$1")

	not_source "$1" >not-source
	rm -f git/index.lock
	# With so low a threshold, git writes one pack rather than 90,000 files.
	quietly log "cannot read the tree $1" "check that you may read all of it, and that the cache's disk is not full" \
		"${git[@]}" -c core.excludesFile="$PWD/not-source" -c core.bigFileThreshold=1 -c core.compression=1 add -A
	"${git[@]}" write-tree >tree-id
	cp "$1/Makefile" .
}

# import_debian SERIES [POINT]
import_debian() {
	mkdir linux
	unpack_debian_source linux "$1" "${2:-}"
	note "reading Linux $(source_version linux)"
	make_repository git
	import_tree "$PWD/linux"
	rm -r linux
}

start_import() {
	note "reading $1, which takes a minute the first time"
	make_repository git
}

# import_folder TREE: sets REPLY to its import, and TREE_ID.
import_folder() {
	local file

	for file in Makefile Kconfig lib/maple_tree.c; do
		[[ -f $1/$file ]] || die "$1 has no $file" "give the top of a Linux source tree, 6.1 or later"
	done
	cached "imports/own-$(digest <<<"$1")" start_import "$1"
	TREE_ID=$(
		flock 9
		cd "$REPLY" || exit
		printf '%s\n' "$1" >description
		import_tree "$1"
		cat tree-id
	) 9>"$REPLY.lock"
}

# tree_get TREE|VERSION: makes the repository "git" in the current folder, whose
# index holds that tree. Sets TREE_ID and TREE_VERSION.
# shellcheck disable=SC2034 # for the caller
tree_get() {
	if is_own_source "$1"; then
		import_folder "$1"
	else
		debian_source_get "$1" imports import_debian
		TREE_ID=$(<"$REPLY/tree-id")
	fi
	TREE_VERSION=$(source_version "$REPLY")
	REPOSITORY=$PWD/git
	make_repository "$REPOSITORY"
	echo "$REPLY/git/objects" >git/objects/info/alternates
	in_repository "$REPOSITORY" read-tree "$TREE_ID"
}

# apply_to_index FILE TITLE
apply_to_index() {
	local apply=(in_repository "$REPOSITORY" apply --cached)

	"${apply[@]}" "$1" 2>work/log && return
	! "${apply[@]}" --check --reverse "$1" 2>/dev/null ||
		die "$2 is already in $PATCHED_TREE" "leave it out, or give a tree from before it"
	does_not_apply "$2"
}

# patch_tree TITLE: after tree_get, applies PATCHES. Sets TREE_ID and PATCHED_FILES.
# shellcheck disable=SC2034 # for the caller
patch_tree() {
	local before=$TREE_ID

	apply_series "$1" apply_to_index
	TREE_ID=$(in_repository "$REPOSITORY" write-tree)
	[[ $TREE_ID != "$before" ]] || die "$(describe_patches) changes nothing" "give a patch that holds a diff"
	mapfile -td '' PATCHED_FILES < <(in_repository "$REPOSITORY" diff-tree -rz --name-only --diff-filter=d "$before" "$TREE_ID")
}

# check_out FOLDER INDEX: makes the source files there those of TREE_ID.
check_out() {
	rm -f "$2.lock"
	CHECKOUT_INDEX=$2 in_repository "$REPOSITORY" --work-tree="$1" -c checkout.workers=0 read-tree --reset -u "$TREE_ID"
}
