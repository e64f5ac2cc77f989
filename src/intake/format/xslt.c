/* Both documents are first streamed, which refuses entities, deep nesting and a stylesheet that
 * includes another. Only then does libxslt get them, with every way to files and networks barred.
 */
#include "intake/format/xslt.h"

#include "base/text.h"
#include "intake/format/xml_stream.h"

#include <inttypes.h>
#include <libexslt/exslt.h>
#include <libxml/parser.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/xslt.h>
#include <libxslt/xsltutils.h>
#include <string.h>

enum { LARGEST_MIB = 256, LONGEST_REPORT = 1000 };

typedef struct Transform {
    const Conversion *conversion;
    const char *path; /* of the stylesheet */
    Spool *spool;
    EbbStatus written;
    EbbError *error;
    Text report; /* what libxslt would have printed */
    xmlDocPtr source, rules, result;
    xsltStylesheetPtr stylesheet;
    xsltTransformContextPtr context;
    xsltSecurityPrefsPtr bars;
} Transform;

static void PRINTF(2, 3) note(void *context, const char *format, ...) {
    Text *report = context;
    if (report->length < LONGEST_REPORT) {
        va_list arguments;
        va_start(arguments, format);
        text_add(report, arena_vformat(report->arena, format, arguments));
        va_end(arguments);
    }
}

