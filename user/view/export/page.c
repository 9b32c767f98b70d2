// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/text.h"
#include "view/export/page.h"
#include "view/table.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
	" style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
	"<link rel=\"icon\" href=\"data:,\">\n<style>\n"
	":root{color-scheme:light dark;--ink:#1b1f24;--paper:#f5f6f8;--card:#fff;--rule:#d8dce1;--link:#0b5cad}\n"
	"@media(prefers-color-scheme:dark){:root{--ink:#e3e7ec;--paper:#0e1116;--card:#171b21;--rule:#39414b;--link:#7db7f0}}\n"
	"body{font:15px/1.45 sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:1260px;margin:0 auto;padding:12px;overflow-wrap:anywhere}\n"
	"h1{font-size:20px;font-weight:600;line-height:1.3;margin:4px 0 8px}.subject{opacity:.75;font-size:13px}\n"
	"details{border-top:1px solid var(--rule);padding:8px 0}summary{cursor:pointer}h2{font-size:17px;display:inline}\n"
	"nav{margin:10px 0}nav ul{margin:2px 0;padding-left:20px;columns:22em}a{color:var(--link)}\n"
	"h1,p{max-width:60em}p{margin:6px 0}.note{border-left:3px solid var(--rule);padding-left:8px}\n"
	".scroll,pre,.wide{overflow-x:auto;max-width:100%}pre{font-size:13px;margin:4px 0 12px 12px}\n"
	"table{border-collapse:collapse;background:var(--card);margin:6px 0;font-variant-numeric:tabular-nums}\n"
	"td,th{padding:2px 10px;text-align:right;white-space:pre;border-bottom:1px solid var(--rule)}\n"
	".left{text-align:left}@media(max-width:480px){h1{font-size:16px}td,th{padding:2px 5px;font-size:13px}}\n"
	"figure{display:inline-block;vertical-align:top;max-width:100%;box-sizing:border-box;margin:6px 8px 6px 0;"
	"background:var(--card);border:1px solid var(--rule)}\n"
	"figure svg{display:block}figure:not(.wide) svg{max-width:100%;height:auto}\n"
	"button{font-size:11px;margin:0 0 6px 10px}\n"
	"</style>\n";

static const char tail[] =
	"<script>\n"
	"for (const link of document.querySelectorAll('nav a'))\n"
	"  link.onclick = () => { document.querySelector(link.hash).open = true; };\n"
	"for (const button of document.querySelectorAll('figure button'))\n"
	"  button.onclick = () => {\n"
	"    const svg = button.previousElementSibling, link = document.createElement('a');\n"
	"    link.download = svg.getAttribute('aria-label').replace(/\\W+/g, '-') + '.svg';\n"
	"    link.href = 'data:image/svg+xml,' + encodeURIComponent(new XMLSerializer().serializeToString(svg));\n"
	"    link.click();\n"
	"  };\n"
	"</script>\n</body></html>\n";

static void print_element(FILE *out, const char *start, const char *text,
			  const char *end)
{
	fputs(start, out);
	markup_text(out, MARKUP_HTML, text);
	fputs(end, out);
}

void page_begin(struct page *page, FILE *file, const char *title)
{
	*page = (struct page){ .out = file, .file = file };
	fputs(head, file);
	print_element(file, "<title>maplescope: ", title,
		      "</title></head><body>\n");
}

void page_finding(struct page *page, const char *finding)
{
	print_element(page->out, "<h1>", finding, "</h1>\n");
}

void page_subject(struct page *page, const char *subject)
{
	print_element(page->out, "<p class=\"subject\">", subject, "</p>\n");
}

void page_section(struct page *page, enum fold fold, const char *title)
{
	if (page->nr_sections++) {
		fputs("</details>\n", page->out);
	} else {
		fputs("<nav aria-label=\"Contents\"><b>Contents</b><ul>\n",
		      page->file);
		page->out = text_stream(&page->sections);
	}
	fprintf(page->file, "<li><a href=\"#part%d\">", page->nr_sections);
	print_element(page->file, "", title, "</a></li>\n");
	fprintf(page->out, "<details id=\"part%d\"%s>", page->nr_sections,
		fold == FOLD_OPEN ? " open" : "");
	print_element(page->out, "<summary><h2>", title, "</h2></summary>\n");
}

void page_end(struct page *page)
{
	if (page->nr_sections) {
		fclose(page->out);
		fprintf(page->file, "</ul></nav>\n%s</details>\n",
			page->sections);
		free(page->sections);
	}
	fputs(tail, page->file);
}
