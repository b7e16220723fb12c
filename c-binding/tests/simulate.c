/* `troupe simulate`, through the C API. The argument is the config's text. */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "troupe.h"

int main(int argc, char **argv) {
  TroupeSimulation *simulation;
  char *line = NULL, *out;
  size_t size = 0;
  assert(argc == 2 && troupe_simulation_open(argv[1], NULL, NULL, &simulation, NULL) == TROUPE_STATUS_OK);
  while (getline(&line, &size, stdin) > 0) {
    assert(troupe_simulation_play(simulation, line, &out) == TROUPE_STATUS_OK);
    puts(out);
    troupe_string_free(out);
  }
  free(line);
  troupe_simulation_free(simulation);
  return 0;
}
