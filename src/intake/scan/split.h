/* Splits one CSV record into fields. A quote opens only at a field's start; inside quotes, two
 * stand for one. Outside them, LF, CRLF and CR each end the record. */
#pragma once

#include "intake/scan/masks.h"

#include <stdbool.h>

enum { MAX_RECORD_BYTES = 64 << 20, MAX_COLUMNS = 4096 };

typedef struct Splitter {
    MaskFinder find;
    char delimiter;
    bool spaced;  /* spaces round a field, outside its quotes, are no part of it */
    bool lenient; /* ""Bo"" is Bo, as some exporters write it */
} Splitter;

typedef struct Field {
    char *bytes; /* without the quotes round it */
    uint32_t length;
    bool escaped; /* it still has doubled quotes */
} Field;

typedef struct Split {
    enum { SPLIT_OK, SPLIT_OPEN_QUOTE, SPLIT_AFTER_QUOTE } fault; /* the first, if several */
    size_t fault_field, fault_at; /* the field, and the offset of its opening quote */
    size_t length;                /* without the line ending */
    size_t count;                 /* of fields, also those beyond the capacity */
    bool escaped;                 /* some field is */
    bool unusual;                 /* false if it is surely ASCII without NUL */
} Split;

/* Splits the record that starts at `bytes` and ends within `limit` bytes. There must be a line
 * break at `limit` or somewhere after it, and MASK_BYTES after that. */
Split split_record(Splitter splitter, char *bytes, size_t limit, Field *fields, size_t capacity);

/* Halves its doubled quotes, in place. */
void split_unescape(Field *field);

/* Whether a record holds nothing but delimiters, empty quotes and spaces. */
bool split_is_blank(const char *bytes, size_t length, char delimiter);

/* How many bytes come before the first line break. */
size_t split_line_length(const char *bytes, size_t length);

/* How many lines end within these bytes. */
int64_t split_count_lines(const char *bytes, size_t length);

/* How many bytes from the start are valid UTF-8 without NUL. */
size_t split_valid_text(const char *bytes, size_t length);
