/* What the header promises about checks and other programs, in a host that leaves SIGPIPE as C has it. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "troupe.h"

/* Frees `*text`. */
static void has(TroupeStatus got, TroupeStatus wanted, char **text, const char *words) {
  int fits = got == wanted && *text && strstr(*text, words);
  if (!fits) fprintf(stderr, "wanted %s, got status %d: %s\n", words, got, *text ? *text : "NULL");
  assert(fits);
  troupe_string_free(*text);
}

static TroupeProcess *start(const char *spec) {
  TroupeProcess *process;
  assert(troupe_process_start(spec, &process, NULL) == TROUPE_STATUS_OK);
  return process;
}

static void next_event_has(const TroupeProcess *process, const char *words) {
  char *event;
  has(troupe_process_poll(process, -1, &event), TROUPE_STATUS_OK, &event, words);
}

static void ends_with(TroupeProcess *process, const char *words) {
  for (int has_ended = 0; !has_ended;) {
    char *event;
    assert(troupe_process_poll(process, -1, &event) == TROUPE_STATUS_OK);
    has_ended = strstr(event, "\"type\":\"ended\"") != NULL;
    troupe_string_free(event);
  }
  next_event_has(process, words);
  troupe_process_free(process);
}

static void a_conversation(void) {
  char *out;
  TroupeProcess *process = start(
      "{\"command\":[\"/bin/sh\",\"-c\",\"read a; echo $a $B; read a; printf oh >&2; read a; exit 4\"],"
      "\"cwd\":\".\",\"env\":{\"B\":\"two\"}}");
  has(troupe_process_poll(process, 5, &out), TROUPE_STATUS_TIMEOUT, &out, "in time");
  assert(troupe_process_write(process, "one\n", NULL) == TROUPE_STATUS_OK);
  next_event_has(process, "{\"type\":\"stdout\",\"text\":\"one two\"}");
  assert(troupe_process_write(process, "\n", NULL) == TROUPE_STATUS_OK);
  next_event_has(process, "{\"type\":\"stderr\",\"text\":\"oh\"}");
  assert(troupe_process_write(process, NULL, NULL) == TROUPE_STATUS_OK);
  has(troupe_process_write(process, "more", &out), TROUPE_STATUS_CLOSED, &out, "no more input");
  ends_with(process, "\"outcome\":\"exited\",\"code\":4");
}

static void other_endings(void) {
  char *out, *long_text = calloc(1 << 21, 1);
  TroupeProcess *process = start("{\"command\":[\"true\"],\"cwd\":\".\"}");
  memset(long_text, 'x', (1 << 21) - 1);
  assert(troupe_process_write(process, long_text, NULL) == TROUPE_STATUS_CLOSED);
  free(long_text);
  ends_with(process, "\"code\":0");

  ends_with(start("{\"command\":[\"sh\",\"-c\",\"kill $$\"],\"cwd\":\".\"}"), "\"signal\":\"SIGTERM\"");
  ends_with(start("{\"command\":[\"sleep\",\"600\"],\"cwd\":\".\",\"timeout_ms\":10}"), "timed_out");
  ends_with(start("{\"command\":[\"troupe-no-such-program\"],\"cwd\":\".\"}"), "\"kind\":\"no_program\"");
  process = start("{\"command\":[\"cat\"],\"cwd\":\".\"}");
  troupe_process_cancel(process);
  ends_with(process, "canceled");
  troupe_process_free(start("{\"command\":[\"cat\"],\"cwd\":\".\"}"));

  has(troupe_process_start("{\"cwd\":\".\"}", &process, &out), TROUPE_STATUS_INVALID, &out, "command");
  assert(process == NULL);
  has(troupe_process_poll(NULL, 0, &out), TROUPE_STATUS_INVALID, &out, "handle is NULL");
  troupe_process_cancel(NULL);
  troupe_process_free(NULL);
}

/* The grandchild holds a named pipe open for as long as it lives. */
static void a_host_that_is_killed(void) {
  char line[8];
  assert(mkfifo("alive", 0600) == 0);
  pid_t host = fork();
  if (host == 0) {
    start("{\"command\":[\"sh\",\"-c\",\"(echo up; exec sleep 600) > alive & wait\"],\"cwd\":\".\"}");
    for (;;) pause();
  }
  FILE *alive = fopen("alive", "r");
  assert(fgets(line, sizeof line, alive));
  assert(kill(host, SIGKILL) == 0 && waitpid(host, NULL, 0) == host);
  assert(!fgets(line, sizeof line, alive));
  fclose(alive);
}

