# SPDX-License-Identifier: GPL-2.0-only
"""Which clock a guest is said to have."""
from guests import in_guest


@in_guest("""
for period_ns in 250000 50000 10000; do
    interrupt_often $period_ns maplescope bench brk --ops 1
done >results
""", kernels=["6.12"], boot="icount")
def test_the_instruction_clock_is_known_under_frequent_interrupts(job):
    assert job.text("results").count("(instructions clock)") == 3


@in_guest("""
for run in 1 2 3 4 5; do maplescope bench brk --ops 1; done >results
""", kernels=["6.12"])
def test_no_other_clock_is_taken_for_it(job):
    assert job.text("results").count(" clock)") == 5
    assert "instructions" not in job.text("results")
