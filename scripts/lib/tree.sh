# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Gets a whole source tree, and patches it without writing to it. In the current
# folder that leaves:
#
#   unpatched.manifest   of the tree; see manifest.sh
#   patched.manifest     of the tree as it would be with the patches
#   touched              the paths that the patches name
#   unpatched/, patched/ those files, before and after

. "$ROOT/scripts/lib/manifest.sh"

# unpack_tree SERIES [POINT]: a maker for "cached".
unpack_tree() {
	unpack_debian_source . "$1" "${2:-}"
	read_tree "$PWD" known >manifest
	rm known
}

# tree_get TREE|VERSION: sets TREE to its folder.
tree_get() {
	local file

	mkdir unpatched
	if ! is_own_source "$1"; then
		! parse_version "$1" || [[ -z $FLAVOUR ]] ||
			die "$1 is a configuration of Debian's, and has no source of its own" \
				"leave $FLAVOUR out, and give options such as CONFIG_PREEMPT_RT=y with --config"
		debian_source_get "$1" unpacked unpack_tree
		TREE=$REPLY
		cp "$TREE/manifest" unpatched.manifest
		return
	fi
	TREE=$1
	for file in Makefile Kconfig lib/maple_tree.c; do
		[[ -f $TREE/$file ]] || die "$TREE has no $file" "give the top of a Linux source tree, 6.1 or later"
	done
	cached "checksums/$(digest <<<"$TREE")" note "reading $TREE"
	{
		flock 9
		read_tree "$TREE" "$REPLY/known" >unpatched.manifest
	} 9>"$REPLY.lock"
}

# paths_of_diff DIFF: each ended by NUL. Reversed, it shows the old name of a renamed file.
paths_of_diff() {
	{
		plain_git -C patched apply --numstat -z "../$1" || true
		plain_git -C patched apply --numstat -z --reverse "../$1" || true
	} 2>/dev/null | cut -zf3-
}

# take_file PATH: copies it to patched/, unless an earlier diff has touched it.
take_file() {
	! grep -qxF -- "$1" touched || return 0
	printf '%s\n' "$1" >>touched
	[[ -f $TREE/$1 ]] || return 0
	copy_files "$TREE" unpatched <<<"$1"
	copy_files unpatched patched <<<"$1"
}

# take_touched_files DIFF
take_touched_files() {
	local file

	while IFS= read -rd '' file; do
		[[ /$file/ == */../* || $file == /* ]] || take_file "$file"
	done < <(paths_of_diff "$1")
}

# apply_to_copies DIFF TITLE
apply_to_copies() {
	take_touched_files "$1"
	plain_git -C patched -c core.symlinks=false apply "../$1" 2>work/log && return
	! plain_git -C patched apply --check --reverse "../$1" 2>/dev/null ||
		die "$2 is already in $PATCHED_TREE" "leave it out, or give a tree from before it"
	does_not_apply "$2"
}

# After tree_get.
begin_patching() {
	mkdir patched
	: >touched
}

# patch_tree TITLE: applies PATCHES.
patch_tree() {
	apply_series "$1" apply_to_copies
	! diff -rq unpatched patched >/dev/null || die "$(describe_patches) changes no file's contents" "give a patch that holds a diff"
}

finish_patching() {
	{
		awk 'FILENAME == ARGV[1] { touched[$0]; next } !(substr($0, length($1 $2) + 3) in touched)' touched unpatched.manifest
		find patched -type f -printf '%P\n' | manifest_of patched
	} | LC_ALL=C sort >patched.manifest
}

# options_in FOLDER: those that the Kconfig files below it define.
options_in() {
	find "$1" -name 'Kconfig*' -type f -exec sed -nE 's/^(menu)?config\s+(\w+).*/CONFIG_\2/p' {} + | sort -u
}

options_added_by_patches() {
	comm -13 <(options_in unpatched) <(options_in patched)
}
