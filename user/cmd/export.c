#include "cmd/cmd.h"
int cmd_export(int argc, char **argv)
{
	return 1;
}
