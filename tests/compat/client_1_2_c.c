/* A client written against release 1.2. It declares again the functions that the release added, so a changed signature
 * does not compile, and client_1_2_py.py makes most of the calls. A change that breaks it or client_1_2_c.jsonl breaks
 * somebody's program, and needs an upgrade step in CHANGELOG.md.
 * usage: client_1_2_c SYSROOT, which holds no quote or backslash */

#include <stdio.h>

#include <rpathfix/c.h>

typedef rpathfix_inspector Inspector;
typedef rpathfix_result Result;
typedef int (*Progress)(void*, const char*, size_t, size_t);
typedef int (*Catalog)(void*, const char*, rpathfix_reply*);

const char* rpathfix_newest_macos(void);
int rpathfix_rules(const char*, Result**);
int rpathfix_environments(const char*, Result**);
int rpathfix_settings_problems(const char*, Result**);
int rpathfix_image(const Inspector*, const char*, Result**);
int rpathfix_owner(const Inspector*, const char*, Result**);
int rpathfix_plan_after(const Inspector*, const Result*, const Result* const*, size_t, const char*, Result**);
int rpathfix_search(const Inspector*, const Result*, const char*, Catalog, Catalog, void*, Result**);
int rpathfix_reply_set(rpathfix_reply*, const char*);
int rpathfix_builds_in(const char*, size_t, Result**);
int rpathfix_preview_search(const Inspector*, const Result*, const char*, Result**);
int rpathfix_preview_mends(const Result*, const Result*, const char*, Result**);
int rpathfix_trace_search_for(const Result*, const char*, Result**);
int rpathfix_edit(const char*, const char*, Result**);
int rpathfix_hook(const char*, const char*, Progress, void*, Result**);
int rpathfix_bundle(const char*, const char*, Progress, void*, Result**);
int rpathfix_render(const Result*, const char*, Result**);
int rpathfix_printable(const char*, size_t, Result**);

static void print(int status, Result** result) {
  printf("{\"status\": %d}\n%s", status, rpathfix_result_json(*result));
  rpathfix_result_free(*result);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  char options[4096];
  snprintf(options, sizeof options,
           "{\"sysroot\": \"%s\", \"variables\": {\"HOME\": \"/Users/a\"}, \"macos\": \"14.0\", \"standalone\": false,"
           " \"prefixes\": [\"/Users/a/miniforge3\"], \"names\": [\"base\"]}",
           argv[1]);
  Result* result = NULL;
  print(rpathfix_environments(options, &result), &result);
  print(rpathfix_rules("{\"name\": \"missing-rpath\"}", &result), &result);
  print(rpathfix_hook(options, "{\"files\": [\"bin/tool\"], \"fix\": false, \"strict\": true}", NULL, NULL, &result),
        &result);
  print(rpathfix_bundle(options, "{\"path\": \"/pen\", \"into\": \"libs\", \"dry_run\": true}", NULL, NULL, &result),
        &result);
  print(rpathfix_edit(
            options,
            "{\"files\": [\"/Users/a/miniforge3/bin/tool\"], \"edits\": [[\"add_rpath\", \"/a\"]], \"dry_run\": true}",
            &result),
        &result);
  return 0;
}
