# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# Chooses the architecture that kernels, modules and guests are for: this machine's,
# unless OPTION_ARCH names another. Each has a file in arch/ that defines the same names.

# use_arch x86_64|aarch64: also sets CROSS_COMPILE, the prefix of the names of its
# compiler and binutils, and CROSS_MAKE, which tells kbuild. For this machine's they are empty.
use_arch() {
	[[ -f $ROOT/scripts/lib/arch/$1.sh ]] || die "maplescope has not been ported to $1" "use an x86-64 or arm64 machine"
	# shellcheck source=scripts/lib/arch/x86_64.sh
	. "$ROOT/scripts/lib/arch/$1.sh"
	CROSS_COMPILE='' CROSS_MAKE=()
	[[ $1 == "$HOSTTYPE" ]] || CROSS_COMPILE=$GNU_TRIPLET- CROSS_MAKE=("ARCH=$KBUILD_ARCH" "CROSS_COMPILE=$GNU_TRIPLET-")
}

# Whether this machine cannot run the chosen architecture's programs.
is_foreign() {
	[[ -n $CROSS_COMPILE ]]
}

# for_host COMMAND...: runs it in a subshell, with this machine's architecture chosen.
for_host() (
	use_arch "$HOSTTYPE"
	"$@"
)

use_arch "$HOSTTYPE"
HOST_SETGROUPS_BYTE=$SETGROUPS_BYTE
case ${OPTION_ARCH:-} in
'') ;;
arm64 | aarch64) use_arch aarch64 ;;
x86-64 | x86_64 | amd64)
	[[ $HOSTTYPE == x86_64 ]] || die "only an x86-64 machine can build and boot for x86-64" "leave the architecture out"
	;;
*) die "there is no architecture '$OPTION_ARCH'" "give arm64 or x86-64" ;;
esac
