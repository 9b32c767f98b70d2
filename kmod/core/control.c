// SPDX-License-Identifier: GPL-2.0-only
/* The module, and its control device. */

#include <linux/atomic.h>
#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kmod/core/core.h"
#include "kmod/core/program.h"
#include "kmod/engine/this_engine.h"

union request {
	struct ms_engine_info engine;
	struct ms_test_info test;
	struct ms_run run;
	u64 missed;
	s32 program_fd;
};

/* In a file's private_data, once it has started the timing. */
#define HOLDS_TIMING ((void *)1)

static int control_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return capable(CAP_SYS_ADMIN) ? 0 : -EPERM;
}

static int control_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		ms_timing_put();
	ms_program_clear(file);
	return 0;
}

static int start_timing(struct file *file)
{
	int error = ms_timing_get();

	/* A file holds one reference, however often it asks. */
	if (!error && xchg(&file->private_data, HOLDS_TIMING))
		ms_timing_put();
	return error;
}

static int run_command(struct file *file, unsigned int command,
		       union request *request)
{
	switch (command) {
	case MS_GET_ENGINE:
		return ms_engine_describe(&request->engine);
	case MS_GET_TEST:
		return ms_test_describe(&request->test);
	case MS_RUN:
		return ms_run(&request->run);
	case MS_START_TIMING:
		return start_timing(file);
	case MS_TIME_NOTHING:
		ms_time_nothing();
		return 0;
	case MS_GET_MISSED:
		request->missed = ms_timing_missed();
		return 0;
	case MS_SET_PROGRAM:
		return ms_program_set(file, request->program_fd);
	default:
		return -ENOTTY;
	}
}

static long control_ioctl(struct file *file, unsigned int command,
			  unsigned long argument)
{
	void __user *user = (void __user *)argument;
	size_t size = _IOC_SIZE(command);
	union request *request __free(kfree) = NULL;
	int error;

	if (size > sizeof(*request))
		return -ENOTTY;
	request = kzalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	if (copy_from_user(request, user, size))
		return -EFAULT;
	error = run_command(file, command, request);
	if (error != -ENOTTY && copy_to_user(user, request, size))
		return -EFAULT;
	return error;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.open = control_open,
	.release = control_release,
	.unlocked_ioctl = control_ioctl,
};

static struct miscdevice control = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = MS_DEVICE,
	.fops = &control_fops,
	.mode = 0600,
};

static int __init maplescope_init(void)
{
	int error = ms_this_engine_init();

	if (error)
		return error;
	error = misc_register(&control);
	if (error)
		ms_this_engine_exit();
	return error;
}

static void __exit maplescope_exit(void)
{
	misc_deregister(&control);
	ms_source_test_exit();
	ms_this_engine_exit();
}

module_init(maplescope_init);
module_exit(maplescope_exit);
MODULE_DESCRIPTION("Maple tree and IOVA timing, workloads and self-tests");
MODULE_LICENSE("GPL");
