# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Builds maplescope.ko and engines, each once for a kernel and a source.

. "$ROOT/scripts/lib/compiler.sh"
. "$ROOT/scripts/lib/debian.sh"
. "$ROOT/scripts/lib/kernel.sh"
. "$ROOT/scripts/lib/headers.sh"
. "$ROOT/scripts/lib/source.sh"
. "$ROOT/scripts/lib/patches.sh"
. "$ROOT/scripts/lib/carry.sh"

# What "maplescope carry" has made: a folder for each engine.
ENGINES=$(realpath -m "${MAPLESCOPE_ENGINES:-$CACHE/engines}")
SWITCHES=()

# kbuild CAUSE REMEDY [MAKE-ARGUMENT...]: builds kmod/ in the current folder.
kbuild() {
	local module TOOLCHAIN=()

	[[ $PWD != *[[:space:]:]* ]] ||
		die "kbuild cannot work in $PWD" "set MAPLESCOPE_CACHE to a path without spaces or colons"
	[[ -z $OWN_BUILD ]] || use_compiler_of "$OWN_BUILD"
	cp -r "$ROOT/kmod" "$ROOT/kmod/Kbuild" .
	if ! "${KBUILD[@]}" "${TOOLCHAIN[@]}" -j"$(nproc)" M="$PWD" "${@:3}" modules >log 2>&1 </dev/null; then
		{ grep -E 'error|ERROR' log || tail log; } | sed -n "s|$PWD/||g; 1,25p" | inert >&2
		die "$1" "$2"
	fi
	for module in ./*.ko; do
		note_build_id "${PWD%.part}/$module" "$module"
	done
	find . -name '*.o' -delete -o -name '.*.cmd' -delete
}

build_core() {
	note "building maplescope.ko for $RELEASE"
	kbuild "maplescope.ko does not build for $RELEASE" "see the compiler's messages above" "$@"
}

# build_engine NAME SOURCE [MAKE-ARGUMENT...]
build_engine() {
	note "building engine $1 for $RELEASE"
	cp -r "$2" source
	# Here, so that engines carried by older releases get their hooks too.
	# Calls are indented, and definitions are not.
	sed -i -E '/^\s/ s/\b(alloc_iova|alloc_iova_fast|free_iova)\(/hooked_&/g' source/iova.c
	kbuild "engine $1 does not build for $RELEASE" \
		"mend what the compiler reports above, or choose a kernel closer to its source" \
		ENGINE="$1" KBUILD_EXTRA_SYMBOLS="$CORE/Module.symvers" "${@:3}"
}

files_digest() {
	find "$@" -type f -print0 | sort -z | xargs -0 cat | digest
}

# core_get KERNEL: sets CORE to the folder of maplescope.ko; see headers_get.
core_get() {
	headers_get "$1"
	MODULES=modules/$KERNEL_ID/$(files_digest "$ROOT/kmod")
	cached "$MODULES/core" build_core
	CORE=$REPLY
}

default_engines() {
	latest_series
	echo v6_12 "v${REPLY/./_}"
}

# engine_source NAME: sets REPLY to its source/ folder. vN_N is Debian's N.N.
engine_source() {
	if [[ $1 =~ ^v([0-9]+)_([0-9]+)$ ]]; then
		cached "sources/$1-$(digest <"$ROOT/scripts/lib/carry.sh")" \
			carry_into "$1" "${BASH_REMATCH[1]}.${BASH_REMATCH[2]}"
	elif [[ $1 =~ ^[a-z0-9_]+$ && -d $ENGINES/$1 ]]; then
		REPLY=$ENGINES/$1
	else
		die "there is no engine '$1'" "make it with 'maplescope carry', or name one of $(all_engines)"
	fi
}

all_engines() {
	local carried=("$ENGINES"/*)

	echo "$(default_engines)" "${carried[@]##*/}"
}

# engine_get NAME [SOURCE]: after core_get, sets REPLY to the engine's .ko.
engine_get() {
	REPLY=${2:-}
	[[ -n $REPLY ]] || engine_source "$1"
	cached "$MODULES/$1-$(files_digest "$REPLY")" build_engine "$1" "$REPLY"
	REPLY+=/maplescope_$1.ko
}
