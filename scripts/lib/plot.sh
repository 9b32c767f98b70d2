# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Draws the plots of results/ with gnuplot.

# plot FILE TITLE X-LABEL Y-LABEL: more gnuplot commands come on standard input.
plot() {
	need gnuplot gnuplot-nox
	{
		cat <<-END
			set terminal svg size 720,420 font 'sans-serif,13' background 'white' noenhanced
			set output '$ROOT/results/$1'
			set title '$2'; set xlabel '$3'; set ylabel '$4'
			set grid linecolor '#dddddd'; set key top left Left reverse
			set linetype 1 linecolor '#0072b2' linewidth 2 pointtype 7
			set linetype 2 linecolor '#d55e00' linewidth 2 pointtype 5
			set linetype 3 linecolor '#009e73' linewidth 2 pointtype 9
		END
		cat
	} | gnuplot
}
