// SPDX-License-Identifier: GPL-2.0-only
#include "view/export/exports.h"
#include "view/table.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
	" style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n<style>\n"
	":root{color-scheme:light dark;--ink:#1b1f24;--paper:#f5f6f8;--card:#fff;--rule:#d8dce1}\n"
	"@media(prefers-color-scheme:dark){:root{--ink:#e3e7ec;--paper:#0e1116;--card:#171b21;--rule:#39414b}}\n"
	"body{font:15px/1.45 sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:1260px;margin:0 auto;padding:12px;overflow-wrap:anywhere}\n"
	"h1{font-size:22px;line-height:1.3;margin:4px 0 12px}h2{font-size:18px;margin:28px 0 8px}\n"
	"h1,p{max-width:60em}p{margin:6px 0}.note{border-left:3px solid var(--rule);padding-left:8px}\n"
	".scroll,pre,.wide{overflow-x:auto;max-width:100%}pre{font-size:13px;margin:4px 0 12px 12px}\n"
	"table{border-collapse:collapse;background:var(--card);margin:6px 0;font-variant-numeric:tabular-nums}\n"
	"td,th{padding:2px 10px;text-align:right;white-space:pre;border-bottom:1px solid var(--rule)}\n"
	".left{text-align:left}@media(max-width:480px){td,th{padding:2px 5px;font-size:13px}}\n"
	"figure{display:inline-block;vertical-align:top;max-width:100%;box-sizing:border-box;margin:6px 8px 6px 0;"
	"background:var(--card);border:1px solid var(--rule)}\n"
	"figure svg{display:block}figure:not(.wide) svg{max-width:100%;height:auto}\n"
	"button{font-size:11px;margin:0 0 6px 10px}\n"
	"</style>\n<title>";

static const char tail[] =
	"<script>\n"
	"for (const button of document.querySelectorAll('figure button'))\n"
	"  button.onclick = () => {\n"
	"    const svg = button.previousElementSibling, link = document.createElement('a');\n"
	"    link.download = svg.getAttribute('aria-label').replace(/\\W+/g, '-') + '.svg';\n"
	"    link.href = 'data:image/svg+xml,' + encodeURIComponent(new XMLSerializer().serializeToString(svg));\n"
	"    link.click();\n"
	"  };\n"
	"</script>\n</body></html>\n";

void page_begin(FILE *out, const char *title, const char *finding)
{
	fprintf(out, "%smaplescope: ", head);
	markup_text(out, MARKUP_HTML, title);
	fputs("</title></head><body>\n", out);
	page_finding(out, finding);
}

void page_finding(FILE *out, const char *finding)
{
	fputs("<h1>", out);
	markup_text(out, MARKUP_HTML, finding);
	fputs("</h1>\n", out);
}

void page_heading(FILE *out, const char *text)
{
	fputs("<h2>", out);
	markup_text(out, MARKUP_HTML, text);
	fputs("</h2>\n", out);
}

void page_end(FILE *out)
{
	fputs(tail, out);
}
