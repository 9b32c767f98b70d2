# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Reads a whole source tree, patches it, and copies it, all without writing to it.
#
# A manifest has a sorted line for each source file: "CHECKSUM SIZE PATH", or
# "link TARGET PATH". So a tree is known by its contents, whatever its files' times,
# and a copy is updated by rewriting only what differs, which make then rebuilds.

# With none of the user's settings, and no repository that may lie around it.
plain_git() {
	env -i PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES="$PWD" git "$@"
}

# not_source TREE: patterns that outrank the tree's .gitignore files. They leave out
# what else people keep at the top, such as results and disk images, and take the
# kernel's own folders in, which Debian's .gitignore does not. Objects are named for
# trees that have no such files.
not_source() {
	local file

	printf '%s\n' '/*' '/.*' '!/'{include/,Kbuild,Kconfig,Makefile}
	for file in "$1"/*/{Kconfig,Kbuild,Makefile}; do
		[[ -f $file && ! -d ${file%/*}/include/config ]] || continue
		file=${file%/*}
		echo "!/${file##*/}/"
	done
	printf '%s\n' '*.o' '*.a' '*.ko' '.*.cmd' /include/config/ /include/generated/ '/arch/*/include/generated/'
}

# source_files TREE: a line each. git is used only to read .gitignore files.
source_files() {
	local patterns

	mapfile -t patterns < <(not_source "$1")
	plain_git init -q --bare --template= empty.git
	plain_git --git-dir="$PWD/empty.git" --work-tree="$1" -C "$1" \
		ls-files -z --others --exclude-per-directory=.gitignore "${patterns[@]/#/--exclude=}" | tr '\0' '\n' || return
	rm -r empty.git
}

# find_each FOLDER EXPRESSION: runs find on the files on standard input, a line each.
find_each() {
	env -C "$1" xargs -d '\n' -r sh -c "find \"\$@\" -maxdepth 0 $2" -
}

# manifest_of FOLDER: of the files on standard input, a line each.
manifest_of() {
	find_each "$1" '-type f -exec cksum {} + -o -type l -printf "link %l %p\n"' | LC_ALL=C sort
}

paths_in() {
	cut -d' ' -f3- "$@"
}

# join_by_path FILE FILE: for each path that is in both, the two columns of the
# first and the line of the second.
join_by_path() {
	awk '{ path = substr($0, length($1 $2) + 3) }
		FILENAME == ARGV[1] { columns[path] = $1 " " $2; next }
		path in columns { print columns[path], $0 }' "$@"
}

# read_tree TREE KNOWN: writes "manifest". The file KNOWN has the last one, with each
# file's inode and time of change before its line. Only the others are read again.
read_tree() {
	local -x LC_ALL=C
	local unreadable=("cannot read all of $1" "check the permissions of what is named above")

	source_files "$1" | find_each "$1" '! -type d -printf "%i:%s %C@ %p\n"' | sort >stamps || die "${unreadable[@]}"
	touch "$2"
	cut -d' ' -f1,2,5- "$2" | sort | comm -12 - stamps >same
	join_by_path same <(paths_in "$2") | paths_in >manifest
	comm -13 same stamps | paths_in | manifest_of "$1" >>manifest || die "${unreadable[@]}"
	sort -o manifest manifest
	join_by_path stamps manifest >"$2.next"
	mv "$2.next" "$2"
	rm same stamps
}

# unpack_tree SERIES [POINT]: a maker for "cached".
unpack_tree() {
	unpack_debian_source . "$1" "${2:-}"
	read_tree "$PWD" known
	rm known
}

# tree_get TREE|VERSION: sets TREE to its folder, and writes "manifest" in the current one.
tree_get() {
	local file

	if ! is_own_source "$1"; then
		debian_source_get "$1" unpacked unpack_tree
		TREE=$REPLY
		cp "$TREE/manifest" .
		return
	fi
	TREE=$1
	for file in Makefile Kconfig lib/maple_tree.c; do
		[[ -f $TREE/$file ]] || die "$TREE has no $file" "give the top of a Linux source tree, 6.1 or later"
	done
	cached "checksums/$(digest <<<"$TREE")" note "reading $TREE"
	{
		flock 9
		read_tree "$TREE" "$REPLY/known"
	} 9>"$REPLY.lock"
}

# take_touched_files DIFF: copies to patched/ those that it touches, each only once,
# and adds them to the list "touched". Reversed, it shows what was renamed.
take_touched_files() {
	local file

	while IFS=$'\t' read -rd '' _ _ file; do
		[[ /$file/ != */../* ]] || continue
		! grep -qxF -- "$file" touched || continue
		printf '%s\n' "$file" >>touched
		[[ ! -f $TREE/$file ]] || (cd "$TREE" && tar -c -- "$file") | tar -x --no-same-owner -C patched
	done < <(for direction in --numstat '--numstat --reverse'; do
		# shellcheck disable=SC2086 # they are words
		plain_git -C patched apply $direction -z "../$1" 2>/dev/null || true
	done)
}

# apply_to_copies DIFF TITLE
apply_to_copies() {
	take_touched_files "$1"
	plain_git -C patched apply "../$1" 2>work/log && return
	! plain_git -C patched apply --check --reverse "../$1" 2>/dev/null ||
		die "$2 is already in $PATCHED_TREE" "leave it out, or give a tree from before it"
	does_not_apply "$2"
}

# patch_tree TITLE: after tree_get, applies PATCHES. The files that they touch are
# then in patched/ and in "manifest". Sets PATCHED_FILES to those that differ.
# shellcheck disable=SC2034 # for the caller
patch_tree() {
	mkdir patched
	: >touched
	apply_series "$1" apply_to_copies
	mv manifest unpatched
	{
		awk 'FILENAME == ARGV[1] { touched[$0]; next } !(substr($0, length($1 $2) + 3) in touched)' touched unpatched
		find patched ! -type d -printf '%P\n' | manifest_of patched
	} | LC_ALL=C sort >manifest
	! cmp -s unpatched manifest || die "$(describe_patches) changes nothing" "give a patch that holds a diff"
	mapfile -t PATCHED_FILES < <(LC_ALL=C comm -13 unpatched manifest | paths_in)
}

# copy_files FROM TO: those on standard input, a line each. They get the present time.
copy_files() {
	tar -c -C "$1" --no-recursion --verbatim-files-from --no-unquote -T - | tar -xm --no-same-owner -C "$2"
}

# update_copy FOLDER MANIFEST: makes the source files in FOLDER, which MANIFEST lists,
# those of the tree in the current folder. An interruption leaves MANIFEST true.
update_copy() {
	local -x LC_ALL=C

	touch "$2" touched
	comm -13 "$2" manifest >new
	comm -23 "$2" manifest | paths_in >outdated
	comm -12 "$2" manifest >"$2.next"
	# Listed with no checksum, a file that may be half there is removed next time.
	paths_in new | cat - outdated | sed 's/^/unknown unknown /' | sort -u - "$2.next" -o "$2.next"
	mv "$2.next" "$2"
	env -C "$1" xargs -d '\n' -r rm -rf -- <outdated
	paths_in new | { grep -vxFf touched || true; } | copy_files "$TREE" "$1"
	[[ ! -d patched ]] || paths_in new | { grep -xFf touched || true; } | copy_files patched "$1"
	paths_in new | manifest_of "$1" | cmp -s - new ||
		die "$TREE changed while it was being read" "run the same command again"
	cp manifest "$2.next"
	mv "$2.next" "$2"
}
