/* Runs one line through Bailiff. If it needs approval, answer it in the console.
 *
 *   cc run.c $(pkg-config --cflags --libs bailiff) -o run && ./run 'git status'
 */
#include <bailiff.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { WAIT_MS = 60000, FAILED = 125, REFUSED = 126 };

static bool show_output(void *context, int stream, const char *bytes, size_t length)
{
    (void)context;
    return fwrite(bytes, 1, length, stream == 1 ? stdout : stderr) == length;
}

static void show_wait(void *context, const BailiffReport *report)
{
    (void)context;
    (void)fprintf(stderr, "waiting for: bailiff approve %" PRId64 "\n", report->id);
}

int main(int argc, char **argv)
{
    BailiffRequest request;
    memset(&request, 0, sizeof request);
    request.size = sizeof request;
    request.line = argc == 2 ? argv[1] : NULL;
    request.wait_ms = WAIT_MS;
    request.on_output = show_output;
    request.on_waiting = show_wait;

    int status = FAILED;
    Bailiff *bailiff = bailiff_open(NULL);
    BailiffReport *report = bailiff_run(bailiff, &request);
    if (report) {
        (void)fprintf(stderr, "%s, %s: %s\n", report->risk, report->decision, report->outcome);
        status = report->exit_code < 0 ? REFUSED : (int)report->exit_code;
    } else {
        (void)fprintf(stderr, "%s\n", bailiff_error(bailiff));
    }
    bailiff_report_free(report);
    bailiff_close(bailiff);
    return status;
}
