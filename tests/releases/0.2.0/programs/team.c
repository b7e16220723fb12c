/* Runs a two-stage team with no OpenClaw. This program is the host, and plays both members.
 *
 *   cargo build --release -p troupe-c
 *   cc c-binding/examples/team.c -Ic-binding/include -Ltarget/release -ltroupe_c -o team
 *   LD_LIBRARY_PATH=target/release ./team STATE_FOLDER
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "troupe.h"

static const char *CONFIG =
    "{ teams: { press: { description: 'Publishes', coordination: 'peer',"
    "  members: { writer: { role: 'Writes' }, editor: { role: 'Edits' } },"
    "  workflow: { template: { stages: [{ name: 'write', role: 'writer' }, { name: 'edit', role: 'editor' }] },"
    "    gates: { COMPLETED: { verify: ['test', '-d', '.'] } } }"
    "} } }";

/* Ends the program after a failure, and else frees `*out`. */
static void check(TroupeStatus status, char **out) {
  if (status != TROUPE_STATUS_OK) {
    fprintf(stderr, "error %d: %s\n", status, *out);
    exit(1);
  }
  troupe_string_free(*out);
}

/* Enough for ids and names, which hold no escapes. A real host uses a JSON library. */
static char *field(const char *json, const char *name, char value[128]) {
  char key[32];
  snprintf(key, sizeof key, "\"%s\":\"", name);
  const char *at = strstr(json, key);
  if (!at || sscanf(at + strlen(key), "%127[^\"]", value) != 1) value[0] = '\0';
  return value;
}

/* A real host gives a model the wake's `system` and `message` and the tools of troupe_tools. */
static void take_turn(const Troupe *troupe, const char *wake) {
  char agent[128], session[128], task[128], member[128], request[1024], *out;
  snprintf(request, sizeof request,
           "{\"type\":\"tool\",\"origin\":{\"agent\":\"%s\",\"session\":\"%s\"},\"tool\":\"team_task\",\"args\":"
           "{\"action\":\"update\",\"task_id\":\"%s\",\"status\":\"COMPLETED\",\"result\":\"Done by %s\"}}",
           field(wake, "agent", agent), field(wake, "session", session), field(wake, "task", task),
           field(wake, "to", member));
  printf("%s works on %s\n", member, task);
  check(troupe_call(troupe, request, &out), &out);
}

int main(int argc, char **argv) {
  Troupe *troupe;
  char *out, *effect, value[128];
  check(troupe_open(CONFIG, NULL, argc > 1 ? argv[1] : NULL, &troupe, &out), &out);
  check(troupe_call(troupe,
                    "{\"type\":\"tool\",\"origin\":{\"agent\":\"app\"},\"tool\":\"team_run\","
                    "\"args\":{\"action\":\"start\",\"goal\":\"An article\"}}",
                    &out),
        &out);

  for (int has_ended = 0; !has_ended; troupe_string_free(effect)) {
    TroupeStatus status = troupe_poll(troupe, -1, &effect);
    if (status != TROUPE_STATUS_OK) check(status, &effect);
    if (strcmp(field(effect, "type", value), "wake") == 0) take_turn(troupe, effect);
    has_ended = strcmp(field(effect, "kind", value), "result") == 0;
    if (has_ended) puts(field(effect, "text", value));
    /* Troupe runs the gate's `verify` command, here in the working folder, and reports the verdict itself. */
    check(troupe_carry_out_check(troupe, effect, ".", &out), &out);
    check(troupe_complete(troupe, effect, TROUPE_OUTCOME_OK, NULL, 0, &out), &out);
  }

  troupe_close(troupe);
  troupe_free(troupe);
  return 0;
}
