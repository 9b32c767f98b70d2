# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The part of scripts/build-players that makes a library of each IOVA allocator, with
# shim/iova/. The rbtree allocator is the source's own iova.c. Ours are kernel/iova/iova.c,
# as in a kernel from "build --iova", on the source's maple tree and rbtree.

IOVA_FILES=(drivers/iommu/iova.c include/linux/iova.h "${RBTREE_FILES[@]}")

# add_rbtree_if_missing SOURCE: after source_get. Older releases fetched fewer of Debian's files.
add_rbtree_if_missing() {
	[[ -f $REPLY/lib/rbtree.c ]] || is_own_source "$1" || debian_source_get "$1" sources-2 fetch_source
}

our_iova_files() {
	(cd "$ROOT" && printf '%s\n' kernel/iova/* kmod/{allocator,iova_player}.h kmod/iova/{space,entries,calls,cache}.h kmod/iova/*/*.h)
}

iova_players_digest() {
	{
		player_digest
		cat "$ROOT"/{scripts/lib/iova_players.sh,shim/iova/*,kmod/uapi.h} "${IOVA_FILES[@]/#/tree/}"
		our_iova_files | (cd "$ROOT" && xargs cat)
	} | digest
}

# The shim stands in for all other headers. Every line keeps its number.
prepare_iova_files() {
	local ours

	mapfile -t ours < <(our_iova_files)
	(cd "$ROOT" && cp --parents --no-preserve=mode -t "$OLDPWD" "${ours[@]}")
	sed -i -E 's,^#\s*include <(linux/rbtree\w*\.h)>,#include "include/\1",
		s,^#\s*include <(linux|asm|trace|kunit)/.*,,' "${IOVA_FILES[@]}" "${ours[@]}"
	# Calls are indented, and definitions are not.
	sed -i -E '/^\s/ s/\balloc_iova\(/watched_&/g' {drivers/iommu,kernel/iova}/iova.c
}

# link_iova_player ALLOCATOR TYPES-FILE ALLOCATOR-FILE
link_iova_player() {
	compile -DMS_CARRIED -DTYPES_FILE="\"$2\"" -DALLOCATOR_FILE="\"$3\"" -shared -Wl,-z,defs,-z,now \
		-o "$1.so" "$ROOT/shim/iova/player.c" ./*.o
}

link_our_player() {
	local file

	for file in types.h iova.c; do
		sed "/^#include/ s/CHOSEN/$1/" "kernel/iova/$file" >"kernel/iova/$1-$file"
	done
	link_iova_player "$1" "kernel/iova/$1-types.h" "kernel/iova/$1-iova.c"
}

make_iova_players() {
	take_prepared "$1"
	prepare_iova_files
	compile -c "$ROOT"/shim/{nodes,iova/slab}.c
	compile -c -include shim/iova/kernel.h -include additions.h lib/rbtree.c
	link_iova_player rbtree include/linux/iova.h drivers/iommu/iova.c
	link_our_player augmented
	# The maple allocator needs 6.12 or later.
	if grep -q '^enum store_type' include/linux/maple_tree.h; then
		compile -c -include shim/nodes.h -include additions.h lib/maple_tree.c
		link_our_player maple
	fi
	rm -r ./*.o lib include drivers kernel kmod log
}
