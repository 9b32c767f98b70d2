# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Tells kbuild which compiler to use. Each function here that chooses one sets
# TOOLCHAIN to make's arguments.

# compiler_kind PROGRAM: such as "gcc-12" or "clang-19". Fails unless it is a C compiler.
compiler_kind() {
	"$1" -E -P -x c - 2>/dev/null <<-END | tr -d ' \n' | grep -xE '(gcc|clang)-[0-9]+'
		#ifdef __clang__
		clang-__clang_major__
		#else
		gcc-__GNUC__
		#endif
	END
}

# use_llvm CLANG: with the linker and the other tools that go with it.
use_llvm() {
	local name=${1##*/} folder='' suffix='' tool

	if [[ $1 == */* ]]; then
		folder=${1%/*}/
	elif [[ $name == clang-* ]]; then
		suffix=${name#clang}
	fi
	need "${folder}ld.lld$suffix" "lld$suffix"
	for tool in ar nm objcopy objdump readelf strip; do
		need "${folder}llvm-$tool$suffix" "llvm$suffix"
	done
	TOOLCHAIN=("LLVM=${folder:-${suffix:-1}}" "CC=$1")
}

# use_compiler PROGRAM: to build a kernel. Also sets COMPILER_KIND, and
# HOST_COMPILER, for the programs that the build runs.
use_compiler() {
	[[ $1 != *' '* || -x $1 ]] || die "--cc takes one program, not '$1'" "for ccache, put its folder of compilers first on PATH"
	command -v "$1" >/dev/null || die "the compiler $1 is not installed" "install it, or give another with --cc"
	COMPILER_KIND=$(compiler_kind "$1") || die "$1 is neither gcc nor clang" "give one of those with --cc"
	TOOLCHAIN=("CC=$1")
	[[ $COMPILER_KIND != clang-* ]] || use_llvm "$1"
	HOST_COMPILER=$1
	! is_foreign || [[ $COMPILER_KIND == clang-* ]] || HOST_COMPILER=gcc
	TOOLCHAIN+=("HOSTCC=$HOST_COMPILER" "${CROSS_MAKE[@]}")
}

# config_value FOLDER OPTION: from the .config there, without quotes.
config_value() {
	sed -nE "s/^CONFIG_$2=\"?([^\"]*)\"?\$/\1/p" "$1/.config"
}

# find_compiler KIND PROGRAM...: prints the first that is of that kind.
find_compiler() {
	local program

	for program in "${@:2}"; do
		[[ $(compiler_kind "$program") != "$1" ]] || { echo "$program" && return; }
	done
	return 1
}

# use_compiler_of FOLDER: to build modules, the one that built the kernel there.
use_compiler_of() {
	local family=gcc usual=clang version kind program banner

	TOOLCHAIN=()
	[[ -z $(config_value "$1" CC_IS_CLANG) ]] || family=clang
	version=$(config_value "$1" "${family^^}_VERSION")
	[[ -n $version ]] || return 0
	kind=$family-$((version / 10000))
	[[ $family == clang ]] || usual=$CROSS_COMPILE$family
	banner=$(config_value "$1" CC_VERSION_TEXT)
	# "maplescope build" leaves the file "compiler". gcc's banner starts with its name.
	if ! program=$(find_compiler "$kind" "$(cat "$1/compiler" 2>/dev/null)" \
		"$(grep -oE '^[[:alnum:]_-]*gcc[0-9.-]* ' <<<"$banner" | tr -d ' ')" "$usual-${kind#*-}" "$usual"); then
		command -v "$usual" >/dev/null ||
			die "the kernel was built by $kind, and its modules need that too" "install $kind"
		program=$usual
		note "the kernel was built by $kind, which is not installed, so $(compiler_kind "$usual") builds its modules"
	fi
	TOOLCHAIN=("CC=$program")
	case $family:$(config_value "$1" LD_IS_LLD) in
	clang:y) use_llvm "$program" ;;
	gcc:y) need ld.lld lld && TOOLCHAIN+=(LD=ld.lld) ;;
	esac
	[[ $family:$(config_value "$1" AS_IS_GNU) != clang:y ]] || TOOLCHAIN+=(LLVM_IAS=0)
}
