# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Joins configuration fragments, and explains an option that did not take.
# A list of settings has lines of CONFIG_NAME=VALUE, with n for "is not set".

# read_fragment FILE: prints its settings.
read_fragment() {
	local text bad

	[[ -r $1 && ! -d $1 ]] || die "cannot read the configuration $1" "check its name and permissions"
	text=$(gzip -dcf -- "$1" | LC_ALL=C sed 's/\r$//' | tr '\0\r' '?\n' | LC_ALL=C sed -E '
		s/^\xef\xbb\xbf//; s/\xc2\xa0/ /g; s/^\s+|\s+$//g
		s/^#\s*(CONFIG_\w+)\s+(is )?not set\s*(#.*)?$/\1=n/; s/^#.*//
		s/^(CONFIG_)?(\w+)\s*=\s*/CONFIG_\2=/
		s/^(\w+=("([^"\\]|\\.)*"|[^" \t]+))\s+#.*/\1/
		s/^(\w+=)([YMN])$/\1\L\2/') || die "cannot unpack the configuration $1" "save it again, as plain text"
	! bad=$(LC_ALL=C grep -anvE -m 1 '^(CONFIG_\w+=([ymn]|-?[0-9]+|0x[0-9a-fA-F]+|".*"))?$' <<<"$text") ||
		die "line ${bad%%:*} of $1 is not a kernel option" \
			"save it as plain text, with lines such as CONFIG_KASAN=y or # CONFIG_SMP is not set"
	grep -a . <<<"$text" || die "$1 sets no option" "give it lines such as CONFIG_KASAN=y"
}

# read_own_fragment NAME: without the paragraphs that are "only on" another architecture.
read_own_fragment() {
	awk -v RS= -v own="only on $ARCH_NAME" '!/only on/ || index($0, own)' "$ROOT/kernel/$1.config" >"$1.config"
	read_fragment "$1.config"
}

is_whole_config() {
	grep -aq '^# Linux/.* Kernel Configuration' < <(gzip -dcf -- "$1")
}

# Of each option on standard input, the last setting, in the order of those.
last_settings() {
	tac | awk -F= '!seen[$1]++' | tac
}

# join_fragments FILE...: writes three lists. "wanted" has the user's fragments,
# "needed" those of maplescope's options that these leave alone, and "settings"
# everything. "target" gets the target of make that decides the options that none names.
join_fragments() {
	local file whole=''

	echo allnoconfig >target
	read_own_fragment small >base
	: >fragments
	for file; do
		if [[ -f $file ]] && is_whole_config "$file"; then
			[[ -z $whole ]] || die "$whole and $file are both whole configurations" "give only one"
			whole=$file
			echo alldefconfig >target
			read_fragment "$file" >base
		else
			read_fragment "$file" >>fragments
		fi
	done
	last_settings <fragments >wanted
	read_own_fragment maplescope >own
	cat own wanted | last_settings | { grep -vxFf wanted || true; } >needed
	cat base needed wanted | last_settings >settings
}

# add_default LISTS SETTING: to the small configuration, unless a fragment has decided it.
add_default() {
	[[ $(<"$1/target") != allnoconfig ]] || grep -q "^${2%%=*}=" "$1/settings" || echo "$2" >>"$1/settings"
}

# drop_options LISTS: takes the options on standard input out of the lists in that folder.
drop_options() {
	local option

	while read -r option; do
		sed -i "/^$option=/d" "$1/wanted" "$1/settings"
	done
}

# not_taken SETTINGS TREE: those that the tree's .config does not have.
not_taken() {
	awk -F= 'NR == FNR { if (/^CONFIG_/) actual[$1] = $0; next }
		$1 in actual ? actual[$1] != $0 : $2 != "n"' "$2/.config" "$1"
}

# kconfig_entry TREE NAME: the lines that define the option, without its help.
kconfig_entry() {
	(cd "$1" && grep -rlZE --include='Kconfig*' --exclude-dir={arch,tools,tests} "^(menu)?config +$2\s*\$" . "${BUILT_IMAGE%/boot/*}" arch/Kconfig |
		xargs -0r sed -e ':join' -e '/\\$/ { N; s/\\\n//; b join; }') |
		awk -v name="$2" '/^[^ \t#]/ || $1 == "help" { inside = $1 ~ /config$/ && $2 == name } inside { $1 = $1; print }'
}

# why_not_taken TREE SETTING: the cause. Fails if the tree has no such option.
why_not_taken() {
	local name=${2%%=*} entry conditions value

	entry=$(kconfig_entry "$1" "${name#CONFIG_}") || true
	[[ -n $entry ]] || return 1
	value=$(config_value "$1" "${name#CONFIG_}")
	conditions=$(sed -nE 's/^depends on //p; s/^(bool|tristate|int|hex|string|prompt) ".*" if /\1 /p' <<<"$entry" |
		sed -E 's/^(bool|tristate|int|hex|string|prompt) //' | awk '{ printf "%s%s", (NR > 1 ? ", and on " : ""), $0 }')
	if ! grep -qE '^(bool|tristate|int|hex|string|prompt) "' <<<"$entry"; then
		echo "it has no prompt, so only an option that selects it can change it"
	elif [[ $2 == *=n ]]; then
		echo "it stays $value, because another option selects it${conditions:+ or because its prompt depends on $conditions}"
	elif [[ -n $value ]]; then
		echo "it became $value$(sed -nE 's/^range (\S+) (\S+).*/, as its range is \1 to \2/p' <<<"$entry" | head -n 1)"
	elif [[ -n $conditions ]]; then
		echo "it depends on $conditions, and on any menu that it is in"
	else
		echo "the menu that it is in is off, or another option of its choice is on"
	fi
}

# check_settings TREE LISTS: LISTS is the folder that join_fragments wrote to.
check_settings() {
	local setting cause failed=''

	while IFS= read -r setting; do
		cause=$(why_not_taken "$1" "$setting") || cause="this kernel has no such option"
		note "$setting did not take: $cause"
		failed=yes
	done < <(not_taken "$2/wanted" "$1")
	while IFS= read -r setting; do
		setting=${setting%=n}
		grep -q "^# $setting is not set" "$1/.config" || [[ -n $(kconfig_entry "$1" "${setting#CONFIG_}") ]] ||
			note "this kernel has no option $setting to turn off"
	done < <(grep '=n$' "$2/wanted")
	[[ -z $failed ]] || die "the configuration is not what was asked for" "add what is missing to your fragment, or take those lines out"
	# Any version of DWARF will do, and other kernels may do without an option.
	while IFS= read -r setting; do
		[[ $setting != CONFIG_DEBUG_INFO_DWARF* ]] || continue
		cause=$(why_not_taken "$1" "$setting") || continue
		note "$setting, which maplescope uses, did not take: $cause"
		failed=yes
	done < <(not_taken "$2/needed" "$1")
	# Whoever turns an option off may mean to lose what depends on it.
	[[ -z $failed ]] || grep -q '=n$' "$2/wanted" ||
		die "the kernel would lack what maplescope uses" "update the tool that is named above, or add what is missing with --config"
}
