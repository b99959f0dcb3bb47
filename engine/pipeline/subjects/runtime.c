#include "engine/pipeline/subjects/runtime.h"

#include "engine/base/file.h"

#include <string.h>

/* Below the kernel's limit of 128 KiB for one argument. */
enum { PIECE_BYTES = 120 * 1024 };
enum { UTF8_MARK_BITS = 0xc0, UTF8_CONTINUATION = 0x80, UTF8_MOST_CONTINUATIONS = 3 };

/* Each loader is given the number of pieces, the pieces, and then the parameters.
 *
 * This one runs the source as a fresh __main__, and gives tracebacks its lines. The workers that
 * multiprocessing spawns load their main module from a path, so they get a copy in memory. */
static const char PYTHON_LOADER[] =
    "import sys\n"
    "local = sys.path[:1] == ['']\n"
    "del sys.path[:local]\n"
    "import linecache, os\n"
    "count = int(sys.argv[1])\n"
    "source = b''.join(map(os.fsencode, sys.argv[2:2 + count]))\n"
    "del sys.argv[:2 + count]\n"
    "piped = sys.argv[0] == '-'\n"
    "name = '<snippet>' if piped else os.path.abspath(sys.argv[0])\n"
    "lines = [line.decode('utf-8', 'replace') for line in source.splitlines(True)]\n"
    "linecache.cache[name] = len(source), None, lines, name\n"
    "def report(kind, error, frames):\n"
    "    import traceback\n"
    "    if frames and frames.tb_frame.f_globals is globals():\n"
    "        frames = frames.tb_next\n"
    "    traceback.print_exception(kind, error, frames)\n"
    "sys.excepthook = report\n"
    "if b'multiprocessing' in source or b'ProcessPool' in source:\n"
    "    from multiprocessing import spawn\n"
    "    def prepare(worker, usual=spawn.get_preparation_data, copies=[]):\n"
    "        if not copies:\n"
    "            copies.append(os.memfd_create('snippet'))\n"
    "            os.write(copies[0], source)\n"
    "        path = '/proc/%d/fd/%d' % (os.getpid(), copies[0])\n"
    "        return dict(usual(worker), init_main_from_path=path)\n"
    "    spawn.get_preparation_data = prepare\n"
    "if local:\n"
    "    sys.path.insert(0, '' if piped else os.path.dirname(os.path.realpath(name)))\n"
    "loader, main = sys.modules['__main__'], type(sys)('__main__')\n"
    "main.__builtins__ = __builtins__\n"
    "if not piped:\n"
    "    main.__file__ = name\n"
    "sys.modules['__main__'] = main\n"
    "if '__mp_main__' in sys.modules:\n"
    "    sys.modules['__mp_main__'] = main\n"
    "exec(compile(source, name, 'exec'), vars(main))\n";

/* The source becomes the main module, and `require` starts from its file's directory. */
static const char NODE_LOADER[] =
    "{\n"
    "const Module = require('module'), path = require('path');\n"
    "const source = process.argv.splice(1, Number(process.argv[1]) + 1).slice(1).join('');\n"
    "const piped = process.argv[1] === '-';\n"
    "const name = path.resolve(piped ? '[snippet]' : process.argv[1]);\n"
    "if (!piped) process.argv[1] = name;\n"
    "process.execArgv = [];\n"
    "const main = process.mainModule = Module._cache[name] = new Module(name);\n"
    "main.id = '.';\n"
    "main.filename = name;\n"
    "main.paths = Module._nodeModulePaths(path.dirname(name));\n"
    "main._compile(source.replace(/^\\uFEFF/, ''), name);\n"
    "main.loaded = true;\n"
    "}";

/* Never within a character, since Node decodes each argument alone. */
static Strings cut_into_pieces(Arena *arena, const char *source)
{
    Strings pieces = {0};
    while (*source) {
        size_t length = strnlen(source, PIECE_BYTES);
        for (int i = 0; i < UTF8_MOST_CONTINUATIONS &&
                        ((unsigned char)source[length] & UTF8_MARK_BITS) == UTF8_CONTINUATION;
             i++) {
            length++;
        }
        strings_push(arena, &pieces, str_copy_n(arena, source, length));
        source += length;
    }
    return pieces;
}

/* By its path, because PATH may lead into the workspace, and a Safe snippet runs unasked. */
static Strings shell_command(Arena *arena, Runtime runtime)
{
    if (runtime == RUNTIME_SH) {
        return STRINGS(arena, "/bin/sh", "-c", "--");
    }
    return STRINGS(arena, file_exists("/bin/bash") ? "/bin/bash" : "bash", "--norc", "-c", "--");
}

static Strings shell_argv(Arena *arena, Runtime runtime, const Strings *pieces,
                          const Strings *parameters)
{
    Strings argv = shell_command(arena, runtime);
    Text script = text_new(arena);
    if (pieces->count > 1) {
        text_addf(&script, "eval \"shift %zu;", pieces->count);
        for (size_t i = 1; i <= pieces->count; i++) {
            text_addf(&script, "${%zu}", i);
        }
        text_add_char(&script, '"');
    } else if (pieces->count) {
        text_add(&script, pieces->items[0]);
    }
    strings_push(arena, &argv, text_string(&script));
    strings_push(arena, &argv, parameters->items[0]);
    if (pieces->count > 1) {
        strings_extend(arena, &argv, pieces);
    }
    for (size_t i = 1; i < parameters->count; i++) {
        strings_push(arena, &argv, parameters->items[i]);
    }
    return argv;
}

Strings runtime_argv(Arena *arena, Runtime runtime, const char *source, const Strings *parameters)
{
    const Strings pieces = cut_into_pieces(arena, source);
    if (runtime == RUNTIME_BASH || runtime == RUNTIME_SH) {
        return shell_argv(arena, runtime, &pieces, parameters);
    }
    Strings argv = runtime == RUNTIME_PYTHON ? STRINGS(arena, "python3", "-c", PYTHON_LOADER)
                                             : STRINGS(arena, "node", "-e", NODE_LOADER, "--");
    strings_pushf(arena, &argv, "%zu", pieces.count);
    strings_extend(arena, &argv, &pieces);
    strings_extend(arena, &argv, parameters);
    return argv;
}