static EbbStatus fail_transform(const Transform *transform, const char *what) {
    char report[LONGEST_REPORT];
    snprintf(report, sizeof report, "%s", text_string(&transform->report));
    for (char *at = report; *at; at++) {
        *at = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
    const XmlText cause = xml_trim((XmlText){report, strlen(report)});
    return FAIL(transform->error, "the stylesheet %s %s %s%s%.*s", transform->path, what,
                transform->conversion->path, cause.length ? ": " : ".", (int)cause.length,
                cause.bytes);
}

static EbbStatus refuse_includes(void *context, const XmlElement *element, XmlText text) {
    (void)text;
    const Transform *transform = context;
    if (element->space && strcmp(element->space, (const char *)XSLT_NAMESPACE) == 0 &&
        (strcmp(element->name, "include") == 0 || strcmp(element->name, "import") == 0)) {
        return FAIL(transform->error,
                    "%s, line %" PRId64 ": a stylesheet may not read other files. Put the "
                    "templates in place of xsl:%s.",
                    transform->path, element->line, element->name);
    }
    return EBB_OK;
}

static EbbStatus parse(const Transform *transform, const InputFile *input, XmlHandler check,
                       xmlDocPtr *document) {
    EbbError *error = transform->error;
    if (input->size > (int64_t)LARGEST_MIB << 20) {
        return FAIL(error,
                    "%s is larger than the limit of %d MiB for XSLT, which needs all of it in "
                    "memory. Deliver it in parts, or read it with ROWS and FIELDS alone.",
                    input->path, LARGEST_MIB);
    }
    TRY(xml_stream(transform->conversion->options, input, check, error));
    Buffer text = {0};
    if (!buffer_reserve(&text, (size_t)input->size)) {
        return FAIL_MEMORY(error);
    }
    EbbStatus status = input_fetch(input, 0, (size_t)input->size, text.bytes, error);
    if (status == EBB_OK) {
        *document = xmlReadMemory(text.bytes, (int)input->size, input->path, NULL,
                                  XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOWARNING);
        status = *document ? EBB_OK : fail_transform(transform, "cannot be applied to");
    }
    buffer_free(&text);
    return status;
}

static EbbStatus compile(Transform *transform) {
    InputFile file;
    Spool piped = {0};
    EbbStatus status =
        input_open(transform->conversion->arena, transform->path, &piped, &file, transform->error);
    if (status == EBB_OK) {
        status =
            parse(transform, &file, (XmlHandler){.context = transform, .start = refuse_includes},
                  &transform->rules);
    }
    spool_close(&piped);
    TRY(status);
    transform->stylesheet = xsltParseStylesheetDoc(transform->rules);
    if (transform->stylesheet) {
        transform->rules = NULL; /* the stylesheet owns them now */
    }
    return transform->stylesheet && transform->stylesheet->errors == 0
               ? EBB_OK
               : fail_transform(transform, "is not valid XSLT 1.0, and was not applied to");
}

static EbbStatus bar_access(Transform *transform) {
    static const xsltSecurityOption ways[] = {
        XSLT_SECPREF_READ_FILE, XSLT_SECPREF_WRITE_FILE, XSLT_SECPREF_CREATE_DIRECTORY,
        XSLT_SECPREF_READ_NETWORK, XSLT_SECPREF_WRITE_NETWORK};
    transform->bars = xsltNewSecurityPrefs();
    int failed = !transform->bars || !transform->context;
    for (size_t i = 0; i < COUNT_OF(ways) && !failed; i++) {
        failed = xsltSetSecurityPrefs(transform->bars, ways[i], xsltSecurityForbid);
    }
    return failed || xsltSetCtxtSecurityPrefs(transform->bars, transform->context)
               ? FAIL_MEMORY(transform->error)
               : EBB_OK;
}

static int write_block(void *context, const char *bytes, int length) {
    Transform *transform = context;
    if (transform->written == EBB_OK) {
        transform->written = spool_write(transform->spool, transform->conversion->path, bytes,
                                         (size_t)length, transform->error);
    }
    return length;
}

/* The result is written as plain XML whatever xsl:output says, which could only alter values. */
static EbbStatus write_result(Transform *transform) {
    xmlNodePtr root = xmlDocGetRootElement(transform->result);
    if (!root) {
        return fail_transform(transform, "made no element of");
    }
    xmlOutputBufferPtr out = xmlOutputBufferCreateIO(write_block, NULL, transform, NULL);
    if (!out) {
        return FAIL_MEMORY(transform->error);
    }
    transform->result->type = XML_DOCUMENT_NODE;
    for (; root; root = xmlNextElementSibling(root)) {
        xmlNodeDumpOutput(out, transform->result, root, 0, 0, "UTF-8");
    }
    if (xmlOutputBufferClose(out) < 0) {
        return FAIL_MEMORY(transform->error);
    }
    return transform->written;
}

static EbbStatus run(Transform *transform) {
    TRY(compile(transform));
    TRY(parse(transform, transform->conversion->input, (XmlHandler){0}, &transform->source));
    transform->context = xsltNewTransformContext(transform->stylesheet, transform->source);
    TRY(bar_access(transform));
    transform->result = xsltApplyStylesheetUser(transform->stylesheet, transform->source, NULL,
                                                NULL, NULL, transform->context);
    if (!transform->result || transform->context->state != XSLT_STATE_OK) {
        return fail_transform(transform, "failed on");
    }
    return write_result(transform);
}

static void register_extensions(void) {
    exsltCommonRegister();
    exsltDateRegister();
    exsltFuncRegister();
    exsltMathRegister();
    exsltSetsRegister();
    exsltStrRegister();
}

EbbStatus xslt_apply(const Conversion *conversion, Spool *spool, InputFile *result,
                     EbbError *error) {
    /* libxslt has one error handler for the whole process. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Transform transform = {.conversion = conversion,
                           .path = conversion->source->stylesheet,
                           .spool = spool,
                           .error = error,
                           .report = {.arena = conversion->arena}};
    pthread_once(&once, register_extensions);
    pthread_mutex_lock(&lock);
    const xmlGenericErrorFunc handlers[] = {xmlGenericError, xsltGenericError};
    void *contexts[] = {xmlGenericErrorContext, xsltGenericErrorContext};
    xmlSetGenericErrorFunc(&transform.report, note);
    xsltSetGenericErrorFunc(&transform.report, note);

    const EbbStatus status = run(&transform);
    xmlFreeDoc(transform.result);
    xsltFreeTransformContext(transform.context);
    xsltFreeSecurityPrefs(transform.bars);
    xsltFreeStylesheet(transform.stylesheet);
    xmlFreeDoc(transform.rules);
    xmlFreeDoc(transform.source);

    xmlSetGenericErrorFunc(contexts[0], handlers[0]);
    xsltSetGenericErrorFunc(contexts[1], handlers[1]);
    pthread_mutex_unlock(&lock);
    *result = (InputFile){
        .path = arena_format(conversion->arena, "%s after %s", conversion->path, transform.path),
        .size = spool->size,
        .spool = spool};
    return status;
}
