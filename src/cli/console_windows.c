/* The standard streams and the arguments on Windows. */
#include "cli/cli.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

/* The new arguments last as long as the process, as the old ones do. */
bool console_start(int *count, char ***arguments) {
    (void)_setmode(_fileno(stdin), _O_BINARY);
    (void)_setmode(_fileno(stdout), _O_BINARY);
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    *arguments = wide ? calloc((size_t)*count + 1, sizeof **arguments) : NULL;
    bool done = *arguments != NULL;
    for (int i = 0; done && i < *count; i++) {
        int size = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *text = (*arguments)[i] = malloc((size_t)size + 1);
        done = text && WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, size, NULL, NULL);
    }
    LocalFree(wide);
    return done;
}

bool console_is_terminal(FILE *stream) {
    return _isatty(_fileno(stream)) != 0;
}

bool console_seek(FILE *stream, uint64_t offset) {
    return _fseeki64(stream, (int64_t)offset, SEEK_SET) == 0;
}
