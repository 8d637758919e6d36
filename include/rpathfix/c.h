/* The API for C, and for every language that can call C. Later releases may add functions, statuses and JSON
 * fields. docs/bindings.md shows its use, and docs/library.md says what is promised.
 *
 * A request is a JSON object that ends in a NUL, and NULL stands for "{}". A field that is not known is an error, so
 * that a misspelt one cannot go unnoticed. A path in a request may hold bytes that are not UTF-8, as they are. An
 * answer is always UTF-8, and gives such bytes in its field "exact_bytes".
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

/* Where a function of a catalog leaves its answer. It is valid only during that call. */
typedef struct rpathfix_reply rpathfix_reply;
/* Lists or downloads builds for rpathfix_search(), on the thread that called that. `question` is JSON. It returns:
 * - RPATHFIX_OK, with the answer in `reply`;
 * - RPATHFIX_CANCELLED, to stop the search with that status;
 * - any other status, to have the search do without this name or build. `reply` may then say why, for people. */
typedef int (*rpathfix_catalog)(void* context, const char* question, rpathfix_reply* reply);

/* The release of the library, such as "1.2.0". */
RPATHFIX_API const char* rpathfix_version(void);
/* The last macOS whose loader is known, such as "27.0". */
RPATHFIX_API const char* rpathfix_newest_macos(void);
/* {"name": "dangling-link"}; with no name, all. The answer is that of `rpathfix rules`. */
RPATHFIX_API int rpathfix_rules(const char* request, rpathfix_result** result);

/* `options` has the fields of rpathfix/options.h: {"prefix": "/Users/a/miniforge3", "quick": true}. `progress` may be
 * NULL. On success `*error` is NULL, and otherwise `*inspector` is. */
RPATHFIX_API int rpathfix_inspector_new(const char* options, rpathfix_progress progress, void* context,
                                        rpathfix_inspector** inspector, rpathfix_result** error);
/* It takes NULL too. */
RPATHFIX_API void rpathfix_inspector_free(rpathfix_inspector* inspector);

