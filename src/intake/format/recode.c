/* Converts an input to UTF-8 with iconv, block by block. Many encodings accept any bytes, so a file
 * that has since been saved as UTF-8 is refused: each of its accents would become two letters. */
#include "intake/format/unpack.h"

#include "intake/scan/split.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>

typedef struct Recoding {
    const char *path, *encoding;
    iconv_t converter;
    Spool *spool;
    int64_t consumed;
    char held[INPUT_SLACK]; /* the start of a character that the last block cut */
    size_t held_length;
    bool beyond_ascii, beyond_utf8; /* what the input has shown */
} Recoding;

static EbbStatus fail_encoding(const Recoding *recoding, EbbError *error) {
    return FAIL(error,
                "%s: byte %" PRId64 " is not valid in the encoding %s. Name the file's real "
                "encoding with --encoding, or ENCODING in DEFINE SOURCE.",
                recoding->path, recoding->consumed + 1, recoding->encoding);
}

/* With no `in`, the converter gives up what it has kept back. */
static EbbStatus convert(Recoding *recoding, char **in, size_t *left, EbbError *error) {
    char converted[1 << 16];
    for (int cause = E2BIG; cause == E2BIG;) {
        char *out = converted;
        size_t room = sizeof converted;
        const size_t before = *left;
        cause = iconv(recoding->converter, in, left, &out, &room) == (size_t)-1 ? errno : 0;
        recoding->consumed += (int64_t)(before - *left);
        if (cause == EILSEQ) {
            return fail_encoding(recoding, error);
        }
        TRY(spool_write(recoding->spool, recoding->path, converted, sizeof converted - room,
                        error));
    }
    return EBB_OK;
}

/* A character that a block's edge may have cut is passed over. */
static void note_bytes(Recoding *recoding, const char *bytes, size_t length) {
    enum { CUT_BYTES = 3 };
    size_t start = 0;
    while (recoding->consumed && start < CUT_BYTES && start < length &&
           (bytes[start] & 0xC0) == 0x80) {
        start++;
    }
    const size_t left = length - start - split_valid_text(bytes + start, length - start);
    recoding->beyond_utf8 = left > (length == INPUT_BLOCK ? CUT_BYTES : 0);
    for (size_t i = start; i < length - left && !recoding->beyond_ascii; i++) {
        recoding->beyond_ascii = (bytes[i] & 0x80) != 0;
    }
}

static EbbStatus recode_block(void *context, char *bytes, size_t length, EbbError *error) {
    Recoding *recoding = context;
    if (!recoding->beyond_utf8) {
        note_bytes(recoding, bytes, length);
    }
    char *in = memcpy(bytes - recoding->held_length, recoding->held, recoding->held_length);
    size_t left = recoding->held_length + length;
    TRY(convert(recoding, &in, &left, error));
    if (left > sizeof recoding->held) {
        return fail_encoding(recoding, error);
    }
    memcpy(recoding->held, in, left);
    recoding->held_length = left;
    return EBB_OK;
}

static EbbStatus recode_all(Recoding *recoding, const InputFile *input, EbbError *error) {
    TRY(input_visit(input, recode_block, recoding, error));
    if (recoding->held_length) {
        return fail_encoding(recoding, error);
    }
    if (recoding->beyond_ascii && !recoding->beyond_utf8) {
        return FAIL(
            error,
            "%s is UTF-8, and reading it in the encoding %s would garble it. Say --encoding utf-8, "
            "or give only the other sources an ENCODING in DEFINE SOURCE.",
            recoding->path, recoding->encoding);
    }
    return convert(recoding, NULL, &recoding->held_length, error);
}

bool recode_is_needed(const char *encoding) {
    return encoding && !name_equal(encoding, "utf-8") && !name_equal(encoding, "utf8");
}

EbbStatus recode_input(Arena *arena, const char *encoding, Spool *spool, InputFile *input,
                       EbbError *error) {
    /* A suffix such as //IGNORE would have iconv drop what it cannot read. */
    iconv_t converter = strchr(encoding, '/') ? NULL : iconv_open("UTF-8", encoding);
    if (!converter || (intptr_t)converter == -1) {
        return FAIL(error, "the encoding '%s' is unknown. `iconv --list` shows the known ones.",
                    encoding);
    }
    Recoding recoding = {
        .path = input->path, .encoding = encoding, .converter = converter, .spool = spool};
    const int64_t start = spool->size;
    const EbbStatus status = recode_all(&recoding, input, error);
    iconv_close(converter);
    TRY(status);
    return input_replace(arena, input, spool, start, error);
}
