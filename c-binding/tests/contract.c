/* What the header promises: about bad arguments, outcomes, ownership, closing and threads. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "troupe.h"

static const char *CONFIG =
    "{ teams: { t: { description: 'd', coordination: 'peer', members: { a: { role: 'r' } } } } }";
static const char *START =
    "{\"type\":\"tool\",\"origin\":{\"agent\":\"app\"},\"tool\":\"team_run\",\"args\":{\"action\":\"start\",\"goal\":\"g\"}}";

static void verify(int line, TroupeStatus got, TroupeStatus wanted, char **out, const char *words) {
  int fits = got == wanted && (words ? *out && strstr(*out, words) : !*out);
  if (!fits) fprintf(stderr, "line %d: status %d: %s\n", line, got, *out ? *out : "NULL");
  assert(fits);
  troupe_string_free(*out);
}

/* The call has this status, and writes these words among others to `out`, or with NULL, nothing. */
#define EXPECT(call, status, words)                                  \
  do {                                                               \
    char *out;                                                       \
    verify(__LINE__, call, TROUPE_STATUS_##status, &out, words);     \
  } while (0)

static char *next_effect(const Troupe *troupe, const char *words) {
  for (char *effect;; troupe_string_free(effect)) {
    assert(troupe_poll(troupe, -1, &effect) == TROUPE_STATUS_OK);
    if (strstr(effect, words)) return effect;
  }
}

static void bad_arguments(void) {
  Troupe *troupe = (Troupe *)&troupe, *second;
  EXPECT(troupe_open(NULL, NULL, "bad", &troupe, &out), INVALID, "config is NULL");
  assert(troupe == NULL);
  EXPECT(troupe_open("{", NULL, "bad", &troupe, &out), INVALID, "Not valid JSON");
  EXPECT(troupe_open("{ teams: { t: {} } }", NULL, "bad", &troupe, &out), INVALID, "teams.t.description");
  EXPECT(troupe_open(CONFIG, NULL, NULL, &troupe, &out), INVALID, "state_folder is NULL");
  EXPECT(troupe_open(CONFIG, NULL, "", &troupe, &out), INVALID, "state folder");
  EXPECT(troupe_open(CONFIG, NULL, "/dev/null/x", &troupe, &out), FAILED, "/dev/null/x");
  EXPECT(troupe_open(CONFIG, NULL, "bad", NULL, &out), INVALID, "NULL");
  EXPECT(troupe_call(NULL, START, &out), INVALID, "handle is NULL");
  troupe_close(NULL);
  troupe_free(NULL);
  troupe_string_free(NULL);
  troupe_simulation_free(NULL);

  EXPECT(troupe_open(CONFIG, NULL, "bad", &troupe, &out), OK, NULL);
  EXPECT(troupe_open(CONFIG, NULL, "bad", &second, &out), LOCKED, "in use");
  EXPECT(troupe_call(troupe, "\xff", &out), INVALID, "request is not UTF-8");
  EXPECT(troupe_call(troupe, "{\"type\":\"nope\"}", &out), INVALID, "nope");
  EXPECT(troupe_call(troupe, "{\"type\":\"view\",\"query\":{\"of\":\"run\",\"run\":\"r9\"}}", &out), REFUSED, "no run");
  EXPECT(troupe_poll(troupe, 0, &out), TIMEOUT, "in time");
  EXPECT(troupe_poll(troupe, 5, &out), TIMEOUT, "in time");
  EXPECT(troupe_complete(troupe, "{}", TROUPE_OUTCOME_OK, NULL, 0, &out), INVALID, "effect cannot be read");
  EXPECT(troupe_tools(troupe, "{\"agent\":\"app\"}", &out), OK, "\"name\":\"team_run\"");
  troupe_free(troupe);
}

static void outcomes_and_recovery(void) {
  Troupe *troupe;
  EXPECT(troupe_open(CONFIG, NULL, "work", &troupe, &out), OK, NULL);
  assert(troupe_call(troupe, START, NULL) == TROUPE_STATUS_OK);
  troupe_free(troupe);

  EXPECT(troupe_open(CONFIG, NULL, "work", &troupe, &out), OK, NULL);
  char *abort = next_effect(troupe, "\"type\":\"abort\""), *wake = next_effect(troupe, "\"type\":\"wake\"");
  EXPECT(troupe_complete(troupe, abort, TROUPE_OUTCOME_OK, NULL, 7, &out), OK, NULL);
  EXPECT(troupe_complete(troupe, wake, 3, NULL, 0, &out), INVALID, "TroupeOutcome");
  EXPECT(troupe_complete(troupe, wake, TROUPE_OUTCOME_IMPOSSIBLE, "no login", 70, &out), OK, NULL);
  char *result = next_effect(troupe, "\"kind\":\"result\"");
  assert(strstr(result, "cannot start: no login"));
  EXPECT(troupe_call(troupe, "{\"type\":\"view\",\"query\":{\"of\":\"run\",\"run\":\"r0001\"}}", &out), OK, "\"tokens\":77");
  EXPECT(troupe_complete(troupe, result, TROUPE_OUTCOME_OK, NULL, 0, &out), OK, NULL);
  troupe_string_free(abort);
  troupe_string_free(wake);
  troupe_string_free(result);
  troupe_free(troupe);
}

static void a_hand_off_past_its_limit_is_refused(void) {
  static const char *SEND =
      "{\"type\":\"tool\",\"tool\":\"team_handoff\",\"args\":{\"action\":\"send\",\"to\":\"%s\",\"task\":\"t\"},"
      "\"origin\":{\"agent\":\"%s\",\"session\":\"%s\"}}";
  Troupe *troupe;
  char request[512], session[128];
  EXPECT(troupe_open("{ handoff: { agents: ['a', 'b', 'c'], maxHops: 1 } }", NULL, "hops", &troupe, &out), OK, NULL);
  snprintf(request, sizeof request, SEND, "b", "a", "agent:a:main");
  EXPECT(troupe_call(troupe, request, &out), OK, "h0001");
  char *wake = next_effect(troupe, "\"type\":\"wake\"");
  assert(sscanf(strstr(wake, "agent:b:subagent"), "%127[^\"]", session) == 1);
  snprintf(request, sizeof request, SEND, "c", "b", session);
  EXPECT(troupe_call(troupe, request, &out), REFUSED, "hop limit");
  troupe_string_free(wake);
  troupe_free(troupe);
}

static void *poll_until_closed(void *troupe) {
  TroupeStatus status;
  while ((status = troupe_poll(troupe, -1, NULL)) == TROUPE_STATUS_OK) {}
  assert(status == TROUPE_STATUS_CLOSED);
  return NULL;
}

static void *start_runs(void *troupe) {
  for (int run = 0; run < 3; run++) EXPECT(troupe_call(troupe, START, &out), OK, "run_id");
  return NULL;
}

static void threads(void) {
  Troupe *troupe, *next;
  pthread_t pollers[2], writers[3];
  EXPECT(troupe_open(CONFIG, NULL, "shared", &troupe, &out), OK, NULL);
  for (int i = 0; i < 2; i++) assert(pthread_create(&pollers[i], NULL, poll_until_closed, troupe) == 0);
  for (int i = 0; i < 3; i++) assert(pthread_create(&writers[i], NULL, start_runs, troupe) == 0);
  for (int i = 0; i < 3; i++) pthread_join(writers[i], NULL);
  troupe_close(troupe);
  troupe_close(troupe);
  for (int i = 0; i < 2; i++) pthread_join(pollers[i], NULL);
  EXPECT(troupe_call(troupe, START, &out), CLOSED, "stopped");

  EXPECT(troupe_open(CONFIG, NULL, "shared", &next, &out), OK, NULL);
  EXPECT(troupe_call(next, START, &out), OK, "r0010");
  troupe_free(troupe);
  troupe_free(next);
}

#define HAS_CODE(code) assert(strcmp(troupe_error_code(), code) == 0)

static void *has_no_code(void *unused) {
  HAS_CODE("");
  return unused;
}

static void errors_have_kinds(void) {
  Troupe *troupe, *second;
  TroupeSimulation *simulation;
  pthread_t other;
  EXPECT(troupe_open("{ teams: { t: {} } }", NULL, "kinds", &troupe, &out), INVALID, "teams.t");
  HAS_CODE("config");
  EXPECT(troupe_open(CONFIG, NULL, "kinds", &troupe, &out), OK, NULL);
  HAS_CODE("");
  EXPECT(troupe_open(CONFIG, NULL, "kinds", &second, &out), LOCKED, "in use");
  HAS_CODE("locked");
  EXPECT(troupe_call(troupe, "{", &out), INVALID, "cannot be read");
  HAS_CODE("invalid");
  EXPECT(troupe_call(troupe, "{\"type\":\"view\",\"query\":{\"of\":\"run\",\"run\":\"r0009\"}}", &out), REFUSED, "r0009");
  pthread_create(&other, NULL, has_no_code, NULL);
  pthread_join(other, NULL);
  troupe_close(troupe);
  troupe_close(NULL);
  troupe_process_cancel(NULL);
  HAS_CODE("not_found");
  EXPECT(troupe_call(troupe, START, &out), CLOSED, "stopped");
  HAS_CODE("closed");
  troupe_free(troupe);

  EXPECT(troupe_simulation_open(CONFIG, NULL, NULL, &simulation, &out), OK, NULL);
  EXPECT(troupe_simulation_play(simulation, "{\"view\":{\"of\":\"run\",\"run\":\"r0009\"}}", &out), OK, "\"error\"");
  HAS_CODE("not_found");
  troupe_simulation_free(simulation);
}

int main(void) {
  unsigned part;
  assert(sscanf(troupe_version(), "%u.%u.%u", &part, &part, &part) == 3);
  bad_arguments();
  outcomes_and_recovery();
  a_hand_off_past_its_limit_is_refused();
  errors_have_kinds();
  threads();
  puts("kept");
  return 0;
}
