/* Applies a delivery with libebb, and counts the deletions:  load SCRIPT DELIVERY */
#include <ebb.h>
#include <inttypes.h>

int main(int count, char **words) {
    EbbError error = {"usage: load SCRIPT DELIVERY"};
    EbbSummary *summary = NULL;
    EbbOptions *options = ebb_options_new();
    EbbStatus status = EBB_USAGE;
    if (options && count == 3) {
        status = ebb_options_set(options, "data", words[2], &error);
    }
    if (status == EBB_OK) {
        status = ebb_run(options, words[1], &summary, &error);
    }

    if (status == EBB_OK) {
        for (size_t i = 0; i < ebb_summary_tables(summary); i++) {
            printf("%s: %" PRId64 " deleted\n", ebb_summary_table(summary, i),
                   ebb_summary_count(summary, i, EBB_DELETED));
        }
    } else if (status == EBB_HELD) {
        printf("held; the token is %s\n", ebb_summary_token(summary));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    ebb_summary_free(summary);
    ebb_options_free(options);
    return (int)status;
}