/* The answer is that of `rpathfix envs`. */
RPATHFIX_API int rpathfix_environments(const char* options, rpathfix_result** result);
/* The answer's "problems" are a sentence for each .condarc or .mambarc that cannot be read. */
RPATHFIX_API int rpathfix_settings_problems(const char* options, rpathfix_result** result);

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
/* {"file": "lib/libz.dylib"}. As rpathfix_show(), but quicker: no signature, load_commands or symbols. */
RPATHFIX_API int rpathfix_image(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* {"file": "lib/libz.dylib"}. The answer's "package" is the one that installed it, or "". */
RPATHFIX_API int rpathfix_owner(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* {}. The answer's "images" are the environment's Mach-O files. */
RPATHFIX_API int rpathfix_images(const rpathfix_inspector* inspector, const char* request, rpathfix_result** result);
/* `report` is an answer of rpathfix_check() or rpathfix_explain(). {"unsafe": false, "findings": [0, 2]}: the numbers
 * are positions in the report's findings, and without that field all are repaired. */
RPATHFIX_API int rpathfix_plan(const rpathfix_inspector* inspector, const rpathfix_result* report, const char* request,
                               rpathfix_result** result);
/* The same after `count` answers of rpathfix_search(), whose cures and notes the remaining findings get.
 * The request may also have {"failed_cures": [[0, 1]]}. Those findings then lose cure 1 of the report's finding 0. */
RPATHFIX_API int rpathfix_plan_after(const rpathfix_inspector* inspector, const rpathfix_result* report,
                                     const rpathfix_result* const* searches, size_t count, const char* request,
                                     rpathfix_result** result);

/* Looks for builds with which the findings of one environment are gone, as rpathfix/search.h describes.
 * {"findings": [0], "scratch": "/tmp/empty", "max_downloads": 40, "max_bytes": 2000000000}; without "findings", all.
 *
 * `list` is asked a BuildQuery, and replies {"builds": [{"name": "zlib", "version": "1.3", ...}]} with the fields of a
 * Build. `fetch` is asked {"build": {...}, "commands": [[...]]}, and replies {"path": "/where/it/is"}, or nothing if
 * the build is in a package cache or in "scratch". `fetch` may be NULL. A reply that cannot be read ends the search
 * with RPATHFIX_BAD_OPTION. The answer has the fields of a BuildSearch. */
RPATHFIX_API int rpathfix_search(const rpathfix_inspector* inspector, const rpathfix_result* report,
                                 const char* request, rpathfix_catalog list, rpathfix_catalog fetch, void* context,
                                 rpathfix_result** result);
/* Copies `text`, which ends in a NUL, into the reply. It returns a status, which the catalog's function may return. */
RPATHFIX_API int rpathfix_reply_set(rpathfix_reply* reply, const char* text);
/* `output` is `size` bytes that one of a query's commands printed. The answer's JSON is a reply for `list`. */
RPATHFIX_API int rpathfix_builds_in(const char* output, size_t size, rpathfix_result** result);
/* `search` is an answer of rpathfix_search(). {"plans": ["..."]} has what each of its "installs" printed for
 * --dry-run --json. The answer is that of rpathfix_preview(). */
RPATHFIX_API int rpathfix_preview_search(const rpathfix_inspector* inspector, const rpathfix_result* search,
                                         const char* request, rpathfix_result** result);

/* {"finding": 0}, a position in the report. The answer's "mends" tells whether the preview's plan would end it. */
RPATHFIX_API int rpathfix_preview_mends(const rpathfix_result* preview, const rpathfix_result* report,
                                        const char* request, rpathfix_result** result);
/* {"load_path": "@rpath/libz.1.dylib"}. The answer's "searches" has the trace's search for that dependency, or none. */
RPATHFIX_API int rpathfix_trace_search_for(const rpathfix_result* trace, const char* request, rpathfix_result** result);

/* Makes the changes of an answer of rpathfix_plan(), all or nothing. It cannot be cancelled. */
RPATHFIX_API int rpathfix_apply(const rpathfix_result* plan, rpathfix_result** result);
/* Lists the repairs of the environments that `options` choose. */
RPATHFIX_API int rpathfix_repairs(const char* options, rpathfix_result** result);
/* {"id": "1", "skip_changed": false}; with no id, the last repair that stands. */
RPATHFIX_API int rpathfix_undo(const char* options, const char* request, rpathfix_result** result);

/* Edits files and signs them again, all or none: {"files": ["a.so"], "edits": [["add_rpath", "@loader_path"]],
 * "dry_run": false}. With no edits it only signs. An edit is the name of a function of rpathfix/edit.h and its
 * arguments:
 *     ["add_rpath", RPATH]          ["change_load_path", FROM, TO]    ["clear_zero_fill_offsets"]
 *     ["delete_rpath", RPATH]       ["change_install_name", NAME]     ["drop_duplicate_rpaths"]
 *     ["change_rpath", FROM, TO] */
RPATHFIX_API int rpathfix_edit(const char* options, const char* request, rpathfix_result** result);
/* {"files": ["bin/tool"], "fix": false, "strict": false}, as in rpathfix/hook.h. The answer is a report. */
RPATHFIX_API int rpathfix_hook(const char* options, const char* request, rpathfix_progress progress, void* context,
                               rpathfix_result** result);
/* {"path": "Pen.app", "into": "Contents/Frameworks", "dry_run": false}, as in rpathfix/bundle.h. */
RPATHFIX_API int rpathfix_bundle(const char* options, const char* request, rpathfix_progress progress, void* context,
                                 rpathfix_result** result);

/* Writes an answer in another way: {"format": "text", "verbose": false, "color": false, "no_fix_reasons": false}. A
 * report also has the formats "markdown" and "github", and a trace has "dot". Read it with rpathfix_result_text(). */
RPATHFIX_API int rpathfix_render(const rpathfix_result* answer, const char* request, rpathfix_result** result);
/* Makes `size` bytes of a path or message safe for a terminal. Read them with rpathfix_result_text(). */
RPATHFIX_API int rpathfix_printable(const char* text, size_t size, rpathfix_result** result);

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
