/* Checks an environment through the C API, and with --fix makes the safe repairs.
 * usage: sample_repair_c PREFIX [--fix] */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rpathfix/c.h>

/* {"prefix": PREFIX}, to be freed. A larger program would use its own JSON library. */
static char* options_for(const char* prefix) {
  const size_t size = (6 * strlen(prefix)) + sizeof "{\"prefix\": \"\"}";
  char* json = malloc(size);
  if (json == NULL) exit(2);
  size_t at = (size_t)snprintf(json, size, "{\"prefix\": \"");
  for (const unsigned char* c = (const unsigned char*)prefix; *c != 0; ++c) {
    at += (size_t)snprintf(json + at, size - at, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
  }
  snprintf(json + at, size - at, "\"}");
  return json;
}

static int show_progress(void* stream, const char* stage, size_t done, size_t total) {
  fprintf(stream, "%s %zu of %zu\r", stage, done, total);
  return 1; /* 0 would cancel. */
}

/* Prints an answer or an error, and tells which it was. */
static int shown(int status, rpathfix_result* const* result) {
  fputs(rpathfix_result_text(*result), status == RPATHFIX_OK ? stdout : stderr);
  return status == RPATHFIX_OK;
}

int main(int argc, char** argv) {
  const int fix = argc == 3 && strcmp(argv[2], "--fix") == 0;
  if (argc != 2 && !fix) {
    fputs("usage: sample_repair_c PREFIX [--fix]\n", stderr);
    return 2;
  }
  char* options = options_for(argv[1]);
  rpathfix_inspector* inspector = NULL;
  rpathfix_result* error = NULL;
  rpathfix_result* report = NULL;
  rpathfix_result* plan = NULL;
  rpathfix_result* repairs = NULL;

  int ok = shown(rpathfix_inspector_new(options, show_progress, stderr, &inspector, &error), &error);
  ok = ok && shown(rpathfix_check(inspector, NULL, &report), &report);
  if (ok && fix) {
    ok = shown(rpathfix_plan(inspector, report, NULL, &plan), &plan) && shown(rpathfix_apply(plan, &repairs), &repairs);
  }

  rpathfix_result_free(repairs);
  rpathfix_result_free(plan);
  rpathfix_result_free(report);
  rpathfix_result_free(error);
  rpathfix_inspector_free(inspector);
  free(options);
  return ok ? 0 : 2;
}
