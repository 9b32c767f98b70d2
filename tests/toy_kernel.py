# SPDX-License-Identifier: GPL-2.0-only
"""A tree that is shaped like the kernel's, and "builds" in no time.

Its image is the text of its C files, so a test can see what went in.
"""
from stand_ins import write_image

MAKEFILE = r"""
VERSION = 6
PATCHLEVEL = 1
SUBLEVEL = 9
OBJECTS = $(patsubst %.c,%.o,$(wildcard lib/*.c mm/*.c))

allnoconfig alldefconfig:
> @echo '# made by $@' >.config
> @grep -v 'CONFIG_\(UNKNOWN\|DEPENDENT\|HIDDEN\|FORCED\)' \
>   $(KCONFIG_ALLCONFIG) | grep -vxFf mm/refused >>.config
> @echo CONFIG_FORCED=y >>.config

%.o: %.c
> @echo '  CC      $@'
> @if grep -H BROKEN $<; then exit 1; fi
> @echo half >$@; while grep -q SLOW $< && [ -e $$HOME/hold ]; do \
>   touch $$HOME/waiting; sleep 0.05; done
> @cp $< $@; echo 'source_$@ := $<' >$(@D)/.$(@F).cmd

# As in kbuild, a target that has no .cmd file is made again.
$(foreach o,$(OBJECTS),$(if $(wildcard $(dir $o).$(notdir $o).cmd),,$o)): force
.PHONY: force

bzImage: $(OBJECTS)
> @touch System.map; grep -hv COMMENT $^ >code
> @objcopy -I binary -O elf64-little --rename-section .data=.text code vmlinux
> @{ cat arch/x86/boot/header; printf '%-64s\n' '6.1.9$(LOCALVERSION)'; \
>   cat $^; echo "$(ARCH)$(KCFLAGS)"; } >arch/x86/boot/bzImage

modules:
""".replace("\n> ", "\n\t")

KCONFIG = """
config DEPENDENT
\tbool "Needs others"
\tdepends on FIRST && \\
\t\t!SECOND
\thelp
\t  depends on nothing here
config HIDDEN
\tbool
config FORCED
\tbool "Selected"
config DEBUG_INFO_BTF
\tbool "BTF"
\tdepends on PAHOLE_VERSION >= 999
"""

FILES = {
    "Makefile": MAKEFILE, "Kconfig": KCONFIG, "arch/Kconfig": "",
    # Debian's ends by ignoring everything.
    ".gitignore": "*.generated\n/*\n",
    "lib/Makefile": "", "lib/maple_tree.c": "tree\n",
    "mm/Makefile": "", "mm/refused": "", "mm/vma.c": "one\ntwo\nthree\n",
    "fs/Makefile": "", "fs/unused.c": "one\n",
}


def write_toy_kernel(tree):
    for name, text in FILES.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    header = write_image(tree / "arch/x86/boot/header", "")
    header.write_bytes(header.read_bytes().rstrip(b" "))
    return tree
