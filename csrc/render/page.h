/* The fixed parts of the HTML page. The Makefile compiles in the files of the folder `page`. */
#ifndef KS_RENDER_PAGE_H
#define KS_RENDER_PAGE_H

typedef struct {
    const char *name, *content;
} ks_page_file;

/* It ends in a zeroed one. */
extern const ks_page_file ks_page_files[];

#endif
