/* Apart from plot/, so that a build without plots still knows these formats, and can say so. */
#include "writers/writer.h"

const spf_writer spf_png_writer = {
    .name = "png",
    .description = "A plot as pixels",
    .extensions = ".png",
    .is_binary = true,
};

const spf_writer spf_svg_writer = {
    .name = "svg",
    .description = "A plot as vectors, for web pages",
    .extensions = ".svg",
};

const spf_writer spf_pdf_writer = {
    .name = "pdf",
    .description = "A plot as vectors, for print",
    .extensions = ".pdf",
    .is_binary = true,
};
