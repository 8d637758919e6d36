/* Makes one call of the C API, and prints its JSON. `plan` checks first.
 * usage: through_c OPTIONS FUNCTION REQUEST */

#include <stdio.h>
#include <string.h>

#include <rpathfix/c.h>

static int ask(const char* options, const char* function, const char* request, rpathfix_result** result) {
  if (strcmp(function, "edit") == 0) return rpathfix_edit(options, request, result);
  if (strcmp(function, "hook") == 0) return rpathfix_hook(options, request, NULL, NULL, result);

  rpathfix_inspector* inspector = NULL;
  rpathfix_result* report = NULL;
  int status = rpathfix_inspector_new(options, NULL, NULL, &inspector, result);
  if (status != RPATHFIX_OK) return status;
  status = RPATHFIX_BAD_OPTION;
  if (strcmp(function, "check") == 0) status = rpathfix_check(inspector, request, result);
  if (strcmp(function, "explain") == 0) status = rpathfix_explain(inspector, request, strlen(request), result);
  if (strcmp(function, "preview") == 0) status = rpathfix_preview(inspector, request, strlen(request), result);
  if (strcmp(function, "trace") == 0) status = rpathfix_trace(inspector, request, result);
  if (strcmp(function, "why") == 0) status = rpathfix_why(inspector, request, result);
  if (strcmp(function, "show") == 0) status = rpathfix_show(inspector, request, result);
  if (strcmp(function, "plan") == 0 && rpathfix_check(inspector, NULL, &report) == RPATHFIX_OK)
    status = rpathfix_plan(inspector, report, request, result);
  rpathfix_result_free(report);
  rpathfix_inspector_free(inspector);
  return status;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  rpathfix_result* result = NULL;
  const int status = ask(argv[1], argv[2], argv[3], &result);
  fputs(rpathfix_result_json(result), status == RPATHFIX_OK ? stdout : stderr);
  rpathfix_result_free(result);
  return status;
}
