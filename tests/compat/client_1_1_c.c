/* A client written against release 1.1, which uses all of its C API. A change that breaks it or client_1_1_c.jsonl
 * breaks somebody's program, and needs an upgrade step in CHANGELOG.md. It declares the functions again, as a binding
 * in another language does, so a changed signature does not compile.
 * usage: client_1_1_c SYSROOT, which holds no quote or backslash */

#include <stdio.h>
#include <string.h>

#include <rpathfix/c.h>

typedef rpathfix_inspector Inspector;
typedef rpathfix_result Result;

const char* rpathfix_version(void);
int rpathfix_inspector_new(const char*, int (*)(void*, const char*, size_t, size_t), void*, Inspector**, Result**);
void rpathfix_inspector_free(Inspector*);
int rpathfix_check(const Inspector*, const char*, Result**);
int rpathfix_explain(const Inspector*, const char*, size_t, Result**);
int rpathfix_preview(const Inspector*, const char*, size_t, Result**);
int rpathfix_trace(const Inspector*, const char*, Result**);
int rpathfix_why(const Inspector*, const char*, Result**);
int rpathfix_show(const Inspector*, const char*, Result**);
int rpathfix_images(const Inspector*, const char*, Result**);
int rpathfix_plan(const Inspector*, const Result*, const char*, Result**);
int rpathfix_apply(const Result*, Result**);
int rpathfix_repairs(const char*, Result**);
int rpathfix_undo(const char*, const char*, Result**);
const char* rpathfix_result_json(const Result*);
const char* rpathfix_result_text(const Result*);
void rpathfix_result_free(Result*);

static int go_on_unless(void* stop, const char* stage, size_t done, size_t total) {
  fprintf(stderr, "%s %zu %zu\n", stage, done, total);
  return !*(const int*)stop;
}

static void print(int status, Result** result) {
  printf("{\"status\": %d}\n%s", status, rpathfix_result_json(*result));
  fputs(rpathfix_result_text(*result), stderr);
  rpathfix_result_free(*result);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  char options[4096];
  snprintf(options, sizeof options,
           "{\"sysroot\": \"%s\", \"prefix\": \"/Users/a/miniforge3\", \"name\": \"\", \"all_envs\": false,"
           " \"variables\": {\"HOME\": \"/Users/a\"}, \"cwd\": \"/Users/a/miniforge3\", \"macos\": \"14.0\","
           " \"arch\": \"arm64\", \"host\": \"bin/python\", \"quick\": false, \"ignore\": [\"newer-macos\"],"
           " \"jobs\": 1, \"no_host\": false, \"refused\": [], \"ignore_dyld_variables\": true}",
           argv[1]);
  const char* error =
      "dyld: Library not loaded: @rpath/libfoo.1.dylib\n  Referenced from: /Users/a/miniforge3/bin/tool";
  const char* removal = "{\"actions\": {\"UNLINK\": [{\"name\": \"tool\", \"version\": \"1.0\", \"build\": \"0\"}]}}";
  printf("{\"statuses\": [%d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d]}\n", RPATHFIX_OK, RPATHFIX_BAD_OPTION,
         RPATHFIX_NOT_FOUND, RPATHFIX_IO, RPATHFIX_MALFORMED, RPATHFIX_LIMIT, RPATHFIX_NO_ROOM, RPATHFIX_FROZEN,
         RPATHFIX_LOCKED, RPATHFIX_CHANGED, RPATHFIX_CANCELLED, RPATHFIX_HALF_APPLIED, RPATHFIX_INTERNAL);
  fputs(rpathfix_version(), stderr);

  int stop = 1;
  Inspector* inspector = NULL;
  Result* result = NULL;
  Result* report = NULL;
  Result* plan = NULL;
  if (rpathfix_inspector_new(options, go_on_unless, &stop, &inspector, &result) != RPATHFIX_OK) return 1;
  print(rpathfix_check(inspector, NULL, &result), &result);
  stop = 0;
  print(rpathfix_explain(inspector, error, strlen(error), &result), &result);
  print(rpathfix_preview(inspector, removal, strlen(removal), &result), &result);
  print(rpathfix_trace(inspector, "{\"file\": \"bin/tool\"}", &result), &result);
  print(rpathfix_trace(inspector, "{\"dlopen\": \"@rpath/libfoo.1.dylib\"}", &result), &result);
  print(rpathfix_why(inspector, "{\"name\": \"libfoo\"}", &result), &result);
  print(rpathfix_show(inspector, "{\"file\": \"lib/libfoo.1.dylib\", \"symbols\": true}", &result), &result);
  print(rpathfix_images(inspector, "{}", &result), &result);

  const int checked = rpathfix_check(inspector, "{\"paths\": [\"bin\"]}", &report);
  const int planned = rpathfix_plan(inspector, report, "{\"unsafe\": false, \"findings\": [0]}", &plan);
  rpathfix_inspector_free(inspector);
  print(checked, &report);
  print(rpathfix_apply(plan, &result), &result);
  print(planned, &plan);
  print(rpathfix_repairs(options, &result), &result);
  print(rpathfix_undo(options, "{\"id\": \"1\", \"skip_changed\": false}", &result), &result);
  print(rpathfix_undo(options, NULL, &result), &result);
  return 0;
}
