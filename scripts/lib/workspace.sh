# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Compiles kernels. A workspace is a copy of a tree, in the cache, that keeps its
# objects from one build to the next. What a build made is then copied out of it.

SECONDS_BETWEEN_NOTES=30

# The user's KBUILD_OUTPUT, ARCH, KCFLAGS and the like must not reach kbuild.
# With no date, host or count in it, the same source gives the same kernel.
kernel_make() {
	env -i PATH="$PATH" ${HOME:+"HOME=$HOME"} ${TMPDIR:+"TMPDIR=$TMPDIR"} \
		KBUILD_BUILD_{USER,HOST}=maplescope KBUILD_BUILD_VERSION=1 KBUILD_BUILD_TIMESTAMP=1970-01-01 \
		make -C "$WORKSPACE/linux" --no-print-directory "${TOOLCHAIN[@]}" LOCALVERSION="$RELEASE_TAG" "$@"
}

# configure LISTS: see join_fragments.
configure() {
	local log=$WORKSPACE/log

	sed -E 's/^(\w+)=n$/# \1 is not set/' "$1/settings" >"$WORKSPACE/settings"
	if ! kernel_make -s KCONFIG_ALLCONFIG="$WORKSPACE/settings" "$CONFIG_TARGET" >"$log" 2>&1 </dev/null; then
		need_room "$WORKSPACE"
		tail -n 25 "$log" | inert >&2
		! grep -q 'compiler is too old' "$log" ||
			die "$COMPILER_KIND is too old for Linux $TREE_VERSION" "install a newer one, and name it, as in --cc clang-19"
		die "cannot configure Linux $TREE_VERSION" "mend what is reported above"
	fi
	check_settings "$WORKSPACE/linux" "$1"
}

# kbuild writes a target's .cmd file last. If it is older than its target, the
# build was killed in between. Without it, the target is made again.
forget_half_made() {
	local record name

	while IFS= read -rd '' record; do
		name=${record##*/.}
		[[ ! ${record%/*}/${name%.cmd} -nt $record ]] || rm "$record"
	done < <(find "$WORKSPACE/linux" -name '.*.cmd' -print0)
}

# Reads kbuild's output. A terminal gets a line that changes, and a log a line now and then.
show_progress() {
	local start=$SECONDS shown=$SECONDS files=0 step target doing=preparing line

	while read -r step target _; do
		case $step in
		CC | AS)
			files=$((files + 1))
			[[ $target == /* || $target != */* ]] || doing="in ${target%%/*}"
			;;
		LD | BTF) [[ $target != *vmlinux* ]] || doing=linking ;;
		esac
		printf -v line '%d:%02d, %d files compiled, %s' \
			$(((SECONDS - start) / 60)) $(((SECONDS - start) % 60)) "$files" "${doing//[^[:alnum:] ._-]/?}"
		if [[ -t 2 ]]; then
			printf '\rmaplescope: %s\033[K' "$line" >&2
		elif ((SECONDS - shown >= SECONDS_BETWEEN_NOTES)); then
			note "$line"
			shown=$SECONDS
		fi
	done
	[[ ! -t 2 ]] || printf '\r\033[K' >&2
	echo "$files" >"$WORKSPACE/files-compiled"
}

compile() {
	local log=$WORKSPACE/log start=$SECONDS targets=("${BUILT_IMAGE##*/}")

	[[ -z $(config_value "$WORKSPACE/linux" MODULES) ]] || targets+=(modules)
	[[ ! -e $WORKSPACE/compiling ]] || forget_half_made
	touch "$WORKSPACE/compiling"
	if ! kernel_make -j"$(nproc)" "${targets[@]}" 2>&1 </dev/null | tee "$log" | show_progress; then
		need_room "$WORKSPACE"
		{ grep -avE '^  [A-Z][A-Z_0-9]+ ' "$log" || true; } | sed -n 1,40p | inert >&2
		die "$1 does not compile" "mend what is reported above; the whole log is $log"
	fi
	rm "$WORKSPACE/compiling"
	note "compiled $(<"$WORKSPACE/files-compiled") files and linked them in $((SECONDS - start)) s"
}

# Makes the current folder a build folder that can be booted, has the DWARF, and
# can build modules, whatever becomes of the workspace.
copy_results() {
	local linux=$WORKSPACE/linux here=$PWD

	(
		cd "$linux" || exit
		cp --parents -t "$here" "$BUILT_IMAGE" vmlinux .config System.map
		[[ ! -f modules.order ]] || sed -E 's/\.k?o$/.ko/' modules.order | xargs -r cp --parents -t "$here"
		find . -name '.*.o.cmd' -exec grep -hE '^(source_.* := | +)\S+\.c( \\)?$' {} + |
			grep -oE '\S+\.c( \\)?$' | cut -d' ' -f1 | sort -u
	) >compiled-files
	# The oldest kernel that the module supports has this script.
	[[ -f $linux/scripts/package/install-extmod-build && -n $(config_value . MODULES) ]] || return 0
	is_at_least 6.12 "$TREE_VERSION" || return 0
	# Given a cross compiler, it would remake kbuild's programs for the other machine.
	quietly "$WORKSPACE/log" "cannot copy the kernel's headers" "see the messages above" \
		kernel_make run-command KBUILD_RUN_COMMAND="CC=${HOST_COMPILER@Q} scripts/package/install-extmod-build $here"
}

# build_in_workspace NAME SIDE DESCRIPTION: a maker for "cached". SIDE is the path of
# patched/ or unpatched/ from tree.sh, and has its .manifest and its .options beside it.
build_in_workspace() {
	WORKSPACE=$CACHE/workspaces/$1
	[[ $WORKSPACE != *[^[:alnum:]/._+@~-]* ]] ||
		die "kbuild cannot work in $WORKSPACE" "set MAPLESCOPE_CACHE to a path of letters, digits, dots and dashes"
	mkdir -p "$CACHE/workspaces"
	exec 8>"$WORKSPACE.lock"
	flock -n 8 || { note "waiting for another build that uses $WORKSPACE" && flock 8; }
	if [[ ! -d $WORKSPACE ]]; then
		note "building $3 from nothing, which takes 15 CPU-minutes or more; the next build remakes only what changed"
	elif [[ -e $WORKSPACE/compiling ]]; then
		note "building $3, from where the last build stopped"
	else
		note "building $3"
	fi
	mkdir -p "$WORKSPACE/linux"
	(cd "${2%/*}" && update_copy "$WORKSPACE" "$2.manifest" "$TREE" "$2")
	configure "$2.options"
	compile "$3"
	copy_results
	printf '%s\n' "$3" >description
	printf '%s\n' "$COMPILER" >compiler
}
