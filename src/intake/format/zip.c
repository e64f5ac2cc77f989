/* libarchive reads the archive by its central directory, which a cut-off file lacks, and checks
 * each member's size and CRC. 7-Zip archives are taken too, since people call them .zip. */
#include "intake/format/zip.h"

#include "base/path.h"
#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <string.h>

enum { MOST_MEMBERS = 100000 };

typedef struct Unzipping {
    const EbbOptions *options;
    Arena *arena;
    const InputFile *archive;
    struct archive *reader;
    Spool *spool;
    InputFiles *members;
    EbbError *error;
} Unzipping;

static EbbStatus fail_broken(const Unzipping *zip, const char *path) {
    const char *cause = archive_error_string(zip->reader);
    cause = cause ? cause : "no reason is known";
    return FAIL(zip->error,
                "%s cannot be unpacked: the archive is cut off, damaged, encrypted or not a zip "
                "(%s). Deliver it again, whole.",
                path, text_excerpt(zip->arena, cause, strcspn(cause, "\n")));
}

static EbbStatus member_path(const Unzipping *zip, const char *name, const char **path) {
    Text text = {.arena = zip->arena};
    text_add(&text, zip->archive->path);
    for (const char *at = name; *(at += strspn(at, "/\\"));) {
        const size_t length = strcspn(at, "/\\");
        if (length == 2 && memcmp(at, "..", 2) == 0) {
            return FAIL(zip->error, "%s holds the path %s, which leads out of it. Pack it anew.",
                        zip->archive->path, text_excerpt(zip->arena, name, strlen(name)));
        }
        if (length > 1 || *at != '.') {
            text_add(&text, "/");
            text_add_bytes(&text, at, length);
        }
        at += length;
    }
    *path = text_string(&text);
    return arena_check(zip->arena, zip->error);
}

/* `declared` bytes have been counted against the limit already. */
static EbbStatus copy_data(const Unzipping *zip, InputFile *member, int64_t declared) {
    char bytes[1 << 16];
    const char *activity = arena_format(zip->arena, "Unpacking %s", path_base(zip->archive->path));
    for (la_ssize_t got; (got = archive_read_data(zip->reader, bytes, sizeof bytes)) != 0;) {
        if (got < 0) {
            return fail_broken(zip, member->path);
        }
        member->delivered_size = member->size += got;
        if (member->size > declared) {
            TRY(spool_spend(zip->spool, zip->archive->path, got, zip->error));
        }
        TRY(spool_write(zip->spool, member->path, bytes, (size_t)got, zip->error));
        TRY(options_progress(zip->options, activity, -1, zip->error));
    }
    return EBB_OK;
}

static EbbStatus add_member(const Unzipping *zip, struct archive_entry *entry) {
    const char *name = archive_entry_pathname(entry);
    InputFile member = {.spool = zip->spool, .spooled_at = zip->spool->size};
    if (!name) {
        return fail_broken(zip, zip->archive->path);
    }
    const int64_t declared = archive_entry_size(entry) > 0 ? archive_entry_size(entry) : 0;
    TRY(member_path(zip, name, &member.path));
    TRY(spool_spend(zip->spool, zip->archive->path, declared, zip->error));
    TRY(copy_data(zip, &member, declared));
    LIST_ADD(zip->arena, zip->members, member);
    return arena_check(zip->arena, zip->error);
}

static EbbStatus read_members(const Unzipping *zip, int descriptor) {
    archive_read_support_format_zip_seekable(zip->reader);
    archive_read_support_format_7zip(zip->reader);
    if (archive_read_open_fd(zip->reader, descriptor, INPUT_BLOCK) != ARCHIVE_OK) {
        return fail_broken(zip, zip->archive->path);
    }
    for (int count = 0; count <= MOST_MEMBERS; count++) {
        struct archive_entry *entry = NULL;
        const int result = archive_read_next_header(zip->reader, &entry);
        if (result == ARCHIVE_EOF) {
            return EBB_OK;
        }
        if (result != ARCHIVE_OK) {
            return fail_broken(zip, zip->archive->path);
        }
        if (archive_entry_filetype(entry) == AE_IFREG) {
            TRY(add_member(zip, entry));
        }
    }
    return FAIL(zip->error, "%s has more entries than the limit of %s.", zip->archive->path,
                text_number(zip->arena, MOST_MEMBERS));
}

EbbStatus zip_unpack(const EbbOptions *options, Arena *arena, const InputFile *archive,
                     Spool *spool, InputFiles *members, EbbError *error) {
    InputHandle handle;
    TRY(input_acquire(archive, &handle, error));
    spool_allow(spool, archive->size);
    /* libarchive gives names in the thread's locale, and refuses those that it lacks letters for.
     */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    const Unzipping zip = {options, arena, archive, archive_read_new(), spool, members, error};
    EbbStatus status = EBB_FAILED;
    if (zip.reader) {
        status = read_members(&zip, handle.descriptor);
        archive_read_free(zip.reader);
    } else {
        status = FAIL_MEMORY(error);
    }
    uselocale(before);
    if (utf8) {
        freelocale(utf8);
    }
    return input_release(handle, status, error);
}