/* The check fails once and then passes. The loop passes every effect to both functions, and to one twice. */
static void a_gate(void) {
  static const char *CONFIG =
      "{ teams: { t: { description: 'd', coordination: 'peer', members: { a: { role: 'r' } }, workflow: { gates: {"
      "  COMPLETED: { verify: ['sh', '-c', 'printf x >> runs; grep xx runs || { echo too soon; exit 3; }'] }"
      "} } } } }";
  Troupe *troupe;
  char *effect, *out, request[512], agent[128], session[128];
  int revisions = 0;
  struct stat runs;
  assert(mkdir("workspace", 0700) == 0);
  assert(troupe_open(CONFIG, NULL, "state", &troupe, NULL) == TROUPE_STATUS_OK);
  has(troupe_carry_out_check(troupe, "{}", NULL, &out), TROUPE_STATUS_INVALID, &out, "effect cannot be read");
  has(troupe_call(troupe,
                  "{\"type\":\"tool\",\"origin\":{\"agent\":\"app\"},\"tool\":\"team_run\","
                  "\"args\":{\"action\":\"start\",\"goal\":\"g\"}}",
                  &out),
      TROUPE_STATUS_OK, &out, "r0001");
  for (;; troupe_string_free(effect)) {
    assert(troupe_poll(troupe, -1, &effect) == TROUPE_STATUS_OK);
    if (strstr(effect, "\"kind\":\"result\"")) break;
    if (strstr(effect, "\"type\":\"wake\"")) {
      revisions += strstr(effect, "too soon\\n(exit code 3)") != NULL;
      assert(sscanf(strstr(effect, "\"agent\":"), "\"agent\":\"%127[^\"]", agent) == 1);
      assert(sscanf(strstr(effect, "\"session\":"), "\"session\":\"%127[^\"]", session) == 1);
      snprintf(request, sizeof request,
               "{\"type\":\"tool\",\"origin\":{\"agent\":\"%s\",\"session\":\"%s\"},\"tool\":\"team_task\",\"args\":"
               "{\"action\":\"update\",\"task_id\":\"t0001\",\"status\":\"COMPLETED\",\"result\":\"Done\"}}",
               agent, session);
      assert(troupe_call(troupe, request, NULL) == TROUPE_STATUS_OK);
    }
    for (int i = 0; i < 2; i++) assert(troupe_carry_out_check(troupe, effect, "workspace", NULL) == TROUPE_STATUS_OK);
    assert(troupe_complete(troupe, effect, TROUPE_OUTCOME_OK, NULL, 0, NULL) == TROUPE_STATUS_OK);
  }
  has(TROUPE_STATUS_OK, TROUPE_STATUS_OK, &effect, "is complete");
  troupe_free(troupe);
  assert(revisions == 1 && stat("workspace/runs", &runs) == 0 && runs.st_size == 2);
}

/* The state folder is a relative path, and the workspace is not there yet. */
static void a_stage_that_is_a_command(void) {
  static const char *CONFIG =
      "{ teams: { t: { description: 'd', coordination: 'peer', members: { a: { role: 'r' } }, workflow: { template: {"
      "  stages: [{ name: 's', run: ['sh', '-c', 'echo noise >&2; echo $TROUPE_GOAL; cat $TROUPE_GOAL_FILE'] }]"
      "} } } } }";
  Troupe *troupe;
  char *effect;
  assert(troupe_open(CONFIG, NULL, "stage-state", &troupe, NULL) == TROUPE_STATUS_OK);
  assert(troupe_call(troupe,
                     "{\"type\":\"tool\",\"origin\":{\"agent\":\"app\"},\"tool\":\"team_run\","
                     "\"args\":{\"action\":\"start\",\"goal\":\"$(date)\"}}",
                     NULL) == TROUPE_STATUS_OK);
  for (;; troupe_string_free(effect)) {
    assert(troupe_poll(troupe, -1, &effect) == TROUPE_STATUS_OK);
    if (strstr(effect, "\"kind\":\"result\"")) break;
    assert(troupe_carry_out_check(troupe, effect, "new-workspace", NULL) == TROUPE_STATUS_OK);
    assert(troupe_complete(troupe, effect, TROUPE_OUTCOME_OK, NULL, 0, NULL) == TROUPE_STATUS_OK);
  }
  has(TROUPE_STATUS_OK, TROUPE_STATUS_OK, &effect, "$(date)\\n$(date)\"");
  troupe_free(troupe);
}

int main(void) {
  a_host_that_is_killed();
  a_conversation();
  other_endings();
  a_gate();
  a_stage_that_is_a_command();
  puts("kept");
  return 0;
}
