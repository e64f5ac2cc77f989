/* An xlsx workbook, apart from its cells: the sheets, the shared strings and the number formats. */
#pragma once

#include "intake/format/convert.h"
#include "intake/format/xlsx_value.h"
#include "intake/format/xml_stream.h"
#include "intake/format/zip.h"

/* The texts of a string item, without its phonetic guides. Starts as {0}. */
typedef struct RichText {
    Buffer buffer;
    size_t length;
    bool phonetic;
} RichText;

/* These follow the elements inside the item. */
void rich_text_start(RichText *rich, const XmlElement *element);
EBB_CHECKED EbbStatus rich_text_end(RichText *rich, const XmlElement *element, XmlText text,
                                    EbbError *error);
/* Adds text in which _x000D_ and the like stand for characters. */
EBB_CHECKED EbbStatus rich_text_add(RichText *rich, XmlText text, EbbError *error);

typedef struct Worksheet {
    const char *name;
    const InputFile *part;
    bool hidden;
} Worksheet;

typedef LIST(Worksheet) Worksheets;

/* Starts as {0}. */
typedef struct Workbook {
    Arena arena;
    Spool spool;
    InputFiles parts;
    Worksheets sheets;
    bool from_1904;
    LIST(NumberStyle) styles;
    RichText strings;   /* all of them, end to end */
    Buffer string_ends; /* of uint32_t */
    size_t string_count;
} Workbook;

EBB_CHECKED EbbStatus workbook_open(const Conversion *conversion, Workbook *book, EbbError *error);
void workbook_close(Workbook *book);

XmlText workbook_string(const Workbook *book, size_t number);
/* A whole number of at most nine digits, or else -1. */
long workbook_index(XmlText text);
