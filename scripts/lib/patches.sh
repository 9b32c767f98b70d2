# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Reads a patch series in the forms that it comes in, and applies it to the
# carried files of a kernel tree. tree.sh applies it to a whole one.

PATCHES=()
# What the patched files go into, for messages.
CARRIER="an engine"

# add_patches FILE|FOLDER|GLOB: adds to PATCHES, in the order of their names.
add_patches() {
	local name=$1 file files=()

	[[ $name != - ]] || name=/dev/stdin
	[[ -e $name || $name != \~/* ]] || name=~/${name#*/}
	if [[ -d $name ]]; then
		for file in "${name%/}"/*; do
			case $file in
			*.patch | *.diff | *.mbox | *.mbx | *.eml) files+=("$file") ;;
			*) note "skipping $file, which is not named like a patch" ;;
			esac
		done
		((${#files[@]})) || die "the folder $name holds no patches" "give the one that git format-patch -o wrote"
	elif [[ ! -e $name ]]; then
		mapfile -t files < <(compgen -G "$name")
	fi
	((${#files[@]})) || files=("$name")
	while IFS= read -rd '' file; do
		[[ -r $file && ! -d $file ]] || die "cannot read the patch $file" "check its name and permissions"
		PATCHES+=("$(realpath -s -- "$file")")
	done < <(printf '%s\0' "${files[@]}" | sort -zV)
}

# For an engine's description, which has little room.
describe_patches() {
	local names=${PATCHES[*]##*/}

	if ((${#PATCHES[@]} > 1 && ${#names} > 40)); then
		names="${#PATCHES[@]} patch files"
	fi
	echo "$names"
}

# A Subject line comes before the first empty one.
is_mail() {
	awk '!NF { exit } /^Subject:/ { found = 1 } END { exit !found }' "$1"
}

has_diff() {
	grep -aqE '^(diff -|\+\+\+ |@@ )' "$1"
}

tree_digest() {
	find tree -type f -exec cat {} + | digest
}

# does_not_apply TITLE: git has said why in work/log.
does_not_apply() {
	tail -n 25 work/log | inert >&2
	die "$1 does not apply to $PATCHED_TREE" "make it against that tree, with git diff, git format-patch or diff -u a/ b/"
}

# apply_diff FILE TITLE: changes the files that tree/ has, and names the others.
apply_diff() {
	local diff=../$1 title=$2 file left_out=()
	local git=(env GIT_CEILING_DIRECTORIES="$PWD" git -C tree)

	"${git[@]}" apply "${CARRIED_FILES[@]/#/--include=}" "$diff" 2>work/log || does_not_apply "$title"
	while IFS=$'\t' read -rd '' _ _ file; do
		[[ " ${CARRIED_FILES[*]} " != *" $file "* ]] || continue
		! is_misplaced "$file" ||
			die "$title changes $file, which is not where the kernel has it" "its paths must look like a/lib/maple_tree.c"
		left_out+=("$file")
	done < <("${git[@]}" apply --numstat -z "$diff" 2>/dev/null)
	((!${#left_out[@]})) ||
		note "$title also changes files that $CARRIER does not carry, which are left out: ${left_out[*]}"
}

# Whether a path is a carried file's, with folders added or missing at its start.
is_misplaced() {
	local carried

	for carried in "${CARRIED_FILES[@]}"; do
		[[ $carried != */"$1" && $1 != */"$carried" ]] || return 0
	done
	return 1
}

# apply_mails FILE TITLE APPLY: a cover letter or a reply may hold a diff, but is no patch.
apply_mails() {
	local mails mail title subject cover_letter='^\[[^]]*\<0+/[0-9]+\>' reply='^[Rr][Ee]:'

	mkdir work/mails
	quietly work/log "cannot read the mail in $2" "save it again, as an mbox" git mailsplit -b -owork/mails "$1"
	mails=(work/mails/*)
	for mail in "${mails[@]}"; do
		subject=$(git mailinfo -k work/message work/decoded <"$mail" | sed -n 's/^Subject: //p') ||
			die "cannot read the mail in $2" "save it again, as an mbox"
		tr -d '\r' <work/decoded >work/diff
		title=$2
		((${#mails[@]} == 1)) || title="'$subject' in $2"
		if [[ $subject =~ $cover_letter ]]; then
			note "skipping the cover letter, $title"
		elif ((${#mails[@]} > 1)) && [[ $subject =~ $reply ]]; then
			note "skipping the reply $title"
		elif has_diff work/diff; then
			"$3" work/diff "$title"
		else
			note "skipping $title, which holds no diff"
		fi
	done
	rm -r work/mails
}

# apply_series TREE APPLY: runs "APPLY FILE TITLE" for each diff in PATCHES.
apply_series() {
	local PATCHED_TREE=$1 patch

	need git git
	mkdir work
	for patch in "${PATCHES[@]}"; do
		# A pasted patch often lacks its last line's end.
		tr -d '\r' <"$patch" | awk 1 >work/input
		if is_mail work/input; then
			apply_mails work/input "$patch" "$2"
		else
			"$2" work/input "$patch"
		fi
	done
	rm -r work
}

# apply_patches TREE: applies PATCHES to tree/, which has copies of TREE's CARRIED_FILES.
apply_patches() {
	local before

	before=$(tree_digest)
	apply_series "$1" apply_diff
	[[ $(tree_digest) != "$before" ]] ||
		die "$(describe_patches) changes none of the carried files" \
			"$CARRIER has only ${CARRIED_FILES[*]}, so try the rest with 'maplescope build'"
}
