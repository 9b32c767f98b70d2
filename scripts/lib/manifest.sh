# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Lists a source tree's files by their contents, and keeps a copy in step with such a list.
#
# A manifest has a sorted line for each file: its checksum, with an x before it if the
# file is a program, its size and its path, as in "1000041236 2689 mm/vma.c".
# Symbolic links are followed, so that a copy has none which could lead back to the
# user's files. These functions keep their scratch files in the current folder.

# With none of the user's settings, and no repository that may lie around it.
plain_git() {
	env -i PATH="$PATH" GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES="$PWD" git "$@"
}

# not_source TREE: patterns that outrank the tree's .gitignore files. They leave out
# what else people keep at the top, such as results and disk images, and take the
# kernel's own folders in, which Debian's .gitignore does not.
not_source() {
	local file

	printf '%s\n' '/*' '!/'{include,Kbuild,Kconfig,Makefile}
	for file in "$1"/*/{Kconfig,Kbuild,Makefile}; do
		[[ -f $file && ! -d ${file%/*}/include/config ]] || continue
		file=${file%/*}
		echo "!/${file##*/}"
	done
	# For trees that have no .gitignore files
	printf '%s\n' /include/config/ /include/generated/ '/arch/*/include/generated/'
	# Links to every architecture's device trees
	echo /scripts/dtc/include-prefixes/
}

# find_each FOLDER EXPRESSION: runs find on the paths on standard input, a line each.
find_each() {
	env -C "$1" xargs -d '\n' -r sh -c "find -L \"\$@\" $2" -
}

# stamp_files TREE: "INODE:SIZE TIME-OF-CHANGE PATH" for each source file, sorted.
# git only reads the .gitignore files. Of a linked folder or a submodule it gives just
# the name, and find lists that.
stamp_files() {
	local patterns made='-name .git -o -name "*.o" -o -name "*.a" -o -name "*.ko" -o -name ".*.cmd"'

	mapfile -t patterns < <(not_source "$1")
	plain_git init -q --bare --template= empty.git
	plain_git --git-dir="$PWD/empty.git" --work-tree="$1" -C "$1" \
		ls-files -z --others --exclude-per-directory=.gitignore "${patterns[@]/#/--exclude=}" | tr '\0' '\n' |
		find_each "$1" "\\( $made \\) -prune -o -type f -printf '%i:%s %C@ %p\\n'" | LC_ALL=C sort
}

# manifest_of FOLDER: of the files on standard input, a line each.
manifest_of() {
	cat >to-read
	{
		find_each "$1" '! -perm -u+x -exec cksum {} +' <to-read &&
			find_each "$1" '-perm -u+x -exec cksum {} +' <to-read | sed 's/^/x/'
	} | LC_ALL=C sort
}

# Takes off the first two columns.
paths_in() {
	cut -d' ' -f3- "$@"
}

# join_by_path FILE FILE: for each path that is in both, the first two columns of
# the first, and then the line of the second.
join_by_path() {
	awk '{ path = substr($0, length($1 $2) + 3) }
		FILENAME == ARGV[1] { columns[path] = $1 " " $2; next }
		path in columns { print columns[path], $0 }' "$@"
}

# read_tree TREE KNOWN: prints its manifest. Only files whose stamp has changed are read:
# the file KNOWN keeps lines of "INODE:SIZE TIME-OF-CHANGE CHECKSUM SIZE PATH".
read_tree() {
	local -x LC_ALL=C
	local unreadable=("cannot read all of $1" "check the permissions of what is named above")

	stamp_files "$1" >stamps || die "${unreadable[@]}"
	touch "$2"
	cut -d' ' -f1,2,5- "$2" | sort | comm -12 - stamps >unchanged
	join_by_path unchanged <(paths_in "$2") | paths_in >checksums
	comm -13 unchanged stamps | paths_in | manifest_of "$1" >>checksums || die "${unreadable[@]}"
	join_by_path stamps checksums >"$2.next"
	mv "$2.next" "$2"
	sort checksums
	rm -r empty.git stamps unchanged to-read checksums
}

# copy_files FROM TO: those on standard input, a line each. They get the present time.
copy_files() {
	tar -ch --hard-dereference -C "$1" --no-recursion --verbatim-files-from --no-unquote -T - |
		tar -xm --no-same-owner -C "$2"
}

# update_copy COPY MANIFEST TREE [OVERLAY]: gives COPY/linux the files of MANIFEST, from
# the folder OVERLAY or else from TREE. It rewrites only those that differ, so make
# rebuilds no more than it must. COPY/manifest stays true through an interruption.
update_copy() {
	local -x LC_ALL=C
	local held=$1/manifest

	touch "$held"
	comm -13 "$held" "$2" >to-copy
	comm -23 "$held" "$2" | paths_in >to-remove
	# Listed with no checksum, a file that may be half there is removed next time.
	paths_in to-copy | cat - to-remove | sed 's/^/unknown unknown /' | sort -u - <(comm -12 "$held" "$2") >"$held.next"
	mv "$held.next" "$held"
	env -C "$1/linux" xargs -d '\n' -r rm -rf -- <to-remove
	: >overlaid
	[[ -z ${4:-} ]] || find "$4" -type f -printf '%P\n' | sort >overlaid
	if ! {
		paths_in to-copy | sort | comm -23 - overlaid | copy_files "$3" "$1/linux" &&
			paths_in to-copy | sort | comm -12 - overlaid | copy_files "${4:-.}" "$1/linux" &&
			paths_in to-copy | manifest_of "$1/linux" >copied &&
			cmp -s copied to-copy
	}; then
		need_room "$1"
		die "$3 changed while it was being read" "run the same command again"
	fi
	rm copied
	cp "$2" "$held.next"
	mv "$held.next" "$held"
}
