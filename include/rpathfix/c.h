/* The API for C, and for every language that can call C. Later releases may add functions, statuses and JSON
 * fields. docs/bindings.md shows its use, and docs/library.md says what is promised.
 *
 * A request is a JSON object that ends in a NUL, and NULL stands for "{}". A field that is not known is an error, so
 * that a misspelt one cannot go unnoticed. A path may hold bytes that are not UTF-8.
 *
 * A function that returns a status also sets `*result`, which the caller frees. After RPATHFIX_OK it is the answer, and
 * otherwise the error; it is NULL only if no memory is left. `result` itself may be NULL. A broken environment is an
 * answer. Nothing throws, prints or exits. Threads may share every handle, and handles may be freed in any order.
 */
#ifndef RPATHFIX_C_H
#define RPATHFIX_C_H

#include <stddef.h>

#include "rpathfix/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is named after a code of rpathfix/error.h. With all but the last two, nothing was changed. */
enum {
  RPATHFIX_OK = 0,
  RPATHFIX_BAD_OPTION = 1,
  RPATHFIX_NOT_FOUND = 2,
  RPATHFIX_IO = 3,
  RPATHFIX_MALFORMED = 4,
  RPATHFIX_LIMIT = 5,
  RPATHFIX_NO_ROOM = 6,
  RPATHFIX_FROZEN = 7,
  RPATHFIX_LOCKED = 8,
  RPATHFIX_CHANGED = 9,
  RPATHFIX_CANCELLED = 10,
  RPATHFIX_HALF_APPLIED = 11,
  RPATHFIX_INTERNAL = 12 /* A fault in rpathfix itself. */
};

/* Answers questions about a Mac's disk. It remembers what it has read, so make a new one to see changes. */
typedef struct rpathfix_inspector rpathfix_inspector;
/* An answer or an error. */
typedef struct rpathfix_result rpathfix_result;

/* Called during long work, on the thread that asked for it. `total` is 0 while it is not known. Return 0 to stop the
 * work with RPATHFIX_CANCELLED, and anything else to go on. */
typedef int (*rpathfix_progress)(void* context, const char* stage, size_t done, size_t total);

/* The release of the library, such as "1.1.0". */
RPATHFIX_API const char* rpathfix_version(void);

/* `options` has the fields of rpathfix/options.h: {"prefix": "/Users/a/miniforge3", "quick": true}. `progress` may be
 * NULL. On success `*error` is NULL, and otherwise `*inspector` is. */
RPATHFIX_API int rpathfix_inspector_new(const char* options, rpathfix_progress progress, void* context,
                                        rpathfix_inspector** inspector, rpathfix_result** error);
/* It takes NULL too. */
RPATHFIX_API void rpathfix_inspector_free(rpathfix_inspector* inspector);

/* These do what the methods of rpathfix/inspector.h do. */

/* {"paths": ["scipy", "/a/b.so"]}; with none, the whole environment. */
RPATHFIX_API int rpathfix_check(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* `text` is `size` bytes of a pasted error, as it came. */
RPATHFIX_API int rpathfix_explain(const rpathfix_inspector* inspector, const char* text, size_t size,
                                  rpathfix_result** result);
/* `plan` is `size` bytes that a client printed for --dry-run --json. */
RPATHFIX_API int rpathfix_preview(const rpathfix_inspector* inspector, const char* plan, size_t size,
                                  rpathfix_result** result);
/* {"file": "bin/python"} or {"dlopen": "libz.dylib"}. The answer is that of `rpathfix tree`. */
RPATHFIX_API int rpathfix_trace(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* {"name": "liblapack"} */
RPATHFIX_API int rpathfix_why(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* {"file": "lib/libz.dylib", "symbols": false} */
RPATHFIX_API int rpathfix_show(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* {}. The answer's "images" are the environment's Mach-O files. */
RPATHFIX_API int rpathfix_images(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* `report` is an answer of rpathfix_check() or rpathfix_explain(). {"unsafe": false, "findings": [0, 2]}: the numbers
 * are positions in the report's findings, and without that field all are repaired. */
RPATHFIX_API int rpathfix_plan(const rpathfix_inspector* inspector, const rpathfix_result* report, const char* request,
                               rpathfix_result** result);

/* Makes the changes of an answer of rpathfix_plan(), all or nothing. It cannot be cancelled. */
RPATHFIX_API int rpathfix_apply(const rpathfix_result* plan, rpathfix_result** result);
/* Lists the repairs of the environments that `options` choose. */
RPATHFIX_API int rpathfix_repairs(const char* options, rpathfix_result** result);
/* {"id": "1", "skip_changed": false}; with no id, the last repair that stands. */
RPATHFIX_API int rpathfix_undo(const char* options, const char* request, rpathfix_result** result);

/* The result as docs/json.md describes it. The string lives as long as the result. For NULL it is "". */
RPATHFIX_API const char* rpathfix_result_json(const rpathfix_result* result);
/* The same for people, as the command prints it. It is safe to send to a terminal. */
RPATHFIX_API const char* rpathfix_result_text(const rpathfix_result* result);
/* It takes NULL too. */
RPATHFIX_API void rpathfix_result_free(rpathfix_result* result);

#ifdef __cplusplus
}
#endif

#endif
