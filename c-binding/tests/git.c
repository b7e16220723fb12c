/* A run in a repository, in a host that passes every effect to each function, and to one twice. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "troupe.h"

static const char *CONFIG =
    "{ projects: { app: { path: 'app', verify: ['grep', 'second', 'work.txt'] } }, teams: { t: {"
    "  description: 'd', coordination: 'peer', members: { a: { role: 'r' } }, projects: ['app'] } } }";

static void read_field(const char *effect, const char *key, char value[512]) {
  assert(strstr(effect, key) && sscanf(strstr(effect, key) + strlen(key), ":\"%511[^\"]", value) == 1);
}

static void work(const Troupe *troupe, const char *wake, const char *text) {
  char agent[512], session[512], folder[512], request[2048];
  read_field(wake, "\"agent\"", agent);
  read_field(wake, "\"session\"", session);
  read_field(wake, "\"folder\"", folder);
  snprintf(request, sizeof request, "%s/work.txt", folder);
  FILE *file = fopen(request, "w");
  assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
  snprintf(request, sizeof request,
           "{\"type\":\"tool\",\"origin\":{\"agent\":\"%s\",\"session\":\"%s\"},\"tool\":\"team_task\",\"args\":"
           "{\"action\":\"update\",\"status\":\"COMPLETED\",\"result\":\"Done\"}}",
           agent, session);
  assert(troupe_call(troupe, request, NULL) == TROUPE_STATUS_OK);
}

int main(void) {
  Troupe *troupe;
  char *effect;
  int turns = 0;
  assert(system("git config --global user.name Olive && git config --global user.email olive@example.com &&"
                "git init -q -b main app && cd app && echo second to none > work.txt &&"
                "git add . && git commit -qm First") == 0);
  assert(troupe_open(CONFIG, NULL, "state", &troupe, NULL) == TROUPE_STATUS_OK);
  assert(troupe_carry_out_git(troupe, "{}", NULL) == TROUPE_STATUS_INVALID);
  assert(troupe_call(troupe,
                     "{\"type\":\"tool\",\"origin\":{\"agent\":\"app\"},\"tool\":\"team_run\","
                     "\"args\":{\"action\":\"start\",\"goal\":\"g\"}}",
                     NULL) == TROUPE_STATUS_OK);
  for (;; troupe_string_free(effect)) {
    assert(troupe_poll(troupe, 120000, &effect) == TROUPE_STATUS_OK);
    if (strstr(effect, "\"kind\":\"result\"")) break;
    if (strstr(effect, "\"type\":\"wake\"")) work(troupe, effect, turns++ ? "second\n" : "first\n");
    for (int i = 0; i < 2; i++) assert(troupe_carry_out_git(troupe, effect, NULL) == TROUPE_STATUS_OK);
    assert(troupe_carry_out_check(troupe, effect, NULL, NULL) == TROUPE_STATUS_OK);
    assert(troupe_complete(troupe, effect, TROUPE_OUTCOME_OK, NULL, 0, NULL) == TROUPE_STATUS_OK);
  }
  assert(turns == 2 && strstr(effect, "is complete") && strstr(effect, "troupe/r0001"));
  troupe_string_free(effect);
  troupe_free(troupe);
  assert(system("cd app && test \"$(git rev-list --count main..troupe/r0001)\" = 1 &&"
                "test \"$(git show troupe/r0001:work.txt)\" = second") == 0);
  puts("kept");
  return 0;
}
