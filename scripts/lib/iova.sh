# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Joins one of our IOVA allocators to a tree, as one more patch would; see tree.sh.
#
#   drivers/iommu/iova.c       is replaced by kernel/iova/iova.c
#   include/linux/iova.h       has kernel/iova/types.h in place of its two structures
#   include/linux/maplescope/  gets the allocator's headers from kmod/iova/
#   lib/maple_tree.c           for the maple allocator, lets it see the nodes' slab cache

IOVA_HEADERS=include/linux/maplescope

# add_our_file FILE PATH ALLOCATOR: with the word CHOSEN replaced, and its includes
# pointed away from kmod/, where a module's build would take them for its own.
add_our_file() {
	take_file "$2"
	mkdir -p "patched/${2%/*}"
	sed -E "s/MS_CHOSEN/MS_${3^^}/; /^#include/ { s/CHOSEN/$3/; s|\"kmod/iova/(.*)\"|<${IOVA_HEADERS#*/}/\\1>| }" \
		"$ROOT/$1" >"patched/$2"
}

# edit_file PATH SED-SCRIPT SIGN: SIGN is a pattern that the result must have.
edit_file() {
	take_file "$1"
	if [[ ! -f patched/$1 ]] || ! sed -i -E "$2" "patched/$1" || ! grep -qE "$3" "patched/$1"; then
		die "this tree's $1 is not as --iova expects" "give a tree that has the stock IOVA allocator and maple tree"
	fi
}

# join_allocator NAME: between begin_patching and finish_patching.
join_allocator() {
	local header

	is_at_least 6.12 "$TREE_VERSION" ||
		die "--iova $1 needs Linux 6.12 or later, and this is $TREE_VERSION" "give a newer --source"
	! grep -qxF drivers/iommu/iova.c touched ||
		die "the patches change drivers/iommu/iova.c, which --iova $1 replaces" "leave out one or the other"
	add_our_file kernel/iova/iova.c drivers/iommu/iova.c "$1"
	add_our_file kernel/iova/types.h "$IOVA_HEADERS/iova_types.h" "$1"
	for header in "$ROOT"/kmod/iova/{space.h,entries.h,calls.h,cache.h,"$1"/*.h}; do
		add_our_file "${header#"$ROOT"/}" "$IOVA_HEADERS/${header#"$ROOT"/kmod/iova/}" "$1"
	done
	edit_file include/linux/iova.h \
		"/^struct iova \\{/,/^\\};/ d; /^struct iova_domain \\{/,/^\\};/ c #include <${IOVA_HEADERS#*/}/iova_types.h>" \
		'iova_types\.h'
	[[ $1 == maple ]] || return 0
	edit_file lib/maple_tree.c 's/^static (.*\*maple_node_cache;)/\1/' '^struct .*\*maple_node_cache;'
	# See OVERSIZE_SHEAF_NODES in kmod/iova/maple/store.h.
	! grep -E '\.sheaf_capacity\s*=' patched/lib/maple_tree.c | grep -qvE '=\s*([12]?[0-9]|3[0-2]),' ||
		die "this tree's maple nodes have sheaves of over 32, which --iova maple cannot use in interrupts" \
			"keep sheaf_capacity in lib/maple_tree.c at 32 or less, or use --iova augmented"
}
