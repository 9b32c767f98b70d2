# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Turns a kernel source tree into the source/ folder of an engine.

CARRIED_FILES=(lib/maple_tree.c lib/test_maple_tree.c include/linux/maple_tree.h
	drivers/iommu/iova.c include/linux/iova.h)
STORE_PATHS=(mas_wr_append mas_wr_slot_store mas_wr_node_store mas_wr_spanning_store
	mas_store_root mas_new_root)
NOT_CARRIABLE="give the top of a Linux source tree, 6.12 or later"

# take_files TREE: patched copies, in tree/.
take_files() {
	local file

	for file in "${CARRIED_FILES[@]}"; do
		[[ -f $1/$file ]] || die "$1 has no $file" "$NOT_CARRIABLE"
		install -Dm644 "$1/$file" "tree/$file"
	done
	((!${#PATCHES[@]})) || apply_patches "$1"
}

# redefine FUNCTION NEW-START: replaces what stands before its parameters.
redefine() {
	local start="^static ([a-z_]+ )*(void|bool|int) $1\\("

	grep -qE "$start" maple_tree.c ||
		die "lib/maple_tree.c has no static function $1" "$NOT_CARRIABLE"
	sed -i -E "s/$start/$2(/" maple_tree.c
}

# What a header declares at the top level: functions, tags, enumerators, variables.
declared_in() {
	sed -nE '
		/^enum \w+ \{/,/^\}/ s/^\s+([a-z_]\w*)\s*(,|=|$|\/).*/\1/p
		s/^(struct|enum|union) (\w+) \{.*/\2/p
		s/^(extern|typedef) .*[ *](\w+);.*/\2/p
		s/^([a-z][a-z_0-9 ]*[ *])?([a-z_]\w*)\(.*/\2/p' "$@" | grep -vx static_assert
}

write_renames() {
	sed -nE 's/^#\s*define\s+(\w+).*/#undef \1/p' maple_tree.h iova.h | sort -u
	{
		declared_in maple_tree.h iova.h
		printf '%s\n' mas_wr_store_entry "$@"
	} | sort -u | sed -E 's/.*/#undef &\n#define & MS_OWN(&)/'
}

# write_settings NAME DESCRIPTION FLAGS [SWITCH...]
write_settings() {
	local switch

	grep -hE '^#include <(linux|asm)/' ./*.[ch] | grep -vE '/(maple_tree|iova)\.h' | sort -u
	echo "#define MS_ENGINE_NAME \"$1\""
	echo "#define MS_PREFIX $1__"
	echo "#define MS_ENGINE_SOURCE \"$(tr -c '[:alnum:] ,._+\n-' _ <<<"${2:0:95}")\""
	echo "#define MS_ENGINE_FLAGS ($3)"
	for switch in "${@:4}"; do
		echo "#define MS_WITHOUT_$(tr a-z- A-Z_ <<<"$switch") 1"
	done
}

# prepare_source NAME DESCRIPTION [SWITCH...]: makes the files of tree/ into an
# engine's, in the current folder. Every line keeps its number.
prepare_source() {
	local flags=0 function paths=("${STORE_PATHS[@]}")

	find tree -type f -exec mv -t . {} +
	rm -r tree
	grep -q '^enum store_type' maple_tree.h ||
		die "include/linux/maple_tree.h has no enum store_type" "$NOT_CARRIABLE"
	if grep -qE '^static .* mas_wr_bnode\(' maple_tree.c; then
		paths+=(mas_wr_bnode)
		flags+=" | MS_ENGINE_BIG_NODE"
	else
		paths+=(mas_wr_split mas_wr_rebalance)
	fi
	! grep -q slab_sheaf maple_tree.h || flags+=" | MS_ENGINE_SHEAF_SHIM"
	# The kernel's "inline" implies notrace, which no later declaration can undo.
	for function in "${paths[@]}"; do
		redefine "$function" "static MS_PROBED \\2 $function"
	done
	redefine mas_wr_store_entry 'static __always_inline \2 ms_dispatch'
	write_renames "${paths[@]}" >rename
	write_settings "$1" "$2" "$flags" "${@:3}" >engine
	sed -i -E 's,^#include <(trace/events/maple_tree|linux/iova)\.h>,,' ./*.c
	mv rename rename.h
	mv engine engine.h
}

# carry_into NAME TREE|VERSION: fills the current folder, using PATCHES and SWITCHES.
carry_into() {
	local tree description

	source_get "$2"
	tree=$REPLY
	description="Linux $(source_version "$tree")"
	((!${#PATCHES[@]})) || description+=" with $(describe_patches)"
	((!${#SWITCHES[@]})) || description+=", without ${SWITCHES[*]}"
	take_files "$tree"
	prepare_source "$1" "$description" "${SWITCHES[@]}"
}
