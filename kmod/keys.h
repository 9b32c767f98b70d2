/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_KEYS_H
#define KMOD_KEYS_H

/*
 * The paths that a store can take, as the module and the BPF programs number them.
 * The numbers are part of the module's interface. Recordings hold the names.
 */
enum path_kind {
	PATH_EXACT_FIT,
	PATH_APPEND,
	PATH_SLOT_STORE,
	PATH_NODE_STORE,
	PATH_SPLIT,
	PATH_REBALANCE,
	PATH_SPANNING,
	PATH_STORE_ROOT,
	PATH_NEW_ROOT,
	PATH_UNKNOWN,
	NR_STORE_PATHS,
};

#define PATH_NAMES                                                  \
	"exact_fit", "append", "slot_store", "node_store", "split", \
		"rebalance", "spanning", "store_root", "new_root", "unknown"

#endif
