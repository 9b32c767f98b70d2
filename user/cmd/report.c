#include "cmd/cmd.h"
int cmd_report(int argc, char **argv)
{
	return 1;
}
