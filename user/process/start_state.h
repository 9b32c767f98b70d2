/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_START_STATE_H
#define PROCESS_START_STATE_H

/*
 * What a child inherits, and what recording changes in this process: the signal
 * mask, SIGPIPE's action, the open files and the limit on them.
 */

#include "base/base.h"

struct start_state;

/* As they are now. The caller frees it. */
struct start_state *start_state_save(void);

/* For a child that is about to exec. Files opened since will close when it does. */
void start_state_restore(const struct start_state *state);

#endif
